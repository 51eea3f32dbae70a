package odb

import "sync"

// generationBytes is half of the capacity of one cache.
const generationBytes = 16 << 20

// A cache keeps recently used objects in two generations. When the young
// generation is full, it replaces the old one.
type cache[K comparable] struct {
	mu         sync.Mutex
	young, old map[K]Object
	bytes      int
}

func (c *cache[K]) get(key K) (Object, bool) {
	c.mu.Lock()
	object, young := c.young[key]
	old := false
	if !young {
		object, old = c.old[key]
	}
	c.mu.Unlock()
	if old {
		c.put(key, object)
	}
	return object, young || old
}

func (c *cache[K]) put(key K, object Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.bytes > generationBytes {
		c.young, c.old, c.bytes = map[K]Object{}, c.young, 0
	}
	c.young[key] = object
	c.bytes += cap(object.Data)
}
