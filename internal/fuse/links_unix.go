//go:build unix

package fuse

import "syscall"

func countHardLinks(path string) (int, error) {
	var stat syscall.Stat_t
	err := syscall.Stat(path, &stat)
	return int(stat.Nlink), err
}
