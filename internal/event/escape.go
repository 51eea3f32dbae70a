package event

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxValueBytes limits text that comes from a file or from another program.
const maxValueBytes = 500

// Escape replaces control characters, so that text is safe to print as one line.
// Events escape their own values; stored formats and commit subjects call this.
func Escape(text string) string {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return string(appendEscaped(nil, text, unsafeInLine))
		}
	}
	return text
}

// EscapeField escapes text as the value of a key=value field.
func EscapeField(text string) string { return string(appendEscaped(nil, text, unsafeInField)) }

// Truncate shortens text to 500 bytes and appends the number of omitted bytes. It
// is for text inside an error message; for a part of an event, use Event.Truncated.
func Truncate(text string) string {
	if head := CutToBytes(text, maxValueBytes); len(head) < len(text) {
		return fmt.Sprintf("%s...+%dB", head, len(text)-len(head))
	}
	return text
}

// CutToBytes returns a prefix of text of at most limit bytes that ends at a rune boundary.
func CutToBytes(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := limit
	for end > max(limit-utf8.UTFMax, 0) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// FormatShellCommand quotes words for a POSIX shell and joins them, for
// suggested commands that the user may paste.
func FormatShellCommand(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, needsShellQuote) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func needsShellQuote(r rune) bool {
	return r >= utf8.RuneSelf ||
		!unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,@+=%", r)
}

// unsafeInLine reports whether r is a line separator, a control character or a bidirectional override.
func unsafeInLine(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

func unsafeInField(r rune) bool { return r == '=' || unicode.IsSpace(r) || unsafeInLine(r) }

func unsafeInBlock(r rune) bool { return r != '\t' && unsafeInLine(r) }

func appendEscaped(b []byte, text string, unsafe func(rune) bool) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1, r < utf8.RuneSelf && unsafe(r):
			b = fmt.Appendf(b, `\x%02x`, text[0])
		case r >= utf8.RuneSelf && unsafe(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, text[:size]...)
		}
		text = text[size:]
	}
	return b
}

// appendJSONString quotes text and escapes every rune that the text form escapes.
// JSON libraries escape fewer, which would make --json output unsafe on a terminal.
func appendJSONString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case unsafeInLine(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}
