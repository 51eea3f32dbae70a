package format

import (
	"fmt"
	"strings"

	"gitnova/internal/textfile"
)

// ParseBody returns a draft with header whose body is the content of a saved
// file. It accepts the same encodings and line endings as [ParseDraft].
func ParseBody(header Header, text []byte) Draft {
	text = textfile.ToUTF8(text)
	return Draft{Header: header, Body: string(textfile.Decode(text)), removedCRCount: countMixedCRLF(string(text), 0)}
}

// countMixedCRLF counts the lines of text, after the first skipCount, that end in
// CRLF. It returns 0 if every line does: that is a file format, not content.
func countMixedCRLF(text string, skipCount int) int {
	if count := strings.Count(text, "\r\n"); count == 0 || count == strings.Count(text, "\n") {
		return 0
	}
	for range skipCount {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.Count(text, "\r\n")
}

// NormalizeBody returns body as it is hashed and stored: with LF line endings, and
// without trailing white space or final empty lines.
func NormalizeBody(body string) string {
	lines := strings.Split(strings.ReplaceAll(body, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// NormalizeBody applies the note format to the body, and adds a notice if that
// removes bytes that a patch or other exact text depends on.
func (d *Draft) NormalizeBody() {
	original := d.Body
	d.Body = NormalizeBody(original)
	var removed []string
	if count := max(d.removedCRCount, countMixedCRLF(original, 0)); count > 0 {
		removed = append(removed, "the carriage return from "+formatLineCount(count))
	}
	if d.Body != strings.TrimSuffix(original, "\n") {
		text, trimmedCount := strings.ReplaceAll(original, "\r\n", "\n"), 0
		for line := range strings.SplitSeq(text, "\n") {
			if strings.HasSuffix(line, " ") || strings.HasSuffix(line, "\t") {
				trimmedCount++
			}
		}
		if trimmedCount > 0 {
			removed = append(removed, "trailing spaces or tabs from "+formatLineCount(trimmedCount))
		}
		// Final empty lines are significant only in a patch, as context or as the end of binary data.
		if strings.HasSuffix(text, "\n\n") && (strings.Contains(text, "\n@@ -") || strings.Contains(text, "\nGIT binary patch\n")) {
			removed = append(removed, "the empty lines at the end")
		}
	}
	if removed != nil {
		d.AddNotice("the note format changed the body: removed %s; if the exact bytes matter, as in a patch, send them as an attachment", strings.Join(removed, " and "))
	}
}

func formatLineCount(count int) string {
	if count == 1 {
		return "1 line"
	}
	return fmt.Sprintf("%d lines", count)
}
