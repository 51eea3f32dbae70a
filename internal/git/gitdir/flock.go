package gitdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"gitnova/internal/safefile"
)

// lockFile is safefile.Lock, which makes a single attempt if timeout is zero.
func lockFile(ctx context.Context, path string, timeout time.Duration) (unlock func(), err error) {
	if timeout > 0 {
		return safefile.Lock(ctx, path, 0o666, timeout)
	}
	lock := flock.New(path, flock.SetPermissions(0o666))
	if isAcquired, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	} else if !isAcquired {
		return nil, fmt.Errorf("lock %s: %w", path, safefile.ErrLockHeld)
	}
	return func() { _ = lock.Unlock() }, nil
}

// LockStateFile acquires an advisory lock on the file name in the state directory.
// It returns safefile.ErrLockHeld after timeout, which may be zero.
func (w *Writer) LockStateFile(name string, timeout time.Duration) (unlock func(), err error) {
	err = w.CreateWithParents(w.GetStatePath(name), func(path string) (err error) {
		unlock, err = lockFile(w.ctx, path, timeout)
		return err
	})
	return unlock, err
}

// ClaimJournal returns the name of a journal record, starting with prefix, that no
// running process uses. It prefers a record that an earlier process left. The claim
// lasts until release is called or the process ends. The caller holds w's lock.
func (w *Writer) ClaimJournal(prefix string) (name string, release func(), err error) {
	entries, err := os.ReadDir(w.GetStatePath(""))
	if ignoreNotExist(err) != nil {
		return "", nil, err
	}
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	return w.claimFirstRecord(names, prefix+"-"+safefile.RandomName())
}

// claimFirstRecord claims the first of names that still exists and is unclaimed, or else newName.
func (w *Writer) claimFirstRecord(names []string, newName string) (name string, release func(), err error) {
	for _, name := range append(names, newName) {
		// The lock is on a separate file, because Windows denies access to a locked one.
		lockName := filepath.Join("claims", name)
		unlock, err := w.LockStateFile(lockName, 0)
		if errors.Is(err, safefile.ErrLockHeld) {
			continue
		} else if err != nil {
			return "", nil, err
		}
		isDeleted := func() bool {
			_, err := os.Lstat(w.GetStatePath(name))
			return errors.Is(err, fs.ErrNotExist)
		}
		release := func() {
			if unlock(); isDeleted() {
				_ = os.Remove(w.GetStatePath(lockName))
			}
		}
		// The owner of a listed record may have finished since, and may yet remove its lock file.
		if name == newName || !isDeleted() {
			return name, release, nil
		}
		release()
	}
	return "", nil, fmt.Errorf("claim the journal record %s: %w", newName, safefile.ErrLockHeld)
}
