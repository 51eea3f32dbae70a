package memory

import (
	"bytes"

	"gitnova/internal/ranking"
)

const (
	// coverageBoost and verbatimBoost favor a chunk that has all the words of the query,
	// and one that has them in order, however long its file is.
	coverageBoost, verbatimBoost = 30, 3
	// stopWordBoost separates chunks that have the scored words by their stop words.
	stopWordBoost = 0.5
	// maxWordingBoost is the largest result of computeWordingBoost.
	maxWordingBoost = 1 + 2*verbatimBoost + stopWordBoost
	// The coverage is squared coverageSquarings times, so only a nearly full one counts.
	coverageSquarings = 4
	// minRelativeLength limits the advantage of a short chunk, such as a heading.
	minRelativeLength = 0.3
	// labelDisplayWeight makes a hit show a paragraph with the same words instead of a
	// short heading or the front matter, which tell the reader little.
	labelDisplayWeight = 0.25
	// variantCoverage is the part of a term that another form of it covers.
	variantCoverage = 0.5
	// minVerbatimCoverage avoids the phrase comparison for most chunks.
	minVerbatimCoverage = 0.75
	// roundingMargin keeps an upper bound valid for any order of summation.
	roundingMargin = 1e-9
)

// A chunkRanker scores the chunks of the best files for one worker.
type chunkRanker struct {
	index    *index
	analyzer ranking.Analyzer
	// termSlots maps a key id to 2*i+2 for the stem of the current query's term i, to
	// 2*i+3 for its spelling, and to 0 otherwise.
	termSlots []int32
	// frequencies is indexed by slot, and is zero between chunks. The others are buffers.
	frequencies, stemSlots, keyIDs []int32
	bounds, coverages              []float64
}

func (r *chunkRanker) setQuery(query *ranking.Query) {
	clear(r.termSlots)
	for i, term := range query.Terms {
		if r.termSlots[r.index.keys.IDs[term.StemKey]] = int32(2*i + 2); term.SpellingKey != "" {
			r.termSlots[r.index.keys.IDs[term.SpellingKey]] = int32(2*i + 3)
		}
	}
	r.frequencies = make([]int32, 2*len(query.Terms)+2)
}

// computeChunkBounds returns, for each file, upper bounds on the score and the coverage of
// its chunks: those of a shortest chunk with all of the file's occurrences. The next call overwrites both.
func (r *chunkRanker) computeChunkBounds(query *ranking.Query, scorer *ranking.Scorer) (bounds, coverages []float64) {
	bounds, coverages = r.bounds, r.coverages
	clear(bounds)
	clear(coverages)
	for i, term := range query.Terms {
		share := scorer.GetShare(i) + roundingMargin
		for _, posting := range r.index.GetPostings(term.StemKey) {
			bounds[posting.Document] += scorer.ScoreTerm(i, float64(posting.Frequency), minRelativeLength, true)
			coverages[posting.Document] += share
		}
	}
	for document, coverage := range coverages {
		bounds[document] *= computeCoverageBoost(coverage) + roundingMargin
		if coverage >= minVerbatimCoverage {
			bounds[document] *= maxWordingBoost
		}
	}
	return bounds, coverages
}

// findBestChunk returns the chunk of a file to display, and the highest score of its
// chunks and title.
func (r *chunkRanker) findBestChunk(document int32, query *ranking.Query, scorer *ranking.Scorer) (best chunk, bestScore float64) {
	f := r.index.files[document]
	averageLength := float64(r.index.wordCount) / float64(r.index.chunkCount)
	displayScore := 0.0
	for _, current := range f.chunks {
		relativeLength := max(minRelativeLength, float64(current.wordCount)/averageLength)
		score, coverage := r.scoreTokens(f, f.getTokenIDs(current), relativeLength, query, scorer)
		// A chunk that cannot become the best or the displayed one needs no phrase comparison.
		if coverage >= minVerbatimCoverage && score*maxWordingBoost > displayScore {
			score *= r.computeWordingBoost(query, current.slice(f.text))
		}
		bestScore = max(bestScore, score)
		if current.wordCount < minCandidateWords || current.line == 1 && bytes.HasPrefix(f.text, []byte("---")) {
			score *= labelDisplayWeight
		}
		if score > displayScore {
			best, displayScore = current.chunk, score
		}
	}
	titleScore, coverage := r.scoreTokens(f, f.titleTokenIDs, minRelativeLength, query, scorer)
	if coverage >= minVerbatimCoverage {
		titleScore *= r.computeWordingBoost(query, f.getTitle())
	}
	return best, max(bestScore, titleScore)
}

// computeWordingBoost returns the factor for a text that has the word order or the stop words of query.
func (r *chunkRanker) computeWordingBoost(query *ranking.Query, text []byte) float64 {
	verbatimCount, stopWordShare := r.analyzer.CompareWording(query, text)
	return float64(1+verbatimBoost*verbatimCount) + float64(stopWordBoost*stopWordShare)
}

// scoreTokens returns the BM25 score of a text of f, boosted by the share
// of the query that it covers.
func (r *chunkRanker) scoreTokens(f *tokenizedFile, tokenIDs []int32, relativeLength float64, query *ranking.Query, scorer *ranking.Scorer) (score, coverage float64) {
	frequencies, stemSlots := r.frequencies, r.stemSlots[:0]
	r.keyIDs = r.index.matchers[f.document].AppendKeyIDs(r.keyIDs[:0], tokenIDs)
	for _, id := range r.keyIDs {
		if slot := r.termSlots[id]; slot > 0 {
			if frequencies[slot]++; frequencies[slot] == 1 && slot%2 == 0 {
				stemSlots = append(stemSlots, slot)
			}
		}
	}
	for _, slot := range stemSlots {
		termIndex, hasSpelling := int(slot/2-1), frequencies[slot+1] > 0
		score += scorer.ScoreTerm(termIndex, float64(frequencies[slot]), relativeLength, hasSpelling)
		if hasSpelling || query.Terms[termIndex].SpellingKey == "" {
			coverage += scorer.GetShare(termIndex)
		} else {
			coverage += float64(variantCoverage * scorer.GetShare(termIndex))
		}
		frequencies[slot], frequencies[slot+1] = 0, 0
	}
	r.stemSlots = stemSlots
	return score * computeCoverageBoost(coverage), coverage
}

func computeCoverageBoost(coverage float64) float64 {
	coverage = min(coverage, 1)
	for range coverageSquarings {
		coverage *= coverage
	}
	return 1 + float64(coverageBoost*coverage)
}
