// Package inbox computes a participant's open list from the stored cursor and
// the notes that changed after it, and selects the entries to list.
package inbox

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// Options control how Read computes the open list.
type Options struct {
	// ReceiptMaxWords is the word count below which a note without Kind may be a receipt.
	ReceiptMaxWords int
	// Full reads every note instead of the changes after the cursor.
	Full bool
	// Cutoff replaces the cursor's legacy cutoff unless it is zero.
	Cutoff format.LegacyCutoff
	// CarryHistory, with Full and no Cutoff, removes the cursor's legacy cutoff.
	CarryHistory bool
	// StartsAtJoin makes a full read omit the notes from before the roster had the reader.
	StartsAtJoin bool
	// IsWithheld, if set, reports whether a listing omits the text of the note at path from the sender from.
	IsWithheld func(path, from string) bool
}

// A Problem is a note file that cannot be parsed or delivered.
type Problem struct{ Path, Reason string }

// An Inbox is one participant's open list at one revision.
type Inbox struct {
	Reader *format.Participant
	Cursor Cursor
	// Full is true if every note was read. Otherwise ChangedCount is the number of
	// lane paths that were added or modified after the cursor.
	Full         bool
	ChangedCount int
	// Entries is the open list, in the order of the OPEN file.
	Entries []format.Entry
	// Unreadable lists the files that do not parse, and Unaddressed the notes without a known recipient.
	Unreadable, Unaddressed []Problem
	// Cutoff is the effective legacy cutoff. The counts are the files that it excluded from this read.
	Cutoff                                 format.LegacyCutoff
	LegacyNoteCount, LegacyUnreadableCount int

	// carried is the stored open list.
	carried []format.Entry
	// announced holds the entries that are stored in OPEN and no longer listed.
	announced []format.Entry
	// restoredPaths holds the paths that the unannounced file listed during the read.
	restoredPaths map[string]bool
	// listedWithheld is the content of the withheld file during the read.
	listedWithheld string
	// changedPaths holds the paths that changed after the cursor.
	changedPaths map[string]bool
	// previousRoster is the roster at the cursor, if it is valid and has changed since.
	previousRoster *format.Roster
	// isCursorCurrent is true if the changes after the cursor do not require a new one.
	isCursorCurrent bool
}

// Read computes the inbox of reader. An unusable CURSOR or OPEN file is an error
// unless options.Full is set.
func Read(revision store.Revision, reader *format.Participant, options Options) (*Inbox, error) {
	inbox, classifications, err := buildOpenList(newNoteSource(revision, false), reader, options)
	if err != nil || revision.Repo == nil {
		return inbox, err
	}
	inbox.isCursorCurrent = inbox.isCursorCurrent || inbox.canRepeatRead(classifications)
	if err := inbox.addOwnUnaddressed(revision, classifications); err != nil {
		return nil, err
	}
	if err := inbox.restoreUnannounced(revision, options.ReceiptMaxWords); err != nil {
		return nil, err
	}
	if options.IsWithheld != nil {
		inbox.applyQuarantine(revision.Repo, options.IsWithheld)
	}
	inbox.removeAnnouncedEntries()
	return inbox, nil
}

// buildOpenList is the part of Read that depends only on the revision. It also returns the notes that it parsed.
func buildOpenList(source *noteSource, reader *format.Participant, options Options) (*Inbox, []classification, error) {
	revision, inbox := source.Revision, &Inbox{Reader: reader}
	var err error
	if inbox.Cursor, err = ReadCursor(revision, reader); err == nil && inbox.Cursor.Exists {
		inbox.carried, err = readOpenList(revision.View, reader, inbox.Cursor)
	}
	if err != nil {
		if !options.Full || !IsInvalidState(err) {
			return nil, nil, err
		}
		inbox.Cursor.Commit = git.ID{}
	}
	inbox.Full = options.Full || inbox.Cursor.Commit.IsZero()
	if inbox.Cutoff, err = inbox.resolveCutoff(options); err != nil {
		return nil, nil, err
	}
	changes, err := inbox.diffFromCursor(source)
	if err != nil {
		return nil, nil, err
	}
	builder := listBuilder{Inbox: inbox, source: source, options: options}
	if err := builder.build(changes); err != nil {
		return nil, nil, err
	}
	return inbox, builder.classifications, nil
}

// diffFromCursor returns the changes after the cursor. It sets Full if they
// include a roster change that can deliver earlier notes to the reader.
func (inbox *Inbox) diffFromCursor(source *noteSource) ([]git.Change, error) {
	if inbox.Cursor.Commit.IsZero() {
		return nil, nil
	}
	changes, err := source.Repo.DiffCommits(inbox.Cursor.Commit, source.Commit)
	inbox.isCursorCurrent = !slices.ContainsFunc(changes, writesNote)
	if slices.ContainsFunc(changes, func(change git.Change) bool { return change.Path == format.RosterFile }) {
		// A partial clone may lack that roster.
		if tree, err := source.trees.ReadCommit(inbox.Cursor.Commit); err == nil && tree.RosterProblem == "" {
			inbox.previousRoster = tree.Roster
		}
		if inbox.previousRoster == nil || mayGainAddress(inbox.Reader, inbox.previousRoster, source.Roster) {
			inbox.Full, inbox.isCursorCurrent = true, false
		}
	}
	return changes, err
}

// maxRepeatedNotes bounds the number of other participants' notes that each read
// parses again because no advance has stored a cursor after them.
const maxRepeatedNotes = 32

// canRepeatRead reports whether the notes after the cursor are few, and would add
// nothing to the listing if the next read parsed them again.
func (inbox *Inbox) canRepeatRead(notes []classification) bool {
	return !inbox.Full && len(notes) <= maxRepeatedNotes && !slices.ContainsFunc(notes, func(note classification) bool { return note.entry != nil })
}

func writesNote(change git.Change) bool { return store.IsNote(store.NewEntry(change)) }

// mayGainAddress reports whether an address that did not resolve to reader under
// previous may do so under current, for example through a new alias.
func mayGainAddress(reader *format.Participant, previous, current *format.Roster) bool {
	isReader := func(participant *format.Participant) bool { return participant.Lane == reader.Lane }
	for name, addressee := range current.Addressees {
		if slices.ContainsFunc(addressee.Participants, isReader) && !slices.ContainsFunc(previous.Addressees[name].Participants, isReader) {
			return true
		}
	}
	// Removing a name such as "Ada Bo" can make that address resolve to Ada.
	for name := range previous.Addressees {
		if _, exists := current.Addressees[name]; !exists {
			return true
		}
	}
	return false
}

// A CutoffError rejects an incremental read with a cutoff earlier than the stored
// one. Such a read would miss the notes between the two.
type CutoffError struct{ Requested, Stored format.LegacyCutoff }

func (e *CutoffError) Error() string {
	return fmt.Sprintf("legacy cutoff %s is earlier than the stored cutoff %s and would reopen old notes", e.Requested, e.Stored)
}

func (inbox *Inbox) resolveCutoff(options Options) (format.LegacyCutoff, error) {
	stored := inbox.Cursor.Cutoff
	switch {
	case options.Cutoff.IsZero() && options.CarryHistory && options.Full:
		return format.LegacyCutoff{}, nil
	case options.Cutoff.IsZero():
		return stored, nil
	case !inbox.Full && options.Cutoff.At.Before(stored.At):
		return stored, &CutoffError{Requested: options.Cutoff, Stored: stored}
	}
	return options.Cutoff, nil
}

// CountBeforeToday returns the number of entries dated before the current UTC day.
func (inbox *Inbox) CountBeforeToday() int {
	return inbox.CountEntries(format.LegacyCutoff{Text: "today", At: format.Today()}.ExcludesEntry)
}

// CountEntries returns the number of entries for which matches is true.
func (inbox *Inbox) CountEntries(matches func(format.Entry) bool) (count int) {
	for _, entry := range inbox.Entries {
		if matches(entry) {
			count++
		}
	}
	return count
}

// RenderState returns the CURSOR and OPEN files, by path, that record this read
// up to commit. It returns nil if the stored files are already equivalent.
func (inbox *Inbox) RenderState(commit git.ID, now time.Time) map[string][]byte {
	entries := slices.Concat(inbox.Entries, inbox.announced)
	stored, openList := inbox.Cursor, format.RenderOpen(entries)
	isCommitCurrent := !stored.Commit.IsZero() && (inbox.isCursorCurrent || commit == stored.Commit)
	if isCommitCurrent && inbox.Cutoff == stored.Cutoff && bytes.Equal(openList, format.RenderOpen(inbox.carried)) {
		return nil
	}
	cursor := format.Cursor{Commit: commit.String(), At: now, OpenCount: len(entries), Cutoff: inbox.Cutoff}
	return map[string][]byte{
		git.Join(inbox.Reader.Lane, format.CursorFile): cursor.Render(),
		git.Join(inbox.Reader.Lane, format.OpenFile):   openList,
	}
}
