// Package secret detects credentials that their format identifies: private key
// blocks and tokens with a provider's prefix. It uses no entropy heuristic, so
// hashes and ids never match. A scan is linear in the length of the text.
package secret

import (
	"iter"
	"strings"
)

// A Match locates one credential. It omits the value, so it is safe to print.
type Match struct {
	// Kind is a description such as "GitHub token".
	Kind string
	// Start and End are byte offsets in the scanned text.
	Start, End int
}

// FindAll yields the credentials in text, in order and without overlap.
func FindAll(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for offset := 0; ; {
			match, found := findFrom(text, offset)
			if !found || !yield(match) {
				return
			}
			offset = match.End
		}
	}
}

// Redact returns text with each credential replaced by "[redacted]".
func Redact(text string) string {
	var redacted strings.Builder
	offset := 0
	for match := range FindAll(text) {
		redacted.WriteString(text[offset:match.Start] + "[redacted]")
		offset = match.End
	}
	return redacted.String() + text[offset:]
}

// findFrom splits text into words of the URL-safe alphabet. Most words are
// shorter than any token, and are skipped without a prefix comparison.
func findFrom(text string, offset int) (Match, bool) {
	for offset < len(text) {
		end := offset + countLeading(text[offset:], urlSafe)
		if end-offset >= minTokenLength {
			if match, found := findToken(text[:end], offset); found {
				return match, true
			}
		}
		if strings.HasSuffix(text[offset:end], beginMarker) {
			if length := measurePrivateKey(text[end:]); length > 0 {
				return Match{Kind: "private key", Start: end - len(beginMarker), End: end + length}, true
			}
		}
		offset = end + 1
	}
	return Match{}, false
}

const (
	beginMarker = "-----BEGIN"
	delimiter   = "-----"
	// minKeyLineLength is below the 64 or 70 characters of a line of key data,
	// and above the excerpts that documentation shows.
	minKeyLineLength = 60
	// maxKeyDataOffset leaves room for armor headers such as Proc-Type and Comment.
	maxKeyDataOffset = 512
)

// measurePrivateKey returns the length of the PEM, OpenSSH or OpenPGP private key
// block that continues in text after beginMarker, or 0. It ignores line structure,
// so it also matches a key in a JSON string, a quotation or a diff.
func measurePrivateKey(text string) int {
	label, rest, _ := strings.Cut(text, delimiter)
	if !strings.HasSuffix(strings.TrimSuffix(label, " BLOCK"), " PRIVATE KEY") {
		return 0
	}
	data, _, _ := strings.Cut(rest, delimiter)
	for offset := 0; offset < min(len(data), maxKeyDataOffset); offset++ {
		line := data[offset : offset+countLeading(data[offset:], base64)]
		if len(line) >= minKeyLineLength && hasMixedCase(line) && !isPlaceholder(line) {
			return len(label) + len(delimiter) + len(data)
		}
		offset += len(line)
	}
	return 0
}
