// Package selftalk finds sentences in which writers describe a permanent limitation
// or trait of their own. The phrases are data in the vocabulary directory; the
// code tokenizes prose and matches them.
package selftalk

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"gitnova/internal/markdown"
)

// A Shape is the kind of a claim.
type Shape string

// Standing and Dated deny a capability in negative words, without and with a date.
// The other shapes state a trait in neutral words, and are reported as INSTALLATION.
const (
	Standing     Shape = "STANDING"
	Dated        Shape = "DATED"
	Foreclosure  Shape = "FORECLOSURE"
	VerdictIdiom Shape = "VERDICT-IDIOM"
	Ranking      Shape = "RANKING"
	Trait        Shape = "TRAIT"
)

// A Claim is one sentence, or one part of it between semicolons.
type Claim struct {
	Shape Shape
	// Line is where Text starts.
	Line int
	Text string
}

var passageReader = markdown.NewPassageReader(mayContainClaim)

// scan returns the claims in a markdown file, in order.
func scan(reader *markdown.PassageReader, data []byte) []Claim {
	var s scanner
	reader.Read(data, s.scanPassage)
	return s.claims
}

// mayContainClaim is a prefilter on raw Markdown that avoids parsing most text.
// Every shape contains a first-person pronoun, "have no", "is no" or "dead as".
// A new shape with none of these needs its own keyword in isClaimKeyword.
func mayContainClaim(source []byte) bool {
	var last []byte
	for index := 0; index < len(source); index++ {
		start := index
		for index < len(source) && source[index]|0x20-'a' < 26 {
			index++
		}
		word := source[start:index]
		if len(word) == 0 {
			continue
		}
		if len(word) <= len("myself") && isClaimKeyword(last, word) {
			return true
		}
		last = word
	}
	return false
}

func isClaimKeyword(last, word []byte) bool {
	var lower [len("myself")]byte
	for i, letter := range word {
		lower[i] = letter | 0x20
	}
	switch string(lower[:len(word)]) {
	case "i", "my", "me", "mine", "myself":
		return true
	case "no":
		return slices.ContainsFunc([]string{"have", "ve", "got", "is", "are", "s"}, func(verb string) bool { return bytes.EqualFold(last, []byte(verb)) })
	case "as":
		return loadVocabulary().lifeless.words[string(bytes.ToLower(last))] != nil
	}
	return false
}

type scanner struct {
	claims []Claim
	// tokens and clause are reused between passages.
	tokens, clause []token
	// line is the line number of text[lineOffset].
	text             string
	line, lineOffset int
}

func (s *scanner) scanPassage(passage markdown.Passage) {
	if !mayContainClaim([]byte(passage.Text)) {
		return
	}
	v := loadVocabulary()
	s.text, s.line, s.lineOffset = passage.Text, passage.Line, 0
	s.tokens = tokenize(s.tokens[:0], passage)
	tokens := maskQuotations(v.maskCitedClaims(s.tokens, passage.Italic), s.text)
	if strings.HasPrefix(strings.ToLower(s.text[:min(3, len(s.text))]), "[x]") && len(tokens) > 0 {
		tokens = tokens[1:] // the checkbox of a completed task
	}
	for sentence := range v.splitSentences(tokens, s.text) {
		s.scanSentence(v, sentence)
	}
}

// scanSentence classifies each semicolon-separated clause. A date applies to the
// whole sentence, and a label such as "Rule:" to everything after it.
func (s *scanner) scanSentence(v *vocabulary, sentence []token) {
	whole, labelled := sentence, false
	dated := sync.OnceValue(func() bool { return v.dated.occursIn(whole) })
	for len(sentence) > 0 {
		end := slices.IndexFunc(sentence, func(t token) bool { return t.word == ";" }) + 1
		if end == 0 {
			end = len(sentence)
		}
		part := sentence[:end]
		sentence = sentence[end:]
		s.clause = appendWithBoundaries(s.clause[:0], part)
		shape, index := v.findClaim(s.clause)
		switch {
		case shape == "" || part[len(part)-1].word == markQuestion:
		case dated():
			if shape == Standing {
				s.addClaim(Dated, part)
			}
		case !labelled && !v.label.occursIn(s.clause[:index+1]) && !v.exempt.occursIn(s.clause):
			s.addClaim(shape, part)
		}
		labelled = labelled || len(sentence) > 0 && v.label.occursIn(s.clause)
	}
}

// appendWithBoundaries appends markStart, tokens and markEnd to framed. It omits
// terminators, semicolons and leading punctuation.
func appendWithBoundaries(framed, tokens []token) []token {
	framed = append(framed, token{word: markStart, isPunctuation: true})
	for _, t := range tokens {
		if !t.isPunctuation || !isTerminator(t) && t.word != ";" && len(framed) > 1 {
			framed = append(framed, t)
		}
	}
	return append(framed, token{word: markEnd, isPunctuation: true})
}

// findClaim returns the asserted shape with the highest precedence, and the index
// of its first token.
func (v *vocabulary) findClaim(tokens []token) (shape Shape, start int) {
	best := len(v.shapes)
	for index := range tokens {
		for _, i := range v.shapesByFirstWord[tokens[index].word] {
			if i < best && v.shapes[i].match(tokens[index:]) != 0 && !v.leadIn.endsAt(tokens, index) {
				shape, start, best = v.shapes[i].shape, index, i
			}
		}
	}
	return shape, start
}

func (s *scanner) addClaim(shape Shape, tokens []token) {
	start, end := tokens[0].start, tokens[len(tokens)-1].end
	s.line += strings.Count(s.text[s.lineOffset:start], "\n")
	s.lineOffset = start
	s.claims = append(s.claims, Claim{Shape: shape, Line: s.line, Text: strings.Join(strings.Fields(s.text[start:end]), " ")})
}
