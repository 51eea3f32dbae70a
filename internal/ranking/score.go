package ranking

import (
	"cmp"
	"math"
	"slices"
)

// The constants of BM25.
const bm25K1, bm25B = 2.0, 0.75

// variantPenalty is the part of its score that another form of a one-word query loses.
const variantPenalty = 0.6

// A Posting is the frequency of a key in one document.
type Posting struct {
	Document  int32
	Frequency float32
}

// An Index is an inverted index of documents that are numbered from 0.
type Index interface {
	CountDocuments() int
	GetAverageLength() float64
	// GetLength returns the length that AnalyzeDocument returned.
	GetLength(document int32) int
	// GetPostings returns the postings of key in any order. Rank does not modify them.
	GetPostings(key string) []Posting
}

// A Result is a matching document and its score, which is above 0.
type Result struct {
	Document int32
	Score    float64
}

// CompareResults orders results by descending score, and then by document.
func CompareResults(a, b Result) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Compare(a.Document, b.Document)
}

// saturateFrequency returns the term frequency component of BM25.
func saturateFrequency(frequency, relativeLength float64) float64 {
	// The explicit conversions prevent a fused multiply-add, which rounds differently on some CPUs.
	return frequency * (bm25K1 + 1) / (frequency + float64(bm25K1*(1-bm25B+float64(bm25B*relativeLength))))
}

// computeIDF returns the inverse document frequency of a key that matchCount documents have.
func computeIDF(documentCount, matchCount int) float64 {
	return math.Log(1 + (float64(documentCount-matchCount)+0.5)/(float64(matchCount)+0.5))
}

// A Scorer computes the BM25 scores of a query, with the statistics of one index.
type Scorer struct {
	query *Query
	// weights holds the product of each term's weight and inverse document frequency.
	weights     []float64
	totalWeight float64
}

// ScoreTerm returns the score of query.Terms[termIndex] in a text where its stem has
// frequency. relativeLength is the text's length divided by the average length.
func (s *Scorer) ScoreTerm(termIndex int, frequency, relativeLength float64, hasSpelling bool) float64 {
	term := &s.query.Terms[termIndex]
	score := saturateFrequency(frequency, relativeLength)
	if !hasSpelling && term.SpellingKey != "" {
		// The fewer words a query has, the more their spelling matters.
		score = float64(score * (1 - variantPenalty/float64(s.query.wordCount)))
	}
	if term.isIdentifier {
		// This is the most that the parts can score, so the whole identifier outranks them.
		score += partsWeight * (bm25K1 + 1)
	}
	return float64(s.weights[termIndex] * score)
}

// GetShare returns the fraction of the query's total weight that Terms[termIndex] has.
// The total omits optional terms.
func (s *Scorer) GetShare(termIndex int) float64 { return s.weights[termIndex] / s.totalWeight }

// scoreDocuments returns the score of each document, ignoring the operators of query.
func scoreDocuments(query *Query, index Index) ([]float64, *Scorer) {
	documentCount, averageLength := index.CountDocuments(), max(index.GetAverageLength(), 1)
	scorer := &Scorer{query: query, weights: make([]float64, len(query.Terms))}
	scores := make([]float64, documentCount)
	// spelledTerms holds 1 plus the index of the last term whose spelling each document has.
	spelledTerms := make([]int32, documentCount)
	for i, term := range query.Terms {
		if term.SpellingKey != "" {
			for _, posting := range index.GetPostings(term.SpellingKey) {
				spelledTerms[posting.Document] = int32(i + 1)
			}
		}
		postings := index.GetPostings(term.StemKey)
		scorer.weights[i] = float64(term.weight * computeIDF(documentCount, len(postings)))
		if !term.isOptional {
			scorer.totalWeight += scorer.weights[i]
		}
		for _, posting := range postings {
			relativeLength := float64(index.GetLength(posting.Document)) / averageLength
			scores[posting.Document] += scorer.ScoreTerm(i, float64(posting.Frequency), relativeLength, spelledTerms[posting.Document] == int32(i+1))
		}
	}
	return scores, scorer
}

// Rank returns the documents that match query, in the order of CompareResults. If the
// query has phrases, the caller must discard the results that fail MatchesPhrases.
func Rank(query *Query, index Index) ([]Result, *Scorer) {
	scores, scorer := scoreDocuments(query, index)
	for _, key := range query.excludedKeys {
		for _, posting := range index.GetPostings(key) {
			scores[posting.Document] = 0
		}
	}
	requiredCounts := make([]int32, len(scores))
	for _, key := range query.requiredKeys {
		for _, posting := range index.GetPostings(key) {
			requiredCounts[posting.Document]++
		}
	}
	results := make([]Result, 0, len(scores))
	for document, score := range scores {
		if score > 0 && int(requiredCounts[document]) == len(query.requiredKeys) {
			results = append(results, Result{Document: int32(document), Score: score})
		}
	}
	slices.SortFunc(results, CompareResults)
	return results, scorer
}
