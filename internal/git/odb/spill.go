package odb

import (
	"io"
	"os"
	"slices"
	"sync"
)

// maxSpilledBases lets the deltas of a few large files alternate without being rebuilt.
const maxSpilledBases = 4

// A spillFile is a temporary file for content that is too large to hold in memory.
type spillFile struct {
	*os.File
	// isLinked is true on a system that cannot remove an open file.
	isLinked bool
}

// createSpillFile prefers the object directory, because the system's temporary directory
// may be in memory. It removes the name at once, so that a killed process leaves nothing.
func (s *Store) createSpillFile() (spillFile, error) {
	file, err := os.CreateTemp(s.dirs[0], temporaryPrefix)
	if err != nil {
		if file, err = os.CreateTemp("", temporaryPrefix); err != nil { // for a read-only repository
			return spillFile{}, err
		}
	}
	return spillFile{File: file, isLinked: os.Remove(file.Name()) != nil}, nil
}

func (f spillFile) discard() {
	if _ = f.Close(); f.isLinked {
		_ = os.Remove(f.Name())
	}
}

// A spilledBase is the content of a delta base, to which a delta needs random access.
type spilledBase struct {
	spillFile
	key  packOffset
	kind Type
	size int64
}

// spillAndClose copies the object of reader to a spillFile.
func (s *Store) spillAndClose(reader *Reader, key packOffset) (*spilledBase, error) {
	defer reader.Close()
	file, err := s.createSpillFile()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, reader); err != nil {
		file.discard()
		return nil, err
	}
	return &spilledBase{spillFile: file, key: key, kind: reader.Type, size: reader.Size}, nil
}

// A spillCache keeps the most recently used bases. A base is removed while it is in use,
// so that an eviction never closes a file that is being read.
type spillCache struct {
	mutex sync.Mutex
	bases []*spilledBase
}

// take removes and returns the base with key, or returns nil.
func (c *spillCache) take(key packOffset) *spilledBase {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	index := slices.IndexFunc(c.bases, func(base *spilledBase) bool { return base.key == key })
	if index < 0 {
		return nil
	}
	base := c.bases[index]
	c.bases = slices.Delete(c.bases, index, index+1)
	return base
}

func (c *spillCache) put(base *spilledBase) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.bases = append(c.bases, base); len(c.bases) > maxSpilledBases {
		c.bases[0].discard()
		c.bases = slices.Delete(c.bases, 0, 1)
	}
}

func (c *spillCache) clear() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, base := range c.bases {
		base.discard()
	}
	c.bases = nil
}
