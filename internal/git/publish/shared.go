package publish

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/gitdir"
)

// commitLockTimeout allows for a long queue of writers that each sync and sign.
const commitLockTimeout = time.Minute

// A SharedStore is Storage in a bare repository that many processes write at once.
//
// The commit lock covers an update of the branch, and is never held across network
// I/O or a hook. Any process may append to the branch. Only the holder of the
// publish lock may rebase it, and that process pushes the commits of all writers.
// The publish lock is acquired before the commit lock.
type SharedStore struct {
	// Writer has the commit lock.
	*gitdir.Writer
	// ConnectionTimeout is the timeout of one connection to the remote, from which
	// the timeouts of the publish lock are derived.
	ConnectionTimeout time.Duration

	// publishWriter has the publish lock.
	publishWriter *gitdir.Writer
	hooks         *clienthook.Runner
	// releases ends the named locks and the journal claims.
	releases []func()
}

// IsSharedStore reports whether repo is marked as a SharedStore.
func IsSharedStore(repo *git.Repo) bool {
	return repo.WorkTree == "" && repo.Config.Bool("nova.bus.shared", false)
}

// OpenSharedStore acquires no lock. The caller calls Close.
func OpenSharedStore(ctx context.Context, repo *git.Repo) *SharedStore {
	s := &SharedStore{
		Writer: gitdir.NewWriter(ctx, repo, gitdir.WriterLock), publishWriter: gitdir.NewWriter(ctx, repo, gitdir.PublishLock),
		ConnectionTimeout: time.Minute,
	}
	s.publishWriter.AlwaysLogsRefs = true // the tracking ref's log identifies the commits that a rewrite removed
	return s
}

// Close releases every lock, and runs git gc if it is due.
func (s *SharedStore) Close() {
	for _, release := range s.releases {
		release()
	}
	s.releases = nil
	s.Writer.Close()
}

// FindHooks returns the hooks that apply to the store, for Publisher.Hooks.
func (s *SharedStore) FindHooks() (hooks *clienthook.Runner, err error) {
	s.hooks, err = clienthook.FindForStore(s.Repo)
	return s.hooks, err
}

// WithCommitLock calls update while it holds the commit lock. It is reentrant.
func (s *SharedStore) WithCommitLock(update func() error) error {
	if !s.HoldsLock() {
		if err := s.AcquireLock(commitLockTimeout); err != nil {
			return err
		}
		defer s.ReleaseLock()
	}
	return update()
}

// HoldNamedLock excludes the other processes that pass the same name, until Close.
func (s *SharedStore) HoldNamedLock(name string) error {
	unlock, err := s.LockStateFile("named-locks/"+url.QueryEscape(name), commitLockTimeout)
	if err == nil {
		s.releases = append(s.releases, unlock)
	}
	return err
}

// ClaimJournal is gitdir.Writer.ClaimJournal, with a claim that lasts until Close.
func (s *SharedStore) ClaimJournal(prefix string) (name string, err error) {
	err = s.WithCommitLock(func() (err error) {
		var release func()
		if name, release, err = s.Writer.ClaimJournal(prefix); err == nil {
			s.releases = append(s.releases, release)
		}
		return err
	})
	return name, err
}

// WriteJournal overlaps the syncs of a job's record with those of its commit. The record is
// durable before the branch moves, and therefore before an unconditional job is pushed.
func (s *SharedStore) WriteJournal(name, line string) error { return s.StartJournalWrite(name, line) }

// LoadBranch returns the tip of branch, which HEAD must name.
func (s *SharedStore) LoadBranch(branch string) (git.ID, error) {
	if current, err := s.Repo.CurrentBranch(); err != nil {
		return git.ID{}, err
	} else if current != branch {
		return git.ID{}, fmt.Errorf("the bus in %s uses the branch %s, not %s", s.Repo.GitDir, current, branch)
	}
	return s.Repo.ReadRef(git.BranchRef(branch))
}

// PlanUpdate implements Storage.
func (s *SharedStore) PlanUpdate(branch string, oldID, newID git.ID, reason string) (func() error, error) {
	return func() error {
		return s.WithCommitLock(func() error {
			// Concurrent syncs share one commit of the file system's journal.
			flushed := make(chan error, 1)
			go func() { flushed <- s.Repo.Objects.Flush() }()
			update, err := s.Writer.PrepareRef(git.BranchRef(branch), newID)
			flushErr := <-flushed
			if err != nil {
				return err
			}
			defer update.Release()
			if flushErr != nil {
				return flushErr
			} else if err := update.LockAndCompare(oldID); err != nil {
				return err
			}
			return update.CommitDurably(reason)
		})
	}, nil
}

// WithStaged shows commit to the hooks of FindHooks in a temporary worktree.
func (s *SharedStore) WithStaged(_ string, parent, commit git.ID, inspect func() error) error {
	return s.hooks.WithTemporaryWorkTree(parent, commit, inspect)
}

// SaveRejected implements Storage.
func (s *SharedStore) SaveRejected(ref string, commit git.ID, reason string) error {
	return s.SetRef(ref, commit, reason)
}

// PrepareRef implements Storage. The caller holds the publish lock.
func (s *SharedStore) PrepareRef(ref string, newID git.ID) (*gitdir.RefUpdate, error) {
	return s.publishWriter.PrepareRef(ref, newID)
}

// SetRef is gitdir.Writer.SetRef under the commit lock.
func (s *SharedStore) SetRef(name string, commit git.ID, reason string) error {
	return s.WithCommitLock(func() error { return s.Writer.SetRef(name, commit, reason) })
}

// DeleteRef is gitdir.Writer.DeleteRef under the commit lock.
func (s *SharedStore) DeleteRef(name string) error {
	return s.WithCommitLock(func() error { return s.Writer.DeleteRef(name) })
}

// RewriteFile is gitdir.Writer.RewriteFile under the commit lock.
func (s *SharedStore) RewriteFile(path string, edit func(oldContent string) (string, error)) error {
	return s.WithCommitLock(func() error { return s.Writer.RewriteFile(path, edit) })
}
