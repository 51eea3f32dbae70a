// Package gitdir changes the refs and other files of a git directory under git's
// own lock files, so that the next process can recover after a crash. It needs no
// index or working tree.
//
// Its state is in the directory "nova" of the git directory: journal records, and
// under "locks" a hard link to each git lock file that this process holds.
package gitdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"gitnova/internal/git"
)

// writerLockTimeout is how long Open waits for another Writer.
const writerLockTimeout = 10 * time.Second

// A Lock is one of the advisory locks of a git directory. Each has its own marker
// directory, so that its holder removes only the lock files of an earlier holder.
type Lock struct{ fileName, markerDirectory string }

var (
	// WriterLock covers every write to a checkout, and nova-tools also uses it. In a
	// shared store it covers the local refs and the config.
	WriterLock = Lock{"nova-bus.lock", "locks"}
	// PublishLock covers the fetches, pushes and tracking refs of a shared store.
	PublishLock = Lock{"nova-publish.lock", "publish-locks"}
)

// A Writer has exclusive write access, among git-nova processes, to the files that
// its Lock covers.
type Writer struct {
	Repo *git.Repo
	// AlwaysLogsRefs writes reflogs regardless of core.logAllRefUpdates.
	AlwaysLogsRefs bool

	ctx  context.Context
	lock Lock
	// unlock is nil unless the lock is held.
	unlock        func()
	hasUpdatedRef atomic.Bool

	journalMutex sync.Mutex
	// journalSyncs runs the syncs of StartJournalWrite.
	journalSyncs errgroup.Group

	noticesMutex sync.Mutex
	notices      []string
}

// Open returns a Writer that holds WriterLock. It returns safefile.ErrLockHeld on
// a timeout.
func Open(ctx context.Context, repo *git.Repo) (*Writer, error) {
	w := NewWriter(ctx, repo, WriterLock)
	if err := w.AcquireLock(writerLockTimeout); err != nil {
		return nil, err
	}
	return w, nil
}

// NewWriter returns a Writer that does not yet hold lock. Until it does, only its
// journal and its notices may be used.
func NewWriter(ctx context.Context, repo *git.Repo, lock Lock) *Writer {
	return &Writer{Repo: repo, ctx: ctx, lock: lock}
}

// AcquireLock acquires the lock, and removes the lock files of a killed process. It
// returns safefile.ErrLockHeld after timeout, which may be zero.
func (w *Writer) AcquireLock(timeout time.Duration) (err error) {
	if w.unlock, err = lockFile(w.ctx, filepath.Join(w.Repo.GitDir, w.lock.fileName), timeout); err != nil {
		return err
	}
	if err := w.removeStaleLocks(); err != nil {
		w.ReleaseLock()
		return fmt.Errorf("remove the lock files of an interrupted run: %w", err)
	}
	return nil
}

// HoldsLock reports whether w holds its lock.
func (w *Writer) HoldsLock() bool { return w.unlock != nil }

// ReleaseLock releases the lock, if it is held.
func (w *Writer) ReleaseLock() {
	if w.HoldsLock() {
		w.unlock()
		w.unlock = nil
	}
}

// Close runs git gc if it is due, and releases the lock.
func (w *Writer) Close() {
	if w.hasUpdatedRef.Load() {
		w.collectGarbage()
	}
	w.ReleaseLock()
}

// AddNotice records a message for the user, such as an automatic repair.
func (w *Writer) AddNotice(notice string) {
	w.noticesMutex.Lock()
	defer w.noticesMutex.Unlock()
	w.notices = append(w.notices, notice)
}

// TakeNotices returns the recorded notices and clears them.
func (w *Writer) TakeNotices() []string {
	w.noticesMutex.Lock()
	defer w.noticesMutex.Unlock()
	notices := w.notices
	w.notices = nil
	return notices
}

// CreateWithParents calls create(path), and retries after creating a missing parent
// directory. It retries more than once because git gc removes empty directories.
func (w *Writer) CreateWithParents(path string, create func(path string) error) error {
	err := create(path)
	for attempt := 0; errors.Is(err, fs.ErrNotExist) && attempt < 3; attempt++ {
		if err = w.Repo.MakeDir(filepath.Dir(path)); err == nil {
			err = create(path)
		}
	}
	return err
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
