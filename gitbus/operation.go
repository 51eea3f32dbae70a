package gitbus

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/config"
	"gitnova/internal/git/publish"
	"gitnova/internal/git/snapshot"
)

// An operation is the open repository of one call of a Bus method. A result must
// not refer to it, or to a view from it: the repository is closed on return.
type operation struct {
	dir string
	// repo is nil if dir is not the root of a repository, and noRepoErr then gives the reason.
	repo      *git.Repo
	noRepoErr error
	// worktree records the participant: a worktree of the project, or a linked worktree
	// of a checkout. It is nil if the participant is in the git config of repo.
	worktree         *git.Location
	worktreeSettings config.Config
}

func (op *operation) close() {
	if op.repo != nil {
		op.repo.Close()
	}
}

func (op *operation) hasWorkTree() bool { return op.repo != nil && op.repo.WorkTree != "" }

func (op *operation) isSharedStore() bool { return op.repo != nil && publish.IsSharedStore(op.repo) }

// isProjectBus reports whether the repository is the shared store of a project.
func (op *operation) isProjectBus() bool { return op.repo != nil && op.repo.Project != nil }

// explainWriteError replaces err with its cause if the git directory is read-only.
func (op *operation) explainWriteError(err error) error {
	if op.repo == nil {
		return err
	}
	// A fetch that cannot store its objects fails with a transport error, which does not wrap its cause.
	if refused, ok := errors.AsType[*Refused](convertError(err, "")); ok && refused.Code == CodeTransport {
		return cmp.Or(checkWritable(op.repo.GitDir), err)
	}
	return explainReadOnly(op.repo.GitDir, err)
}

// explainReadOnly returns err, or its cause if it is a denied write and gitDir is read-only.
func explainReadOnly(gitDir string, err error) error {
	if isWriteDenied(err) {
		return cmp.Or(checkWritable(gitDir), err)
	}
	return err
}

func isWriteDenied(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// checkWritable creates a file in gitDir, because a sandbox can deny a write that the permissions allow.
func checkWritable(gitDir string) error {
	probe, err := os.CreateTemp(gitDir, "tmp_nova_")
	if err == nil {
		_, _ = probe.Close(), os.Remove(probe.Name()) // a leftover empty file is harmless
	}
	if !isWriteDenied(err) {
		return nil
	}
	return newRequestError(CodeReadOnly, "", "the git directory %s is read-only for this process (%v), so the bus can be read but not written; "+
		"in a sandbox, add that directory to the writable paths", gitDir, errors.Unwrap(err))
}

// openDiskView returns the files on disk, or those at HEAD in a bare repository.
func (op *operation) openDiskView(ctx context.Context) (*store.View, error) {
	if op.repo != nil && !op.hasWorkTree() {
		view, _, err := op.openHeadView(ctx)
		return view, err
	}
	files, err := snapshot.FromDirectory(op.dir)
	if err != nil {
		return nil, err
	}
	return store.NewView(ctx, files)
}

// openHeadView pins the commit at HEAD, so that a concurrent write does not affect
// the view. Without a repository it returns the files on disk and the zero ID.
func (op *operation) openHeadView(ctx context.Context) (*store.View, git.ID, error) {
	if op.repo == nil {
		view, err := op.openDiskView(ctx)
		return view, git.ID{}, err
	}
	head, err := op.repo.ReadRef("HEAD")
	if err != nil {
		return nil, git.ID{}, err
	} else if head.IsZero() {
		return nil, git.ID{}, newRequestError(CodeInvalidBus, "", "%s has no commit yet; commit the bus, or pull it", op.dir)
	}
	view, err := op.openCommitView(ctx, head)
	return view, head, err
}

func (op *operation) openCommitView(ctx context.Context, commit git.ID) (*store.View, error) {
	files, err := snapshot.FromCommit(op.repo, commit)
	if err != nil {
		return nil, err
	}
	return store.NewView(ctx, files)
}

// lockCheckout acquires the write lock. Closing the checkout releases it.
func (op *operation) lockCheckout(ctx context.Context) (*checkout.Checkout, error) {
	if op.repo == nil {
		return nil, op.noRepoErr
	} else if !op.hasWorkTree() {
		return nil, newRequestError(CodeBareRepository, "", "%s is a bare repository; clone it and use the clone", op.dir)
	}
	return checkout.Open(ctx, op.repo)
}
