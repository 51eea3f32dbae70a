//go:build unix

package snapshot

import (
	"errors"
	"io/fs"
	"syscall"
)

// readFileLimited uses four system calls. Package os uses ten, because it tries to
// register the file with the poller, and that dominates in a tree of small files.
func (diskFilesystem) readFileLimited(path string, limit int64) (data []byte, ok bool, err error) {
	fd, err := retryOnInterrupt(func() (int, error) {
		return syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	})
	if err != nil {
		return nil, false, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer syscall.Close(fd)
	var info syscall.Stat_t
	if err = syscall.Fstat(fd, &info); err == nil && info.Size > limit {
		return nil, false, nil
	}
	data = acquireBuffer(int(info.Size))
	for n := 1; err == nil && n > 0 && len(data) < int(info.Size); data = data[:len(data)+max(n, 0)] {
		n, err = retryOnInterrupt(func() (int, error) { return syscall.Read(fd, data[len(data):info.Size]) })
	}
	if err != nil {
		return nil, false, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, true, nil
}

func retryOnInterrupt(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
