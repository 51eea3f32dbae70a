package gitbus

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// fieldSender is InboxFilter.From.
const fieldSender Field = "from"

// An InboxFilter selects entries. An advance leaves the new entries that it hides
// unannounced, so a later read lists them as new.
type InboxFilter struct {
	// From, if set, is the sender's name or alias.
	From string
	// Direct selects the notes whose To names the reader: no copies, and none through a group.
	Direct bool
	// Since, if set, excludes the notes dated before it, and undated ones.
	Since time.Time

	// paths, if not nil, holds the escaped paths of the only notes to select.
	paths map[string]bool
}

// findMatches returns the paths of the entries that f selects, or nil if f is empty.
func (f InboxFilter) findMatches(revision store.Revision, reader *format.Participant, entries []format.Entry) (map[string]bool, error) {
	if f.From == "" && !f.Direct && f.Since.IsZero() && f.paths == nil {
		return nil, nil
	}
	sender := revision.Roster.FindParticipant(f.From)
	if f.From != "" && sender == nil {
		return nil, newRequestError(CodeUnknownParticipant, fieldSender, "participant %.100q is not in the roster", f.From)
	}
	matches, since := map[string]bool{}, format.RenderTimestamp(f.Since)
	var directCandidates []git.Entry
	for _, entry := range entries {
		switch {
		case entry.Kind == KindUnreadable, entry.At < since:
		case sender != nil && revision.Roster.FindParticipant(entry.From) != sender:
		case f.paths != nil && !f.paths[format.Escape(entry.Path)]:
		case !f.Direct:
			matches[entry.Path] = true
		case entry.Addr == "to":
			if file, err := revision.LookupNote(entry.Path); err != nil {
				return nil, err
			} else if file.Exists() {
				directCandidates = append(directCandidates, file)
			}
		}
	}
	notes, err := revision.ReadSummaries(directCandidates)
	for i := range notes {
		matches[notes[i].Path] = revision.Roster.ResolveAddress(notes[i].To).NamesDirectly(reader)
	}
	return matches, err
}

// readNoteHeader parses the note at path. The result is zero if the note was deleted.
func readNoteHeader(view *store.View, path string) (note store.ParsedNote, err error) {
	file, err := view.LookupNote(path)
	if err == nil && file.Exists() {
		note, _, err = view.ReadNote(file)
	}
	return note, err
}

// A SenderSummary counts the open entries from one sender.
type SenderSummary struct {
	From              string
	Open, New, Urgent int
	// Oldest is zero if no entry is dated.
	Oldest time.Time
}

// summarizeSenders counts the entries that matches selects, and sorts the senders by descending count.
func summarizeSenders(entries []format.Entry, matches func(format.Entry) bool, gate *readGate) []SenderSummary {
	summaries := map[string]SenderSummary{}
	for _, stored := range entries {
		if stored.Kind == KindUnreadable || !matches(stored) {
			continue
		}
		entry := convertEntry(stored, Notes)
		gate.redactEntry(&entry)
		summary := summaries[entry.From]
		summary.From, summary.Open, summary.Oldest = entry.From, summary.Open+1, selectEarlier(summary.Oldest, entry.At)
		if entry.New {
			summary.New++
		}
		if entry.Urgent {
			summary.Urgent++
		}
		summaries[entry.From] = summary
	}
	return slices.SortedFunc(maps.Values(summaries), func(a, b SenderSummary) int { return cmp.Or(b.Open-a.Open, cmp.Compare(a.From, b.From)) })
}

// selectEarlier returns the earlier of two times, ignoring a zero one.
func selectEarlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
