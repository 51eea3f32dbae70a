package validate

import (
	"cmp"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// ValidateStaged validates the changes from the commit base to the validator's view,
// which is the git index, and returns them. Earlier rosters are read from the history
// of head. The rules on authors do not apply, since there is no commit yet.
func (v *Validator) ValidateStaged(repo *git.Repo, base, head git.ID) ([]git.Change, error) {
	trees := &store.TreeReader{Ctx: v.view.Ctx, Repo: repo}
	before, err := trees.ReadCommit(base)
	if err != nil {
		return nil, err
	}
	t := &transition{before: before, after: &store.Tree{View: v.view}, isFinal: true, rosterHistory: newRosterHistory(trees, head)}
	if t.changes, err = diffViews(before.View, v.view); err != nil {
		return nil, err
	}
	if err := v.validateTransition(t); err != nil {
		return nil, err
	}
	// An edit is only a warning: its author, and whether the note is delivered, are unknown.
	edits, err := t.findNoteEdits()
	for _, edit := range edits {
		v.addFinding(format.Finding{Location: edit.newPath, Reason: edit.formatReason(), Warning: true})
	}
	return t.changes, err
}

// diffViews compares every file, because directories in the git index have no ids.
func diffViews(before, after *store.View) (changes []git.Change, err error) {
	writesErr := after.Files.Walk("", func(entry git.Entry) error {
		old, err := before.Lookup(entry.Path)
		if entry.Mode != git.Dir && old != entry {
			changes = append(changes, git.Change{Path: entry.Path, Old: old.File, New: entry.File})
		}
		return err
	})
	deletionsErr := before.Files.Walk("", func(old git.Entry) error {
		entry, err := after.Lookup(old.Path)
		if old.Mode != git.Dir && (!entry.Exists() || entry.Mode == git.Dir) {
			changes = append(changes, git.Change{Path: old.Path, Old: old.File})
		}
		return err
	})
	return changes, cmp.Or(writesErr, deletionsErr)
}
