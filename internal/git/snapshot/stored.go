package snapshot

import (
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
)

// FromCommit returns the snapshot of a commit. The zero ID gives an empty snapshot.
func FromCommit(repo *git.Repo, commit git.ID) (*Snapshot, error) {
	tree, err := repo.ReadTreeID(commit)
	return FromTree(repo, tree), err
}

// FromTree returns the snapshot of a tree object.
func FromTree(repo *git.Repo, tree git.ID) *Snapshot {
	s := newSnapshot(treeSource{blobReader{repo}}, tree)
	s.repo = repo
	return s
}

// FromIndex returns the snapshot that git commit would record. Its directories have no IDs.
func FromIndex(repo *git.Repo) (*Snapshot, error) {
	if repo.WorkTree == "" {
		return nil, errors.New("a bare repository has no index; name a commit with --rev")
	}
	x, err := index.Load(repo, repo.IndexFile)
	if err != nil {
		return nil, err
	}
	for i := range x.Entries {
		if x.Entries[i].Conflicted() {
			return nil, fmt.Errorf("%s has a merge conflict; resolve it and git add it first", x.Entries[i].Path)
		}
	}
	s := newSnapshot(indexSource{blobReader{repo}, x}, git.ID{})
	s.repo = repo
	return s, nil
}

// ReadStoredPrefix returns at most the first length bytes of a file's blob. s must
// not be the snapshot of a directory.
func (s *Snapshot) ReadStoredPrefix(e Entry, length int64) ([]byte, error) {
	s.prefetchBlobs(e)
	prefix, err := s.repo.ReadBlobPrefix(e.ID, length)
	return prefix, blobReader{}.wrapError(e, err)
}

type blobReader struct{ repo *git.Repo }

func (b blobReader) size(file Entry) (int64, error) {
	size, err := b.repo.ReadBlobSize(file.ID)
	return size, b.wrapError(file, err)
}

func (b blobReader) read(file Entry, limit int64) ([]byte, error) {
	data, err := b.repo.ReadBlobLimited(file.ID, limit)
	if errors.Is(err, git.ErrTooLarge) {
		return nil, newTooLargeError(file, limit)
	}
	return data, b.wrapError(file, err)
}

func (b blobReader) stream(out io.Writer, file Entry) (int64, error) {
	content, err := b.repo.OpenBlob(file.ID)
	if err != nil {
		return 0, b.wrapError(file, err)
	}
	defer content.Close()
	n, err := io.Copy(out, content)
	return n, b.wrapError(file, err)
}

func (b blobReader) wrapError(e Entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", e.Path, err)
}

type treeSource struct{ blobReader }

func (t treeSource) list(dir Entry) ([]Entry, error) { return t.repo.ListTree(dir.ID, dir.Path) }

func (t treeSource) scan(dir, child Entry) (git.File, error) {
	return t.repo.FindEntry(dir.ID, child.Name())
}

type indexSource struct {
	blobReader
	index *index.Index
}

// GetIndex returns the index of a snapshot from FromIndex. Callers must not modify it.
func (s *Snapshot) GetIndex() *index.Index { return s.source.(indexSource).index }

func (x indexSource) list(dir Entry) ([]Entry, error) {
	var entries []Entry
	prefix := len(git.Join(dir.Path, ""))
	for below := x.index.ListUnder(dir.Path); len(below) > 0; {
		e := &below[0]
		slash := strings.IndexByte(e.Path[prefix:], '/')
		switch {
		case e.IntentToAdd():
			below = below[1:]
		case slash < 0:
			entries, below = append(entries, e.Entry), below[1:]
		default:
			directory := e.Path[:prefix+slash]
			entries = append(entries, Entry{Path: directory, Mode: git.Dir})
			below = below[sort.Search(len(below), func(i int) bool { return !strings.HasPrefix(below[i].Path, e.Path[:prefix+slash+1]) }):]
		}
	}
	return entries, nil
}
