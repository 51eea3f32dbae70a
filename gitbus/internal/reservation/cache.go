package reservation

import (
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// minCachedTreeBytes is the size below which reading a lane's tree is as fast as the cache.
const minCachedTreeBytes = 16 << 10

// A LaneCache maps the tree of each large lane to the blob of its reservations, so that
// a query reads only the trees of the lanes that changed since the previous one.
type LaneCache struct {
	file *store.Cache
	// stored and current map a tree to a blob, or to the zero ID if it has none.
	stored, current map[git.ID]git.ID
	isChanged       bool
}

// OpenLaneCache returns the cache of repo, for a view of one of its commits.
func OpenLaneCache(repo *git.Repo) *LaneCache {
	c := &LaneCache{
		file:   store.OpenCache(repo, "reservations", "v1"),
		stored: map[git.ID]git.ID{}, current: map[git.ID]git.ID{},
	}
	for line := range strings.Lines(string(c.file.Load())) {
		treeText, blobText, _ := strings.Cut(strings.TrimSpace(line), " ")
		tree, _ := git.ParseID(treeText) // the file has a checksum
		c.stored[tree], _ = git.ParseID(blobText)
	}
	return c
}

// Save stores the entries that were used since OpenLaneCache, if any is new.
func (c *LaneCache) Save() {
	if !c.isChanged {
		return
	}
	var content []byte
	for tree, blob := range c.current {
		content = append(content, tree.String()+" "+blob.String()+"\n"...)
	}
	c.file.Replace(content)
}

// readGrants returns the reservations file of holder, or nil if it is missing. c may be nil.
func (c *LaneCache) readGrants(view *store.View, holder *format.Participant) ([]byte, error) {
	lane, err := view.Lookup(holder.Lane)
	if err != nil || lane.Mode != git.Dir {
		return nil, err
	}
	entry := git.Entry{Path: GetPath(holder)}
	if blob, isCached := c.lookup(lane.ID); !isCached {
		if entry, err = view.Lookup(entry.Path); err != nil {
			return nil, err
		}
		c.add(view, lane, entry)
	} else if !blob.IsZero() {
		entry.File = git.File{Mode: git.Regular, ID: blob}
	}
	if !entry.Mode.IsFile() {
		return nil, nil
	}
	return view.Files.Read(entry, int64(format.FindLaneFile(entry.Path).MaxBytes))
}

func (c *LaneCache) lookup(tree git.ID) (blob git.ID, isCached bool) {
	if c == nil {
		return blob, false
	} else if blob, isCached = c.stored[tree]; isCached {
		c.current[tree] = blob
	}
	return blob, isCached
}

func (c *LaneCache) add(view *store.View, lane, entry git.Entry) {
	if c == nil {
		return
	} else if size, err := view.Files.Size(lane); err != nil || size < minCachedTreeBytes {
		return
	}
	if c.current[lane.ID], c.isChanged = (git.ID{}), true; entry.Mode.IsFile() {
		c.current[lane.ID] = entry.ID
	}
}
