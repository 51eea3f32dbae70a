package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/rebase"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/publish"
)

// Synced is the result of Sync, AcceptRewrite, Republish and Retry. Its Commit is the tip of the branch.
type Synced struct {
	// Pulled and Published are numbers of commits.
	Pulled, Published int
	// Remaining lists the other rejected commits after a successful Retry.
	Remaining []SetAside
	Outcome
}

// Sync pulls, publishes the unpushed commits that this package created, and retries
// those that the remote rejected earlier. It returns a *Failed while any commit is
// undelivered. A commit that a local hook rejected requires Retry or Drop.
func (b *Bus) Sync(ctx context.Context, route Route) (Synced, error) {
	return b.run(func(op *operation) (Synced, error) { return op.syncBranch(ctx, route, false) })
}

// AcceptRewrite is Sync after commits were removed from the remote. It removes them
// from this checkout too, and keeps the commits that were never pushed.
func (b *Bus) AcceptRewrite(ctx context.Context, route Route) (Synced, error) {
	return b.run(func(op *operation) (Synced, error) {
		synced, err := op.syncBranch(ctx, route, true)
		if op.repo != nil { // the branch may have moved despite an error
			err = cmp.Or(err, store.RemoveCaches(op.repo))
		}
		return synced, err
	})
}

// Republish is the opposite of AcceptRewrite. It publishes the commits that were removed
// from the remote again, and creates the branch if that was deleted.
func (b *Bus) Republish(ctx context.Context, route Route) (Synced, error) {
	return b.run(func(op *operation) (Synced, error) {
		route.NoPush = false
		tx, err := op.beginTransaction(ctx, route)
		if err != nil {
			return Synced{}, err
		}
		defer tx.unlock()
		result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus sync --republish", IsConditional: true, IsRepublish: true})
		return tx.buildSynced(result), convertError(err, tx.route.Branch)
	})
}

func (op *operation) syncBranch(ctx context.Context, route Route, acceptRewrite bool) (Synced, error) {
	route.NoPush = false
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return Synced{}, err
	}
	defer tx.unlock()
	const reason = "nova-bus sync"
	// Pull separately, so that a user without push permission can sync.
	puller := tx.publisher
	puller.AcceptRewrite = acceptRewrite
	result, tip, err := puller.Pull(ctx, reason)
	if result.Pushed = err == nil; err == nil && result.Head != tip && tx.publisher.Remote != nil {
		var published publish.Result
		published, err = tx.runPublisher(ctx, publish.Job{Reason: reason})
		addResult(&result, published)
	}
	var undelivered []SetAside
	if err == nil {
		undelivered, err = tx.retryRejectedCommits(ctx, &result)
	}
	synced := tx.buildSynced(result)
	if err != nil {
		return synced, convertError(err, tx.route.Branch)
	}
	if synced.SetAside, synced.Pushed = undelivered, len(undelivered) == 0 && !synced.Local; len(undelivered) == 0 {
		return synced, nil
	}
	return synced, tx.newUndeliveredError(len(undelivered))
}

// Retry rebases the rejected commit with the given name onto the remote tip, and publishes it.
func (b *Bus) Retry(ctx context.Context, name string, route Route) (Synced, error) {
	return b.run(func(op *operation) (Synced, error) {
		tx, err := op.beginTransaction(ctx, route)
		if err != nil {
			return Synced{}, err
		}
		defer tx.unlock()
		rejected, err := op.findRejectedCommit(name)
		if err != nil {
			return Synced{}, err
		}
		result, err := tx.retryCommit(ctx, rejected)
		synced := tx.buildSynced(result)
		if err != nil {
			return synced, convertError(err, rejected.Ref)
		} else if len(synced.SetAside) > 0 {
			return synced, tx.newUndeliveredError(len(synced.SetAside))
		}
		synced.Remaining, err = op.describeRejectedCommits()
		return synced, err
	})
}

func (tx *transaction) newUndeliveredError(count int) error {
	return newFailed(Fault{Code: CodeUndelivered, Place: tx.route.Branch,
		Reason: fmt.Sprintf("%d undelivered commit(s) are kept under %s; all others are published", count, publish.RejectedRefPrefix)})
}

func (tx *transaction) buildSynced(result publish.Result) Synced {
	synced := Synced{Pulled: result.Fetched, Published: result.Published, Outcome: tx.buildOutcome(result)}
	if !result.Head.IsZero() {
		synced.Commit = result.Head.String()
	}
	return synced
}

// addResult adds the result of a later publish to total.
func addResult(total *publish.Result, next publish.Result) {
	total.Head, total.Pushed = cmp.Or(next.Head, total.Head), next.Pushed
	total.Attempts += next.Attempts
	total.Fetched += next.Fetched
	total.Published += next.Published
	total.Rejected = append(total.Rejected, next.Rejected...)
}

// retryRejectedCommits retries, oldest first, the commits that were rejected in an
// earlier operation. It adds the results to total, and returns the commits that
// remain undelivered.
func (tx *transaction) retryRejectedCommits(ctx context.Context, total *publish.Result) ([]SetAside, error) {
	commits, err := tx.listRejectedCommits()
	if err != nil || len(commits) == 0 {
		return nil, err
	}
	findRejection := func(ref string) int {
		return slices.IndexFunc(total.Rejected, func(rejection publish.RejectedError) bool { return rejection.Ref == ref })
	}
	var blocked []*git.Commit
	for _, rejected := range commits {
		if rejected.isHeld() || findRejection(rejected.Ref) >= 0 {
			blocked = append(blocked, rejected.commit)
		}
	}
	for _, rejected := range commits {
		switch commit := rejected.commit; {
		case isCursorCommit(commit):
			err = tx.storage.DeleteRef(rejected.Ref)
		case slices.ContainsFunc(blocked, func(other *git.Commit) bool { return other == commit || tx.publisher.Rules.DependsOn(commit, other) }):
			blocked = append(blocked, commit)
		default:
			var result publish.Result
			result, err = tx.retryCommit(ctx, rejected)
			addResult(total, result)
			if format.IsErrorType[*publish.RejectedError](err) {
				blocked, err = append(blocked, commit), nil
			} else if format.IsErrorType[*clienthook.RejectedError](err) || format.IsErrorType[*rebase.ConflictError](err) {
				tx.storage.AddNotice(fmt.Sprintf("%s was not retried: %v", rejected.Name, err))
				blocked, err = append(blocked, commit), nil
			}
		}
		if err != nil {
			return nil, err
		}
	}
	undelivered, err := tx.describeRejectedCommits()
	for i := range undelivered {
		if index := findRejection(undelivered[i].Ref); index >= 0 {
			undelivered[i].Transcript = total.Rejected[index].Cause.Transcript
		}
	}
	return undelivered, err
}

// isCursorCommit reports whether commit moves a cursor. Such a commit is never
// retried: it may count a rejected reply as sent, and the next advance replaces it.
func isCursorCommit(commit *git.Commit) bool {
	trailer, _ := format.ParseTrailer(commit.Message)
	return trailer == format.CursorTrailer
}

func (tx *transaction) retryCommit(ctx context.Context, rejected rejectedCommit) (publish.Result, error) {
	result, err := tx.runPublisher(ctx, publish.Job{Reason: "nova-bus sync --retry", RejectedRef: rejected.Ref, Build: func(base publish.Base) (*git.Commit, error) {
		if isCursorCommit(rejected.commit) {
			return nil, nil
		}
		rebased, err := tx.publisher.Rules.RebaseCommit(rejected.commit, base.Head)
		if err != nil || rebased.Tree == base.Tree {
			return nil, err
		}
		return rebased, nil
	}})
	// Delete the ref only if the commit is now on the remote, on the branch or under another ref.
	isUnderSameRef := slices.ContainsFunc(result.Rejected, func(rejection publish.RejectedError) bool { return rejection.Ref == rejected.Ref })
	hasMoved := !isUnderSameRef && (err == nil || format.IsErrorType[*publish.UnpushedError](err) || format.IsErrorType[*publish.RejectedError](err))
	if !hasMoved && format.IsErrorType[*clienthook.RejectedError](err) && !rejected.isHeld() {
		if err := tx.storage.SetRef(publish.GetHeldRef(rejected.commit.ID), rejected.commit.ID, "rejected by a local hook"); err != nil {
			return result, err
		}
		hasMoved = true
	}
	if hasMoved {
		if err := tx.storage.DeleteRef(rejected.Ref); err != nil {
			return result, err
		}
	}
	return result, err
}
