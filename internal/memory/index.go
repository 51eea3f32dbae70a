package memory

import (
	"slices"

	"gitnova/internal/parallel"
	"gitnova/internal/ranking"
)

// An index is a ranking.Index of the files of a corpus, with only the keys of some queries.
type index struct {
	*tokenizedCorpus
	keys *ranking.KeySet
	// matchers is parallel to files, and postings is indexed by key id.
	matchers []*ranking.Matcher
	postings [][]ranking.Posting
}

func newIndex(corpus *tokenizedCorpus, queries []*ranking.Query) *index {
	x := &index{tokenizedCorpus: corpus, keys: ranking.NewKeySet(queries...), matchers: make([]*ranking.Matcher, len(corpus.files))}
	fileKeys := make([][]keyFrequency, len(corpus.files))
	segmentFileCounts := parallel.Map(corpus.segments, func(s *segment) []int { return x.matchSegment(s, fileKeys) })
	// The postings of many queries are large, so each list is allocated once.
	x.postings = make([][]ranking.Posting, len(x.keys.IDs))
	for id := range x.postings {
		fileCount := 0
		for _, fileCounts := range segmentFileCounts {
			fileCount += fileCounts[id]
		}
		x.postings[id] = make([]ranking.Posting, 0, fileCount)
	}
	for document, keys := range fileKeys {
		for _, key := range keys {
			x.postings[key.id] = append(x.postings[key.id], ranking.Posting{Document: int32(document), Frequency: float32(key.frequency)})
		}
	}
	return x
}

type keyFrequency struct{ id, frequency int32 }

// matchSegment sets the matchers and the fileKeys of the files of s. It returns the
// number of those files that have each key.
func (x *index) matchSegment(s *segment, fileKeys [][]keyFrequency) (fileCounts []int) {
	matcher, fileCounts, frequencies := s.lexicon.NewMatcher(x.keys), make([]int, len(x.keys.IDs)), make([]int32, len(x.keys.IDs))
	var keyIDs []int32
	for _, f := range s.files {
		x.matchers[f.document] = matcher
		keyIDs = matcher.AppendKeyIDs(keyIDs[:0], f.tokenIDs)
		for range ranking.TitleWeight {
			keyIDs = matcher.AppendKeyIDs(keyIDs, f.titleTokenIDs)
		}
		distinctIDs := countIDs(keyIDs, frequencies)
		fileKeys[f.document] = make([]keyFrequency, len(distinctIDs))
		for i, id := range distinctIDs {
			fileKeys[f.document][i], frequencies[id] = keyFrequency{id, frequencies[id]}, 0
			fileCounts[id]++
		}
	}
	return fileCounts
}

// countIDs adds each of ids to counts, which must be zero for them. It overwrites ids
// with the distinct ones, and returns those.
func countIDs(ids, counts []int32) []int32 {
	distinctCount := 0
	for _, id := range ids {
		ids[distinctCount] = id
		distinctCount += int(1 - min(1, counts[id]))
		counts[id]++
	}
	return ids[:distinctCount]
}

func (x *index) CountDocuments() int { return len(x.files) }

func (x *index) GetAverageLength() float64 { return float64(x.totalLength) / float64(len(x.files)) }

func (x *index) GetLength(document int32) int { return x.files[document].length }

func (x *index) GetPostings(key string) []ranking.Posting { return x.postings[x.keys.IDs[key]] }

func (x *index) hasTerm(term ranking.Term) bool { return len(x.GetPostings(term.StemKey)) > 0 }

func (x *index) hasTermInFile(term ranking.Term, document int32) bool {
	return slices.ContainsFunc(x.GetPostings(term.StemKey), func(posting ranking.Posting) bool { return posting.Document == document })
}
