package validate

import (
	"path"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// checkAppendOnly reports a change that removes a note, its id, an attachment, or an append-only record.
func (v *Validator) checkAppendOnly(change git.Change) error {
	switch kind := format.FindLaneFile(change.Path); {
	case !change.Old.Mode.IsFile():
	case format.IsAttachmentPath(change.Path):
		return v.checkAttachmentPreserved(change)
	case kind.AppendOnly:
		return v.checkRemovedRecords(kind, change.Path)
	case kind.Role == format.RoleNote:
		return v.checkNotePreserved(change)
	}
	return nil
}

// checkAttachmentPreserved allows only a change that restores the content.
func (v *Validator) checkAttachmentPreserved(change git.Change) error {
	if change.New.Exists() {
		content, err := v.view.Files.Read(store.NewEntry(change), format.MaxAttachmentBytes)
		if err != nil || format.IsAttachmentIntact(change.Path, content) {
			return err
		}
	}
	v.failf(change.Path, "this attachment is changed or deleted, which is not allowed; restore it")
	return nil
}

func (v *Validator) checkNotePreserved(change git.Change) error {
	before, _, err := v.transition.before.ReadNote(store.OldEntry(change))
	if err != nil {
		return err
	}
	if !change.New.Exists() {
		// A path that some checkouts cannot create must always be removable.
		if findPortabilityProblem(change.Path) == "" && !v.transition.isCorrectiveMove(&before, change) {
			v.failf(change.Path, "this note is deleted or renamed, which is not allowed; restore it, and correct it with a reply")
		}
		return nil
	}
	after, _, err := v.view.ReadNote(store.NewEntry(change))
	if err != nil || after.Unreadable != "" { // validateNote reports an unreadable note.
		return err
	}
	if after.ID != before.ID {
		if isValid, err := hasValidUniqueID(v.transition.before.View, &before); err != nil {
			return err
		} else if isValid {
			v.failf(change.Path, "its Id is changed from %s, which replies and receipts refer to; restore it", before.ID)
			return nil
		}
	}
	return v.checkStaleIndexLine(&before, &after)
}

// isCorrectiveMove reports whether deletion is half of a move of a misplaced file: one
// that does not parse as a note, or is from another sender.
func (t *transition) isCorrectiveMove(note *store.ParsedNote, deletion git.Change) bool {
	isMisplaced := note.Unreadable != "" || t.before.Roster.ValidateLane(&note.Note) != ""
	return isMisplaced && slices.ContainsFunc(t.changes, func(change git.Change) bool {
		return !change.Old.Exists() && change.New.Mode.IsFile() && (change.New.ID == deletion.Old.ID || path.Base(change.Path) == path.Base(note.Path))
	})
}

// hasValidUniqueID is false for an id that is missing, malformed, of another lane or
// duplicated. A repair may replace such an id.
func hasValidUniqueID(view *store.View, note *store.ParsedNote) (bool, error) {
	if format.LaneOfID(note.ID) != format.LaneOf(note.Path) {
		return false, nil
	}
	duplicatePath, err := findDuplicateID(view, note)
	return duplicatePath == "", err
}

// checkRemovedRecords allows the removal only of a line that is malformed or names no note.
func (v *Validator) checkRemovedRecords(kind *format.LaneFile, filePath string) error {
	before, after, err := v.transition.readVersions(filePath)
	if err != nil || format.IsAppended(before, after) {
		return err
	}
	for _, line := range format.IterateNewStateLines(after, before) {
		target, parseErr := kind.ParseRecord(line)
		if parseErr != nil {
			continue
		}
		if target == "" {
			target = line
		} else if found, err := v.transition.before.HasNote(target); err != nil {
			return err
		} else if !found {
			continue
		}
		v.failf(filePath, "the %s for %.200s is removed, and this file is append-only; restore its line", kind.RecordName, target)
	}
	return nil
}
