package memory

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gitnova/internal/markdown"
	"gitnova/internal/ranking"
)

// Schema identifies the terms, the chunks, the scoring and the calibration text. Scores are
// comparable only within one schema.
const Schema = "nova-memory/3"

// calibrationText is unrelated to a typical corpus. Its top score is the baseline for irrelevant hits.
const calibrationText = "the quarterly marketing budget for the regional office needs revised headcount projections before the fiscal deadline"

// A Channel is a retrieval method.
type Channel string

// The channels.
const (
	BM25    Channel = "bm25"
	Trigram Channel = "trigram"
)

// ParseChannels parses a comma-separated list of channel names.
func ParseChannels(list string) ([]Channel, error) {
	var channels []Channel
	for name := range strings.SplitSeq(list, ",") {
		switch channel := Channel(strings.ToLower(strings.TrimSpace(name))); {
		case channel != BM25 && channel != Trigram:
			return nil, fmt.Errorf("unknown channel %q", name)
		case slices.Contains(channels, channel):
			return nil, fmt.Errorf("the channel %s is named twice", channel)
		default:
			channels = append(channels, channel)
		}
	}
	return channels, nil
}

// Options configures a search.
type Options struct {
	Channels []Channel
	// K is the maximum number of hits for each query.
	K int
	// Paths, if not empty, limits the hits to the files and directories that match a
	// glob. Unlike Source.Exclude, it does not change any score.
	Paths []Glob
}

// A Passage is a chunk of the corpus.
type Passage struct {
	Path string
	// ChunkIndex is the chunk's position in its file, from 0. Line starts at 1.
	ChunkIndex, Line int
	Text             []byte
}

// A Hit is a file and its best chunk.
type Hit struct {
	Passage
	// Fused is the reciprocal of fusedOffset plus the hit's index in the ranking.
	Score, Fused float64
	// Channel is Trigram if the hit has a similar spelling that BM25 alone would miss.
	Channel Channel
	file    *tokenizedFile
	query   *ranking.Query
}

const fusedOffset = 60

// Class returns the top-level directory of the hit's file, or ".".
func (h Hit) Class() string { return getClass(h.Path) }

// FrontMatter returns the front matter of the hit's file.
func (h Hit) FrontMatter() markdown.FrontMatter { return h.file.frontMatter() }

// Results holds the hits of each query and the size of the corpus.
type Results struct {
	Hits [][]Hit
	// Calibration holds the top hit of an unrelated sentence, if it has one.
	Calibration []Hit
	// IsFiltered is set if a phrase, an exclusion or Options.Paths may have removed hits.
	IsFiltered    bool
	Files, Chunks int
}

// Search returns the best files for a query that may have phrases and exclusions.
func (c *Corpus) Search(text string, options Options) (Results, error) {
	return c.search([]*ranking.Query{new(ranking.Analyzer).ParseQuery(text)}, options, true)
}

// SearchParagraphs returns the best files for each of paragraphs, in which quotes and
// dashes are only punctuation. It uses no feedback, because a paragraph already has the
// vocabulary of its topic.
func (c *Corpus) SearchParagraphs(paragraphs [][]byte, options Options) (Results, error) {
	analyzer, queries := new(ranking.Analyzer), make([]*ranking.Query, len(paragraphs))
	for i, paragraph := range paragraphs {
		queries[i] = analyzer.ParseText(paragraph)
	}
	return c.search(queries, options, false)
}

// search runs queries and the calibration query in one pass over the text.
func (c *Corpus) search(queries []*ranking.Query, options Options, usesFeedback bool) (Results, error) {
	isSelected, err := c.selectFiles(options.Paths)
	if err != nil {
		return Results{}, err
	}
	calibration := []*ranking.Query{new(ranking.Analyzer).ParseText([]byte(calibrationText))}
	baseIndex := newIndex(tokenizeFiles(c.files), slices.Concat(queries, calibration))
	results := Results{
		Hits: make([][]Hit, len(queries)), Calibration: baseIndex.rankFiles(calibration, 1, nil, false)[0],
		IsFiltered: len(options.Paths) > 0 || slices.ContainsFunc(queries, (*ranking.Query).HasOperators),
		Files:      len(c.files), Chunks: baseIndex.chunkCount,
	}
	rankFiles := func(x *index, queries []*ranking.Query) [][]Hit {
		return x.rankFiles(queries, options.K, isSelected, usesFeedback)
	}
	hasBM25 := slices.Contains(options.Channels, BM25)
	if hasBM25 {
		results.Hits = rankFiles(baseIndex, queries)
	}
	if slices.Contains(options.Channels, Trigram) {
		if expandedQueries, queryIndexes := expandQueries(queries, baseIndex, hasBM25); len(expandedQueries) > 0 {
			expandedIndex := newIndex(baseIndex.tokenizedCorpus, expandedQueries)
			for i, hits := range rankFiles(expandedIndex, expandedQueries) {
				results.Hits[queryIndexes[i]] = mergeTrigramHits(results.Hits[queryIndexes[i]], hits, expandedIndex, options.K, hasBM25)
			}
		}
	}
	for _, hits := range results.Hits {
		for i := range hits {
			hits[i].Fused = 1 / float64(fusedOffset+i)
		}
	}
	return results, nil
}

// selectFiles reports, for each file, whether it or one of its directories matches an
// element of globs. Without globs it returns nil.
func (c *Corpus) selectFiles(globs []Glob) ([]bool, error) {
	if len(globs) == 0 {
		return nil, nil
	}
	isSelected := make([]bool, len(c.files))
	var problems []error
	for _, glob := range globs {
		hasMatch := false
		for i, f := range c.files {
			for name := f.path; name != "."; name = path.Dir(name) {
				if glob.matches(name) {
					isSelected[i], hasMatch = true, true
				}
			}
		}
		if !hasMatch {
			problems = append(problems, fmt.Errorf("the path filter %s matches no Markdown file under the root", glob))
		}
	}
	return isSelected, errors.Join(problems...)
}
