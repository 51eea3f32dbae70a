package inbox

import (
	"maps"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// addOwnUnaddressed lists the reader's own unaddressed notes in every read, because
// only the reader can correct them. A cache avoids parsing the whole lane each time.
// classified holds the notes that this read has already parsed.
func (inbox *Inbox) addOwnUnaddressed(revision store.Revision, classified []classification) error {
	lane, err := revision.Lookup(inbox.Reader.Lane)
	if err != nil || lane.Mode != git.Dir {
		return err
	}
	roster, err := revision.Lookup(format.RosterFile)
	if err != nil {
		return err
	}
	cache := loadUnaddressedCache(revision.Repo, lane.Path, roster.ID)
	if cache.laneTree != lane.ID {
		unclassified, err := cache.invalidateChangedNotes(revision.Repo, lane)
		if err != nil {
			return err
		}
		cache.addNotes(classified, unclassified)
		remaining, err := classifyNotes(revision, slices.Collect(maps.Values(unclassified)), inbox.Reader, 1)
		if err != nil {
			return err
		}
		cache.addNotes(remaining, unclassified)
		cache.save(lane.ID)
	}
	if !inbox.Full { // a full read has already listed them
		for _, path := range slices.Sorted(maps.Keys(cache.reasonByPath)) {
			inbox.Unaddressed = append(inbox.Unaddressed, Problem{Path: path, Reason: cache.reasonByPath[path]})
		}
	}
	return nil
}

// An unaddressedCache holds the unaddressed notes of one version of a lane under one
// roster. Its content is the tree id, then each path and its reason, separated by NUL.
type unaddressedCache struct {
	file         *store.Cache
	laneTree     git.ID
	reasonByPath map[string]string
}

func loadUnaddressedCache(repo *git.Repo, lane string, rosterBlob git.ID) *unaddressedCache {
	cache := &unaddressedCache{
		file:         store.OpenCache(repo, "unaddressed-"+lane, "v1 "+rosterBlob.String()),
		reasonByPath: map[string]string{},
	}
	fields := strings.Split(string(cache.file.Load()), "\x00")
	cache.laneTree, _ = git.ParseID(fields[0]) // zero if there is no cache
	for i := 1; i+1 < len(fields); i += 2 {
		cache.reasonByPath[fields[i]] = fields[i+1]
	}
	return cache
}

// invalidateChangedNotes removes the paths that differ in lane, and returns the notes now at those paths.
func (c *unaddressedCache) invalidateChangedNotes(repo *git.Repo, lane git.Entry) (map[string]git.Entry, error) {
	changes, err := repo.DiffUnder(lane.Path, c.laneTree, lane.ID)
	if err != nil { // git gc may have pruned the cached tree
		clear(c.reasonByPath)
		changes, err = repo.DiffUnder(lane.Path, git.ID{}, lane.ID)
	}
	files := map[string]git.Entry{}
	for _, change := range changes {
		if delete(c.reasonByPath, change.Path); writesNote(change) {
			files[change.Path] = store.NewEntry(change)
		}
	}
	return files, err
}

// addNotes records those of notes that are in pending, and removes them from pending.
func (c *unaddressedCache) addNotes(notes []classification, pending map[string]git.Entry) {
	for _, note := range notes {
		if _, isPending := pending[note.path]; isPending && note.unaddressedReason != "" {
			c.reasonByPath[note.path] = note.unaddressedReason
		}
		delete(pending, note.path)
	}
}

func (c *unaddressedCache) save(laneTree git.ID) {
	fields := []string{laneTree.String()}
	for path, reason := range c.reasonByPath {
		fields = append(fields, path, reason)
	}
	c.file.Replace([]byte(strings.Join(fields, "\x00")))
}
