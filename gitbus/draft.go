package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/secret"
	"gitnova/internal/textfile"
)

// MaxNoteBytes is the size limit of a note, including its header.
const MaxNoteBytes = format.MaxNoteBytes

// A Header holds the header lines of a note, as its author wrote them.
type Header struct {
	From, To, Cc, Date, ID string
	// Re holds the id or path of each note that this one answers.
	Re            []string
	Kind, Subject string
}

// A Draft is a note that has not been sent, and therefore has no Date and no ID.
type Draft struct {
	Header
	Body string

	// parsed holds the notices and problems from parsing, which Send reports.
	parsed format.Draft
}

func newDraft(parsed format.Draft) Draft {
	return Draft{Header: Header(parsed.Header), Body: parsed.Body, parsed: parsed}
}

func (d Draft) toInternal() format.Draft {
	d.parsed.Header, d.parsed.Body = format.Header(d.Header), d.Body
	return d.parsed
}

// ParseDraft parses a draft file, header first. It corrects unambiguous mistakes,
// such as the letter case of a key. Send reports each correction as a notice, and
// each remaining problem as a Fault.
func ParseDraft(text []byte) Draft { return newDraft(format.ParseDraft(text)) }

// ReadDraft reads a whole draft as [ParseDraft] does or, if header is not nil, only
// the body of a draft with that header. It returns a *Failed if input exceeds [MaxNoteBytes].
func ReadDraft(input io.Reader, header *Header) (Draft, error) {
	text, err := textfile.ReadRaw(input, "the draft", MaxNoteBytes)
	switch {
	case format.IsErrorType[*textfile.TooLargeError](err):
		return Draft{}, newFailed(newDraftProblems(fmt.Sprintf("it is over the limit of %d bytes for a note", MaxNoteBytes))...)
	case err != nil:
		return Draft{}, err
	case header == nil:
		return ParseDraft(text), nil
	}
	return newDraft(format.ParseBody(format.Header(*header), text)), nil
}

// Skeleton returns a draft template from the participant as, with the given header
// and a placeholder for the body. A credential in the subject is redacted.
func (b *Bus) Skeleton(ctx context.Context, as string, header Header) ([]byte, error) {
	return b.run(func(op *operation) ([]byte, error) {
		as, _ := op.resolveParticipant(as) // without one, From names the sender
		view, err := op.openDiskView(ctx)
		if err != nil {
			return nil, err
		}
		draft := format.Draft{Header: format.Header(header)}
		draft.Subject = cmp.Or(secret.Redact(strings.TrimSpace(draft.Subject)), format.SubjectPlaceholder)
		findings, err := completeDraft(view, &draft, as)
		if err = cmp.Or(err, newFailed(findings...)); err != nil {
			return nil, redactProblems(convertError(err, ""))
		}
		return draft.Render(format.BodyPlaceholder), nil
	})
}
