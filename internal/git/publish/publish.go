// Package publish is the only path by which commits reach a shared branch. It
// builds a commit on the remote tip and pushes it without force. After a lost
// race it fetches, rebases the pending commits and pushes again.
//
// Three things vary independently: the local [Storage], the rebase [Rules] and
// the [Remote].
package publish

import (
	"context"

	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
)

// Rules define how the unpushed commits of one kind of repository are rebased
// and validated.
type Rules interface {
	// IsToolCommit reports whether the tool created commit. Other commits are
	// never rebased or pushed.
	IsToolCommit(commit *git.Commit) bool
	// RebaseCommit returns a copy of commit with the Tree and Message that result
	// from applying its change to onto. A copy with the tree of onto is dropped.
	RebaseCommit(commit *git.Commit, onto git.ID) (*git.Commit, error)
	// ValidateCommit returns the reason why commit must not be pushed on its
	// current parent, or "" if it is valid.
	ValidateCommit(commit *git.Commit) (string, error)
	// DependsOn reports whether commit must not be pushed without rejected, an
	// earlier commit.
	DependsOn(commit, rejected *git.Commit) bool
}

// PolicyRules are Rules for a remote that checks a push against the policy from
// before that push.
type PolicyRules interface {
	// ChangesPolicy reports whether the commits after commit need a separate push.
	ChangesPolicy(commit *git.Commit) bool
}

// A Publisher publishes commits to one branch of one remote.
type Publisher struct {
	Repo    *git.Repo
	Storage Storage
	Rules   Rules
	// Remote is nil if there is none. Publish then only commits to Storage.
	Remote Remote
	// Hooks, if not nil, can reject a commit or a push.
	Hooks *clienthook.Runner
	// SkipsHooks exempts the job's commit from Hooks. Only a SharedStore uses it,
	// because a push from it also contains the commits of other writers.
	SkipsHooks bool
	// RemoteName is the name or URL of the remote. It selects the tracking ref, so
	// it is also used when Remote is nil.
	RemoteName string
	Branch     string
	// MaxAttempts limits the number of pushes that may lose a race.
	MaxAttempts int
	// AcceptRewrite makes Pull drop the commits that were removed from the remote,
	// instead of returning ErrRewritten.
	AcceptRewrite bool
}

// A Base is the state on which a new commit is built.
type Base struct {
	// Head is the parent of the new commit: the remote tip followed by the pending
	// commits. Tree is its tree.
	Head, Tree git.ID
	// Remote is the newest ancestor of Head that is known to be on the remote, or
	// the zero ID.
	Remote git.ID
}

// A Job describes at most one commit to publish.
type Job struct {
	// Check, if not nil, runs while the connection is being established. An error
	// aborts the job.
	Check func() error
	// Build, if not nil, returns a commit with Tree, Author and Message set, or nil
	// if there is nothing to commit.
	Build func(Base) (*git.Commit, error)
	// MayCreate allows creating the branch on a remote that has other branches.
	MayCreate bool
	// IsRepublish pushes the commits that were removed from the remote again, instead
	// of returning ErrRewritten. It requires IsConditional, and implies MayCreate.
	IsRepublish bool
	// Reason is the reflog message.
	Reason string
	// IsConditional makes the commit take effect only if it reaches the remote. It
	// is never saved as an unpushed or a rejected commit, and Build runs again
	// after each lost race. Without a Remote, it runs again if the branch has moved.
	IsConditional bool
	// IsDeferred makes a SharedStore pull, commit, and leave the commit to the next
	// push. Build then runs once and without the commit lock, so it may block.
	IsDeferred bool
	// RejectedRef, if not empty, is the ref that holds an earlier, rejected version
	// of the commit. Another rejection leaves that ref unchanged, which preserves
	// its name and its order.
	RejectedRef string
}

// A Result describes what Publish or Pull did. It is also valid with an error.
type Result struct {
	// Commit is the job's commit after any rebase. Head is the local branch's tip.
	Commit, Head git.ID
	// Pushed reports that the remote contains Head or, in a SharedStore, every
	// commit up to the job's.
	Pushed bool
	// Attempts counts pushes.
	Attempts int
	// Fetched and Published count commits.
	Fetched, Published int
	// Rejected lists the commits that were moved off the branch.
	Rejected []RejectedError
}

// An UnpushedError is a failure to push commits that were saved to Storage.
type UnpushedError struct{ Err error }

func (e *UnpushedError) Error() string { return e.Err.Error() }
func (e *UnpushedError) Unwrap() error { return e.Err }

// Publish updates Storage from the remote and pushes the job's commit together
// with any earlier unpushed commits. An error before the first push has added no
// commit, unless it is an *UnpushedError. If the job's commit is rejected, the
// error is a *RejectedError.
func (p *Publisher) Publish(ctx context.Context, job Job) (Result, error) {
	if store, isShared := p.Storage.(*SharedStore); isShared {
		return (&groupWriter{Publisher: p, ctx: ctx, store: store, job: job}).publishJob()
	}
	o, err := p.startOperation(ctx, job)
	if err != nil {
		return o.Result, err
	}
	defer o.releaseTrackingUpdate()
	if p.Remote == nil {
		err = o.commitLocally()
	} else {
		err = o.commitAndPush()
	}
	if o.jobCommit != nil {
		o.Commit = o.jobCommit.ID
	}
	if job.IsConditional && p.Remote != nil {
		err = o.finishConditionalJob(&o.Result, err)
	}
	return o.Result, err
}

// Pull updates Storage from the remote, rebases the unpushed commits, and returns
// the remote tip. It pushes nothing, and fetches only if the tip has changed.
func (p *Publisher) Pull(ctx context.Context, reason string) (Result, git.ID, error) {
	if store, isShared := p.Storage.(*SharedStore); isShared && p.Remote != nil {
		return p.pullShared(ctx, store, reason)
	}
	return p.pullLocked(ctx, reason)
}

// pullLocked is Pull for a caller that has exclusive use of the tracking ref.
func (p *Publisher) pullLocked(ctx context.Context, reason string) (Result, git.ID, error) {
	o, err := p.startOperation(ctx, Job{Reason: reason})
	if err == nil && p.Remote != nil {
		defer o.releaseTrackingUpdate()
		err = o.fetchAndRebase()
	}
	return o.Result, o.remoteTip, err
}
