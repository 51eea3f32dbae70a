package format

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"strings"

	"gitnova/internal/textfile"
)

// IterateStateLines yields the number and the trimmed text of each line of a state
// file that is neither blank nor a comment.
func IterateStateLines(text []byte) iter.Seq2[int, string] {
	return iterateLines(textfile.TrimBOM(text), 0)
}

// IterateNewStateLines is [IterateStateLines] without the lines that previous has.
// If text only appends to previous, it parses the appended part alone.
func IterateNewStateLines(previous, text []byte) iter.Seq2[int, string] {
	if IsAppended(previous, text) {
		return iterateLines(text[len(previous):], bytes.Count(previous, []byte("\n")))
	}
	previousLines := map[string]bool{}
	for _, line := range IterateStateLines(previous) {
		previousLines[line] = true
	}
	return func(yield func(int, string) bool) {
		for number, line := range IterateStateLines(text) {
			if !previousLines[line] && !yield(number, line) {
				return
			}
		}
	}
}

// iterateLines numbers the lines of text from skippedCount+1.
func iterateLines(text []byte, skippedCount int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		number := skippedCount
		for line := range strings.Lines(string(text)) {
			number++
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(number, line) {
				return
			}
		}
	}
}

// IsAppended reports whether before ends in a newline and is a prefix of after.
func IsAppended(before, after []byte) bool {
	return bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, before)
}

// AppendLines returns a copy of text followed by lines. It terminates the last line
// of text if necessary.
func AppendLines(text []byte, lines ...string) []byte {
	const typicalLineBytes = 256
	result := append(make([]byte, 0, len(text)+typicalLineBytes*len(lines)), text...)
	if len(lines) > 0 && len(text) > 0 && text[len(text)-1] != '\n' {
		result = append(result, '\n')
	}
	for _, line := range lines {
		result = append(append(result, line...), '\n')
	}
	return result
}

// AppendMissing is [AppendLines] for the lines that text does not contain.
func AppendMissing(text []byte, lines []string) []byte {
	return AppendLines(text, FindMissingLines(text, lines)...)
}

// FindAddedLines returns the non-blank lines of after that before does not contain.
func FindAddedLines(before, after []byte) []string {
	if IsAppended(before, after) {
		before, after = nil, after[len(before):]
	}
	var lines []string
	for line := range strings.Lines(string(after)) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return FindMissingLines(before, lines)
}

// FindMissingLines returns the lines that text does not contain, without duplicates.
func FindMissingLines(text []byte, lines []string) []string {
	missingLines := make(map[string]bool, len(lines))
	for _, line := range lines {
		missingLines[line] = true
	}
	for line := range bytes.Lines(text) {
		delete(missingLines, string(bytes.TrimSpace(line)))
	}
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		isMissing := missingLines[line]
		delete(missingLines, line)
		return !isMissing
	})
}

// JoinFields returns a tab-separated line of escaped fields, with "-" for an empty
// field. It overwrites fields.
func JoinFields(fields ...string) string {
	for i, field := range fields {
		fields[i] = Escape(cmp.Or(field, "-"))
	}
	return strings.Join(fields, "\t")
}

// SplitFields fills fields from a line made by [JoinFields], without unescaping.
// It returns false if line has another number of fields.
func SplitFields(line string, fields []string) bool {
	if strings.Count(line, "\t") != len(fields)-1 {
		return false
	}
	for i := range fields {
		if fields[i], line, _ = strings.Cut(line, "\t"); fields[i] == "-" {
			fields[i] = ""
		}
	}
	return true
}
