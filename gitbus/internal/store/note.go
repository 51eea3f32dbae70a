package store

import (
	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/parallel"
	"gitnova/internal/progress"
	"gitnova/internal/textfile"
)

// A ParsedNote is a note without its body.
type ParsedNote struct {
	format.Note
	// Unreadable, if not empty, says why the file does not parse. Only Path is then set.
	Unreadable string
}

// ReadNote reads and parses one note. Invalid content sets note.Unreadable, and is
// not an error.
func (v *View) ReadNote(entry git.Entry) (note ParsedNote, body []byte, err error) {
	v.ParsedCount.Add(1)
	note.Path = entry.Path
	if !entry.Mode.IsFile() {
		note.Unreadable = "it is " + DescribeMode(entry.Mode) + ", not a regular file"
		return note, nil, nil
	}
	data, err := v.Files.Read(entry, format.MaxNoteBytes)
	if format.IsErrorType[*textfile.TooLargeError](err) {
		note.Unreadable = format.DescribeOverLimit("bytes", format.MaxNoteBytes)
		return note, nil, nil
	} else if err != nil {
		return note, nil, err
	}
	if note.Note, body, err = format.ParseNote(entry.Path, data); err != nil {
		note.Unreadable = err.Error()
	}
	return note, body, nil
}

// ReadNotes is [View.ReadNote] for each of entries, in parallel.
func (v *View) ReadNotes(entries []git.Entry) ([]ParsedNote, error) {
	notes := make([]ParsedNote, len(entries))
	task := progress.Start(v.Ctx, "Reading notes", len(entries))
	defer task.End()
	return notes, parallel.Each(v.Ctx, len(entries), func(i int) (err error) {
		task.Add(1)
		notes[i], _, err = v.ReadNote(entries[i])
		return err
	})
}

// ReadLanes parses all notes of lanes, in order.
func (v *View) ReadLanes(lanes ...string) ([]ParsedNote, error) {
	entries, err := v.ListNotes(lanes...)
	if err != nil {
		return nil, err
	}
	return v.ReadNotes(entries)
}

// BuildIndex returns the INDEX that the notes of lane imply, and its number of lines.
func (v *View) BuildIndex(lane string) (text []byte, lineCount int, err error) {
	notes, err := v.ReadLanes(lane)
	text, lineCount = RenderIndex(v.Roster, notes)
	return text, lineCount, err
}

// RenderIndex returns the INDEX of a lane with notes under roster, and its number of lines.
func RenderIndex(roster *format.Roster, notes []ParsedNote) (text []byte, lineCount int) {
	var lines []string
	for i := range notes {
		if notes[i].ID != "" {
			lines = append(lines, roster.FormatIndexLine(&notes[i].Note))
		}
	}
	return format.AppendLines(nil, lines...), len(lines)
}
