package inbox

import (
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/marks"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A listBuilder computes an Inbox's entries from the carried entries and the notes that it reads.
type listBuilder struct {
	*Inbox
	source          *noteSource
	options         Options
	classifications []classification
	// exemptPaths holds the files that the cutoff does not exclude, whatever their date.
	exemptPaths map[string]bool
	// editedPaths holds the carried notes whose text changed after the cursor.
	editedPaths map[string]bool
}

// A targetSet holds escaped ids and paths from Re headers or from RECEIPTS.
type targetSet map[string]bool

func (set targetSet) containsEntry(entry format.Entry) bool {
	return len(set) > 0 && (set[format.Escape(entry.Path)] || entry.ID != "" && set[format.Escape(entry.ID)])
}

// containsCustomID reports whether a target is an id that is not in the <slug>-<hash> format.
func (set targetSet) containsCustomID() bool {
	for target := range set {
		if format.LaneOfID(target) == "" && target != format.NewThread && !format.IsInLane(target) {
			return true
		}
	}
	return false
}

func (b *listBuilder) build(changes []git.Change) (err error) {
	b.exemptPaths = b.findPathsAddedAfterCutoff(changes)
	if b.editedPaths, err = b.findEditedPaths(changes); err != nil {
		return err
	}
	if b.Full {
		err = b.readAllNotes()
	} else {
		err = b.readChangedNotes(changes)
	}
	if err != nil {
		return err
	}
	return b.applyEntryFlags(changes)
}

// findPathsAddedAfterCutoff returns the files that arrived after an advance stored the cutoff.
// It returns nil if the cutoff is later than the stored cutoff or the cursor's timestamp.
func (b *listBuilder) findPathsAddedAfterCutoff(changes []git.Change) map[string]bool {
	if b.Cutoff.IsZero() || b.Cutoff.At.After(b.Cursor.Cutoff.At) || b.Cutoff.At.After(b.Cursor.writtenAt) {
		return nil
	}
	paths, deletedPathByBlob := map[string]bool{}, map[git.ID]string{}
	for _, entry := range b.carried {
		paths[entry.Path] = true
	}
	for _, change := range changes {
		if !change.New.Exists() {
			deletedPathByBlob[change.Old.ID] = change.Path
		}
	}
	for _, change := range changes {
		oldPath, isRename := deletedPathByBlob[change.New.ID]
		if !change.Old.Exists() && (!isRename || paths[oldPath] || paths[format.Escape(oldPath)]) {
			paths[change.Path] = true
		}
	}
	return paths
}

// findEditedPaths returns the carried notes whose text changed, which are announced again.
func (b *listBuilder) findEditedPaths(changes []git.Change) (map[string]bool, error) {
	modifications := map[string]git.Change{}
	for _, change := range changes {
		if writesNote(change) {
			modifications[change.Path] = change
		}
	}
	paths := map[string]bool{}
	var addedPaths []string // a carried note was added if it is unpushed, or if it had been deleted
	for _, entry := range b.carried {
		if change, isModified := modifications[entry.Path]; isModified && !change.Old.Exists() {
			addedPaths = append(addedPaths, entry.Path)
		} else if isModified {
			var err error
			if paths[entry.Path], err = marks.HasChangedText(b.source.View, store.NewEntry(change), change.Old); err != nil {
				return nil, err
			}
		}
	}
	edited, err := marks.FindEditedNotes(b.source.Ctx, b.source.Revision, slices.Clone(addedPaths))
	for _, path := range addedPaths {
		paths[path] = edited[path]
	}
	return paths, err
}

func (b *listBuilder) readAllNotes() error {
	files, err := b.source.listNotes(b.Reader)
	if err == nil && b.options.StartsAtJoin {
		files, err = b.source.removeBacklog(files, b.Reader, b.carried)
	}
	if err != nil {
		return err
	}
	return b.applyNotes(nil, files, true)
}

// readChangedNotes reads only the changed notes and the carried files that did not parse before.
func (b *listBuilder) readChangedNotes(changes []git.Change) error {
	var files []git.Entry
	changedPaths, deletedPaths := map[string]bool{}, map[string]bool{}
	needsReceipts, receiptsPath := false, git.Join(b.Reader.Lane, format.ReceiptsFile)
	for _, change := range changes {
		switch {
		case !format.IsInLane(change.Path):
			continue
		case !change.New.Exists():
			deletedPaths[format.Escape(change.Path)] = true // the entry of a deleted note stays escaped
			continue
		case writesNote(change):
			files, changedPaths[change.Path] = append(files, store.NewEntry(change)), true
		}
		b.ChangedCount++
		// If RECEIPTS is unchanged, it can name a changed note only if the note was edited or renamed.
		needsReceipts = needsReceipts || change.Path == receiptsPath || writesNote(change) && change.Old.Exists()
	}

	for i := range b.carried {
		if entry := &b.carried[i]; entry.Kind == format.KindUnreadable && !changedPaths[entry.Path] {
			if file, err := b.source.LookupNote(entry.Path); err != nil {
				return err
			} else if file.Exists() {
				files = append(files, file)
			}
		}
	}
	if err := b.applyNotes(b.carried, files, needsReceipts || len(deletedPaths) > 0); err != nil {
		return err
	}
	b.removeRenamedEntries(deletedPaths)
	return nil
}

// removeRenamedEntries removes the old entry of a renamed note, which would otherwise be listed twice.
func (b *listBuilder) removeRenamedEntries(deletedPaths map[string]bool) {
	if len(deletedPaths) == 0 {
		return
	}
	newIDs := map[string]bool{}
	for _, entry := range b.Entries {
		if entry.New && entry.ID != "" {
			newIDs[entry.ID] = true
		}
	}
	b.Entries = slices.DeleteFunc(b.Entries, func(entry format.Entry) bool {
		return newIDs[entry.ID] && deletedPaths[format.Escape(entry.Path)]
	})
}

// applyNotes reads files, merges them with retained, and removes the entries that are closed or excluded.
func (b *listBuilder) applyNotes(retained []format.Entry, files []git.Entry, needsReceipts bool) (err error) {
	if b.classifications, err = classifyNotes(b.source.Revision, files, b.Reader, b.options.ReceiptMaxWords); err != nil {
		return err
	}
	var receipts targetSet
	if needsReceipts {
		text, err := b.source.ReadStateFile(git.Join(b.Reader.Lane, format.ReceiptsFile))
		if err != nil {
			return err
		}
		receipts = format.ParseReceiptTargets(text)
	}
	replies, unreadableReasons := targetSet{}, map[string]string{}
	for _, note := range b.classifications {
		for _, target := range note.replyTargets {
			replies[format.Escape(target)] = true
		}
		if note.unreadableReason != "" {
			unreadableReasons[note.path] = note.unreadableReason
		}
		if note.unaddressedReason != "" && b.Full {
			b.Unaddressed = append(b.Unaddressed, Problem{Path: note.path, Reason: note.unaddressedReason})
		}
	}

	entries := b.mergeEntries(retained)
	if !b.Full && (replies.containsCustomID() || receipts.containsCustomID()) {
		if err := b.restoreCustomIDs(entries); err != nil {
			return err
		}
	}
	b.Entries = entries[:0]
	for _, entry := range entries {
		isUnreadable, isHeard := entry.Kind == format.KindUnreadable, receipts.containsEntry(entry)
		isExcluded := !b.exemptPaths[entry.Path] && b.Cutoff.ExcludesEntry(entry)
		isClosed := replies.containsEntry(entry) || isUnreadable && isHeard
		if isUnreadable && (b.Full || !isClosed && !isExcluded) {
			b.Unreadable = append(b.Unreadable, Problem{Path: entry.Path, Reason: unreadableReasons[entry.Path]})
		}
		switch {
		case isClosed:
		case isExcluded && isUnreadable:
			b.LegacyUnreadableCount++
		case isExcluded:
			b.LegacyNoteCount++
		default:
			entry.Heard = entry.Heard || isHeard
			b.Entries = append(b.Entries, entry)
		}
	}
	return nil
}

// mergeEntries returns retained, in order, followed by the other classified entries.
// A retained entry keeps its fields, except an edited subject, unless it is for a file that did not parse.
func (b *listBuilder) mergeEntries(retained []format.Entry) []format.Entry {
	classified := make(map[string]*format.Entry, len(b.classifications))
	for _, note := range b.classifications {
		if note.entry != nil {
			note.entry.New, classified[note.path] = true, note.entry
		}
	}
	for _, carried := range b.carried {
		if entry := classified[carried.Path]; entry != nil && (carried.Kind == format.KindUnreadable) == (entry.Kind == format.KindUnreadable) {
			entry.New = b.editedPaths[entry.Path]
		}
	}
	entries := make([]format.Entry, 0, len(retained)+len(classified))
	for _, entry := range retained {
		current := classified[entry.Path]
		delete(classified, entry.Path)
		switch {
		case entry.Kind == format.KindUnreadable && current == nil:
			continue
		case entry.Kind == format.KindUnreadable:
			entry = *current
		case current == nil:
		case current.Kind == format.KindUnreadable:
			b.Unreadable = append(b.Unreadable, Problem{Path: entry.Path, Reason: "the note was edited and no longer parses"})
		default:
			entry.New, entry.Subject = current.New, current.Subject
		}
		entries = append(entries, entry)
	}
	for _, note := range b.classifications {
		if entry := classified[note.path]; entry != nil {
			entries = append(entries, *entry)
		}
	}
	return entries
}

// restoreCustomIDs reads the id of each carried entry that has none. OPEN stores
// only ids in the standard format, but a reply or a receipt may use any id.
func (b *listBuilder) restoreCustomIDs(entries []format.Entry) error {
	for i, entry := range entries {
		if entry.ID != "" || entry.New {
			continue
		}
		file, err := b.source.LookupNote(entry.Path)
		if err == nil && file.Exists() {
			var note store.ParsedNote
			note, _, err = b.source.ReadNote(file)
			entries[i].ID = note.ID
		}
		if err != nil {
			return err
		}
	}
	return nil
}
