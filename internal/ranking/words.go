package ranking

import (
	"slices"
	"unicode/utf8"
)

// simpleBytes maps an ASCII letter or digit to its lower case, and a byte that always ends
// a word to a space. It is 0 for a byte whose role depends on the bytes around it.
var simpleBytes = func() (table [256]byte) {
	for b := range byte(utf8.RuneSelf) {
		if isASCIIAlphanumeric(b) {
			table[b] = lowerASCII(b)
		} else if b != '+' && b != '#' {
			table[b] = ' '
		}
	}
	return table
}()

// formatWords returns the folded words of text, each between spaces. Each character
// of an unspaced script is a word.
func (a *Analyzer) formatWords(text []byte) []byte {
	rest := a.normalizer.fold(text)
	words := append(make([]byte, 0, len(rest)+2), ' ')
	for {
		if words, rest = appendSimpleWords(words, rest); len(rest) == 0 {
			return words
		}
		kind, size := a.tokenizer.peekCharacter(rest)
		if kind != separator && kind != joiner {
			if kind != unspaced {
				size = a.tokenizer.measureWord(rest, joiner)
			}
			words = append(appendLowerCase(words, rest[:size]), ' ')
		}
		rest = rest[size:]
	}
}

// appendSimpleWords is the fast path of formatWords. It appends the leading words of text
// that are followed by a space in simpleBytes, and returns the remaining text.
func appendSimpleWords(words, text []byte) (extended, rest []byte) {
	length, end := len(words), 0
	words = slices.Grow(words, len(text))[:length+len(text)]
	// A space after a space is overwritten. Arithmetic avoids a mispredicted branch for each word.
	for previous := byte(' '); end < len(text) && simpleBytes[text[end]] != 0; end++ {
		b := simpleBytes[text[end]]
		words[length] = b
		length += int(min(1, (b|previous)&^' '))
		previous = b
	}
	for words[length-1] != ' ' {
		length, end = length-1, end-1
	}
	return words[:length], text[end:]
}
