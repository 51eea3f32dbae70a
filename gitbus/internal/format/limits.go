package format

import "fmt"

// The size limits of a bus. Input that exceeds one is rejected, and a stored note
// that exceeds one is unreadable.
const (
	MaxNoteBytes   = 8 << 20
	MaxHeaderBytes = 64 << 10
	MaxHeaderLines = 1000
	MaxRosterBytes = 4 << 20
	MaxStateBytes  = 256 << 20
	MaxSlugBytes   = 60
	maxRecipients  = 1000
)

// DescribeOverLimit returns the problem for input that has more than limit of unit.
func DescribeOverLimit(unit string, limit int) string {
	return fmt.Sprintf("it has more than the limit of %d %s", limit, unit)
}
