package selftalk

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gitnova/internal/markdown"
)

// A token is a punctuation mark or a word. Words are in lower case, except "I".
type token struct {
	word          string
	isPunctuation bool
	// start and end are byte offsets in the passage.
	start, end int
}

// Placeholder words and normalized punctuation marks.
const (
	wordDate            = "DATE"
	wordNumber          = "NUMBER"
	wordQuoted          = "QUOTED"
	markStart           = "^"
	markEnd             = "$"
	markPeriod          = "."
	markQuestion        = "?"
	markDash            = "--"
	markOpenQuote       = "“"
	markCloseQuote      = "”"
	markOpenSingleQuote = "‘"
	// markCloseSingleQuote can also be an apostrophe, as in "the users' files".
	markCloseSingleQuote = "’"
)

var numericDate = regexp.MustCompile(`(^|\D)((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d)(\D|$)`)

// tokenize appends the tokens of a passage. A code span is one opaque word.
func tokenize(tokens []token, passage markdown.Passage) []token {
	index := 0
	for _, code := range passage.Code {
		tokens = tokenizeProse(tokens, passage.Text, index, code.Start)
		word := wordQuoted
		if numericDate.MatchString(passage.Text[code.Start:code.End]) {
			word = wordDate
		}
		tokens, index = append(tokens, token{word: word, start: code.Start, end: code.End}), code.End
	}
	return tokenizeProse(tokens, passage.Text, index, len(passage.Text))
}

func tokenizeProse(tokens []token, text string, index, end int) []token {
	for index < end {
		r, size := utf8.DecodeRuneInString(text[index:end])
		if plain := scanLowerCaseWord(text[index:end]); plain != "" {
			tokens, size = append(tokens, token{word: plain, start: index, end: index + len(plain)}), len(plain)+1
		} else if isWordRune(r) {
			size = measureWord(text[index:end])
			tokens = appendWord(tokens, text[index:index+size], index)
		} else if r != ' ' {
			before, _ := utf8.DecodeLastRuneInString(text[:index])
			after, _ := utf8.DecodeRuneInString(text[index+size:])
			if mark := classifyPunctuation(before, r, after); mark != "" {
				tokens = append(tokens, token{word: mark, isPunctuation: true, start: index, end: index + size})
			}
		}
		index += size
	}
	return tokens
}

// scanLowerCaseWord is the fast path for most words: it returns the word at the
// start of text if it needs no normalization and a space follows, and otherwise "".
func scanLowerCaseWord(text string) string {
	index := 0
	for index < len(text) && 'a' <= text[index] && text[index] <= 'z' {
		index++
	}
	if word := text[:index]; index < len(text) && text[index] == ' ' && word != "cannot" {
		return word
	}
	return ""
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
}

// measureWord returns the byte length of the word at the start of text.
// "RULES.md", "I/O", "my_crate" and "can't" are single words.
func measureWord(text string) int {
	length := 0
	for index, r := range text {
		if isWordRune(r) {
			length = index + utf8.RuneLen(r)
		} else if index > length || !strings.ContainsRune("'’‘´-‑_./@\u00ad", r) {
			break
		}
	}
	return length
}

var punctuationNormalizer = strings.NewReplacer("’", "'", "‘", "'", "´", "'", "ʼ", "'", "‑", "-", "\u00ad", "")

// appendWord normalizes a word and appends its tokens. It expands contractions, so
// that the vocabulary needs only one spelling.
func appendWord(tokens []token, original string, start int) []token {
	word := strings.ToLower(original)
	if strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		word = punctuationNormalizer.Replace(word)
	}
	word, second := expandContraction(word)
	switch {
	case word == "i" && original[0] == 'I':
		word = "I"
	case !strings.ContainsAny(word, "0123456789"):
	case len(word) >= len("2000-1-1") && numericDate.MatchString(word):
		word = wordDate
	case word[0] <= '9':
		word = wordNumber
	}
	tokens = append(tokens, token{word: word, start: start, end: start + len(original)})
	if second != "" {
		tokens = append(tokens, token{word: second, start: start, end: start + len(original)})
	}
	return tokens
}

func expandContraction(word string) (first, second string) {
	switch word {
	case "cannot", "can't":
		return "can", "not"
	case "won't":
		return "will", "not"
	case "there's", "it's", "that's", "what's", "here's":
		return strings.TrimSuffix(word, "'s"), "is"
	}
	stem, ending, _ := strings.Cut(word, "'")
	if stem == "" || ending == "" {
		return word, ""
	}
	if verb, ok := strings.CutSuffix(stem, "n"); ok && ending == "t" && verb != "" {
		return verb, "not"
	}
	if full := contractions[ending]; full != "" {
		return stem, full
	}
	return word, ""
}

var contractions = map[string]string{"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would"}

// classifyPunctuation returns the mark for r between the runes before and after, or
// "" if r does not affect the grammar. At either end of the text, the neighbor is RuneError.
func classifyPunctuation(before, r, after rune) string {
	switch r {
	case ',', ':', ';', '(', ')':
		return string(r)
	case '.', '!', '…', '。', '！':
		if r == '.' && isWordRune(after) && before != '.' {
			return "" // as in ".gitignore"
		}
		return markPeriod
	case '?', '？':
		return markQuestion
	case '—', '–', '-', '|':
		if r == '-' && isWordRune(after) && before != '-' {
			return ""
		}
		return markDash
	case '"', '“', '”', '„', '«', '»':
		if r == '«' || r == '„' || r != '»' && r != '”' && isOpeningQuote(before, after) {
			return markOpenQuote
		}
		return markCloseQuote
	case '\'', '‘', '’':
		if r != '’' && isOpeningQuote(before, after) {
			return markOpenSingleQuote
		}
		return markCloseSingleQuote
	}
	return ""
}

func isOpeningQuote(before, after rune) bool {
	return after != utf8.RuneError && !unicode.IsSpace(after) &&
		(before == utf8.RuneError || unicode.IsSpace(before) || strings.ContainsRune("([{—–/=\"“", before) ||
			unicode.IsLetter(after) && strings.ContainsRune(":,-", before))
}
