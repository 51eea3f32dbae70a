package validate

import (
	"cmp"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

func (v *Validator) validateNote(note *store.ParsedNote) error {
	v.NoteCount++
	problems := []string{note.Unreadable}
	if note.Unreadable == "" {
		threadProblems, err := v.view.ValidateThread(&note.Header)
		if err != nil {
			return err
		}
		problems = append(v.view.Roster.ValidateHeader(&note.Header), threadProblems...)
	}
	for _, problem := range problems {
		v.addFinding(format.Finding{Location: note.Path, Reason: problem, Warning: v.cutoff.ExcludesTime(note.At, note.Path)})
	}

	// The legacy cutoff does not apply to a wrong lane or an invalid id.
	if problem := v.view.Roster.ValidateLane(&note.Note); problem != "" {
		v.failf(note.Path, "%s", problem)
	}
	switch lane, idLane := format.LaneOf(note.Path), format.LaneOfID(note.ID); {
	case note.ID == "":
		return nil
	case idLane == "":
		v.failf(note.Path, "malformed Id: %.80q is not the lane's slug, a dash and 12 hex digits", note.ID)
	case idLane != lane:
		v.failf(note.Path, "Id: %s does not start with the slug of its lane, %s", note.ID, lane)
	}
	duplicatePath, err := findDuplicateID(v.view, note)
	if duplicatePath != "" {
		v.failf(note.Path, "duplicate Id: %.80s is also the id of %s", note.ID, duplicatePath)
	}
	return err
}

// findDuplicateID returns the path of another note with the id of note, or "". It
// searches the note's lane and the id's lane: a duplicate in any other lane already
// has a finding for being there.
func findDuplicateID(view *store.View, note *store.ParsedNote) (string, error) {
	noteLane := format.LaneOf(note.Path)
	for _, lane := range slices.Compact([]string{noteLane, cmp.Or(format.LaneOfID(note.ID), noteLane)}) {
		catalog, err := view.LoadCatalog(lane)
		if err != nil {
			return "", err
		}
		for _, path := range catalog.FindPaths(format.Escape(note.ID)) {
			if path != format.Escape(note.Path) {
				return path, nil
			}
		}
	}
	return "", nil
}
