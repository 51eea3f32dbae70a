package inbox

import (
	"cmp"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/event"
	"gitnova/internal/git"
)

// The sections of a listing, in order.
const (
	SectionNotes = iota
	SectionHeard
	SectionReceipts
	SectionUnreadable
	SectionCount
)

// A Section is the selected part of one group of the open list.
type Section struct {
	// Entries is sorted urgent first and then newest first, with undated entries last.
	Entries []*format.Entry
	// OpenCount counts all open entries of the group, and OmittedCount those that the limit excluded.
	OpenCount, OmittedCount int
}

func getSectionIndex(entry *format.Entry) int {
	switch {
	case entry.Kind == format.KindUnreadable:
		return SectionUnreadable
	case entry.Heard:
		return SectionHeard
	case entry.Kind == format.KindReceipt:
		return SectionReceipts
	}
	return SectionNotes
}

// A Selection specifies the entries of a listing.
type Selection struct {
	// NewOnly makes an incremental read select only new entries.
	NewOnly bool
	// Limit, if positive, is the maximum for each section.
	Limit int
	// Offset, if not nil, is the number of entries of each section to skip.
	Offset *int
	// Matches, if set, must be true for an entry to be selected.
	Matches func(format.Entry) bool
}

// SelectEntries groups the open list. It marks each new entry that it does not select
// as Unannounced, so that RenderState leaves it for a later listing.
func (inbox *Inbox) SelectEntries(selection Selection) (sections [SectionCount]Section) {
	for i := range inbox.Entries {
		entry := &inbox.Entries[i]
		entry.Unannounced = entry.New && entry.Kind != format.KindUnreadable // every listing reports the unreadable files
		section := &sections[getSectionIndex(entry)]
		if section.OpenCount++; (entry.New || !selection.NewOnly || inbox.Full) && (selection.Matches == nil || selection.Matches(*entry)) {
			section.Entries = append(section.Entries, entry)
		}
	}
	for i := range sections {
		sections[i].sortAndLimit(selection)
		for _, entry := range sections[i].Entries {
			entry.Unannounced = false
		}
	}
	return sections
}

// sortAndLimit omits announced entries before new ones, so that repeated listings announce them all.
// Pages keep the listing order instead, which an advance does not change.
func (s *Section) sortAndLimit(selection Selection) {
	if selection.Offset != nil {
		slices.SortFunc(s.Entries, compareEntries)
		s.Entries = s.Entries[min(max(*selection.Offset, 0), len(s.Entries)):]
	}
	if limit := selection.Limit; limit > 0 && len(s.Entries) > limit {
		if selection.Offset == nil {
			slices.SortFunc(s.Entries, func(a, b *format.Entry) int { return cmp.Or(compareTrueFirst(a.New, b.New), compareEntries(a, b)) })
		}
		s.Entries, s.OmittedCount = s.Entries[:limit], len(s.Entries)-limit
	}
	slices.SortFunc(s.Entries, compareEntries)
}

func compareEntries(a, b *format.Entry) int {
	if order := cmp.Or(compareTrueFirst(a.ParseTags().Urgent, b.ParseTags().Urgent), strings.Compare(b.At, a.At)); order != 0 {
		return order
	}
	return strings.Compare(b.Path, a.Path)
}

func compareTrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// The size limits of one body excerpt, and of all excerpts in a listing.
const (
	maxExcerptBytes      = 8 << 10
	maxTotalExcerptBytes = 64 << 10
)

// An ExcerptReader reads the body prefixes of one listing within the size limits.
type ExcerptReader struct {
	View      *store.View
	usedBytes int
}

// ReadExcerpt returns a prefix of the body at path and the number of bytes after it.
// Once the total limit is reached it opens no note, and counts the whole file as omitted.
func (r *ExcerptReader) ReadExcerpt(path string) (excerpt string, omittedBytes int, err error) {
	file, err := r.View.LookupNote(path)
	if err != nil || !file.Mode.IsFile() {
		return "", 0, err
	}
	limit := min(maxExcerptBytes, maxTotalExcerptBytes-r.usedBytes)
	if limit == 0 {
		size, err := r.View.Files.Size(file)
		return "", int(size), err
	}
	body, err := ReadBody(r.View, file)
	excerpt = event.CutToBytes(body, limit)
	r.usedBytes += len(excerpt)
	return excerpt, len(body) - len(excerpt), err
}

// ReadBody returns the normalized body of a note file.
func ReadBody(view *store.View, file git.Entry) (string, error) {
	_, body, err := view.ReadNote(file)
	return format.NormalizeBody(string(body)), err
}
