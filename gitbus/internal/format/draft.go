package format

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gitnova/internal/secret"
	"gitnova/internal/textfile"
)

// The placeholders of a draft template. A draft that still has one cannot be sent.
const (
	SubjectPlaceholder = "<one line saying what this note is about>"
	BodyPlaceholder    = "<the note goes here>"
)

// reservedBytes is space for the Date and Id headers.
const reservedBytes = 1024

// A Draft is a note that is not yet sent, and so has no Date and no ID.
type Draft struct {
	Header
	Body string

	// Notices describes the repairs made to the draft, and Problems the errors that remain.
	Notices, Problems []string
	// Parsed is set by ParseDraft. Headerless means that the parsed text had no header.
	Parsed, Headerless bool
	// removedCRCount is the number of significant carriage returns that decoding removed from Body.
	removedCRCount int
}

// ParseDraft parses a draft as an editor saved it. It repairs unambiguous mistakes
// and records a notice for each. It records all other mistakes as problems.
func ParseDraft(text []byte) Draft {
	draft := Draft{Parsed: true}
	text = textfile.ToUTF8(text)
	parser := headerParser{rest: textfile.Decode(text)}
	if parser.skipBlankLines() {
		draft.AddNotice("skipped the blank lines above the header")
	}
	title, hasTitle := parser.parseTitle()
	problems := parser.parseHeader(draft.normalizeHeaderKey)
	draft.Header, draft.Body, draft.Problems = parser.header, string(parser.rest), append(draft.Problems, problems...)
	draft.Headerless = draft.Problems != nil && draft.From+draft.To+draft.Subject == ""
	draft.removedCRCount = countMixedCRLF(string(text), parser.lineNumber)
	if hasTitle && draft.Subject == "" {
		draft.Subject = title
		draft.AddNotice("took the heading %.200q as the Subject:", secret.Redact(title))
	} else if hasTitle {
		draft.AddNotice("dropped the heading %.200q, since the draft has its own Subject:", secret.Redact(title))
	}
	return draft
}

// AddNotice appends a formatted notice.
func (d *Draft) AddNotice(format string, args ...any) {
	// Clip keeps copies of a draft from appending to a shared array.
	d.Notices = append(slices.Clip(d.Notices), fmt.Sprintf(format, args...))
}

// normalizeHeaderKey returns the canonical spelling of key.
func (d *Draft) normalizeHeaderKey(key string) string {
	trimmedKey := strings.Trim(key, "* \t")
	index := slices.IndexFunc(HeaderKeys, func(known string) bool { return strings.EqualFold(known, trimmedKey) })
	switch {
	case trimmedKey == hostKey:
		d.Problems = append(d.Problems, formatUnknownKey(trimmedKey))
		return trimmedKey
	case index < 0:
		return secret.Redact(trimmedKey) // The problem for an unknown key quotes it.
	case strings.Contains(key, "*"):
		d.AddNotice("took the asterisks off the bold key %s:", HeaderKeys[index])
	case key != HeaderKeys[index]:
		d.AddNotice("read the key %q as %s:", key, HeaderKeys[index])
	}
	return HeaderKeys[index]
}

// ValidateBody returns the problems of a completed draft's text: its encoding, its
// size, and any placeholder or header that is left in it.
func (d *Draft) ValidateBody(roster *Roster, isReply bool) (problems []string) {
	if d.Subject == SubjectPlaceholder {
		problems = append(problems, "the Subject: is still the placeholder "+SubjectPlaceholder)
	}
	text := d.Render(d.Body)
	switch body := strings.TrimSpace(d.Body); {
	case !utf8.Valid(text) || slices.Contains(text, 0):
		problems = append(problems, "it is not UTF-8 text; save it as UTF-8")
	case d.Headerless:
	case body == "":
		problems = append(problems, "the body is empty; write the note below the header and a blank line")
	case isReply && !d.Parsed && roster.startsWithHeader(d.Body):
		problems = append(problems, "the text is a whole draft, with a header; a reply takes only the body, so remove the header")
	case !d.Parsed && roster.startsWithHeader(d.Body):
		problems = append(problems, "the text is a whole draft, with a header; remove the header, or send the text as a draft without other recipients or a subject")
	case body == BodyPlaceholder:
		problems = append(problems, "the body is still the placeholder "+BodyPlaceholder)
	case len(text) > MaxNoteBytes-reservedBytes:
		problems = append(problems, DescribeOverLimit("bytes", MaxNoteBytes))
	}
	return problems
}

// startsWithHeader distinguishes a draft from prose such as "To: be clear, no.":
// a draft has a Subject, or known recipients and a body.
func (r *Roster) startsWithHeader(body string) bool {
	draft := ParseDraft([]byte(body[:min(len(body), MaxHeaderBytes)]))
	return draft.Problems == nil && draft.To != "" && draft.ID == "" &&
		(draft.Subject != "" || draft.Body != "" && r.ResolveAddress(draft.To).Unknown == nil)
}
