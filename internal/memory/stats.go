package memory

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitnova/internal/parallel"
	"gitnova/internal/ranking"
)

// Stats holds the size and term frequencies of a corpus.
type Stats struct {
	Files, Chunks, Terms int
	// Bytes is the size of the files as they are stored.
	Bytes int64
	// Classes counts the chunks under each top-level directory.
	Classes map[string]int
	// chunkFrequencies counts the chunks that contain each term.
	chunkFrequencies map[string]int32
}

// CountDistinctTerms returns the size of the vocabulary.
func (s *Stats) CountDistinctTerms() int { return len(s.chunkFrequencies) }

// ComputeStats tokenizes the whole corpus.
func (c *Corpus) ComputeStats() (*Stats, error) {
	tokenized := tokenizeFiles(c.files)
	if tokenized.chunkCount == 0 {
		return nil, errors.New("no markdown file contains a word")
	}
	stats := &Stats{
		Files: len(c.files), Chunks: tokenized.chunkCount, Terms: tokenized.wordCount,
		Classes: map[string]int{}, chunkFrequencies: tokenized.countChunkFrequencies(),
	}
	for _, f := range tokenized.files {
		if stats.Bytes += int64(f.size); len(f.chunks) > 0 {
			stats.Classes[getClass(f.path)] += len(f.chunks)
		}
	}
	return stats, nil
}

// countChunkFrequencies returns the number of chunks that contain each unstemmed term.
func (c *tokenizedCorpus) countChunkFrequencies() map[string]int32 {
	segmentFrequencies := parallel.Map(c.segments, (*segment).countChunkFrequencies)
	for _, frequencies := range segmentFrequencies[1:] {
		for term, count := range frequencies {
			segmentFrequencies[0][term] += count
		}
	}
	return segmentFrequencies[0]
}

func (s *segment) countChunkFrequencies() map[string]int32 {
	matcher, terms := s.lexicon.NewTermMatcher()
	// lastChunks holds the number, from 1, of the last chunk that had each term.
	counts, lastChunks := make([]int32, len(terms)), make([]int32, len(terms))
	var chunkNumber int32
	var termIDs []int32
	for _, f := range s.files {
		for _, current := range f.chunks {
			chunkNumber, termIDs = chunkNumber+1, matcher.AppendKeyIDs(termIDs[:0], f.getTokenIDs(current))
			for _, id := range termIDs {
				counts[id] += min(1, chunkNumber-lastChunks[id])
				lastChunks[id] = chunkNumber
			}
		}
	}
	frequencies := make(map[string]int32, len(terms))
	for id, count := range counts {
		if count > 0 { // otherwise only a title has the term
			frequencies[terms[id]] = count
		}
	}
	return frequencies
}

// ListCommonTerms returns up to n terms that occur in the most chunks. It omits stop
// words and single letters, unless the corpus has no other terms.
func (s *Stats) ListCommonTerms(n int) []string {
	terms := slices.Collect(maps.Keys(s.chunkFrequencies))
	slices.SortFunc(terms, func(a, b string) int {
		return cmp.Or(cmp.Compare(s.chunkFrequencies[b], s.chunkFrequencies[a]), strings.Compare(a, b))
	})
	if content := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !isContentTerm(term) }); len(content) > 0 {
		terms = content
	}
	return terms[:min(len(terms), n)]
}

// FindFirstPassage returns the first chunk of the corpus that is long enough for a draft.
func (c *Corpus) FindFirstPassage() (Passage, error) {
	analyzer := new(ranking.Analyzer)
	for _, f := range c.files {
		for current := range listChunks(analyzer, f.text) {
			if current.wordCount >= minCandidateWords {
				return f.getPassage(current), nil
			}
		}
	}
	return Passage{}, fmt.Errorf("the corpus contains %w", ErrEmptyDraft)
}
