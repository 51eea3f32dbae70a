package format

import (
	"strings"

	"gitnova/internal/event"
)

// Escape encodes control characters so that text fits in one field of a state
// file. The text output uses the same encoding. It is not reversible, because it
// leaves backslashes unchanged.
func Escape(text string) string { return event.Escape(text) }

// HasLineBreak reports whether text contains any Unicode line terminator.
func HasLineBreak(text string) bool { return strings.ContainsAny(text, "\n\r\v\f\u0085\u2028\u2029") }

// HasPrefixFold is [strings.HasPrefix] without regard to case.
func HasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// IsWord reports whether text is not empty and consists of ASCII letters, digits
// and the characters of punctuation.
func IsWord(text, punctuation string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"+punctuation) == ""
}

// isHex is true for empty text.
func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

func isSlug(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
