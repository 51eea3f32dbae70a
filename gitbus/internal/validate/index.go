package validate

import (
	"fmt"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// compareIndex compares the INDEX of lane with notes, which are all of its notes.
func compareIndex(view *store.View, lane string, notes []store.ParsedNote) (findings []format.Finding, err error) {
	indexPath := lane + "/" + format.IndexFile
	text, err := view.ReadStateFileOrEmpty(indexPath)
	if err != nil {
		return nil, err
	}
	noteIndexByPath := make(map[string]int, len(notes))
	for i := range notes {
		noteIndexByPath[format.Escape(notes[i].Path)] = i
	}
	isIndexed := make([]bool, len(notes))
	for number, line := range format.IterateStateLines(text) {
		parsed, ok := format.ParseIndexLine(line)
		if !ok {
			continue // validateStateFile reports it.
		}
		var reason string
		if i, found := noteIndexByPath[parsed.Path]; !found {
			reason = formatIndexWithoutNote(parsed.Path)
		} else {
			isIndexed[i] = true
			if note := &notes[i]; note.Unreadable == "" && (line == view.Roster.FormatIndexLine(&note.Note) || view.Roster.MatchesEarlierRoster(line, &note.Note)) {
				continue
			}
			reason = formatIndexMismatch(parsed.Path)
		}
		findings = append(findings, format.Finding{Location: indexPath, Line: number, Code: format.CodeInvalidIndex, Reason: reason})
	}
	for i := range notes {
		if !isIndexed[i] && notes[i].ID != "" {
			findings = append(findings, format.Finding{Location: notes[i].Path, Code: format.CodeInvalidIndex, Reason: "it has no line in " + indexPath, Warning: true})
		}
	}
	return findings, nil
}

// validateAddedIndexLine compares a well-formed line that the transition adds with its note.
func (v *Validator) validateAddedIndexLine(indexPath string, number int, line string) error {
	parsed, _ := format.ParseIndexLine(line)
	entry, err := v.view.LookupNote(parsed.Path)
	if err != nil {
		return err
	} else if !entry.Exists() || format.LaneOf(entry.Path) != format.LaneOf(indexPath) {
		v.addFinding(format.Finding{Location: indexPath, Line: number, Code: format.CodeInvalidIndex, Reason: formatIndexWithoutNote(parsed.Path)})
		return nil
	}
	note, _, err := v.view.ReadNote(entry)
	if err != nil || note.Unreadable == "" && line == v.view.Roster.FormatIndexLine(&note.Note) {
		return err
	}
	isRace, err := v.isRosterRace(line, &note)
	v.addFinding(format.Finding{Location: indexPath, Line: number, Code: format.CodeInvalidIndex, Reason: formatIndexMismatch(parsed.Path), Warning: isRace})
	return err
}

// isRosterRace reports whether line was correct under an earlier roster, as when git
// rebases a send over a change to a group. If the history is truncated, it assumes
// so for a note that addresses a group.
func (v *Validator) isRosterRace(line string, note *store.ParsedNote) (bool, error) {
	roster, history := v.view.Roster, v.transition.rosterHistory
	if note.Unreadable != "" || !roster.MatchesExceptRecipients(line, &note.Note) {
		return false, nil
	}
	found, err := history.containsFunc(func(past *format.Roster) bool { return past.FormatIndexLine(&note.Note) == line })
	return found || history.isTruncated() && (roster.ResolveAddress(note.To).HasGroup || roster.ResolveAddress(note.Cc).HasGroup), err
}

// checkStaleIndexLine reports an INDEX line that an edit of its note has invalidated.
func (v *Validator) checkStaleIndexLine(before, after *store.ParsedNote) error {
	staleLine := v.view.Roster.FormatIndexLine(&before.Note)
	if !v.transition.isFinal || before.ID == "" || staleLine == v.view.Roster.FormatIndexLine(&after.Note) {
		return nil
	}
	indexPath := format.LaneOf(after.Path) + "/" + format.IndexFile
	text, err := v.view.ReadStateFileOrEmpty(indexPath)
	for number, line := range format.IterateStateLines(text) {
		if line == staleLine {
			v.addFinding(format.Finding{Location: indexPath, Line: number, Code: format.CodeInvalidIndex, Reason: formatIndexMismatch(format.Escape(after.Path))})
		}
	}
	return err
}

func formatIndexWithoutNote(notePath string) string {
	return fmt.Sprintf("%.200s is not a note of this lane", notePath)
}

func formatIndexMismatch(notePath string) string {
	return fmt.Sprintf("this line disagrees with %s under the current roster", notePath)
}
