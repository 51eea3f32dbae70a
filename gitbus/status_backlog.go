package gitbus

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
)

// A Backlog counts the notes of one sender that need the answer of one recipient.
type Backlog struct {
	From, To string
	Count    int
	// Oldest is zero if no note is dated.
	Oldest time.Time
}

// An UrgentNote is an urgent note that needs the answer of To. Its Subject is empty
// if the fuse box quarantines From.
type UrgentNote struct {
	// Target is the note's id, or its path.
	Target, From, To, Subject string
	At                        time.Time
}

// summarizeOpenLists sets Backlogs and UrgentNotes.
func (s *Status) summarizeOpenLists(op *operation, roster *format.Roster, lists openLists) error {
	gate, err := op.openReadGate(roster)
	if err != nil {
		return err
	}
	for recipient, entries := range lists {
		if roster.IsRetired(recipient) {
			continue
		}
		backlogs := map[string]Backlog{}
		for _, entry := range entries {
			if !entry.NeedsAnswer() {
				continue
			}
			at, previous := parseEntryTime(entry), backlogs[entry.From]
			backlogs[entry.From] = Backlog{From: entry.From, To: recipient.Name, Count: previous.Count + 1, Oldest: selectEarlier(previous.Oldest, at)}
			if entry.ParseTags().Urgent {
				note := UrgentNote{Target: entry.ID, From: entry.From, To: recipient.Name, At: at}
				if !gate.isWithheld(entry.Path, entry.From) {
					note.Target, note.Subject = cmp.Or(entry.ID, entry.Path), entry.Subject
				}
				s.UrgentNotes = append(s.UrgentNotes, note)
			}
		}
		s.Backlogs = slices.AppendSeq(s.Backlogs, maps.Values(backlogs))
	}
	slices.SortFunc(s.Backlogs, func(a, b Backlog) int {
		return cmp.Or(a.Oldest.Compare(b.Oldest), strings.Compare(a.From, b.From), strings.Compare(a.To, b.To))
	})
	slices.SortFunc(s.UrgentNotes, func(a, b UrgentNote) int {
		return cmp.Or(b.At.Compare(a.At), strings.Compare(a.Target, b.Target), strings.Compare(a.To, b.To))
	})
	return nil
}
