package gitbus

import (
	"cmp"
	"context"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/ranking"
)

// DefaultHitCount is the number of hits that Search returns by default.
const DefaultHitCount = 10

const (
	maxQueryBytes   = 4 << 10
	maxExcerptBytes = 160
)

// SearchOptions control Search.
type SearchOptions struct {
	NoteFilter
	// Limit is the number of hits: at most MaxPageSize, and DefaultHitCount if it is 0.
	Limit int
	// Offset is the number of better hits to skip.
	Offset int
}

// A Hit is a note that matches a query. Its Body is truncated, as in a [Page].
type Hit struct {
	Note
	// Excerpt is the part of the body that best matches the query, on one line.
	Excerpt string
	// ToNames and CcNames are the recipients that To and Cc resolve to.
	ToNames, CcNames []string
}

// SearchResult is the result of Search.
type SearchResult struct {
	// Hits is sorted by relevance, and then newest first.
	Hits []Hit
	// HasMore reports that a larger Limit or Offset would return further hits.
	HasMore bool
}

// Search ranks the subjects and bodies of the notes at HEAD as nova-memory ranks
// files. A "quoted phrase" is required, and a -word is excluded. It uses no network.
func (b *Bus) Search(ctx context.Context, query string, options SearchOptions) (SearchResult, error) {
	limit, err := resolveLimit(options.Limit, DefaultHitCount)
	if err != nil {
		return SearchResult{}, err
	} else if len(query) > maxQueryBytes {
		return SearchResult{}, newRequestError(CodeInvalidValue, "", "invalid query: %s", format.DescribeOverLimit("bytes", maxQueryBytes))
	}
	analyzer := new(ranking.Analyzer)
	parsedQuery := analyzer.ParseQuery(query)
	if len(parsedQuery.Terms) == 0 {
		return SearchResult{}, newRequestError(CodeInvalidValue, "", "the query %.100q has no word to search for", query)
	}
	return b.run(func(op *operation) (result SearchResult, err error) {
		reader, err := op.openArchive(ctx, options.NoteFilter, true)
		if err != nil {
			return result, err
		}
		var matches []format.Note
		skipCount := options.Offset
		for document := range reader.Rank(parsedQuery) {
			if reader.excludes(document) {
				continue
			}
			note, err := reader.readNote(document)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return result, err
			} else if reader.gate.isWithheld(note.Path, note.From) { // a hit would reveal words of the text
				continue
			} else if parsedQuery.HasPhrases() && !analyzer.MatchesPhrases(parsedQuery, []byte(note.Subject), []byte(note.Body)) {
				continue
			} else if skipCount--; skipCount >= 0 {
				continue
			} else if result.HasMore = len(matches) == limit; result.HasMore {
				break
			}
			matches = append(matches, note)
		}
		notes, err := op.convertNotes(ctx, reader.revision, matches)
		roster := reader.revision.Roster
		for _, note := range notes {
			excerpt := analyzer.FormatExcerpt(parsedQuery, []byte(note.Body), maxExcerptBytes)
			note.truncateBody(maxPreviewBytes)
			toNames, ccNames := roster.ResolveAddress(note.To).Names(), roster.ResolveAddress(note.Cc).Names()
			result.Hits = append(result.Hits, Hit{Note: note, Excerpt: excerpt, ToNames: toNames, CcNames: ccNames})
		}
		return result, err
	})
}
