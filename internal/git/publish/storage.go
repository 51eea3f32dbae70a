package publish

import (
	"errors"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
)

// Storage is the local side of publishing: it holds the branch with its unpushed
// commits, the rejected commits and the tracking ref. *checkout.Checkout,
// [SharedStore] and [Cache] implement it.
//
// The branch changes only through PlanUpdate, as a compare-and-swap that performs
// no network I/O.
type Storage interface {
	// LoadBranch recovers from an interrupted update, checks that branch can be
	// updated, and returns its tip, or the zero ID if it has none.
	LoadBranch(branch string) (git.ID, error)
	// PlanUpdate checks that branch can move from oldID to newID, and returns the
	// function that moves it durably. The caller must call apply once, and may do
	// so from another goroutine. If branch is no longer at oldID, apply returns an
	// error that wraps gitdir.ErrRefChanged.
	PlanUpdate(branch string, oldID, newID git.ID, reason string) (apply func() error, err error)
	// WithStaged calls inspect while commit, a child of parent, is visible to the
	// commit hooks. The branch stays at parent.
	WithStaged(branch string, parent, commit git.ID, inspect func() error) error
	// SaveRejected durably keeps a rejected commit under ref.
	SaveRejected(ref string, commit git.ID, reason string) error
	// PrepareRef starts an update of the tracking ref. It may run concurrently with
	// the other methods.
	PrepareRef(ref string, newID git.ID) (*gitdir.RefUpdate, error)
	// AddNotice records a message for the user.
	AddNotice(notice string)
}

// A Cache is Storage in a bare repository that records only the last known remote
// tip. It discards commits that are not pushed, so it suits a caller that can
// build them again from its own data.
type Cache struct{ *gitdir.Writer }

// LoadBranch returns the zero ID, because a Cache has no local branch.
func (Cache) LoadBranch(string) (git.ID, error) { return git.ID{}, nil }

// PlanUpdate only writes the staged objects, which the tracking ref will need.
func (c Cache) PlanUpdate(string, git.ID, git.ID, string) (func() error, error) {
	return c.Repo.Objects.Flush, nil
}

// WithStaged fails, because commit hooks require a working tree.
func (Cache) WithStaged(string, git.ID, git.ID, func() error) error {
	return errors.New("commit hooks cannot run in a bare repository")
}

// SaveRejected discards the commit.
func (Cache) SaveRejected(string, git.ID, string) error { return nil }
