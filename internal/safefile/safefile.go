// Package safefile locks files and replaces them atomically: after a crash, a
// file has either its old or its new content.
package safefile

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// ErrLockHeld means that another process held a lock until the timeout.
var ErrLockHeld = errors.New("another process holds the lock")

// Lock creates the file at path if necessary, and waits at most timeout for an
// exclusive lock on it. The operating system releases the lock when its holder
// exits, so a leftover file does not block later callers.
func Lock(ctx context.Context, path string, perm fs.FileMode, timeout time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, ErrLockHeld)
	defer cancel()
	lock := flock.New(path, flock.SetPermissions(perm))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Replace atomically and durably writes data to path. An existing file keeps its
// permissions; a new file gets perm, before the umask. A symlink at path is
// replaced; to write to its target, resolve it first.
func Replace(path string, data []byte, perm fs.FileMode) error {
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+RandomName()+".tmp")
	old, statErr := os.Lstat(path)
	keepMode := statErr == nil && old.Mode().IsRegular()
	if keepMode {
		perm = old.Mode().Perm()
	}
	file, err := OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	if err = WriteSyncClose(file, data); err == nil && keepMode {
		err = os.Chmod(temp, perm)
	}
	if err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// RandomName returns letters and digits for the name of a temporary file.
func RandomName() string { return rand.Text()[:12] }

// WriteSyncClose writes data to file, syncs it and closes it.
func WriteSyncClose(file *os.File, data []byte) error {
	_, err := file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// SyncDir makes the entries of dir durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a directory
	}
	handle, err := Open(dir)
	if err != nil {
		return err
	}
	defer handle.Close()
	return handle.Sync()
}
