package rebase

import (
	"errors"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// selectNewerCursor takes CURSOR, and the files that describe the same read position,
// from the side whose cursor is newer.
func (r Rules) selectNewerCursor(lane string, local, upstream git.ID) (git.Edits, error) {
	localText, localErr := r.ReadFileAt(local, lane+"/"+format.CursorFile)
	upstreamText, upstreamErr := r.ReadFileAt(upstream, lane+"/"+format.CursorFile)
	if err := errors.Join(localErr, upstreamErr); err != nil {
		return nil, err
	}
	selected := local
	if isNewer, err := r.isNewerCursor(upstreamText, localText); err != nil {
		return nil, err
	} else if isNewer {
		selected = upstream
	}
	edits := git.Edits{}
	for _, name := range format.ListFilesMergedBy(format.MergeNewerCursor) {
		file, err := r.Repo.FindFile(selected, lane+"/"+name)
		if err != nil {
			return nil, err
		}
		edits[lane+"/"+name] = file
	}
	return edits, nil
}

// isNewerCursor prefers a valid cursor, then the descendant commit, then the later time.
func (r Rules) isNewerCursor(text, otherText []byte) (bool, error) {
	cursor, commit, isValid := r.resolveCursor(text)
	other, otherCommit, isOtherValid := r.resolveCursor(otherText)
	if !isValid || !isOtherValid {
		return isValid, nil
	}
	divergence, err := r.Repo.FindDivergence(commit, otherCommit)
	if isAhead, isBehind := len(divergence.Left) > 0, len(divergence.Right) > 0; isAhead != isBehind {
		return isAhead, err
	}
	return cursor.At.After(other.At), err
}

// resolveCursor parses text, and returns false if it is malformed or its commit is unknown.
func (r Rules) resolveCursor(text []byte) (cursor format.Cursor, commit git.ID, isValid bool) {
	cursor, err := format.ParseCursor(text)
	if err == nil {
		commit, err = r.Repo.ResolveID(cursor.Commit)
	}
	return cursor, commit, err == nil
}

// rewindCursors returns the tree local with each changed cursor moved back to its
// merge base with tip, since the rebase replaces the unpublished commits. nova-tools
// writes cursors that name such commits, and so does this tool before its first fetch.
func (r Rules) rewindCursors(base, local, tip git.ID) (git.ID, error) {
	changes, err := r.Repo.Diff(base, local)
	if err != nil {
		return git.ID{}, err
	}
	for _, change := range changes {
		if format.FindLaneFile(change.Path).Name != format.CursorFile {
			continue
		}
		text, err := r.readBlob(change.New)
		if err != nil {
			return git.ID{}, err
		}
		cursor, commit, isValid := r.resolveCursor(text)
		if !isValid {
			continue
		}
		divergence, err := r.Repo.FindDivergence(commit, tip)
		if err == nil && len(divergence.Left) > 0 && !divergence.Base.IsZero() {
			cursor.Commit = divergence.Base.String()
			local, err = r.Repo.EditTree(local, git.Edits{change.Path: r.Repo.StageFile(cursor.Render())})
		}
		if err != nil {
			return git.ID{}, err
		}
	}
	return local, nil
}
