package memory

import (
	"cmp"
	"slices"
	"strings"

	"gitnova/internal/ranking"
)

const (
	// A similar term shares at least minSharedTrigrams, and has a Dice coefficient of
	// at least minSimilarity.
	minSharedTrigrams, minSimilarity = 3, 0.5
	maxAlternatives                  = 3
	// knownTermWeight scales the alternatives of a term that the corpus has.
	knownTermWeight = 0.2
)

// A trigram is three characters of 21 bits each.
type trigram uint64

// appendTrigrams appends the distinct trigrams of term, padded with two null
// characters before it and one after it, to the empty slice trigrams.
func appendTrigrams(trigrams []trigram, term string) []trigram {
	var window trigram
	for _, r := range term + "\x00" {
		window = (window<<21 | trigram(r)) & (1<<63 - 1)
		trigrams = append(trigrams, window)
	}
	slices.Sort(trigrams)
	return slices.Compact(trigrams)
}

type similarTerm struct {
	text       string
	similarity float64
}

// expandQueries returns copies of queries with the most similar terms of the corpus as
// alternatives, and the index in queries of each. With onlyUnknown it skips the terms that
// x has, and omits the queries that get no alternative.
func expandQueries(queries []*ranking.Query, x *index, onlyUnknown bool) (expandedQueries []*ranking.Query, queryIndexes []int) {
	// The parts of a compound are terms too, and are expanded instead of the whole.
	isExpanded := func(term ranking.Term) bool {
		return !strings.ContainsAny(term.SpellingKey, "-.'") && (!onlyUnknown || !x.hasTerm(term))
	}
	var texts []string
	for _, query := range queries {
		for _, term := range query.Terms {
			if isExpanded(term) {
				texts = append(texts, term.Text)
			}
		}
	}
	var similarTerms map[string][]similarTerm
	if len(texts) > 0 {
		slices.Sort(texts)
		similarTerms = findSimilarTerms(slices.Compact(texts), x.countChunkFrequencies())
	}
	for queryIndex, query := range queries {
		expanded := query.Clone()
		for i, term := range query.Terms {
			if !isExpanded(term) {
				continue
			}
			for _, similar := range similarTerms[term.Text] {
				weight := similar.similarity * similar.similarity
				if x.hasTerm(term) {
					weight *= knownTermWeight
				}
				expanded.AddAlternative(i, similar.text, weight, !x.hasTerm(term))
			}
		}
		if !onlyUnknown || len(expanded.Terms) > len(query.Terms) {
			expandedQueries, queryIndexes = append(expandedQueries, expanded), append(queryIndexes, queryIndex)
		}
	}
	return expandedQueries, queryIndexes
}

// mergeTrigramHits adds the hits of an expanded query to the BM25 hits of the original one.
// A similar spelling is a guess, so a file competes by its score only if it also has every
// term of the query that the corpus has. Any other file only fills an unused rank.
func mergeTrigramHits(hits, trigramHits []Hit, x *index, k int, hasBM25 bool) []Hit {
	var partialHits []Hit
	for _, hit := range trigramHits {
		hit.Channel = Trigram
		hasAlternative, hasKnownTerms := false, true
		for _, term := range hit.query.Terms {
			isPresent := x.hasTermInFile(term, hit.file.document)
			hasAlternative = hasAlternative || term.IsAlternative && isPresent
			hasKnownTerms = hasKnownTerms && (isPresent || term.IsAlternative || !x.hasTerm(term))
		}
		position := slices.IndexFunc(hits, func(other Hit) bool { return other.file == hit.file })
		switch competes := !hasBM25 || hasAlternative && hasKnownTerms; {
		case competes && position < 0:
			hits = append(hits, hit)
		case competes && hit.Score > hits[position].Score:
			hits[position] = hit
		case hasAlternative && position < 0:
			partialHits = append(partialHits, hit)
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	for _, hit := range partialHits {
		if len(hits) > 0 {
			hit.Score = min(hit.Score, hits[len(hits)-1].Score)
		}
		hits = append(hits, hit)
	}
	return hits[:min(len(hits), k)]
}

// findSimilarTerms returns the best maxAlternatives terms of vocabulary for each of texts.
func findSimilarTerms(texts []string, vocabulary map[string]int32) map[string][]similarTerm {
	textsByTrigram, trigramCounts := map[trigram][]int{}, make([]int, len(texts))
	var trigrams []trigram
	for i, text := range texts {
		trigrams = appendTrigrams(trigrams[:0], text)
		trigramCounts[i] = len(trigrams)
		for _, current := range trigrams {
			textsByTrigram[current] = append(textsByTrigram[current], i)
		}
	}
	similarTerms, sharedCounts := map[string][]similarTerm{}, make([]int, len(texts))
	var candidates []int
	for term := range vocabulary {
		trigrams, candidates = appendTrigrams(trigrams[:0], term), candidates[:0]
		for _, current := range trigrams {
			for _, i := range textsByTrigram[current] {
				if sharedCounts[i]++; sharedCounts[i] == 1 {
					candidates = append(candidates, i)
				}
			}
		}
		for _, i := range candidates {
			similarity := 2 * float64(sharedCounts[i]) / float64(len(trigrams)+trigramCounts[i])
			if sharedCounts[i] >= minSharedTrigrams && similarity >= minSimilarity && term != texts[i] && !ranking.IsStopWord(term) {
				best := similarTerms[texts[i]]
				best = append(best, similarTerm{term, similarity})
				slices.SortFunc(best, func(a, b similarTerm) int {
					return cmp.Or(cmp.Compare(b.similarity, a.similarity), strings.Compare(a.text, b.text))
				})
				similarTerms[texts[i]] = best[:min(len(best), maxAlternatives)]
			}
			sharedCounts[i] = 0
		}
	}
	return similarTerms
}
