package selftalk

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitnova/internal/markdown"
)

// maxScareQuoteWords is the longest quotation that still counts as the writer's
// own words, as in: I am "bad" at sums.
const maxScareQuoteWords = 2

// maskQuotations replaces each quotation with one wordQuoted token, in place.
func maskQuotations(tokens []token, text string) []token {
	kept := tokens[:0]
	open, openSingle := -1, -1
	for _, t := range tokens {
		switch {
		case t.word == markOpenQuote && open < 0:
			open = len(kept)
		case t.word == markOpenSingleQuote && open < 0:
			openSingle = len(kept)
		case t.word == markCloseQuote && open >= 0:
			kept, open, openSingle = maskTokens(append(kept, t), open), -1, -1
			continue
		case t.word == markCloseSingleQuote && open < 0 && openSingle >= 0:
			kept, openSingle = maskTokens(append(kept, t), openSingle), -1
			continue
		case t.word == markCloseQuote && t.end == len(text) && len(kept) > 0 && kept[len(kept)-1].word != wordNumber:
			// The end of a quotation that began in an earlier paragraph.
			kept = maskTokens(append(kept, t), findLastSentenceStart(kept))
			continue
		}
		kept = append(kept, t)
	}
	if open >= 0 {
		kept = maskTokens(kept, open)
	}
	return slices.DeleteFunc(kept, isQuoteMark)
}

func isQuoteMark(t token) bool {
	return t.isPunctuation && (t.word == markOpenQuote || t.word == markCloseQuote || t.word == markOpenSingleQuote || t.word == markCloseSingleQuote)
}

func isTerminator(t token) bool { return t.word == markPeriod || t.word == markQuestion }

func findLastSentenceStart(tokens []token) int {
	start := len(tokens) - 1
	for start > 0 && !isTerminator(tokens[start-1]) {
		start--
	}
	return start
}

// maskTokens replaces tokens[from:] with one wordQuoted token, and keeps a final
// terminator. Scare quotes lose only their quotation marks.
func maskTokens(tokens []token, from int) []token {
	whole := token{word: wordQuoted, start: tokens[from].start, end: tokens[len(tokens)-1].end}
	inner := slices.DeleteFunc(tokens[from:], isQuoteMark)
	if len(inner) <= maxScareQuoteWords && !slices.ContainsFunc(inner, func(t token) bool { return t.word == "I" || t.word == "my" }) {
		if len(inner) > 0 {
			inner[0].start, inner[len(inner)-1].end = whole.start, whole.end
		}
		return tokens[:from+len(inner)]
	}
	hasTerminator := isTerminator(inner[len(inner)-1])
	tokens = append(tokens[:from], whole)
	if hasTerminator {
		tokens = append(tokens, token{word: markPeriod, isPunctuation: true, start: whole.end, end: whole.end})
	}
	return tokens
}

// maskCitedClaims masks an italic first-person clause that the surrounding
// sentence only mentions, as in: a file titled *I am fallible*.
func (v *vocabulary) maskCitedClaims(tokens []token, italics []markdown.Span) []token {
	kept, index := tokens[:0], 0
	for _, italic := range italics {
		for ; index < len(tokens) && tokens[index].start < italic.Start; index++ {
			kept = append(kept, tokens[index])
		}
		from := len(kept)
		mentioned := from > 0 && !kept[from-1].isPunctuation && v.joiner.match(kept[from-1:]) == 0
		for ; index < len(tokens) && tokens[index].start < italic.End; index++ {
			kept = append(kept, tokens[index])
		}
		if !v.citedClaim.occursIn(kept[from:]) {
			continue
		}
		if mentioned || index < len(tokens) && !tokens[index].isPunctuation && !isTerminator(kept[len(kept)-1]) && v.joiner.match(tokens[index:]) == 0 {
			kept = maskTokens(kept, from)
		}
	}
	return append(kept, tokens[index:]...)
}

// splitSentences yields the tokens of each sentence, including its terminator.
func (v *vocabulary) splitSentences(tokens []token, text string) iter.Seq[[]token] {
	return func(yield func([]token) bool) {
		start := 0
		for index := range tokens {
			if index+1 == len(tokens) || v.endsSentence(tokens, index, text) {
				if !yield(tokens[start : index+1]) {
					return
				}
				start = index + 1
			}
		}
	}
}

func (v *vocabulary) endsSentence(tokens []token, index int, text string) bool {
	stop, next := tokens[index], tokens[index+1]
	if next.word == ")" || isTerminator(next) {
		return false
	}
	if stop.word == ")" && index > 0 {
		index--
		stop = tokens[index]
	}
	if !isTerminator(stop) || index > 0 && v.abbreviation.match(tokens[index-1:]) != 0 {
		return false
	}
	// A sentence may continue after a terminator in a quotation, in parentheses or in an ellipsis.
	isAmbiguous := stop.start == stop.end || tokens[index+1].word == ")" || strings.HasSuffix(text[:stop.end], "..") || text[stop.start:stop.end] == "…"
	first, _ := utf8.DecodeRuneInString(text[next.start:])
	return !isAmbiguous || !unicode.IsLower(first) && next.word != ","
}
