// Package checkout updates a branch together with its index and working tree, so
// that the next process can complete an interrupted update. Package gitdir provides
// the refs, lock files and journal.
package checkout

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/index"
)

// A Checkout is a gitdir.Writer for a repository that has a working tree. It
// implements publish.Storage.
type Checkout struct {
	*gitdir.Writer
	ctx context.Context

	cachedIndex     *index.Index
	cachedIndexInfo fs.FileInfo

	globalSuffixesOnce sync.Once
	globalSuffixes     filterSuffixes
}

// Open is gitdir.Open followed by the completion of any interrupted update. The
// caller calls Close.
func Open(ctx context.Context, repo *git.Repo) (*Checkout, error) {
	if err := repo.RequireSHA1(); err != nil {
		return nil, err
	}
	writer, err := gitdir.Open(ctx, repo)
	if err != nil {
		return nil, err
	}
	c := &Checkout{Writer: writer, ctx: ctx}
	if err := c.resumePendingUpdate(); err != nil {
		writer.Close()
		return nil, fmt.Errorf("finish an interrupted run: %w", err)
	}
	return c, nil
}

// LoadBranch recovers from an interrupted update and returns the tip of branch. It
// returns a *BranchError unless branch is checked out.
func (c *Checkout) LoadBranch(branch string) (git.ID, error) {
	if err := c.resumePendingUpdate(); err != nil {
		return git.ID{}, err
	}
	if err := c.RequireBranch(branch); err != nil {
		return git.ID{}, err
	}
	if err := c.revertStaged(false); err != nil {
		return git.ID{}, err
	}
	return c.Repo.ReadRef(git.BranchRef(branch))
}

// SaveRejected durably points ref at a rejected commit.
func (c *Checkout) SaveRejected(ref string, commit git.ID, reason string) error {
	return c.SetRef(ref, commit, reason)
}

// readIndex returns the index, which is cached until its file changes.
func (c *Checkout) readIndex() (*index.Index, error) {
	info, err := os.Stat(c.Repo.IndexFile)
	if err == nil && c.cachedIndex != nil && c.cachedIndexInfo != nil && index.StatOf(info) == index.StatOf(c.cachedIndexInfo) {
		return c.cachedIndex, nil
	}
	c.cachedIndexInfo = info
	c.cachedIndex, err = index.Load(c.Repo, c.Repo.IndexFile)
	return c.cachedIndex, err
}
