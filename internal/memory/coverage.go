package memory

import (
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gitnova/internal/ranking"
)

// A stemFinder looks for many stems in one pass over a text. A stem counts only
// as a whole name: "fr" is not in "from", nor "tide" in "tide-tables".
type stemFinder struct {
	// prefixes holds each stem, and each prefix of one that ends at a segment boundary.
	prefixes map[string]bool
	found    map[string]bool
}

func newStemFinder(stems []string) *stemFinder {
	f := &stemFinder{prefixes: map[string]bool{}, found: map[string]bool{}}
	for _, stem := range stems {
		text := norm.NFC.Bytes([]byte(stem))
		for end := 0; end < len(text); {
			end += f.measureSegment(text[end:])
			f.prefixes[string(text[:end])] = true
		}
	}
	return f
}

// measureSegment returns the byte length of the name at the start of text, or else of
// its first rune. A hyphen or an underscore between two words is part of a name.
func (f *stemFinder) measureSegment(text []byte) int {
	end := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		at += size
		switch {
		case ranking.IsSpacedLetter(r):
			end = at
		case end == 0:
			return size
		case r != '-' && r != '_', at-end > 1:
			return end
		}
	}
	return end
}

func (f *stemFinder) scan(text []byte) {
	for text = norm.NFC.Bytes(text); len(text) > 0; {
		first := f.measureSegment(text)
		for end := first; f.prefixes[string(text[:end])]; end += f.measureSegment(text[end:]) {
			if !f.found[string(text[:end])] {
				f.found[string(text[:end])] = true
			}
			if end == len(text) {
				break
			}
		}
		text = text[first:]
	}
}

func (f *stemFinder) has(stem string) bool { return f.found[norm.NFC.String(stem)] }
