package format

import (
	"fmt"
	"strings"
	"time"
)

// A LegacyCutoff is the time before which notes count as history: they are left off
// open lists, and problems in their headers are only warnings. The zero value
// excludes nothing.
type LegacyCutoff struct {
	// Text is the cutoff as the user wrote it.
	Text string
	At   time.Time
}

// ParseLegacyCutoff parses a UTC timestamp, or a UTC date, which means its start.
func ParseLegacyCutoff(text string) (LegacyCutoff, error) {
	at, err := time.Parse(time.DateOnly, text)
	if err != nil && strings.HasSuffix(text, "Z") {
		at, err = time.Parse(time.RFC3339, text)
	}
	if err != nil {
		return LegacyCutoff{}, fmt.Errorf("%.60q is neither a date like 2026-09-09 nor a UTC instant like 2026-09-09T18:07:00Z", text)
	}
	return LegacyCutoff{Text: text, At: at}, nil
}

// NewLegacyCutoffNow returns a cutoff at the current second.
func NewLegacyCutoffNow() LegacyCutoff {
	now := time.Now().UTC().Truncate(time.Second)
	return LegacyCutoff{Text: RenderTimestamp(now), At: now}
}

// String returns the cutoff as the user wrote it.
func (c LegacyCutoff) String() string { return c.Text }

// IsZero reports whether no cutoff is set.
func (c LegacyCutoff) IsZero() bool { return c.Text == "" }

// Time returns the time of the cutoff.
func (c LegacyCutoff) Time() time.Time { return c.At }

// IsRecentDate reports whether the cutoff was given as a date, and that date is
// today or later. Such a cutoff probably excludes more notes than intended.
func (c LegacyCutoff) IsRecentDate() bool {
	return len(c.Text) == len(time.DateOnly) && !c.At.Before(Today())
}

// ExcludesTime reports whether a note is dated before the cutoff. If at is zero,
// the date comes from the file name in path. An undated note is never excluded.
func (c LegacyCutoff) ExcludesTime(at time.Time, path string) bool {
	if c.IsZero() {
		return false
	}
	if at.IsZero() {
		at = parseFileNameTime(path, fileNameLayout)
	}
	if at.IsZero() {
		at = parseFileNameTime(path, time.DateOnly)
	}
	return !at.IsZero() && at.Before(c.At)
}

// ExcludesEntry is [LegacyCutoff.ExcludesTime] for an entry of an open list.
func (c LegacyCutoff) ExcludesEntry(entry Entry) bool {
	if c.IsZero() {
		return false
	}
	at, _ := time.Parse(timestampLayout, entry.At) // zero if the entry is undated
	return c.ExcludesTime(at, entry.Path)
}
