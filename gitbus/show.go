package gitbus

import (
	"context"
	"slices"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/marks"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/event"
)

// A Note is one note file. Its text is unescaped.
type Note struct {
	Path string
	Header
	// At is the time in the Date header or the file name, or zero.
	At   time.Time
	Body string
	// OmittedBytes is the length of the end of the body that Body lacks.
	OmittedBytes int
	Attachments  []AttachmentInfo
	Marks
}

// Stamp returns At in the format of the state files, or "" if it is zero.
func (n *Note) Stamp() string { return format.RenderTimestamp(n.At) }

// Target returns the value that a Re header or a receipt uses for the note.
func (n *Note) Target() string {
	return (&format.Note{Path: n.Path, Header: format.Header{ID: n.ID}}).Target()
}

// IsCloseNote reports whether [Bus.CloseNotes] wrote the note.
func (n *Note) IsCloseNote() bool { return format.IsCloseNote((*format.Header)(&n.Header)) }

// A Subject is a subject line with its tags parsed.
type Subject struct {
	Text        string
	Urgent, FYI bool
}

// ParseSubject separates the tags that [SendOptions] adds from the rest of subject.
func ParseSubject(subject string) Subject {
	tags, text := format.ParseTags(subject)
	return Subject{Text: text, Urgent: tags.Urgent, FYI: tags.FYI}
}

// FieldRaw is a front end's option that turns ShowOptions.Truncate off.
const FieldRaw Field = "raw"

// ShowOptions control Show.
type ShowOptions struct {
	// Thread also returns the notes that the note answers, and all replies to them.
	Thread bool
	// Truncate limits each body to 16 KiB, and all of them to 64 KiB, of which the newest notes get their share first.
	Truncate bool
	// Attachment, if set, is the name of the note's attachment to read. It excludes Thread.
	Attachment string
	// Route is the remote to fetch a missing note from. Nothing is pushed.
	Route
}

// ShowResult is the result of Show.
type ShowResult struct {
	// Notes is sorted oldest first, with each reply after the note that it answers.
	Notes []Note
	// Attachment is the content that ShowOptions.Attachment selects.
	Attachment []byte
	// Notices describe repairs that a pull made to the checkout, even if Show failed.
	Notices []string
}

// Show returns the note at HEAD whose id or path is target. If there is none, it
// pulls first, provided that the bus is a checkout with a known remote and branch.
func (b *Bus) Show(ctx context.Context, target string, options ShowOptions) (ShowResult, error) {
	return b.run(func(op *operation) (result ShowResult, err error) {
		revision, err := op.openHeadRevision(ctx)
		if err != nil {
			return result, err
		}
		file, err := revision.FindNote(strings.TrimSpace(target))
		if err != nil {
			return result, err
		}
		// An invalid route is reported by the pull.
		route, _ := op.resolveRoute(options.Route)
		if !file.Exists() && (op.hasWorkTree() || op.isSharedStore()) && route.Remote != "" && route.Branch != "" {
			if result.Notices, err = op.pull(ctx, route); err != nil {
				return result, convertError(err, target)
			}
			if revision, err = op.openHeadRevision(ctx); err != nil {
				return result, err
			}
		}
		if result.Notes, err = op.readNotes(ctx, revision, target, options.Thread && options.Attachment == ""); err != nil {
			return result, err
		}
		if options.Attachment != "" {
			result.Attachment, err = readAttachment(revision.View, &result.Notes[0], options.Attachment)
		}
		if options.Truncate {
			truncateBodies(result.Notes)
		}
		return result, err
	})
}

func truncateBodies(notes []Note) {
	const maxBodyBytes = 16 << 10
	remainingBytes := 64 << 10
	for i := range slices.Backward(notes) {
		remainingBytes -= notes[i].truncateBody(min(maxBodyBytes, remainingBytes))
	}
}

// truncateBody limits Body to maxBytes, and returns its new length.
func (n *Note) truncateBody(maxBytes int) int {
	prefix := event.CutToBytes(n.Body, maxBytes)
	n.Body, n.OmittedBytes = strings.Clone(prefix), len(n.Body)-len(prefix)
	return len(prefix)
}

func (op *operation) pull(ctx context.Context, route Route) (notices []string, err error) {
	route.NoPush = false
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return nil, err
	}
	defer tx.unlock()
	_, _, err = tx.publisher.Pull(ctx, "nova-bus show")
	return tx.storage.TakeNotices(), err
}

func (op *operation) readNotes(ctx context.Context, revision store.Revision, target string, includeThread bool) ([]Note, error) {
	gate, err := op.openReadGate(revision.Roster)
	if err != nil {
		return nil, err
	}
	first, body, err := revision.ReadTargetNote(target)
	if err != nil {
		return nil, err
	}
	if gate.isWithheld(first.Path, first.From) && (!includeThread || first.Unreadable != "") {
		return nil, newFailed(Fault{Place: target, Reason: withheldReason, Code: CodeQuarantined})
	} else if first.Unreadable != "" {
		return nil, newFailed(Fault{Place: first.Path, Reason: first.Unreadable, Code: CodeInvalidBus})
	}
	first.Body = format.NormalizeBody(string(body))
	parsed := []format.Note{first.Note}
	if includeThread {
		if parsed, err = revision.ReadThread(first.Note); err != nil {
			return nil, err
		}
	}
	return op.convertNotes(ctx, revision, parsed)
}

// convertNotes adds the marks and the attachments to notes that have normalized bodies,
// and applies the fuse box.
func (op *operation) convertNotes(ctx context.Context, revision store.Revision, parsed []format.Note) ([]Note, error) {
	gate, err := op.openReadGate(revision.Roster)
	if err != nil {
		return nil, err
	}
	senders := make(map[string]string, len(parsed))
	for _, note := range parsed {
		senders[note.Path] = note.From
	}
	marksByPath, err := marks.Find(ctx, revision, senders)
	if err != nil {
		return nil, err
	}
	notes := make([]Note, len(parsed))
	for i, note := range parsed {
		notes[i] = Note{Path: note.Path, Header: Header(note.Header), At: note.At, Marks: Marks(marksByPath[note.Path])}
		if notes[i].Body, notes[i].Attachments, err = splitAttachments(revision.View, &note); err != nil {
			return nil, err
		}
		gate.redactNote(&notes[i])
	}
	return notes, nil
}
