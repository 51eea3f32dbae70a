package publish

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// queueTimeout is how long a writer waits for the push lock while the remote
// receives no push. After that it pushes without the lock.
const queueTimeout = 5 * time.Second

// acquirePushLock serializes the writers of a local remote with an advisory lock on
// its directory, because a lost race wastes a push and a fetch. It waits at most
// timeout, and does nothing if directory is "". The lock is only an optimization:
// the remote's ref lock guarantees correctness. The caller calls release once.
func acquirePushLock(ctx context.Context, directory string, timeout time.Duration) (release func()) {
	if directory == "" {
		return func() {}
	}
	lock := flock.New(directory, flock.SetFlag(os.O_RDONLY))
	if isAcquired, err := lock.TryLock(); isAcquired || err != nil { // some systems cannot lock a directory
		return func() { _ = lock.Unlock() }
	}
	acquired, released := make(chan struct{}), make(chan struct{})
	go func() {
		_ = lock.Lock()
		close(acquired)
		<-released
		_ = lock.Unlock()
	}()
	for deadline := time.Now().Add(timeout); ; {
		select {
		case <-time.After(min(queueTimeout, timeout)):
			if time.Now().Before(deadline) && hasRecentPush(directory) {
				continue
			}
		case <-acquired:
		case <-ctx.Done():
		}
		return func() { close(released) }
	}
}

// hasRecentPush reports whether the repository at directory received a push within
// queueTimeout. Git creates a quarantine directory under objects for each push.
func hasRecentPush(directory string) bool {
	return slices.ContainsFunc([]string{"objects", ".git/objects"}, func(objects string) bool {
		info, err := os.Stat(filepath.Join(directory, objects))
		return err == nil && time.Since(info.ModTime()) < queueTimeout
	})
}
