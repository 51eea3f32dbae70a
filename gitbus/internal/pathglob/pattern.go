// Package pathglob decides whether two path patterns match a common path.
//
// A pattern is a slash-separated path from the project's root. In a segment, * matches
// any characters, ? one character, [a-z] and [!a-z] one character of a class, and a
// backslash escapes the next character. The segment ** matches any number of segments,
// and at least one if it is last. A pattern without wildcards also matches every path
// below it.
package pathglob

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Folding is the set of spelling differences that a file system ignores.
type Folding uint8

// The elements of a Folding.
const (
	FoldCase Folding = 1 << iota
	FoldUnicode
)

// Apply returns the same text for all spellings that f treats as equal.
func (f Folding) Apply(text string) string {
	if f&FoldUnicode != 0 {
		text = norm.NFC.String(text)
	}
	if f&FoldCase != 0 {
		text = strings.Map(foldRune, text)
	}
	return text
}

// foldRune returns the smallest rune that differs from r only in case.
func foldRune(r rune) rune {
	if r <= unicode.MaxASCII {
		return unicode.ToUpper(r)
	}
	smallest := r
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		smallest = min(smallest, other)
	}
	return smallest
}

// A Pattern caches its parsed form, so it is not safe for concurrent use. An invalid
// one matches nothing.
type Pattern struct {
	Text string
	// IsFile makes a pattern without wildcards match no path below it.
	IsFile bool
	// Folding is that of the file system on which the pattern was written.
	Folding Folding

	// segments is Text as parsed with parsedFolding.
	segments      []segment
	parsedFolding Folding
}

// Overlaps reports whether some path matches both patterns, with the folding of either.
func (p *Pattern) Overlaps(other *Pattern) bool {
	folding := p.Folding | other.Folding
	return overlapPaths(p.getSegments(folding), other.getSegments(folding))
}

func (p *Pattern) getSegments(folding Folding) []segment {
	if p.segments == nil || p.parsedFolding != folding {
		p.segments, _ = parsePattern(p.Text, p.IsFile, folding) // an invalid pattern has no segments
		p.parsedFolding = folding
	}
	return p.segments
}

// isSpecial reports whether c starts a wildcard, an escape or a brace expansion.
func isSpecial(c byte) bool { return c == '*' || c == '?' || c == '[' || c == '\\' || c == '{' }

// indexSpecial returns the index of the first special byte of text, or len(text).
func indexSpecial(text string) int {
	for i := range len(text) {
		if isSpecial(text[i]) {
			return i
		}
	}
	return len(text)
}

// IsPlain reports whether text means the same as a pattern and as a path.
func IsPlain(text string) bool { return indexSpecial(text) == len(text) }

// Escape returns the pattern without wildcards for path.
func Escape(path string) string {
	if IsPlain(path) {
		return path
	}
	var escaped strings.Builder
	for i := range len(path) {
		if isSpecial(path[i]) {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(path[i])
	}
	return escaped.String()
}
