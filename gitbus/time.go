package gitbus

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime parses the time of a filter: a UTC date, an RFC 3339 timestamp, or an
// age such as 90m, 2h or 3d, which means that long before now.
func ParseTime(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return at, nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	if number, hasUnit := strings.CutSuffix(text, "d"); hasUnit {
		if dayCount, err := strconv.ParseUint(number, 10, 16); err == nil {
			return time.Now().UTC().AddDate(0, 0, -int(dayCount)), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.60q is not a date like 2026-09-09, a timestamp like 2026-09-09T18:07:00Z, or an age like 2h or 3d", text)
}
