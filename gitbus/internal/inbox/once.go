package inbox

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// applyEntryFlags restores the flags of the carried entries, and marks the retracted
// notes. A carried note whose retraction is new is announced again.
func (b *listBuilder) applyEntryFlags(changes []git.Change) error {
	b.changedPaths = make(map[string]bool, len(changes))
	var lanes []string
	for _, change := range changes {
		if b.changedPaths[change.Path] = true; format.FindLaneFile(change.Path).Name == format.RetractedFile {
			lanes = append(lanes, format.LaneOf(change.Path))
		}
	}
	carriedByPath := make(map[string]*format.Entry, len(b.carried))
	for i := range b.carried {
		carriedByPath[b.carried[i].Path] = &b.carried[i]
	}
	if b.Full {
		for _, entry := range b.Entries {
			lanes = append(lanes, format.LaneOf(entry.Path))
		}
	}
	retractedPaths, err := b.source.ReadRetractedPaths(slices.Values(lanes))
	if err != nil {
		return err
	}
	for i := range b.Entries {
		entry := &b.Entries[i]
		entry.Retracted = entry.Retracted || len(retractedPaths) > 0 && retractedPaths[format.Escape(entry.Path)]
		if carried := carriedByPath[entry.Path]; carried != nil {
			entry.New = entry.New || carried.Unannounced || entry.Retracted && !carried.Retracted
		} else if entry.IsListedOnce() && !b.Cursor.Commit.IsZero() && !b.changedPaths[entry.Path] {
			// A full read also finds the notes that an earlier advance listed and dropped.
			if entry.New, err = b.isNewlyAddressed(entry.Path); err != nil {
				return err
			}
		}
	}
	return nil
}

// isNewlyAddressed reports whether the note at path did not reach the reader under the previous roster.
func (b *listBuilder) isNewlyAddressed(path string) (bool, error) {
	previous := b.previousRoster
	if previous == nil || previous.LaneOwners[b.Reader.Lane] == nil {
		return false, nil
	}
	file, err := b.source.LookupNote(path)
	if err != nil {
		return false, err
	}
	notes, err := b.source.ReadSummaries([]git.Entry{file})
	return err == nil && classifyNote(previous, &notes[0], previous.LaneOwners[b.Reader.Lane], 0).entry == nil, err
}

// removeAnnouncedEntries removes each entry that is listed once and is not new. One
// whose note is after the cursor stays in OPEN, or the next read would announce it
// again. So does a withheld one, whose text is still to be announced.
func (inbox *Inbox) removeAnnouncedEntries() {
	expiredPaths := map[string]bool{}
	inbox.Entries = slices.DeleteFunc(inbox.Entries, func(entry format.Entry) bool {
		switch {
		case entry.New || !entry.IsListedOnce():
			return false
		case inbox.changedPaths[entry.Path], entry.Withheld:
			inbox.announced = append(inbox.announced, entry)
		default:
			expiredPaths[entry.Path] = true
		}
		return true
	})
	// An expired entry does not require a commit: the next write of OPEN omits it.
	inbox.carried = slices.DeleteFunc(inbox.carried, func(entry format.Entry) bool { return expiredPaths[entry.Path] })
}

// CountCarried returns the number of entries that the next read lists, if an advance stores this one.
func (inbox *Inbox) CountCarried() int {
	return inbox.CountEntries(func(entry format.Entry) bool { return entry.Unannounced || !entry.IsListedOnce() })
}
