// Package preview holds the text of pending requests in memory, and serves it to
// the operator on a Unix socket in the state directory.
package preview

import (
	"slices"
	"sync"
)

const (
	// MaxTextBytes bounds the text of one request.
	MaxTextBytes  = 32 << 20
	maxTotalBytes = 64 << 20
	maxTextCount  = 10_000
)

type heldText struct {
	hash string
	text []byte
	// serial increases with each call of Put.
	serial int
}

// A Cache holds texts by proposal hash, and evicts the oldest when it is full.
// It is safe for concurrent use.
type Cache struct {
	mu                 sync.Mutex
	texts              []heldText
	totalBytes, serial int
}

// Put holds text, which the caller must not modify afterwards.
func (c *Cache) Put(hash string, text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deleteWhere(func(held heldText) bool { return held.hash == hash })
	c.serial++
	c.texts, c.totalBytes = append(c.texts, heldText{hash, text, c.serial}), c.totalBytes+len(text)
	for c.totalBytes > maxTotalBytes || len(c.texts) > maxTextCount {
		c.totalBytes -= len(c.texts[0].text)
		c.texts = slices.Delete(c.texts, 0, 1)
	}
}

func (c *Cache) get(hash string) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.texts, func(held heldText) bool { return held.hash == hash }); i >= 0 {
		return c.texts[i].text
	}
	return nil
}

func (c *Cache) deleteWhere(matches func(heldText) bool) {
	c.texts = slices.DeleteFunc(c.texts, func(held heldText) bool {
		isDeleted := matches(held)
		if isDeleted {
			c.totalBytes -= len(held.text)
		}
		return isDeleted
	})
}

// prune deletes the texts of requests that are no longer pending.
func (c *Cache) prune(listPending func() (map[string]bool, error)) {
	c.mu.Lock()
	textCount, serial := len(c.texts), c.serial
	c.mu.Unlock()
	if textCount == 0 {
		return
	}
	if pending, err := listPending(); err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.deleteWhere(func(held heldText) bool { return held.serial <= serial && !pending[held.hash] })
	}
}
