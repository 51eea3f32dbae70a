package gitbus

import (
	"time"

	"gitnova/gitbus/internal/format"
)

// A SwitchDay is the legacy cutoff of a bus. Notes dated before it are excluded from
// open lists, and errors in their headers are only warnings. The zero value is no cutoff.
type SwitchDay struct{ cutoff format.LegacyCutoff }

// ParseSwitchDay parses a UTC date, which means the start of that day, or a UTC timestamp.
func ParseSwitchDay(text string) (SwitchDay, error) {
	cutoff, err := format.ParseLegacyCutoff(text)
	return SwitchDay{cutoff}, err
}

// SwitchDayNow returns a cutoff at the current time.
func SwitchDayNow() SwitchDay { return SwitchDay{format.NewLegacyCutoffNow()} }

// String returns the text that the cutoff was parsed from.
func (s SwitchDay) String() string { return s.cutoff.Text }

// IsZero reports whether there is no cutoff.
func (s SwitchDay) IsZero() bool { return s.cutoff.IsZero() }

// Time returns the instant of the cutoff.
func (s SwitchDay) Time() time.Time { return s.cutoff.At }

// IsRecentDate reports whether the cutoff is a date, not a timestamp, and is today
// or later. Such a cutoff usually excludes more notes than intended.
func (s SwitchDay) IsRecentDate() bool { return s.cutoff.IsRecentDate() }
