package memory

import (
	"slices"
	"sync"

	"gitnova/internal/parallel"
	"gitnova/internal/ranking"
)

// maxFrequentTokens limits the distinct tokens that one file contributes to feedback.
const maxFrequentTokens = 128

// applyFeedback rescores the results of each of rankings by their similarity to its best results.
func applyFeedback(x *index, rankings []*queryRanking) {
	if len(rankings) == 0 {
		return
	}
	type cacheEntry struct {
		once  sync.Once
		terms map[string]int
	}
	cache, feedbackQueries := make([]cacheEntry, len(x.files)), make([]*ranking.Query, len(rankings))
	parallel.Workers(len(rankings), func() *termCounter { return new(termCounter) }, func(counter *termCounter, i int) {
		feedbackQueries[i] = counter.analyzer.BuildFeedbackQuery(rankings[i].results, x, func(document int32) map[string]int {
			entry := &cache[document]
			entry.once.Do(func() { entry.terms = counter.countFrequentTerms(x.files[document]) })
			return entry.terms
		})
	})
	feedbackIndex := newIndex(x.tokenizedCorpus, feedbackQueries)
	for i, r := range rankings {
		ranking.ApplyFeedback(r.results, feedbackQueries[i], feedbackIndex)
	}
}

// A termCounter holds the buffers of one worker. counts is zero between files.
type termCounter struct {
	analyzer         ranking.Analyzer
	tokenIDs, counts []int32
}

// countFrequentTerms counts the most frequent terms of f other than stop words.
func (c *termCounter) countFrequentTerms(f *tokenizedFile) map[string]int {
	if tokenCount := f.lexicon.CountTokens(); len(c.counts) < tokenCount {
		c.counts = make([]int32, tokenCount)
	}
	c.tokenIDs = append(c.tokenIDs[:0], f.tokenIDs...)
	frequentIDs := countIDs(c.tokenIDs, c.counts)
	for minCount := int32(2); len(frequentIDs) > maxFrequentTokens; minCount += 1 + minCount/8 {
		frequentIDs = slices.DeleteFunc(frequentIDs, func(id int32) bool { return c.counts[id] < minCount })
	}
	termCounts := make(map[string]int, len(frequentIDs))
	for _, id := range frequentIDs {
		c.analyzer.VisitTokenTerms(f.lexicon, id, func(term, _ []byte) {
			if isContentTerm(string(term)) {
				termCounts[string(term)] += int(c.counts[id])
			}
		})
	}
	for _, id := range f.tokenIDs {
		c.counts[id] = 0
	}
	return termCounts
}

func isContentTerm(term string) bool { return len(term) > 1 && !ranking.IsStopWord(term) }
