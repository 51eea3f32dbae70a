package memory

import (
	"slices"

	"gitnova/internal/parallel"
	"gitnova/internal/ranking"
)

const (
	// minCandidateCount is the number of top files whose chunks are scored.
	minCandidateCount = 100
	// chunkShare is the share of a file's score that comes from its best chunk.
	chunkShare = 0.1
)

// A queryRanking holds the file scores of a query, before the chunks are scored. results stays in
// BM25 order, so that feedback cannot remove a file with an exact match from the candidates.
type queryRanking struct {
	queryIndex int
	query      *ranking.Query
	results    []ranking.Result
	scorer     *ranking.Scorer
}

// rankFiles returns the hits of each of queries, whose keys x must have.
func (x *index) rankFiles(queries []*ranking.Query, k int, isSelected []bool, usesFeedback bool) [][]Hit {
	hits := make([][]Hit, len(queries))
	newChunkRanker := func() *chunkRanker {
		return &chunkRanker{index: x, termSlots: make([]int32, len(x.keys.IDs)), bounds: make([]float64, len(x.files)), coverages: make([]float64, len(x.files))}
	}
	rankings := make([]*queryRanking, len(queries))
	parallel.Workers(len(queries), newChunkRanker, func(ranker *chunkRanker, i int) {
		results, scorer := ranking.Rank(queries[i], x)
		if current := (&queryRanking{i, queries[i], results, scorer}); usesFeedback && ranker.needsFeedback(current) {
			rankings[i] = current
		} else {
			hits[i] = ranker.selectHits(current, k, isSelected)
		}
	})
	// One further index serves all the queries that need feedback.
	rankings = slices.DeleteFunc(rankings, func(current *queryRanking) bool { return current == nil })
	applyFeedback(x, rankings)
	parallel.Workers(len(rankings), newChunkRanker, func(ranker *chunkRanker, i int) {
		hits[rankings[i].queryIndex] = ranker.selectHits(rankings[i], k, isSelected)
	})
	return hits
}

// needsFeedback reports whether the query is topical, and no chunk of its candidates has
// all of its words as they are spelled. Such a chunk is probably the text that was asked for.
func (r *chunkRanker) needsFeedback(current *queryRanking) bool {
	if len(current.results) < 2 || !current.query.IsTopical() {
		return false
	}
	r.setQuery(current.query)
	_, coverageBounds := r.computeChunkBounds(current.query, current.scorer)
	for _, result := range current.results[:min(len(current.results), minCandidateCount)] {
		if f := r.index.files[result.Document]; coverageBounds[f.document] >= 1 && slices.ContainsFunc(f.chunks, func(c tokenizedChunk) bool {
			_, coverage := r.scoreTokens(f, f.getTokenIDs(c), 1, current.query, current.scorer)
			return coverage+roundingMargin >= 1
		}) {
			return false
		}
	}
	return true
}

// selectHits returns the k best hits among the files that isSelected allows, or among all if it is nil.
func (r *chunkRanker) selectHits(current *queryRanking, k int, isSelected []bool) []Hit {
	query, results, scorer := current.query, current.results, current.scorer
	r.setQuery(query)
	candidates, bestChunks := results[:0], map[int32]chunk{}
	chunkScoreBounds, _ := r.computeChunkBounds(query, scorer)
	candidateCount := 0
	for _, result := range results {
		if candidateCount == max(k, minCandidateCount) {
			break
		}
		f := r.index.files[result.Document]
		if isSelected != nil && !isSelected[result.Document] || query.HasPhrases() && !r.analyzer.MatchesPhrases(query, f.getTitle(), f.text) {
			continue
		}
		candidateCount++
		if len(candidates) == k && combineScores(result.Score, chunkScoreBounds[result.Document]) < candidates[k-1].Score {
			continue
		}
		best, score := r.findBestChunk(result.Document, query, scorer)
		result.Score, bestChunks[result.Document] = combineScores(result.Score, score), best
		position, _ := slices.BinarySearchFunc(candidates, result, ranking.CompareResults)
		candidates = slices.Insert(candidates, position, result)
		candidates = candidates[:min(k, len(candidates))]
	}
	hits := make([]Hit, len(candidates))
	for i := range hits {
		document := candidates[i].Document
		f, best := r.index.files[document], bestChunks[document]
		if best.wordCount == 0 { // only the file's name matched
			if best.line = 1; len(f.chunks) > 0 {
				best = f.chunks[0].chunk
			}
		}
		hits[i] = Hit{Passage: f.getPassage(best), Score: candidates[i].Score, Channel: BM25, file: f, query: query}
	}
	return hits
}

func combineScores(fileScore, chunkScore float64) float64 {
	return float64((1-chunkShare)*fileScore) + float64(chunkShare*chunkScore)
}
