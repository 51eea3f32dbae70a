package validate

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// A noteEdit is a change to a note's content, other than the repair of an invalid header.
type noteEdit struct {
	original format.Note
	newPath  string
	// part is "body", "title" or a header such as "Subject: header".
	part string
}

func (e *noteEdit) formatReason() string {
	return fmt.Sprintf("the %s of a delivered note is changed; restore it and send a correction as a reply, or ask a keeper other than its sender to redact it", e.part)
}

// checkNoteEdits records commit as an editor of the notes in changes. In the final
// transition, which starts at the old tip and so covers only delivered notes, it
// rejects an edit unless each of the note's editors may redact it.
func (r *rangeValidator) checkNoteEdits(t *transition, commit *git.Commit, changes []git.Change) error {
	for _, change := range changes {
		if format.FindLaneFile(change.Path).Role == format.RoleNote {
			r.noteEditors[change.Path] = append(r.noteEditors[change.Path], commit)
		}
	}
	if !t.isFinal {
		return nil
	}
	edits, err := t.findNoteEdits()
	for _, edit := range edits {
		editors := slices.Concat(r.noteEditors[edit.newPath], r.noteEditors[edit.original.Path])
		index := slices.IndexFunc(editors, func(editor *git.Commit) bool { return !r.policy.CanRedact(editor.Author.Email, &edit.original) })
		if finding := (format.Finding{Location: edit.newPath, Reason: edit.formatReason()}); index >= 0 && !r.isReported(finding) {
			r.report(editors[index].ID, finding)
		}
	}
	return err
}

// findNoteEdits compares each changed or removed note with its successors: the
// note at its path, and any added note that takes its id or, after a removal, its
// file name.
func (t *transition) findNoteEdits() (edits []noteEdit, err error) {
	var changed []git.Change
	var added []git.Entry
	for _, change := range t.changes {
		if store.IsNote(store.OldEntry(change)) {
			changed = append(changed, change)
		} else if entry := store.NewEntry(change); store.IsNote(entry) {
			added = append(added, entry)
		}
	}
	if len(changed) == 0 {
		return nil, nil
	}
	addedNotes, err := t.after.ReadNotes(added)
	if err != nil {
		return nil, err
	}
	addedByID, addedByName := map[string][]git.Entry{}, map[string][]git.Entry{}
	for i, entry := range added {
		if id := addedNotes[i].ID; id != "" {
			addedByID[id] = append(addedByID[id], entry)
		}
		addedByName[entry.Name()] = append(addedByName[entry.Name()], entry)
	}
	for _, change := range changed {
		original, err := readNoteContent(t.before.View, store.OldEntry(change))
		if err != nil {
			return nil, err
		} else if original.Unreadable != "" {
			continue // No reader received it.
		}
		successors := addedByName[path.Base(change.Path)]
		if entry := store.NewEntry(change); store.IsNote(entry) {
			successors = []git.Entry{entry}
		}
		for _, successor := range slices.Concat(successors, addedByID[original.ID]) {
			if part, err := t.findEditedPart(&original, successor); err != nil {
				return nil, err
			} else if part != "" {
				edits = append(edits, noteEdit{original: original.Note, newPath: successor.Path, part: part})
				break
			}
		}
	}
	return edits, nil
}

// A noteContent is a note with its normalized body and its Markdown title.
type noteContent struct {
	store.ParsedNote
	title string
}

func readNoteContent(view *store.View, entry git.Entry) (content noteContent, err error) {
	var body []byte
	if content.ParsedNote, body, err = view.ReadNote(entry); err != nil || content.Unreadable != "" {
		return content, err
	}
	data, err := view.Files.Read(entry, format.MaxNoteBytes)
	content.Body, content.title = format.NormalizeBody(string(body)), format.ParseTitle(data)
	return content, err
}

// findEditedPart names the first part in which successor differs from original, or
// returns "". A header that was invalid may change. checkAppendOnly checks the Id.
func (t *transition) findEditedPart(original *noteContent, successor git.Entry) (string, error) {
	edited, err := readNoteContent(t.after.View, successor)
	if err != nil || edited.Unreadable != "" { // validateNote reports an unreadable note.
		return "", err
	}
	roster := t.before.Roster
	sender, to, cc := roster.ResolveAddress(original.From).FindSingleParticipant(), roster.ResolveAddress(original.To), roster.ResolveAddress(original.Cc)
	switch {
	case edited.Body != original.Body:
		return "body", nil
	case edited.title != original.title:
		return "title", nil
	case sender != nil && sender.Lane == format.LaneOf(original.Path) && !t.preservesAddress(original.From, edited.From):
		return "From: header", nil
	case to.TokenCount > 0 && to.Unknown == nil && !t.preservesAddress(original.To, edited.To):
		return "To: header", nil
	case cc.Unknown == nil && !t.preservesAddress(original.Cc, edited.Cc):
		return "Cc: header", nil
	case edited.Date != original.Date:
		return "Date: header", nil
	case original.Subject != "" && edited.Subject != original.Subject:
		return "Subject: header", nil
	case format.IsValidKind(original.Kind) && edited.Kind != original.Kind:
		return "Kind: header", nil
	case !slices.Equal(edited.Re, original.Re):
		if problems, err := t.before.ValidateThread(&original.Header); err != nil || problems != nil {
			return "", err
		}
		return "Re: header", nil
	}
	return "", nil
}

// preservesAddress reports whether an address is unchanged, or names the same
// participants by another spelling because the new roster removes the old one.
func (t *transition) preservesAddress(oldLine, newLine string) bool {
	if oldLine == newLine {
		return true
	}
	isSameParticipant := func(a, b *format.Participant) bool { return cmp.Or(a.Lane, a.Name) == cmp.Or(b.Lane, b.Name) }
	before, after := t.before.Roster.ResolveAddress(oldLine), t.after.Roster.ResolveAddress(oldLine)
	return (after.Unknown != nil || len(after.Trimmed) > len(before.Trimmed)) &&
		slices.EqualFunc(before.Participants, t.after.Roster.ResolveAddress(newLine).Participants, isSameParticipant)
}
