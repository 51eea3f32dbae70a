package checkout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/index"
)

// pendingUpdateRecord is the journal record of the update that is in progress.
const pendingUpdateRecord = "owed"

// A transition is a move of a branch between two commits.
type transition struct {
	branch       string
	oldID, newID git.ID
}

// An update applies a transition to the branch, the index and the working tree. It
// touches only the paths at which the two commits differ.
type update struct {
	*Checkout
	transition
	indexLock *gitdir.LockFile
	index     *index.Index
	changes   []git.Change
	// dirtyPaths holds the changed paths at which the user has uncommitted work.
	dirtyPaths map[string]bool
	// existingPaths holds the changed paths that were on disk before the update.
	existingPaths map[string]bool
	// missingDirectories holds the parents of changed paths that were not on disk.
	missingDirectories map[string]bool
}

// PlanUpdate locks the index and returns the function that moves branch, the index
// and the working tree from oldID to newID. The caller must call it. PlanUpdate
// returns a *DirtyError if that would overwrite uncommitted changes.
func (c *Checkout) PlanUpdate(branch string, oldID, newID git.ID, reason string) (apply func() error, err error) {
	u, err := c.startCleanUpdate(transition{branch, oldID, newID})
	if err != nil {
		return nil, err
	}
	return func() error {
		defer u.unlockIndex()
		return u.apply(reason)
	}, nil
}

// startCleanUpdate is startUpdate, but returns a *DirtyError for any dirty path.
func (c *Checkout) startCleanUpdate(t transition) (*update, error) {
	u, err := c.startUpdate(t)
	if err != nil {
		return nil, err
	}
	if err := newDirtyError(slices.Collect(maps.Keys(u.dirtyPaths))); err != nil {
		u.unlockIndex()
		return nil, err
	}
	return u, nil
}

// startUpdate locks the index and finds the dirty paths. The caller calls unlockIndex.
func (c *Checkout) startUpdate(t transition) (*update, error) {
	u := &update{Checkout: c, transition: t, dirtyPaths: map[string]bool{}, existingPaths: map[string]bool{}, missingDirectories: map[string]bool{}}
	var err error
	if u.changes, err = c.Repo.DiffCommits(t.oldID, t.newID); err != nil {
		return nil, err
	}
	if err := u.fetchNewBlobs(); err != nil {
		return nil, err
	}
	if u.indexLock, err = c.LockFile(c.Repo.IndexFile); err != nil {
		return nil, err
	}
	if err = c.RequireBranch(t.branch); err == nil {
		if u.index, err = c.readIndex(); err == nil {
			err = u.findDirtyPaths()
		}
	}
	if err != nil {
		u.unlockIndex()
		return nil, err
	}
	return u, nil
}

// fetchNewBlobs fetches, in one request, the new files that a partial clone lacks.
func (u *update) fetchNewBlobs() error {
	if !u.Repo.IsPartialClone() {
		return nil
	}
	var ids []git.ID
	for _, change := range u.changes {
		if change.New.Exists() && change.New.Mode != git.Gitlink {
			ids = append(ids, change.New.ID)
		}
	}
	return u.Repo.FetchMissing(ids)
}

func (u *update) unlockIndex() { u.indexLock.Release() }

// apply performs the update, with reason as the reflog message. As in git, the
// branch moves last: an interrupted update then looks like additions, never like
// deletions that a user might commit. The journal lets the next process complete it.
func (u *update) apply(reason string) error {
	var flush errgroup.Group
	flush.Go(u.Repo.Objects.Flush)
	refUpdate, err := u.PrepareRef(git.BranchRef(u.branch), u.newID)
	if err != nil {
		return errors.Join(err, flush.Wait())
	}
	defer refUpdate.Release()
	if err := errors.Join(refUpdate.LockAndCompare(u.oldID), flush.Wait()); errors.Is(err, gitdir.ErrRefChanged) {
		return &BranchError{message: "another process moved branch " + u.branch + "; run the command again", cause: err}
	} else if err != nil {
		return err
	}
	if err := u.writeRecord(pendingUpdateRecord); err != nil {
		return err
	}
	if err := u.updateFiles(); err != nil {
		return err
	}
	if err := refUpdate.CommitDurably(reason); err != nil {
		return err
	}
	return u.DeleteJournal(pendingUpdateRecord)
}

// writeRecord stores the transition in the journal as "<branch> <old id> <new id>".
func (u *update) writeRecord(name string) error {
	return u.WriteJournal(name, fmt.Sprint(u.branch, " ", u.oldID, " ", u.newID))
}

// recoverRecord calls finish with the transition in the journal record name, if its
// branch is checked out and still at the old commit, and then deletes the record.
func (c *Checkout) recoverRecord(name string, finish func(transition) error) error {
	line, err := c.ReadJournal(name)
	fields := strings.Fields(line)
	if err != nil || len(fields) != 3 {
		return err
	}
	t := transition{branch: fields[0]}
	t.oldID, _ = git.ParseID(fields[1])
	t.newID, _ = git.ParseID(fields[2])
	tip, err := c.Repo.ReadRef(git.BranchRef(t.branch))
	if err != nil {
		return err
	}
	if tip == t.oldID && c.RequireBranch(t.branch) == nil {
		// The new commit is unreferenced, so git gc may have pruned it.
		if err := finish(t); err != nil && !errors.Is(err, git.ErrMissing) {
			return err
		}
	}
	return c.DeleteJournal(name)
}

// resumePendingUpdate completes an update that failed or was interrupted. It leaves
// unchanged the paths that the user has modified since.
func (c *Checkout) resumePendingUpdate() error {
	return c.recoverRecord(pendingUpdateRecord, func(t transition) error {
		u, err := c.startUpdate(t)
		if err != nil {
			return err
		}
		defer u.unlockIndex()
		u.removeTemporaryFiles()
		return u.apply("nova-bus: finish an interrupted run")
	})
}
