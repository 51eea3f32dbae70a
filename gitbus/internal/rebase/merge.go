package rebase

import (
	"errors"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/publish"
)

// A ConflictError reports a path that both sides changed and that has no merge strategy.
type ConflictError struct{ path string }

func (e *ConflictError) Error() string {
	return "conflict: " + e.path + " was changed both here and on the remote; resolve it with git pull --rebase"
}

// Is matches publish.ErrConflict.
func (e *ConflictError) Is(target error) bool { return target == publish.ErrConflict }

// ResolveConflict returns the edits to the tree upstream for a path that both it and
// the tree local changed since the tree base.
func (r Rules) ResolveConflict(path string, base, local, upstream git.ID) (git.Edits, error) {
	switch strategy := format.FindLaneFile(path).Merge; {
	case strategy == format.MergeUnion, path == format.AttributesFile:
		return r.mergeUnion(path, base, local, upstream)
	case strategy == format.MergeNewerCursor:
		return r.selectNewerCursor(format.LaneOf(path), local, upstream)
	}
	return nil, &ConflictError{path}
}

// mergeUnion appends only the lines that local added, so a line that upstream removed
// stays removed.
func (r Rules) mergeUnion(path string, base, local, upstream git.ID) (git.Edits, error) {
	baseText, baseErr := r.ReadFileAt(base, path)
	localText, localErr := r.ReadFileAt(local, path)
	upstreamText, upstreamErr := r.ReadFileAt(upstream, path)
	if err := errors.Join(baseErr, localErr, upstreamErr); err != nil {
		return nil, err
	}
	return git.Edits{path: StageBlob(r.Repo, format.AppendMissing(upstreamText, format.FindAddedLines(baseText, localText)))}, nil
}
