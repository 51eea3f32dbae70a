package ranking

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// A characterKind classifies a character for the tokenizer.
type characterKind uint8

const (
	separator         characterKind = iota
	asciiLowerOrDigit               // an ASCII lower-case letter or digit
	asciiUpper                      // an ASCII upper-case letter
	joiner                          // an apostrophe or an underscore
	letter                          // any other letter, digit or mark of a script with spaces
	unspaced                        // a character of a script that does not mark where words end
	multibyte                       // only in byteKinds: the rune must be decoded
)

var byteKinds = func() (kinds [256]characterKind) {
	for b := range kinds {
		switch {
		case 'a' <= b && b <= 'z', '0' <= b && b <= '9':
			kinds[b] = asciiLowerOrDigit
		case 'A' <= b && b <= 'Z':
			kinds[b] = asciiUpper
		case b == '\'', b == '_':
			kinds[b] = joiner
		case b >= utf8.RuneSelf:
			kinds[b] = multibyte
		}
	}
	return kinds
}()

// unspacedScripts includes Hangul, which has spaces but attaches particles to the preceding word.
var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func classifyRune(r rune) characterKind {
	switch {
	case !isWordRune(r):
		return separator
	case r == 'ー', unicode.In(r, unspacedScripts...): // both kana share the long-vowel mark
		return unspaced
	}
	return letter
}

// IsSpacedLetter reports whether r is a letter, digit or mark of a script that separates its words.
func IsSpacedLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return isASCIIAlphanumeric(byte(r))
	}
	return classifyRune(r) == letter
}

// A tokenizer splits folded text into terms. It is not safe for concurrent use.
type tokenizer struct {
	// onTerm receives each term and its spelling in the text, which is nil for a part
	// of an identifier. Both are valid only during the call.
	onTerm func(term, spelling []byte)
	// isQuery omits the single characters of an unspaced run that has bigrams, so
	// that 灯台 does not match 台所.
	isQuery bool

	kinds runeTable[characterKind]
	term  []byte
}

// tokenize passes the terms of text to onTerm, and returns the number of words.
func (t *tokenizer) tokenize(text []byte) (wordCount int) {
	for i := 0; i < len(text); {
		first := byteKinds[text[i]]
		if first == separator {
			i++
			continue
		}
		// Most words are ASCII with at most a leading capital.
		end := i + 1
		for end < len(text) && byteKinds[text[end]] == asciiLowerOrDigit {
			end++
		}
		if first > asciiUpper || end < len(text) && text[end] != ' ' && continuesWord(text[end:]) {
			size, count := t.emitRun(text[i:])
			i, wordCount = i+size, wordCount+count
			continue
		}
		t.emitLowerCase(text[i:end], text[i:end])
		i, wordCount = end+1, wordCount+1
	}
	return wordCount
}

// continuesWord reports whether rest may extend the word before it.
func continuesWord(rest []byte) bool {
	return byteKinds[rest[0]] != separator ||
		rest[0] == '+' || rest[0] == '#' || isConnector(rest[0]) && len(rest) > 1 && byteKinds[rest[1]] != separator
}

func isConnector(b byte) bool { return b == '-' || b == '.' }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (t *tokenizer) peekCharacter(text []byte) (characterKind, int) {
	if len(text) == 0 {
		return separator, 0
	}
	if k := byteKinds[text[0]]; k != multibyte {
		return k, 1
	}
	r, size := utf8.DecodeRune(text)
	return t.kinds.get(r, classifyRune), size
}

// emitRun emits the terms of the word, compound or unspaced run at the start of text.
// The first term of a word or compound is the whole of it.
func (t *tokenizer) emitRun(text []byte) (size, wordCount int) {
	switch kind, size := t.peekCharacter(text); kind {
	case separator, joiner:
		return size, 0
	case unspaced:
		return t.emitBigrams(text)
	}
	end := t.measureWord(text, separator)
	for wordCount = 1; end < len(text) && isConnector(text[end]); wordCount++ {
		if kind, _ := t.peekCharacter(text[end+1:]); kind == separator || kind == joiner || kind == unspaced {
			break
		}
		end += 1 + t.measureWord(text[end+1:], separator)
	}
	if wordCount == 1 {
		t.emitWordAndParts(text[:end], true)
	} else {
		t.emitCompound(text[:end], wordCount)
	}
	return end, wordCount
}

// measureWord returns the byte length of the word at the start of text, including the
// symbols of a name such as C++ or F#. A character of terminator also ends the word.
func (t *tokenizer) measureWord(text []byte, terminator characterKind) (end int) {
	for end < len(text) {
		kind, size := byteKinds[text[end]], 1
		if kind == multibyte {
			kind, size = t.peekCharacter(text[end:])
		}
		if kind == separator || kind == unspaced || kind == terminator {
			break
		}
		end += size
	}
	return end + measureSymbols(text[end:], end)
}

// measureSymbols returns the length of the "++" or "#" that starts rest, if it belongs
// to the preceding word of wordLength bytes. In page#anchor, the "#" does not.
func measureSymbols(rest []byte, wordLength int) int {
	switch {
	case len(rest) > 1 && rest[0] == '+' && rest[1] == '+':
		return 2
	case len(rest) > 0 && rest[0] == '#' && wordLength == 1:
		return 1
	}
	return 0
}

// emitCompound emits words that are joined by hyphens or dots: the whole, each word,
// each adjacent pair, and each dotted number, such as the 3.8.1 of app-v3.8.1.zip.
func (t *tokenizer) emitCompound(compound []byte, wordCount int) {
	t.emitLowerCase(compound, compound)
	previous, start := 0, 0
	for end := range len(compound) + 1 {
		if end < len(compound) && !isConnector(compound[end]) {
			continue
		}
		t.emitWordAndParts(compound[start:end], true)
		if start > 0 && wordCount > 2 {
			t.emitLowerCase(compound[previous:end], nil)
		}
		previous, start = start, end+1
	}
	for start := 0; start < len(compound); start++ {
		end, hasDot := start, false
		for end < len(compound) && (isDigit(compound[end]) || end > start && compound[end] == '.' && end+1 < len(compound) && isDigit(compound[end+1])) {
			end, hasDot = end+1, hasDot || compound[end] == '.'
		}
		if hasDot && end-start < len(compound) {
			t.emitLowerCase(compound[start:end], compound[start:end])
		}
		start = end
	}
}

// emitBigrams emits each character and each adjacent pair of an unspaced run.
func (t *tokenizer) emitBigrams(text []byte) (end, characterCount int) {
	previous := 0
	for kind, size := t.peekCharacter(text); kind == unspaced; kind, size = t.peekCharacter(text[end:]) {
		if end > 0 {
			t.onTerm(text[previous:end+size], text[previous:end+size])
		}
		if !t.isQuery {
			t.onTerm(text[end:end+size], text[end:end+size])
		}
		previous, end, characterCount = end, end+size, characterCount+1
	}
	if t.isQuery && previous == 0 {
		t.onTerm(text[:end], text[:end])
	}
	return end, characterCount
}

// emitWordAndParts emits word and then its parts. It splits at apostrophes if there
// are any, else at underscores, else before symbols or upper-case letters.
func (t *tokenizer) emitWordAndParts(word []byte, isWhole bool) {
	for len(word) > 0 && byteKinds[word[0]] == joiner {
		word = word[1:]
	}
	for len(word) > 0 && byteKinds[word[len(word)-1]] == joiner {
		word = word[:len(word)-1]
	}
	if len(word) == 0 {
		return
	}
	if isWhole {
		t.emitLowerCase(word, word)
	} else {
		t.emitLowerCase(word, nil)
	}
	var delimiter byte
	hasCapital := false
	for _, b := range word[1:] {
		if kind := byteKinds[b]; kind == asciiUpper {
			hasCapital = true
		} else if kind == joiner && delimiter != '\'' {
			delimiter = b
		}
	}
	switch last := word[len(word)-1]; {
	case delimiter != 0:
		for part := range bytes.SplitSeq(word, []byte{delimiter}) {
			t.emitWordAndParts(part, isWhole && delimiter == '\'')
		}
	case last == '+' || last == '#':
		t.emitWordAndParts(bytes.TrimRight(word, "+#"), false)
	case hasCapital:
		t.emitCamelCaseParts(word)
	}
}

func (t *tokenizer) emitCamelCaseParts(word []byte) {
	start := 0
	for i := 1; i < len(word); i++ {
		if startsPart(word, i) {
			t.emitLowerCase(word[start:i], nil)
			start = i
		}
	}
	if start > 0 {
		t.emitLowerCase(word[start:], nil)
	}
}

// startsPart reports whether word[i] starts a camel-case part: the R of maxRetry
// and the S of HTTPServer, but not the L of URLs.
func startsPart(word []byte, i int) bool {
	isLower := func(at int) bool { return at < len(word) && 'a' <= word[at] && word[at] <= 'z' }
	return byteKinds[word[i]] == asciiUpper && (isLower(i-1) || isLower(i+1) && isLower(i+2))
}

// emitLowerCase also removes underscores, and connectors that are not between digits,
// so that max_retry, max-retry and maxRetry are one term, but 1.27 and 12.7 are two.
func (t *tokenizer) emitLowerCase(word, spelling []byte) {
	term := t.term[:0]
	for i, b := range word {
		if b != '_' && (!isConnector(b) || isDigit(word[i-1]) && isDigit(word[i+1])) {
			term = append(term, lowerASCII(b))
		}
	}
	t.term = term
	t.onTerm(term, spelling)
}

func lowerASCII(b byte) byte {
	if byteKinds[b] == asciiUpper {
		return b + 'a' - 'A'
	}
	return b
}

func appendLowerCase(out, text []byte) []byte {
	for _, b := range text {
		out = append(out, lowerASCII(b))
	}
	return out
}

func isASCIIAlphanumeric(b byte) bool {
	return byteKinds[b] == asciiLowerOrDigit || byteKinds[b] == asciiUpper
}
