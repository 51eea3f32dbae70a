package transport

import (
	"bytes"
	"context"

	"gitnova/internal/git"
)

// Above these limits a fetch is faster, because git reuses its packed data.
const (
	maxCopiedObjects = 512
	maxCopiedBytes   = 32 << 20
)

// CopyLocalCommits copies the commits from knownTip to tip, which a session
// advertised, directly from a local remote. That saves the two processes of a fetch.
// If it returns false, the caller must fetch, which reports any error.
func (r *Remote) CopyLocalCommits(ctx context.Context, knownTip, tip git.ID) bool {
	if r.LocalPath() == "" || r.getServiceCommand(UploadPack) != "" || knownTip.IsZero() {
		return false
	}
	source, err := git.Open(r.LocalPath())
	if err != nil {
		return false
	}
	defer source.Close()
	commits, found, _ := source.ListLinearCommits(knownTip, tip)
	if !found {
		return false
	}
	objects, err := listNewObjects(source, knownTip, commits, true)
	if err != nil || len(objects) > maxCopiedObjects {
		return false
	}
	var total int64
	for _, object := range objects {
		size, err := source.Objects.Size(object.ID)
		if total += size; err != nil || total > maxCopiedBytes {
			return false
		}
	}
	encoded, err := source.Objects.EncodeThinPack(objects)
	if err != nil {
		return false
	}
	pack, err := r.repo.Objects.ReceivePack(bytes.NewReader(encoded))
	if err != nil || addPack(ctx, r.repo, pack, git.ID{}) != nil {
		return false
	}
	_, err = r.repo.ReadCommit(tip)
	return err == nil
}
