//go:build unix

package chain

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// ReadFingerprint includes the inode's change time, which an editor cannot restore.
func ReadFingerprint(path string) (Fingerprint, error) {
	var s unix.Stat_t
	if err := unix.Stat(path, &s); err != nil {
		return Fingerprint{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	//nolint:unconvert // the type of Dev differs between systems
	return Fingerprint{device: uint64(s.Dev), inode: s.Ino, size: s.Size, modified: s.Mtim.Nano(), changed: s.Ctim.Nano()}, nil
}
