package markdown

import (
	"bytes"
	"strings"
)

// Math such as v[n](t) has the syntax of a link, but must not be checked as one.

func isDisplayMath(paragraph []byte) bool {
	rest, opened := bytes.CutPrefix(paragraph, []byte("$$"))
	return opened && len(rest) > 2 && bytes.Index(rest, []byte("$$")) == len(rest)-2
}

// isInInlineMath reports whether source[start:stop] is between two dollar signs that
// have no space on the inside and a word boundary on the outside, unlike two prices.
func isInInlineMath(source []byte, start, stop int) bool {
	const maxDistance = 200
	from := max(0, start-maxDistance)
	open := from + bytes.LastIndexByte(source[from:start], '$')
	if open < from || stop < start {
		return false
	}
	end := stop + bytes.IndexByte(source[stop:min(len(source), stop+maxDistance)], '$')
	if end < stop || bytes.IndexByte(source[open:end], '\n') >= 0 {
		return false
	}
	isBoundary := func(position int) bool {
		return position < 0 || position == len(source) || strings.IndexByte(" \t\n$().,;:!?|", source[position]) >= 0
	}
	return isBoundary(open-1) && isBoundary(end+1) && source[open+1] != ' ' && source[end-1] != ' '
}
