package rebase

import (
	"cmp"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// removeWithdrawnEntries returns the tree local without the entries, in each changed
// open list, of the notes that base has and upstream lacks. A reader of a shared store
// can list an unpublished note that is later rejected, and must not publish its subject.
func (r Rules) removeWithdrawnEntries(base, local, upstream git.ID) (git.ID, error) {
	changes, err := r.Repo.Diff(base, local)
	if err != nil {
		return git.ID{}, err
	}
	changes = slices.DeleteFunc(changes, func(change git.Change) bool { return format.FindLaneFile(change.Path).Name != format.OpenFile })
	if len(changes) == 0 {
		return local, nil
	}
	upstreamChanges, err := r.Repo.Diff(base, upstream)
	if err != nil {
		return git.ID{}, err
	}
	withdrawnPaths := map[string]bool{}
	for _, change := range upstreamChanges {
		withdrawnPaths[format.Escape(change.Path)] = !change.New.Exists()
	}
	edits := git.Edits{}
	for _, change := range changes {
		cursorPath := format.LaneOf(change.Path) + "/" + format.CursorFile
		openText, openErr := r.readBlob(change.New)
		cursorText, cursorErr := r.ReadFileAt(local, cursorPath)
		if err := cmp.Or(openErr, cursorErr); err != nil {
			return git.ID{}, err
		}
		entries, _, openErr := format.ParseOpen(openText)
		cursor, cursorErr := format.ParseCursor(cursorText)
		remaining := slices.DeleteFunc(slices.Clone(entries), func(entry format.Entry) bool { return withdrawnPaths[entry.Path] })
		if openErr == nil && cursorErr == nil && len(remaining) < len(entries) {
			cursor.OpenCount = len(remaining)
			edits[change.Path], edits[cursorPath] = StageBlob(r.Repo, format.RenderOpen(remaining)), r.Repo.StageFile(cursor.Render())
		}
	}
	return r.Repo.EditTree(local, edits)
}
