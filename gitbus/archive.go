package gitbus

import (
	"cmp"
	"context"
	"time"

	"gitnova/gitbus/internal/archive"
	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
)

// A NoteFilter selects notes. The zero value selects all.
type NoteFilter struct {
	// From is the name or alias of the sender.
	From string
	// Participant is the name or alias of the sender or of a recipient.
	Participant string
	// Since, if not zero, is the earliest time.
	Since time.Time
}

// An archiveReader is the index of all notes at HEAD, with a resolved NoteFilter.
type archiveReader struct {
	*archive.Archive
	op                  *operation
	gate                *readGate
	revision            store.Revision
	sender, participant addressMatcher
	since               time.Time
}

// An addressMatcher caches, by header value, whether an address includes participant.
type addressMatcher struct {
	roster      *format.Roster
	participant *format.Participant
	results     map[string]bool
}

func newAddressMatcher(roster *format.Roster, name string) (addressMatcher, error) {
	matcher := addressMatcher{roster: roster, participant: roster.FindParticipant(name), results: map[string]bool{}}
	if name != "" && matcher.participant == nil {
		return matcher, newRequestError(CodeUnknownParticipant, "", "participant %.100q is not in the roster", name)
	}
	return matcher, nil
}

// excludes reports whether m has a participant, and none of the fields of document includes it.
func (m addressMatcher) excludes(index *archive.Archive, document int32, fields ...archive.Field) bool {
	if m.participant == nil {
		return false
	}
	for _, field := range fields {
		address := index.GetField(document, field)
		isIncluded, isCached := m.results[string(address)]
		if !isCached {
			isIncluded = m.roster.ResolveAddress(string(address)).Includes(m.participant)
			m.results[string(address)] = isIncluded
		}
		if isIncluded {
			return false
		}
	}
	return true
}

func (op *operation) openArchive(ctx context.Context, filter NoteFilter, needsTerms bool) (*archiveReader, error) {
	revision, err := op.openHeadRevision(ctx)
	if err != nil {
		return nil, err
	}
	gate, gateErr := op.openReadGate(revision.Roster)
	sender, senderErr := newAddressMatcher(revision.Roster, filter.From)
	participant, err := newAddressMatcher(revision.Roster, filter.Participant)
	if err := cmp.Or(gateErr, senderErr, err); err != nil {
		return nil, err
	}
	index, err := archive.Open(revision, needsTerms)
	return &archiveReader{Archive: index, op: op, gate: gate, revision: revision, sender: sender, participant: participant, since: filter.Since}, err
}

// excludes reports whether the filter rejects document.
func (r *archiveReader) excludes(document int32) bool {
	return !r.since.IsZero() && r.GetUnixTime(document) < r.since.Unix() ||
		r.sender.excludes(r.Archive, document, archive.FieldFrom) ||
		r.participant.excludes(r.Archive, document, archive.FieldFrom, archive.FieldTo, archive.FieldCc)
}

// readNote returns document with its normalized body.
func (r *archiveReader) readNote(document int32) (format.Note, error) {
	note, body, err := r.revision.ReadNote(r.GetEntry(document))
	note.Body = format.NormalizeBody(string(body))
	return note.Note, err
}

// readPreviews returns documents with their marks, and truncated bodies.
func (r *archiveReader) readPreviews(documents []int32) (notes []Note, err error) {
	parsed := make([]format.Note, len(documents))
	for i, document := range documents {
		if parsed[i], err = r.readNote(document); err != nil {
			return nil, err
		}
	}
	notes, err = r.op.convertNotes(r.revision.Ctx, r.revision, parsed)
	for i := range notes {
		notes[i].truncateBody(maxPreviewBytes)
	}
	return notes, err
}
