// Package archive indexes all notes of one revision of a bus, for paging and search.
//
// The index has two segments. The base describes an earlier tree, and the delta the
// notes that were added since, so a new note costs only a rebuild of the delta. Both
// are cached in the git directory. No result depends on where the split is.
package archive

import (
	"cmp"
	"fmt"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/ranking"
)

const (
	// formatVersion identifies the encoding of a segment, and which notes it includes.
	formatVersion = 1
	// The base is rebuilt when the delta has more than minDeltaLimit notes and more
	// than 1/deltaRatio of the base's.
	minDeltaLimit, deltaRatio = 256, 64
)

// An Archive is the index of one revision. A document is the number of one note in it.
type Archive struct {
	base, delta segment
	// Order lists the documents, newest first, and then by descending path.
	Order []int32
}

// Open returns the index of revision. It can be searched only if needsTerms is set.
func Open(revision store.Revision, needsTerms bool) (*Archive, error) {
	var tree git.ID
	if revision.Repo != nil {
		var err error
		if tree, err = revision.Repo.ReadTreeID(revision.Commit); err != nil {
			return nil, err
		}
	}
	cache := segmentCache{repo: revision.Repo, needsTerms: needsTerms}
	if base, found := cache.load("base"); found {
		if delta, found := cache.load("delta"); found && delta.fromTree == base.toTree && delta.toTree == tree.String() {
			return newArchive(base, delta), nil
		}
		if added, isSmall := listAddedNotes(revision.Repo, &base, tree); isSmall {
			delta, err := buildSegment(revision, added, base.toTree, tree.String(), needsTerms)
			if err != nil {
				return nil, err
			}
			cache.save("delta", &delta)
			return newArchive(base, delta), nil
		}
	}
	lanes, lanesErr := revision.ListLanes()
	entries, err := revision.ListNotes(lanes...)
	if err := cmp.Or(lanesErr, err); err != nil {
		return nil, err
	}
	base, err := buildSegment(revision, entries, "", tree.String(), needsTerms)
	if err != nil {
		return nil, err
	}
	cache.save("base", &base)
	cache.remove("delta")
	return newArchive(base, segment{}), nil
}

// listAddedNotes returns the notes that tree adds to base. isSmall is false if they
// exceed the limit of a delta, if any other note differs, or if git pruned the old tree.
func listAddedNotes(repo *git.Repo, base *segment, tree git.ID) (added []git.Entry, isSmall bool) {
	baseTree, _ := git.ParseID(base.toTree) // Diff reports an invalid id
	changes, err := repo.Diff(baseTree, tree)
	for _, change := range changes {
		if store.IsNote(store.OldEntry(change)) {
			return nil, false
		} else if entry := store.NewEntry(change); store.IsNote(entry) {
			added = append(added, entry)
		}
	}
	return added, err == nil && len(added) <= max(minDeltaLimit, base.countDocuments()/deltaRatio)
}

func newArchive(base, delta segment) *Archive {
	a := &Archive{base: base, delta: delta}
	baseOrder := base.decodeOrder(0)
	a.Order = make([]int32, 0, base.countDocuments()+delta.countDocuments())
	for _, document := range delta.decodeOrder(int32(base.countDocuments())) {
		newerCount, _ := a.findPosition(baseOrder, a.GetPosition(document))
		a.Order, baseOrder = append(append(a.Order, baseOrder[:newerCount]...), document), baseOrder[newerCount:]
	}
	a.Order = append(a.Order, baseOrder...)
	return a
}

// locate returns the segment of document, and its number there.
func (a *Archive) locate(document int32) (*segment, int) {
	if baseCount := a.base.countDocuments(); int(document) >= baseCount {
		return &a.delta, int(document) - baseCount
	}
	return &a.base, int(document)
}

// A segmentCache stores each segment as two files, so that a listing neither reads nor computes the terms.
type segmentCache struct {
	// repo is nil for a bus outside a repository, which has no cache.
	repo       *git.Repo
	needsTerms bool
}

func (c segmentCache) openFile(name, key string) *store.Cache {
	return store.OpenCache(c.repo, "archive-"+name, fmt.Sprint(formatVersion, ranking.Version, " ", key))
}

func (c segmentCache) openTermsFile(name string, s *segment) *store.Cache {
	return c.openFile(name+".terms", s.fromTree+".."+s.toTree)
}

func (c segmentCache) load(name string) (s segment, found bool) {
	if c.repo == nil {
		return s, false
	}
	if s, found = decodeSegment(c.openFile(name+".notes", "").Load()); found && c.needsTerms {
		s.terms, found = decodeTermTable(c.openTermsFile(name, &s).Load())
	}
	return s, found
}

// save keeps no terms of the segment that s replaces, because they may be those of a removed note.
func (c segmentCache) save(name string, s *segment) {
	if c.repo == nil {
		return
	}
	c.openFile(name+".notes", "").Replace(s.encode())
	if terms := c.openTermsFile(name, s); c.needsTerms {
		terms.Replace(s.terms.encode())
	} else {
		terms.Remove()
	}
}

func (c segmentCache) remove(name string) {
	if c.repo != nil {
		c.openFile(name+".notes", "").Remove()
		c.openFile(name+".terms", "").Remove()
	}
}
