package format

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"gitnova/internal/textfile"
)

// A Note is one message, stored as a Markdown file in its sender's lane.
type Note struct {
	Path string
	Header
	// At is the time in the Date header or the file name, or zero.
	At   time.Time
	Body string
}

// ParseNote parses a stored note. Unlike [ParseDraft], it repairs nothing. It returns
// the body as a slice of data, and leaves note.Body empty.
func ParseNote(path string, data []byte) (note Note, body []byte, err error) {
	parser := headerParser{rest: textfile.TrimBOM(data)}
	parser.parseTitle()
	if problems := parser.parseHeader(nil); problems != nil {
		return Note{Path: path}, nil, errors.New(problems[0])
	}
	return Note{Path: path, Header: parser.header, At: parseNoteTime(parser.header.Date, path)}, parser.rest, nil
}

// ParseTitle returns the Markdown title above the header of a stored note, or "".
func ParseTitle(data []byte) string {
	parser := headerParser{rest: textfile.TrimBOM(data)}
	title, _ := parser.parseTitle()
	return title
}

// Stamp returns At as formatted by [RenderTimestamp].
func (n *Note) Stamp() string { return RenderTimestamp(n.At) }

// Target returns the value by which a Re header or a receipt refers to the note.
func (n *Note) Target() string {
	if n.ID != "" {
		return n.ID
	}
	return Escape(n.Path)
}

// ValidateLane returns a problem if the sender of note does not own its lane, or "".
func (r *Roster) ValidateLane(note *Note) string {
	if sender := r.ResolveAddress(note.From).FindSingleParticipant(); sender != nil && sender.Lane != LaneOf(note.Path) {
		return fmt.Sprintf("wrong lane: From: names %s, who does not own %s", sender.Name, LaneOf(note.Path))
	}
	return ""
}

// FindNameProblem returns the first problem of note that depends on the roster, or "".
func (r *Roster) FindNameProblem(note *Note) string {
	return cmp.Or(append(r.validateAddresses(&note.Header), r.ValidateLane(note))...)
}
