package ranking

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A wordMatch is an occurrence of Query.Terms[termIndex] in text[start:end].
type wordMatch struct{ start, end, termIndex int }

// FindExcerptStart returns the offset in text of the window of maxBytes that contains
// the most distinct terms of query. It is 0 if the start of text is such a window.
func (a *Analyzer) FindExcerptStart(query *Query, text []byte, maxBytes int) int {
	if len(text) <= maxBytes {
		return 0
	}
	// window holds the matches that end within maxBytes of the first one's start.
	var window []wordMatch
	var best wordMatch
	counts, distinctCount, bestCount := make([]int, len(query.Terms)), 0, 0
	a.visitMatches(query, text, func(match wordMatch) {
		if counts[match.termIndex]++; counts[match.termIndex] == 1 {
			distinctCount++
		}
		for window = append(window, match); len(window) > 1 && match.end-window[0].start > maxBytes; window = window[1:] {
			if counts[window[0].termIndex]--; counts[window[0].termIndex] == 0 {
				distinctCount--
			}
		}
		if distinctCount > bestCount {
			bestCount, best = distinctCount, wordMatch{start: window[0].start, end: match.end}
		}
	})
	if best.end <= maxBytes {
		return 0
	}
	// Use up to half of the remaining bytes for the words before the first match.
	contextStart := max(0, best.start-max(0, maxBytes-(best.end-best.start))/2)
	if space := bytes.IndexAny(text[contextStart:best.start], " \n"); space >= 0 {
		return contextStart + space + 1
	}
	return best.start
}

func (a *Analyzer) visitMatches(query *Query, text []byte, visit func(wordMatch)) {
	termIndexes := make(map[string]int, len(query.Terms))
	for i, term := range query.Terms {
		termIndexes[term.StemKey] = i
	}
	var start, end int
	onTerm := func(term, _ []byte) {
		if index, exists := termIndexes[a.getCachedStem(term)]; exists {
			visit(wordMatch{start, end, index})
		}
	}
	for ; start < len(text); start = end {
		kind, size := a.tokenizer.peekCharacter(text[start:])
		switch end = start + size; kind {
		case separator:
			continue
		case unspaced: // this character and the next one form a bigram
			if next, nextSize := a.tokenizer.peekCharacter(text[end:]); next == unspaced {
				end += nextSize
			}
			a.tokenize(text[start:end], onTerm)
			end = start + size
			continue
		}
		for end < len(text) && (text[end] >= utf8.RuneSelf || continuesWord(text[end:])) {
			next, nextSize := a.tokenizer.peekCharacter(text[end:])
			if next == unspaced {
				break
			}
			end += nextSize
		}
		a.tokenize(text[start:end], onTerm)
	}
}

// FormatExcerpt returns, on one line, at most maxBytes of the part of text that best
// matches query. An ellipsis marks each end that was truncated.
func (a *Analyzer) FormatExcerpt(query *Query, text []byte, maxBytes int) string {
	text = bytes.Join(bytes.FieldsFunc(text, unicode.IsSpace), []byte{' '})
	var prefix, suffix string
	if start := a.FindExcerptStart(query, text, maxBytes); start > 0 {
		text, prefix = text[start:], "…"
	}
	if len(text) > maxBytes {
		text, suffix = text[:maxBytes], "…"
	}
	return prefix + string(bytes.ToValidUTF8(text, nil)) + suffix
}
