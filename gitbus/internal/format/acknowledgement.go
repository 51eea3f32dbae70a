package format

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"

	"gitnova/internal/lazyregexp"
)

const (
	acknowledgementPhrase = `(?:(?:i|we) (?:have )?|(?:note|message|receipt|well|duly) )?` +
		`(?:heard|received|receipt|ack|acked|acknowledge|acknowledged|noted)(?: (?:it|you|receipt|your note|your message))?`
	fillerPhrase = `(?:ok|okay|got it|understood|(?:many |with )?thanks|thank you|and)`
)

var (
	// acknowledgementPattern matches lower-case words that are separated by single spaces.
	acknowledgementPattern = lazyregexp.New(`^(?:` + fillerPhrase + ` )*` + acknowledgementPhrase +
		`(?: (?:` + fillerPhrase + `|` + acknowledgementPhrase + `))*$`)
	// listPatternWords lists every word that acknowledgementPattern can match.
	listPatternWords = sync.OnceValue(func() []string {
		return strings.FieldsFunc(acknowledgementPhrase+fillerPhrase, func(r rune) bool { return !unicode.IsLetter(r) })
	})
	// salutationPattern matches a first line such as "Ada," or "Dear Bo,".
	salutationPattern = lazyregexp.New(`^(?:[A-Z]\S* )?[^\sa-z]\S*,[ \r]*\n\s*`)
	// sentenceEndPattern matches neither an ellipsis nor a line wrap.
	sentenceEndPattern = lazyregexp.New(`[^.][.!]\s|\n\s*\n`)
)

// IsBareReceipt reports whether a note only confirms delivery. Kind decides if it is set.
// Otherwise the body must be an acknowledgement of fewer than maxWords words.
// acknowledgementWords is the result of [CountAcknowledgementWords].
func IsBareReceipt(kind string, acknowledgementWords, maxWords int) bool {
	return kind == KindReceipt || kind == "" && 0 < acknowledgementWords && acknowledgementWords < maxWords
}

// CountAcknowledgementWords returns the number of words of body if it contains no question
// mark and starts with an acknowledgement, optionally after a salutation line. Otherwise it returns 0.
func CountAcknowledgementWords(body []byte) (wordCount int) {
	text := bytes.TrimSpace(body)
	isAcknowledgement := startsWithAcknowledgement(text)
	if firstLine, _, _ := bytes.Cut(text, []byte("\n")); !isAcknowledgement && bytes.HasSuffix(bytes.TrimRight(firstLine, " \r"), []byte(",")) {
		isAcknowledgement = startsWithAcknowledgement(text[len(salutationPattern().Find(text)):])
	}
	if !isAcknowledgement || bytes.ContainsAny(text, "?？") {
		return 0
	}
	for range bytes.FieldsSeq(text) {
		wordCount++
	}
	return wordCount
}

func isWordSeparator(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }

// startsWithAcknowledgement reports whether the first sentence of text is an acknowledgement alone.
func startsWithAcknowledgement(text []byte) bool {
	// Most notes start with a word that the pattern does not contain, and need no regular expression.
	for firstWord := range bytes.FieldsFuncSeq(text, isWordSeparator) {
		if !slices.Contains(listPatternWords(), strings.ToLower(string(firstWord))) {
			return false
		}
		break
	}
	if end := sentenceEndPattern().FindIndex(text); end != nil {
		text = text[:end[1]]
	}
	words := strings.FieldsFunc(strings.ToLower(string(text)), isWordSeparator)
	return acknowledgementPattern().MatchString(strings.Join(words, " "))
}
