package policy

import (
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/varint"
)

// maxUncachedSteps is the number of visited commits and verified notes that are cheaper to repeat than to cache.
const maxUncachedSteps = 8

// A cachedMark is the mark of the commit that last wrote a path in the history of tip.
type cachedMark struct {
	tip  git.ID
	mark string
}

// A markCache holds the results of earlier listings under one policy. A search uses
// one only when it reaches its tip, so no later write of the path can be overlooked.
type markCache struct {
	file       *store.Cache
	markByPath map[string]cachedMark
	isTip      map[git.ID]bool
}

func loadMarkCache(repo *git.Repo, trusted *AccessPolicy) *markCache {
	cache := &markCache{
		file:       store.OpenCache(repo, "signature-marks", "v1 "+trusted.tree.String()),
		markByPath: map[string]cachedMark{}, isTip: map[git.ID]bool{},
	}
	var path, tipBytes, mark string
	for rest, found := varint.CutFields(string(cache.file.Load()), &path, &tipBytes, &mark); found; rest, found = varint.CutFields(rest, &path, &tipBytes, &mark) {
		var tip git.ID
		copy(tip[:], tipBytes)
		cache.markByPath[path], cache.isTip[tip] = cachedMark{tip, mark}, true
	}
	return cache
}

// takeMarks moves the paths whose result is cached for tip from paths to marks.
func (c *markCache) takeMarks(tip git.ID, paths map[string]bool, marks map[string]string) {
	if !c.isTip[tip] {
		return
	}
	for path := range paths {
		if cached := c.markByPath[path]; cached.tip == tip {
			marks[path] = cached.mark
			delete(paths, path)
		}
	}
}

// save adds the marks at head.
func (c *markCache) save(head git.ID, marks map[string]string) {
	for path, mark := range marks {
		c.markByPath[path] = cachedMark{head, mark}
	}
	var content []byte
	for path, cached := range c.markByPath {
		content = varint.AppendFields(content, path, string(cached.tip[:]), cached.mark)
	}
	c.file.Replace(content)
}
