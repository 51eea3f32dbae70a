package format

import (
	"bytes"
	"path"
	"strings"
	"time"
)

const (
	// dateHeaderLayout has two spaces before an unpadded day, as nova-tools writes it.
	dateHeaderLayout = "Mon Jan  2 15:04:05 UTC 2006"
	timestampLayout  = "2006-01-02T15:04:05Z"
	fileNameLayout   = "2006-01-02T1504Z"
)

var acceptedDateLayouts = []string{dateHeaderLayout, time.RFC1123, time.RFC1123Z, time.RFC3339, time.UnixDate, time.ANSIC}

// RenderTimestamp formats at as the state files store it. The zero time is "".
func RenderTimestamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339) // in UTC it equals timestampLayout, and has a fast path
}

// Today returns the start of the current UTC day.
func Today() time.Time { return time.Now().UTC().Truncate(24 * time.Hour) }

// parseNoteTime returns the time in a note's Date value, or else in its file name,
// or else the zero time.
func parseNoteTime(date, notePath string) time.Time {
	for _, layout := range acceptedDateLayouts {
		// Parsing in UTC makes a zone abbreviation mean the same on every machine.
		if at, err := time.ParseInLocation(layout, date, time.UTC); err == nil {
			return at.UTC()
		}
	}
	return parseFileNameTime(notePath, fileNameLayout)
}

// parseFileNameTime returns the time that starts the file name, or the zero time.
func parseFileNameTime(notePath, layout string) time.Time {
	name := path.Base(notePath)
	at, _ := time.Parse(layout, name[:min(len(name), len(layout))])
	return at
}

// FindLastTimestamp returns the first timestamp on the last line of a CURSOR, INDEX,
// RECEIPTS or RetractedFile, or the zero time.
func FindLastTimestamp(text []byte) time.Time {
	text = bytes.TrimSpace(text)
	for field := range strings.FieldsSeq(string(text[bytes.LastIndexByte(text, '\n')+1:])) {
		if at, err := time.Parse(timestampLayout, field); err == nil {
			return at
		}
	}
	return time.Time{}
}
