package claims

import (
	"bytes"
	"index/suffixarray"
	"slices"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gitnova/internal/textfile"
)

// normalizeLines trims each line, collapses each run of whitespace to one space, and composes accents.
func normalizeLines(text []byte) []byte {
	text = norm.NFC.Bytes(text)
	normalized, length, isSpacePending := make([]byte, len(text)), 0, false
	for i := 0; i < len(text); i++ {
		// Most bytes are in ASCII words, or are single spaces between them.
		for ; !isSpacePending && i+1 < len(text) && (isASCIIGraphic(text[i]) || text[i] == ' ' && i > 0 && isASCIIGraphic(text[i-1]) && isASCIIGraphic(text[i+1])); i++ {
			normalized[length] = text[i]
			length++
		}
		c := text[i]
		isSpace := c == ' ' || '\t' <= c && c <= '\r'
		if c >= 0xc2 {
			if r, size := utf8.DecodeRune(text[i:]); unicode.IsSpace(r) {
				isSpace, i = true, i+size-1
			}
		}
		if isSpace && c != '\n' {
			isSpacePending = length > 0 && normalized[length-1] != '\n'
			continue
		}
		if isSpacePending && c != '\n' {
			normalized[length] = ' '
			length++
		}
		normalized[length], isSpacePending = c, false
		length++
	}
	return normalized[:length]
}

func isASCIIGraphic(c byte) bool { return c-'!' <= '~'-'!' }

// A sourceFile is a cited file with normalized lines. It is safe for concurrent use.
type sourceFile struct {
	text []byte
	// lineStarts has the offset of each line, and then len(text)+1.
	lineStarts     []int32
	scanCount      atomic.Int32
	getSuffixArray func() *suffixarray.Index
}

func newSourceFile(data []byte) *sourceFile {
	text := normalizeLines(textfile.Decode(data))
	f := &sourceFile{text: text, lineStarts: make([]int32, 1, bytes.Count(text, []byte("\n"))+2)}
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		f.lineStarts = append(f.lineStarts, f.lineStarts[len(f.lineStarts)-1]+int32(len(line))+1)
	}
	f.getSuffixArray = sync.OnceValue(func() *suffixarray.Index { return suffixarray.New(text) })
	return f
}

// findLines returns the ascending indexes of the lines that contain needle.
func (f *sourceFile) findLines(needle []byte) (indexes []int) {
	// A suffix array costs about this many scans, and keeps many claims about one file linear.
	const maxScanCount = 200
	findIndex := func(offset int) int {
		next, _ := slices.BinarySearch(f.lineStarts, int32(offset)+1)
		return next - 1
	}
	if f.scanCount.Add(1) > maxScanCount {
		for _, offset := range f.getSuffixArray().Lookup(needle, -1) {
			indexes = append(indexes, findIndex(offset))
		}
		slices.Sort(indexes)
		return slices.Compact(indexes)
	}
	for start := 0; start < len(f.text); {
		offset := bytes.Index(f.text[start:], needle)
		if offset < 0 {
			break
		}
		index := findIndex(start + offset)
		indexes, start = append(indexes, index), int(f.lineStarts[index+1])
	}
	return indexes
}

// findMatches returns the 1-based lines at which quote matches, and those at which it matches whole lines.
func (f *sourceFile) findMatches(quote []string) (matches, wholeMatches []int) {
	longest := slices.MaxFunc(quote, func(a, b string) int { return len(a) - len(b) })
	longestIndex := slices.Index(quote, longest)
	for _, index := range f.findLines([]byte(longest)) {
		first := index - longestIndex
		isMatch, isWhole := first >= 0 && first+len(quote) < len(f.lineStarts), true
		for i := 0; isMatch && i < len(quote); i++ {
			line := f.text[f.lineStarts[first+i] : f.lineStarts[first+i+1]-1]
			isMatch = bytes.Contains(line, []byte(quote[i])) && (quote[i] != "" || len(line) == 0)
			isWhole = isWhole && len(line) == len(quote[i])
		}
		if isMatch {
			if matches = append(matches, first+1); isWhole {
				wholeMatches = append(wholeMatches, first+1)
			}
		}
	}
	return matches, wholeMatches
}
