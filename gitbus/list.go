package gitbus

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"gitnova/gitbus/internal/archive"
)

// The number of items in a page of a listing.
const (
	DefaultPageSize = 50
	MaxPageSize     = 1000
)

// maxPreviewBytes limits the body of a note in a listing.
const maxPreviewBytes = 512

// ListOptions select one page of a listing.
type ListOptions struct {
	NoteFilter
	// After is the Next of the previous page, or empty for the first page.
	After string
	// Limit is the size of the page: at most MaxPageSize, and DefaultPageSize if it is 0.
	Limit int
}

// A Page is a part of a listing, newest first. The body of each note in it is
// truncated to 512 bytes; [Bus.Show] returns a whole one.
type Page[Item any] struct {
	Items []Item
	// Total is the number of items on all pages.
	Total int
	// Next is the After of the next page, or empty on the last. It is safe in a URL,
	// and stays valid when notes arrive.
	Next string
}

// A Thread is a note that answers no other, and the replies that descend from it.
type Thread struct {
	First, Latest Note
	NoteCount     int
}

// ListNotes returns a page of the notes at HEAD. It omits files that do not parse and
// the notes that Close writes, and uses no network.
func (b *Bus) ListNotes(ctx context.Context, options ListOptions) (Page[Note], error) {
	return b.run(func(op *operation) (Page[Note], error) {
		reader, err := op.openArchive(ctx, options.NoteFilter, false)
		if err != nil {
			return Page[Note]{}, err
		}
		page, err := selectPage(reader.Archive, slices.DeleteFunc(slices.Clone(reader.Order), reader.excludes), options)
		if err != nil {
			return Page[Note]{}, err
		}
		notes, err := reader.readPreviews(page.Items)
		return Page[Note]{Items: notes, Total: page.Total, Next: page.Next}, err
	})
}

// ListThreads is [Bus.ListNotes] for the threads in which any note matches the filter,
// ordered by their latest note.
func (b *Bus) ListThreads(ctx context.Context, options ListOptions) (Page[Thread], error) {
	return b.run(func(op *operation) (Page[Thread], error) {
		reader, err := op.openArchive(ctx, options.NoteFilter, false)
		if err != nil {
			return Page[Thread]{}, err
		}
		roots := reader.FindThreadRoots()
		noteCounts, isSelected := make([]int32, len(roots)), make([]bool, len(roots))
		var latestDocuments []int32
		for _, document := range reader.Order {
			root := roots[document]
			if noteCounts[root]++; noteCounts[root] == 1 {
				latestDocuments = append(latestDocuments, document)
			}
			isSelected[root] = isSelected[root] || !reader.excludes(document)
		}
		page, err := selectPage(reader.Archive, slices.DeleteFunc(latestDocuments, func(document int32) bool { return !isSelected[roots[document]] }), options)
		if err != nil {
			return Page[Thread]{}, err
		}
		var pairs []int32
		for _, latest := range page.Items {
			pairs = append(pairs, roots[latest], latest)
		}
		notes, err := reader.readPreviews(pairs)
		threads := make([]Thread, len(notes)/2)
		for i := range threads {
			threads[i] = Thread{First: notes[2*i], Latest: notes[2*i+1], NoteCount: int(noteCounts[pairs[2*i]])}
		}
		return Page[Thread]{Items: threads, Total: page.Total, Next: page.Next}, err
	})
}

// CountTraffic returns the number of notes in each of intervalCount consecutive intervals from start.
func (b *Bus) CountTraffic(ctx context.Context, start time.Time, interval time.Duration, intervalCount int) ([]int, error) {
	if interval <= 0 || intervalCount < 1 || intervalCount > MaxPageSize {
		return nil, newRequestError(CodeInvalidValue, FieldInterval, "expected 1 to %d intervals of positive length, got %d of %v", MaxPageSize, intervalCount, interval)
	}
	return b.run(func(op *operation) ([]int, error) {
		reader, err := op.openArchive(ctx, NoteFilter{}, false)
		if err != nil {
			return nil, err
		}
		counts := make([]int, intervalCount)
		for _, document := range reader.Order { // newest first
			offset := time.Unix(reader.GetUnixTime(document), 0).Sub(start)
			if offset < 0 {
				break
			} else if index := int(offset / interval); index < intervalCount {
				counts[index]++
			}
		}
		return counts, nil
	})
}

func selectPage(index *archive.Archive, documents []int32, options ListOptions) (page Page[int32], err error) {
	limit, err := resolveLimit(options.Limit, DefaultPageSize)
	if err != nil {
		return page, err
	}
	page.Total = len(documents)
	if options.After != "" {
		position, err := parsePageToken(options.After)
		if err != nil {
			return page, err
		}
		documents = index.SkipThrough(documents, position)
	}
	if page.Items = documents[:min(limit, len(documents))]; len(documents) > limit {
		last := index.GetPosition(documents[limit-1])
		page.Next = base64.RawURLEncoding.EncodeToString([]byte(strconv.FormatInt(last.UnixTime, 10) + " " + last.Path))
	}
	return page, nil
}

func resolveLimit(limit, defaultLimit int) (int, error) {
	if limit < 0 || limit > MaxPageSize {
		return 0, newRequestError(CodeInvalidValue, FieldMax, "%d is not between 1 and %d", limit, MaxPageSize)
	}
	return cmp.Or(limit, defaultLimit), nil
}

func parsePageToken(token string) (archive.Position, error) {
	text, decodeErr := base64.RawURLEncoding.DecodeString(token)
	timeText, path, _ := strings.Cut(string(text), " ")
	unixTime, err := strconv.ParseInt(timeText, 10, 64)
	if decodeErr != nil || err != nil {
		return archive.Position{}, newRequestError(CodeInvalidValue, "", "%.100q is not the token of a page", token)
	}
	return archive.Position{UnixTime: unixTime, Path: path}, nil
}
