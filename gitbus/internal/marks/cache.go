package marks

import (
	"strconv"
	"strings"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// An editCache holds the edit results of previously listed notes at one commit.
// Its content is the commit id and then, after each NUL, "true:" or "false:" and a path.
type editCache struct {
	file   *store.Cache
	commit git.ID
	edited map[string]bool
}

// loadEditCache returns the cached results of the notes that are unchanged in revision.
func loadEditCache(revision store.Revision) *editCache {
	cache := &editCache{file: store.OpenCache(revision.Repo, "edited-notes", "v1")}
	records := strings.Split(string(cache.file.Load()), "\x00")
	cache.edited = make(map[string]bool, len(records))
	commit, isValid := git.ParseID(records[0])
	if !isValid {
		return cache
	}
	changes, err := revision.Repo.DiffCommits(commit, revision.Commit)
	if err != nil { // git gc may have pruned the commit
		return cache
	}
	cache.commit = commit
	for _, record := range records[1:] {
		value, path, _ := strings.Cut(record, ":")
		cache.edited[path] = value == "true"
	}
	for _, change := range changes {
		delete(cache.edited, change.Path)
	}
	return cache
}

func (c *editCache) contains(path string) bool {
	_, exists := c.edited[path]
	return exists
}

func (c *editCache) save(revision store.Revision) {
	content := []byte(revision.Commit.String())
	for path, isEdited := range c.edited {
		content = append(append(strconv.AppendBool(append(content, 0), isEdited), ':'), path...)
	}
	c.file.Replace(content)
}
