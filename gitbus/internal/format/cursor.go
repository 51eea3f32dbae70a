package format

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Cursor is the content of CURSOR: the last commit that a participant has read.
type Cursor struct {
	Commit string
	At     time.Time
	// OpenCount is the number of entries in OPEN, so that a lost OPEN is detected.
	OpenCount int
	Cutoff    LegacyCutoff
}

// ParseCursor parses CURSOR.
func ParseCursor(text []byte) (Cursor, error) {
	const minCommitDigits, maxCommitDigits = 7, 64
	var fields []string
	for _, line := range IterateStateLines(text) {
		if fields != nil {
			return Cursor{}, errors.New("it has more than one line")
		}
		fields = strings.Fields(line)
	}
	if len(fields) == 0 || len(fields[0]) < minCommitDigits || len(fields[0]) > maxCommitDigits || !isHex(fields[0]) {
		return Cursor{}, errors.New("it does not start with a commit id")
	}
	cursor := Cursor{Commit: fields[0]}
	var seenKeys []string
	for i, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		var err error
		switch {
		case i == 0:
			cursor.At, err = time.Parse(timestampLayout, field)
		case key == "open":
			cursor.OpenCount, err = strconv.Atoi(value)
		case key == "legacy":
			cursor.Cutoff, err = ParseLegacyCutoff(value)
		default:
			err = errors.ErrUnsupported
		}
		if err != nil || cursor.OpenCount < 0 || slices.Contains(seenKeys, key) {
			return Cursor{}, fmt.Errorf("invalid CURSOR field %.60q: expected <timestamp> open=<count> [legacy=<date>]", field)
		}
		seenKeys = append(seenKeys, key)
	}
	return cursor, nil
}

// Render returns the content of CURSOR.
func (c Cursor) Render() []byte {
	text := fmt.Appendf(nil, "%s %s open=%d", c.Commit, RenderTimestamp(c.At), c.OpenCount)
	if !c.Cutoff.IsZero() {
		text = append(text, " legacy="+c.Cutoff.String()...)
	}
	return append(text, '\n')
}

func validateCursor(text []byte) (line int, err error) {
	_, err = ParseCursor(text)
	return 0, err
}
