package ranking

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// partsWeight is the total weight of the parts of an identifier.
	partsWeight = 0.5
	// compoundWeight is the weight of the whole of a hyphenated word, whose parts have weight 1.
	compoundWeight = 0.3
)

// A Term is one scored term of a query.
type Term struct {
	// Text is the unstemmed term.
	Text string
	// StemKey matches every form of the term. SpellingKey matches only the form in
	// the query, and is "" for a part of an identifier.
	StemKey, SpellingKey string
	// IsAlternative is set for a term from AddAlternative.
	IsAlternative bool
	weight        float64
	isIdentifier  bool
	// isOptional omits the term from the total weight of the query.
	isOptional bool
}

// A Query is a parsed search.
type Query struct {
	// Terms has one element for each distinct stem.
	Terms []Term
	// wordCount counts the words that Terms came from.
	wordCount int
	// verbatimForms holds the text from the first to the last of several scored words,
	// and the whole text if it has further stop words, as formatWords returns them.
	verbatimForms [][]byte
	// stopWords holds the words that were dropped, as formatWords returns them. It is
	// empty for a question, whose stop words do not describe the answer.
	stopWords [][]byte
	// A matching document has every key of requiredKeys and none of excludedKeys.
	requiredKeys, excludedKeys []string
	// The phrases are in the form that formatWords returns.
	requiredPhrases, excludedPhrases [][]byte
}

// ParseText returns a query for the words of text, which has no operators.
func (a *Analyzer) ParseText(text []byte) *Query {
	words := a.splitQueryWords(text)
	totalWordCount := len(words)
	isQuestion := bytes.ContainsRune(text, '?') || len(words) > 0 && isQuestionOpener(words[0].terms[0].Text)
	hasLowerCase := bytes.ContainsFunc(text, unicode.IsLower)
	var stopWords [][]byte
	content := slices.DeleteFunc(slices.Clone(words), func(word queryWord) bool {
		// In mixed-case text, IT and the A of "vitamin A" are names.
		isName := hasLowerCase && word.isUpperCase && (len(word.terms[0].Text) > 1 || word.terms[0].Text == "a" && word.offset > 0)
		if isName || !IsStopWord(word.terms[0].Text) {
			return false
		}
		if !isQuestion {
			stopWords = append(stopWords, a.formatWords([]byte(word.terms[0].Text)))
		}
		return true
	})
	if len(content) > 0 {
		words = content
	}
	query, indexes := &Query{wordCount: len(words)}, map[string]int{}
	if len(words) > 1 {
		scoredText := bytes.Clone(a.normalizer.fold(text)[words[0].offset:words[len(words)-1].end])
		query.verbatimForms = append(query.verbatimForms, a.formatWords(scoredText))
	}
	if totalWordCount > len(words) {
		slices.SortFunc(stopWords, bytes.Compare)
		query.stopWords = slices.CompactFunc(stopWords, bytes.Equal)
		query.verbatimForms = slices.CompactFunc(append(query.verbatimForms, a.formatWords(text)), bytes.Equal)
	}
	for _, word := range words {
		for _, term := range word.weighTerms(len(words) == 1) {
			if index, exists := indexes[term.StemKey]; !exists {
				indexes[term.StemKey], query.Terms = len(query.Terms), append(query.Terms, term)
			} else {
				// A long query repeats the words of its topic.
				query.Terms[index].weight += term.weight
			}
		}
	}
	return query
}

// A queryWord is a word, a compound or an unspaced bigram. terms holds the whole and then its parts.
type queryWord struct {
	terms []Term
	// offset and end locate the word, or its unspaced run, in the folded text.
	offset, end               int
	isUpperCase, isIdentifier bool
}

func (a *Analyzer) splitQueryWords(text []byte) (words []queryWord) {
	var terms []Term
	t := &a.tokenizer
	t.isQuery, t.onTerm = true, func(term, spelling []byte) {
		terms = append(terms, Term{Text: string(term), StemKey: a.getCachedStem(term), weight: 1})
		if spelling != nil {
			terms[len(terms)-1].SpellingKey = string(appendSpellingKey(nil, spelling))
		}
	}
	defer func() { t.isQuery = false }()
	folded := a.normalizer.fold(text)
	for offset := 0; offset < len(folded); {
		terms = nil
		size, _ := t.emitRun(folded[offset:])
		run := folded[offset : offset+size]
		if kind, _ := t.peekCharacter(run); kind == unspaced {
			for bigram := range slices.Chunk(terms, 1) {
				words = append(words, queryWord{terms: bigram, offset: offset, end: offset + size})
			}
		} else if len(terms) > 0 {
			isIdentifier := len(terms) > 1 && (bytes.ContainsAny(run, "0123456789_.+#") || !bytes.ContainsAny(run, "-'"))
			words = append(words, queryWord{terms: terms, offset: offset, end: offset + size, isUpperCase: !bytes.ContainsFunc(run, unicode.IsLower), isIdentifier: isIdentifier})
		}
		offset += size
	}
	return words
}

// weighTerms treats a hyphenated word as an identifier if it is the whole query.
func (w queryWord) weighTerms(isWholeQuery bool) []Term {
	whole, hasApostrophe := w.terms[0], strings.Contains(w.terms[0].Text, "'")
	parts := slices.DeleteFunc(w.terms[1:], func(part Term) bool { return IsStopWord(part.Text) || hasApostrophe && len(part.Text) == 1 })
	switch {
	case len(parts) == 0:
	case !hasApostrophe && (w.isIdentifier || isWholeQuery):
		whole.isIdentifier = true
		for i := range parts {
			parts[i].weight = partsWeight / float64(len(parts))
		}
	default:
		whole.weight = compoundWeight
	}
	// A word counts each stem once, although a dotted number is emitted twice.
	terms, isSeen := []Term{whole}, map[string]bool{whole.StemKey: true}
	for _, part := range parts {
		if !isSeen[part.StemKey] {
			terms, isSeen[part.StemKey] = append(terms, part), true
		}
	}
	return terms
}

// ParseQuery parses text, which may contain "required phrases", -excluded words and
// -"excluded phrases". It cannot fail: a stray quote or dash is punctuation, and if
// nothing but exclusions remains, they are searched for as words.
func (a *Analyzer) ParseQuery(text string) *Query {
	var words, required, excluded []string
	rest := strings.NewReplacer("“", `"`, "”", `"`).Replace(text)
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		unsigned, hasDash := strings.CutPrefix(rest, "-")
		phrase, afterPhrase, isPhrase := cutPhrase(unsigned)
		end := strings.IndexFunc(rest, unicode.IsSpace)
		if end < 0 {
			end = len(rest)
		}
		first, _ := utf8.DecodeRuneInString(unsigned)
		switch {
		case isPhrase && hasDash:
			excluded, rest = append(excluded, phrase), afterPhrase
		case isPhrase:
			words, required, rest = append(words, phrase), append(required, phrase), afterPhrase
		case hasDash && end > len("-m") && unicode.IsLetter(first) && !strings.HasSuffix(rest[:end], "-"):
			excluded, rest = append(excluded, rest[1:end]), rest[end:]
		default:
			words, rest = append(words, rest[:end]), rest[end:]
		}
	}
	query := a.ParseText([]byte(strings.Join(words, " ")))
	if len(query.Terms) == 0 {
		return a.ParseText([]byte(text))
	}
	for _, phrase := range required {
		if formatted := a.formatWords([]byte(phrase)); len(formatted) > 1 {
			query.requiredPhrases = append(query.requiredPhrases, formatted)
			for word := range strings.FieldsSeq(string(formatted)) {
				if !IsStopWord(word) {
					query.requiredKeys = append(query.requiredKeys, stemTerm(word))
				}
			}
		}
	}
	for _, phrase := range excluded {
		if split := a.splitQueryWords([]byte(phrase)); len(split) == 1 {
			query.excludedKeys = append(query.excludedKeys, split[0].terms[0].StemKey)
		} else if len(split) > 1 {
			query.excludedPhrases = append(query.excludedPhrases, a.formatWords([]byte(phrase)))
		}
	}
	return query
}

// cutPhrase splits text after a leading quoted phrase. A quote with a space on its
// inner side, or a word on its outer side, does not delimit a phrase.
func cutPhrase(text string) (phrase, rest string, found bool) {
	inner, isQuoted := strings.CutPrefix(text, `"`)
	if !isQuoted {
		return "", "", false
	}
	phrase, rest, found = strings.Cut(inner, `"`)
	next, _ := utf8.DecodeRuneInString(rest)
	return phrase, rest, found && phrase == strings.TrimSpace(phrase) && !IsSpacedLetter(next)
}

// Clone returns a copy of q to which alternatives can be added.
func (q *Query) Clone() *Query {
	clone := *q
	clone.Terms = slices.Clone(q.Terms)
	return &clone
}

// AddAlternative adds text, a term of the index, as another spelling of
// q.Terms[termIndex] with a relative weight. It does nothing if q has the stem of text.
// The first alternative with isCorrection replaces that term in the query's total weight,
// so that a text can cover a query with a typo.
func (q *Query) AddAlternative(termIndex int, text string, weight float64, isCorrection bool) {
	stem, original := stemTerm(text), &q.Terms[termIndex]
	if slices.ContainsFunc(q.Terms, func(term Term) bool { return term.StemKey == stem }) {
		return
	}
	alternative := Term{Text: text, StemKey: stem, IsAlternative: true, weight: weight * original.weight, isOptional: true}
	if isCorrection {
		alternative.isOptional, original.isOptional = original.isOptional, true
	}
	q.Terms = append(q.Terms, alternative)
}

// ListKeys returns the keys whose postings Rank requests. A key may be repeated.
func (q *Query) ListKeys() []string {
	keys := slices.Concat(q.requiredKeys, q.excludedKeys)
	for _, term := range q.Terms {
		if keys = append(keys, term.StemKey); term.SpellingKey != "" {
			keys = append(keys, term.SpellingKey)
		}
	}
	return keys
}

// HasPhrases reports whether the results of Rank must also pass MatchesPhrases.
func (q *Query) HasPhrases() bool { return len(q.requiredPhrases)+len(q.excludedPhrases) > 0 }

// HasOperators reports whether q has a phrase or an exclusion.
func (q *Query) HasOperators() bool { return q.HasPhrases() || len(q.excludedKeys) > 0 }

// MatchesPhrases reports whether a document has every required phrase of query and no
// excluded one. Case, accents, punctuation and line breaks are ignored.
func (a *Analyzer) MatchesPhrases(query *Query, title, body []byte) bool {
	if !query.HasPhrases() {
		return true
	}
	words := append(a.formatWords(title), a.formatWords(body)...)
	isPresent := func(phrase []byte) bool { return bytes.Contains(words, phrase) }
	return !slices.ContainsFunc(query.excludedPhrases, isPresent) &&
		!slices.ContainsFunc(query.requiredPhrases, func(phrase []byte) bool { return !isPresent(phrase) })
}

// CompareWording returns a verbatimCount of 0, 1 or 2. It counts one match if text has several
// words of query as a phrase, and one if it has them with the query's leading and trailing
// stop words. Those are separate, so that asking a question cannot lose a match.
// stopWordShare is the fraction of the query's dropped stop words that text has.
func (a *Analyzer) CompareWording(query *Query, text []byte) (verbatimCount int, stopWordShare float64) {
	if len(query.verbatimForms) == 0 {
		return 0, 0
	}
	words := a.formatWords(text)
	for _, form := range query.verbatimForms {
		if bytes.Contains(words, form) {
			verbatimCount++
		}
	}
	for _, stopWord := range query.stopWords {
		if bytes.Contains(words, stopWord) {
			stopWordShare += 1 / float64(len(query.stopWords))
		}
	}
	return verbatimCount, stopWordShare
}
