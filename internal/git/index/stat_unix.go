//go:build linux || darwin

package index

import (
	"io/fs"
	"syscall"
)

func (s *Stat) setSystemFields(info fs.FileInfo) {
	system := info.Sys().(*syscall.Stat_t)
	seconds, nanoseconds := changeTime(system)
	s.set(changedSeconds, seconds)
	s.set(changedNanoseconds, nanoseconds)
	s.set(device, int64(system.Dev))
	s.set(inode, int64(system.Ino))
	s.set(owner, int64(system.Uid))
	s.set(group, int64(system.Gid))
}
