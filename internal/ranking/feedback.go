package ranking

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const (
	// minTopicalWords is the number of scored words below which a query gets no feedback.
	minTopicalWords = 3
	// A feedback query has feedbackTermCount stems of the best feedbackDocumentCount results.
	feedbackDocumentCount, feedbackTermCount = 10, 30
	// feedbackWeight is the part of its score that a result with none of those stems loses.
	feedbackWeight = 0.7
)

// IsTopical reports whether q describes a topic, and so benefits from feedback. A query of
// one or two words, or with an identifier or a phrase, asks for that exact text.
func (q *Query) IsTopical() bool {
	return q.wordCount >= minTopicalWords && !q.HasPhrases() &&
		!slices.ContainsFunc(q.Terms, func(term Term) bool { return term.isIdentifier })
}

// BuildFeedbackQuery returns a query for the stems that are frequent in the best of
// results, which Rank returned for index. This is pseudo-relevance feedback. countTerms
// returns the frequency of each unstemmed term of a document that may be used.
func (a *Analyzer) BuildFeedbackQuery(results []Result, index Index, countTerms func(document int32) map[string]int) *Query {
	weights := map[string]float64{}
	for _, result := range results[:min(len(results), feedbackDocumentCount)] {
		// The fourth power makes a weak result contribute almost nothing.
		ratio, relativeLength := result.Score/results[0].Score, float64(index.GetLength(result.Document))/index.GetAverageLength()
		documentWeight := ratio * ratio * ratio * ratio
		stemCounts := map[string]int{}
		for term, count := range countTerms(result.Document) {
			stemCounts[a.getCachedStem([]byte(term))] += count
		}
		for stem, count := range stemCounts {
			weights[stem] += float64(documentWeight * saturateFrequency(float64(count), relativeLength))
		}
	}
	stems := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), strings.Compare(a, b))
	})
	query := new(Query)
	for _, stem := range stems[:min(len(stems), feedbackTermCount)] {
		query.Terms = append(query.Terms, Term{Text: stem, StemKey: stem, weight: weights[stem]})
	}
	return query
}

// ApplyFeedback scales the score of each of results by its similarity to feedbackQuery, whose
// keys index must have. It adds no result, and does not sort them. The highest score stays
// the same, so it remains comparable with that of a query without feedback.
func ApplyFeedback(results []Result, feedbackQuery *Query, index Index) {
	weightedQuery := new(Query)
	for _, term := range feedbackQuery.Terms {
		// A stem of only one document would just confirm that document's rank.
		if matchCount := len(index.GetPostings(term.StemKey)); matchCount > 1 {
			term.weight *= computeIDF(index.CountDocuments(), matchCount)
			weightedQuery.Terms = append(weightedQuery.Terms, term)
		}
	}
	similarities, _ := scoreDocuments(weightedQuery, index)
	var maxSimilarity, maxScore, maxScaledScore float64
	for _, result := range results {
		maxSimilarity, maxScore = max(maxSimilarity, similarities[result.Document]), max(maxScore, result.Score)
	}
	if maxSimilarity == 0 {
		return
	}
	for i, result := range results {
		results[i].Score *= 1 - feedbackWeight + feedbackWeight*similarities[result.Document]/maxSimilarity
		maxScaledScore = max(maxScaledScore, results[i].Score)
	}
	for i := range results {
		results[i].Score = results[i].Score / maxScaledScore * maxScore
	}
}
