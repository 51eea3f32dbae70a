package format

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const (
	openVersionLine = "OPEN v2"
	heardField      = "heard"

	// A flag of an entry is a comment line above it, because installed hooks reject another field.
	unannouncedComment = "# unannounced"
	retractedComment   = "# retracted"
)

// KindUnreadable is the kind of an entry whose note does not parse.
const KindUnreadable = "unreadable"

// An Entry is one item of a reader's open list: a note that was shown and is not yet
// answered. Its text is raw, unless its note is no longer on the bus; then it keeps
// the escapes of OPEN.
type Entry struct {
	// Kind is KindNote, KindReceipt or KindUnreadable; Addr is "to" or "cc".
	ID, Kind, From, Addr, Path, Subject string
	// At is the note's timestamp, or empty.
	At string
	// Heard marks a note for which the reader has recorded a receipt.
	Heard bool
	// New marks an entry that no earlier advance has listed with its current body.
	New bool
	// Unannounced marks a new entry that the advance did not list, so that it stays new.
	Unannounced bool
	// Retracted marks a note that its sender has withdrawn.
	Retracted bool
	// Withheld marks an entry whose text is still to be announced. OPEN is published, so it
	// stores the entry as Unannounced, which does not reveal the quarantine.
	Withheld bool
}

// ParseOpen parses OPEN and leaves the text of its entries escaped. With an error,
// it returns the number of the first invalid line.
func ParseOpen(text []byte) (entries []Entry, invalidLine int, err error) {
	hasVersion, previousNumber := false, 0
	var lines []string
	if bytes.Contains(text, []byte("\n#")) {
		lines = strings.Split(string(text), "\n")
	}
	for number, line := range IterateStateLines(text) {
		if !hasVersion {
			if hasVersion = line == openVersionLine; !hasVersion {
				return nil, number, fmt.Errorf("this open list does not begin with %q", openVersionLine)
			}
			continue
		}
		entry, ok := parseOpenEntry(line)
		if !ok {
			return nil, number, errors.New("invalid OPEN entry: expected id, kind, heard, from, addr, time, path and subject, separated by tabs")
		}
		for ; previousNumber < min(number, len(lines)); previousNumber++ {
			switch strings.TrimSpace(lines[previousNumber]) {
			case unannouncedComment:
				entry.Unannounced = true
			case retractedComment:
				entry.Retracted = true
			}
		}
		entries = append(entries, entry)
	}
	return entries, 0, nil
}

func parseOpenEntry(line string) (Entry, bool) {
	var fields [8]string
	if !SplitFields(line, fields[:]) {
		return Entry{}, false
	}
	entry := Entry{ID: fields[0], Kind: fields[1], Heard: fields[2] == heardField, From: fields[3], Addr: fields[4], At: fields[5], Path: fields[6], Subject: fields[7]}
	hasValidKind := entry.Kind == KindNote || entry.Kind == KindReceipt || entry.Kind == KindUnreadable
	return entry, hasValidKind && entry.Path != "" && (entry.Heard || fields[2] == "") && (entry.ID == "" || isValidOpenID(entry.ID))
}

// isValidOpenID also accepts the custom ids that later versions of nova-tools write.
func isValidOpenID(id string) bool {
	const maxCustomIDBytes, punctuation = 60, "._-"
	return LaneOfID(id) != "" || len(id) <= maxCustomIDBytes && strings.Trim(id, punctuation) == id && IsWord(id, punctuation)
}

// RenderOpen returns the content of OPEN. It returns nil for no entries, since an
// empty list is stored as no file.
func RenderOpen(entries []Entry) []byte {
	if len(entries) == 0 {
		return nil
	}
	lines := append(make([]string, 0, len(entries)+1), openVersionLine)
	for _, entry := range entries {
		heard := ""
		if entry.Heard {
			heard = heardField
		}
		if LaneOfID(entry.ID) == "" {
			entry.ID = ""
		}
		if entry.Unannounced || entry.Withheld {
			lines = append(lines, unannouncedComment)
		}
		if entry.Retracted {
			lines = append(lines, retractedComment)
		}
		lines = append(lines, JoinFields(entry.ID, entry.Kind, heard, entry.From, entry.Addr, entry.At, entry.Path, entry.Subject))
	}
	return AppendLines(nil, lines...)
}

func validateOpen(text []byte) (line int, err error) {
	_, line, err = ParseOpen(text)
	return line, err
}
