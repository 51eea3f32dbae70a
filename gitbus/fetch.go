package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/publish"
	"gitnova/internal/git/transport"
	"gitnova/internal/safefile"
)

const (
	// maxCopyAge is how long after the start of a fetch the local branch counts as current.
	maxCopyAge = 3 * time.Second
	// fetchTimeout limits the delay that an unresponsive remote adds to a commit.
	fetchTimeout = 5 * time.Second
)

// getFetchStampFile returns the file whose modification time is the start of the latest
// fetch that left the local branch current.
func (op *operation) getFetchStampFile() string {
	return filepath.Join(op.repo.GitDir, "nova-bus.fetched")
}

// writeStamp sets the modification time of path, which it creates if necessary. It ignores
// errors, because a stamp only schedules network I/O.
func writeStamp(path string, at time.Time) {
	if os.Chtimes(path, time.Time{}, at) != nil {
		_ = os.WriteFile(path, nil, 0o666)
		_ = os.Chtimes(path, time.Time{}, at)
	}
}

// A prefetch is the result of the network I/O of a pull. It is valid only in its operation.
type prefetch struct {
	remote    publish.Remote
	startedAt time.Time
	// isCurrent reports that the pull would change nothing.
	isCurrent bool
}

// prefetchBranch fetches the branch of a resolved route. It takes no lock and moves no ref.
func (op *operation) prefetchBranch(ctx context.Context, route Route) (fetched prefetch, err error) {
	fetcher := publish.Publisher{
		Repo: op.repo, RemoteName: route.Remote, Branch: route.Branch,
		Remote: publish.GitRemote{Repo: op.repo, Name: route.Remote, Timeout: route.Timeout},
	}
	fetched.startedAt = time.Now()
	if fetched.remote, fetched.isCurrent, err = fetcher.Prefetch(ctx); fetched.isCurrent {
		writeStamp(op.getFetchStampFile(), fetched.startedAt)
	}
	return fetched, err
}

// applyPrefetch completes the pull, and returns its notices.
func (op *operation) applyPrefetch(ctx context.Context, route Route, fetched prefetch) (notices []string, err error) {
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return nil, err
	}
	defer tx.unlock()
	tx.publisher.Remote = fetched.remote
	if _, _, err = tx.publisher.Pull(ctx, "nova-bus fetch"); err == nil {
		writeStamp(op.getFetchStampFile(), fetched.startedAt)
	}
	return tx.storage.TakeNotices(), err
}

// fetchNewerTip returns the remote tip, or the zero ID if the local branch is current. It
// never updates a checkout, because the caller may be the hook of a commit in that checkout.
func (op *operation) fetchNewerTip(ctx context.Context) (git.ID, error) {
	route := op.resolveDefaultRoute()
	if route.Remote == "" || route.Branch == "" || safefile.IsModifiedWithin(op.getFetchStampFile(), maxCopyAge) {
		return git.ID{}, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, fetchTimeout, fmt.Errorf("the remote did not answer in %v", fetchTimeout))
	defer cancel()
	fetched, err := op.prefetchBranch(ctx, route)
	if err != nil {
		return git.ID{}, cmp.Or(context.Cause(ctx), err)
	} else if fetched.isCurrent {
		return git.ID{}, nil
	}
	replay, err := fetched.remote.Connect(ctx, route.Branch, transport.UploadPack)
	if err != nil {
		return git.ID{}, err
	}
	defer replay.Close()
	state, err := replay.ReadTip(ctx)
	if op.isSharedStore() {
		// The tip is readable without the update, and the next pull reports a failure.
		_, _ = op.applyPrefetch(ctx, route, fetched)
	}
	return state.Tip, err
}
