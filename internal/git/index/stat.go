package index

import (
	"encoding/binary"
	"io/fs"
	"time"
)

// A Stat is the file metadata that the index caches to detect changes without
// reading the file: ten big-endian 32-bit fields.
type Stat [statBytes]byte

// The offset of each field in a Stat.
const (
	changedSeconds = iota * 4
	changedNanoseconds
	modifiedSeconds
	modifiedNanoseconds
	device
	inode
	_ // the mode, which Entry holds
	owner
	group
	size
)

func (s *Stat) set(field int, value int64) { binary.BigEndian.PutUint32(s[field:], uint32(value)) }

func (s *Stat) get(field int) int64 { return int64(binary.BigEndian.Uint32(s[field:])) }

// StatOf converts info to a Stat.
func StatOf(info fs.FileInfo) Stat {
	var s Stat
	s.set(modifiedSeconds, info.ModTime().Unix())
	s.set(modifiedNanoseconds, int64(info.ModTime().Nanosecond()))
	s.set(size, info.Size())
	s.setSystemFields(info)
	return s
}

// Modified returns the recorded modification time.
func (s *Stat) Modified() time.Time {
	return time.Unix(s.get(modifiedSeconds), s.get(modifiedNanoseconds))
}

// Smudge zeroes the size, which forces git to compare the file's content.
func (s *Stat) Smudge() { s.set(size, 0) }

// IsStatClean reports whether info proves that the file of e is unchanged. It returns
// false for a racily clean file, whose modification time is not before the index's.
func (x *Index) IsStatClean(e *Entry, info fs.FileInfo) bool {
	now := StatOf(info)
	for _, field := range [...]int{changedSeconds, changedNanoseconds, modifiedSeconds, modifiedNanoseconds, inode, size} {
		if now.get(field) != e.Stat.get(field) {
			return false
		}
	}
	return info.Size() > 0 && e.Stat.Modified().Before(x.Written)
}
