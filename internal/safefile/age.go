package safefile

import (
	"os"
	"time"
)

// IsModifiedWithin reports whether path exists and its modification time is within maxAge
// of now, in either direction, since the clock may have been set back.
func IsModifiedWithin(path string, maxAge time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < maxAge
}
