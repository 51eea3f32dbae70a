package store

import (
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// maxLinearSearches is the number of lookups after which a catalog builds a map.
// Most operations look up one id, for which a scan is cheaper.
const maxLinearSearches = 16

// A Catalog holds the id, path and Re values of each note of one lane.
type Catalog struct {
	lines       []format.IndexLine
	pathsByID   map[string][]string
	searchCount int
}

// NewCatalog returns the catalog of notes, which must be all notes of one lane.
func NewCatalog(notes []ParsedNote) *Catalog {
	return &Catalog{lines: appendIndexLines(make([]format.IndexLine, 0, len(notes)), notes)}
}

func appendIndexLines(lines []format.IndexLine, notes []ParsedNote) []format.IndexLine {
	for i := range notes {
		note := &notes[i]
		lines = append(lines, format.IndexLine{ID: format.Escape(note.ID), Path: format.Escape(note.Path), Re: format.Escape(strings.Join(note.Re, ";"))})
	}
	return lines
}

// FindPaths returns the escaped paths of the notes with the escaped id. A path may repeat.
func (c *Catalog) FindPaths(id string) (paths []string) {
	if id == "" {
		return nil
	}
	if c.searchCount++; c.searchCount > maxLinearSearches && c.pathsByID == nil {
		c.pathsByID = make(map[string][]string, len(c.lines))
		for _, line := range c.lines {
			c.pathsByID[line.ID] = append(c.pathsByID[line.ID], line.Path)
		}
	}
	if c.pathsByID != nil {
		return c.pathsByID[id]
	}
	for _, line := range c.lines {
		if line.ID == id {
			paths = append(paths, line.Path)
		}
	}
	return paths
}

// SetCatalog makes v resolve the ids of lane with catalog instead of INDEX.
func (v *View) SetCatalog(lane string, catalog *Catalog) { v.catalogs[lane] = catalog }

// LoadCatalog returns the catalog of lane. It reads INDEX, and only the notes that
// INDEX omits. INDEX is a cache of the notes, so a line without a note is ignored.
func (v *View) LoadCatalog(lane string) (*Catalog, error) {
	if catalog := v.catalogs[lane]; catalog != nil {
		return catalog, nil
	}
	entries, err := v.ListNotes(lane)
	if err != nil {
		return nil, err
	}
	indexText, err := v.ReadStateFileOrEmpty(lane + "/" + format.IndexFile)
	if err != nil {
		return nil, err
	}
	lines := make([]format.IndexLine, 0, len(entries))
	isIndexed, entryIndex := make([]bool, len(entries)), -1
	for _, text := range format.IterateStateLines(indexText) {
		if line, ok := format.ParseIndexLine(text); ok {
			if entryIndex = findEntryIndex(entries, line.Path, entryIndex+1); entryIndex >= 0 {
				isIndexed[entryIndex], lines = true, append(lines, line)
			}
		}
	}
	unindexed := entries[:0]
	for i, entry := range entries {
		if !isIndexed[i] {
			unindexed = append(unindexed, entry)
		}
	}
	if lines, err = v.appendUnindexed(lines, lane, unindexed); err != nil {
		return nil, err
	}
	v.catalogs[lane] = &Catalog{lines: lines}
	return v.catalogs[lane], nil
}

// appendUnindexed appends a line for each of entries. Lines from the id cache have no Re.
func (v *View) appendUnindexed(lines []format.IndexLine, lane string, entries []git.Entry) ([]format.IndexLine, error) {
	// Only a lane of the roster is known to be a safe file name.
	useCache := v.idCache != nil && len(entries) > maxUncachedNotes && v.Roster.LaneOwners[lane] != nil
	if useCache {
		if cached, found := v.idCache.load(lane, entries); found {
			return append(lines, cached...), nil
		}
	}
	notes, err := v.ReadNotes(entries)
	if err != nil {
		return nil, err
	}
	lines = appendIndexLines(lines, notes)
	if useCache {
		v.idCache.save(lane, entries, lines[len(lines)-len(notes):])
	}
	return lines, nil
}

// findEntryIndex returns the index of path in the sorted entries, or -1. An escaped
// path is not found, so its note is read. INDEX is nearly sorted, so expectedIndex
// is tried first.
func findEntryIndex(entries []git.Entry, path string, expectedIndex int) int {
	if expectedIndex < len(entries) && entries[expectedIndex].Path == path {
		return expectedIndex
	}
	if index, found := slices.BinarySearchFunc(entries, path, ComparePath); found {
		return index
	}
	return -1
}

// ComparePath orders entry against path, for a binary search of a lane's files.
func ComparePath(entry git.Entry, path string) int { return strings.Compare(entry.Path, path) }
