// Package ranking is the text search that nova-memory and the bus share: terms,
// queries, BM25 scores and excerpts. The caller owns the inverted index.
//
// An index maps opaque keys to postings. A caller that stores its index gets the keys
// of each document from Analyzer.AnalyzeDocument. A caller that scans its documents for
// each search uses a Lexicon, and then a Matcher, which finds only the keys of the queries.
package ranking

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Version identifies the keys and frequencies of a text. A stored index with another
// version must be rebuilt.
const Version = 1

// TitleWeight is the number of occurrences that a word of a title counts as.
const TitleWeight = 3

const (
	// spellingPrefix distinguishes the key of an exact spelling from that of a stem.
	spellingPrefix = "="
	// maxStemmedBytes exceeds the length of English words.
	maxStemmedBytes = 40
	// maxCachedTerms bounds the memory of a per-term cache.
	maxCachedTerms = 1 << 17
)

// An Analyzer splits texts into terms. The zero value is ready to use. It is large, so
// reuse it, and it is not safe for concurrent use.
type Analyzer struct {
	normalizer textNormalizer
	tokenizer  tokenizer
	stems      map[string]string
}

// VisitTerms passes each unstemmed term of text to visit, and returns the number of
// words. The term is valid only during the call.
func (a *Analyzer) VisitTerms(text []byte, visit func(term []byte)) (wordCount int) {
	return a.tokenize(text, func(term, _ []byte) { visit(term) })
}

func (a *Analyzer) tokenize(text []byte, onTerm func(term, spelling []byte)) int {
	a.tokenizer.onTerm = onTerm
	return a.tokenizer.tokenize(a.normalizer.fold(text))
}

// AnalyzeDocument passes each occurrence of a key to add, and returns the document's
// length. A posting's frequency is the sum of the weights of its key. The key is valid
// only during the call.
func (a *Analyzer) AnalyzeDocument(title, body []byte, add func(key []byte, weight int)) (length int) {
	var key []byte
	weight := TitleWeight
	onTerm := func(term, spelling []byte) {
		key = append(key[:0], a.getCachedStem(term)...)
		add(key, weight)
		if spelling != nil {
			key = appendSpellingKey(key[:0], spelling)
			add(key, weight)
		}
	}
	length = TitleWeight * a.tokenize(title, onTerm)
	weight = 1
	return length + a.tokenize(body, onTerm)
}

func (a *Analyzer) getCachedStem(term []byte) string {
	stem, isCached := a.stems[string(term)]
	if !isCached {
		if a.stems == nil || len(a.stems) >= maxCachedTerms {
			a.stems = map[string]string{}
		}
		text := string(term)
		stem = stemTerm(text)
		a.stems[text] = stem
	}
	return stem
}

func appendSpellingKey(key, spelling []byte) []byte {
	return appendLowerCase(append(key, spellingPrefix...), spelling)
}

// stemTerm applies the Snowball English stemmer to a term of ASCII letters. Any other
// term is its own stem.
func stemTerm(term string) string {
	if len(term) <= 2 || len(term) > maxStemmedBytes {
		return term
	}
	for _, b := range []byte(term) {
		if b < 'a' || b > 'z' {
			return term
		}
	}
	environment := snowballstem.NewEnv(term)
	english.Stem(environment)
	return environment.Current()
}
