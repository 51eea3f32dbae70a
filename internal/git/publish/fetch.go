package publish

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// ErrRewritten means that the remote branch no longer contains a commit that it
// contained earlier.
var ErrRewritten = errors.New("its history was rewritten")

// ErrNoBranch means that the remote has branches, but not Publisher.Branch.
var ErrNoBranch = errors.New("no branch")

// replicaRetryDelays are the delays before each read that may show a newer tip.
var replicaRetryDelays = []time.Duration{0, 100 * time.Millisecond, 200 * time.Millisecond, 400 * time.Millisecond}

func (o *operation) fetchAndRebase() error {
	if err := o.openConnection(transport.UploadPack); err != nil {
		return err
	}
	err := o.fetchTip()
	if o.connection.Close(); err != nil {
		return err
	}
	divergence, err := o.Repo.FindDivergence(o.Head, o.remoteTip)
	if err != nil {
		return err
	}
	// A branch that is only ahead needs no rebase, so it may contain foreign commits.
	if o.pending = divergence.Left; len(divergence.Right) > 0 || o.AcceptRewrite {
		if err := o.loadPending(); err != nil {
			return err
		}
	}
	return o.updateLocalRefs()
}

// fetchTip updates remoteTip, and fetches the commits that are missing locally.
func (o *operation) fetchTip() error {
	state, err := o.connection.ReadTip(o.ctx)
	if err != nil {
		return err
	}
	tip := state.Tip
	if tip.IsZero() && state.HasBranches && !o.job.MayCreate && !o.job.IsRepublish {
		return fmt.Errorf("%s has %w %s, and creating it would publish to a branch that no participant reads", transport.DescribeRemote(o.Repo, o.RemoteName), ErrNoBranch, o.Branch)
	}
	if tip == o.remoteTip {
		return nil
	}
	if !tip.IsZero() && !o.isLocalCommit(tip) {
		if tip, err = o.connection.Fetch(o.ctx, FetchRequest{Tip: tip, KnownTip: o.remoteTip, ListHaves: o.listHaves}); err != nil {
			return err
		}
	}
	divergence, err := o.Repo.FindDivergence(o.remoteTip, tip)
	if err != nil {
		return err
	}
	if len(divergence.Left) > 0 && !o.job.IsRepublish {
		if len(divergence.Right) == 0 && !tip.IsZero() && o.isReplicaLagging(tip) {
			return o.ctx.Err()
		} else if len(divergence.Right) == 0 && !o.AcceptRewrite && o.endpoint.IsReplica {
			return nil // the replica does not have the branch yet
		}
		if !o.AcceptRewrite || tip.IsZero() {
			return o.newRewrittenError(o.remoteTip)
		}
	}
	if o.remoteTip = tip; !o.isLocalCommit(tip) {
		o.Fetched += len(divergence.Right)
	}
	return nil
}

// isReplicaLagging reports whether staleTip, an ancestor of remoteTip, came from a
// replica that lacks the latest push. Otherwise the branch was reset. It asks the
// push service, which a forge serves from the primary, or else asks again.
func (o *operation) isReplicaLagging(staleTip git.ID) bool {
	if o.endpoint.IsReplica && !o.AcceptRewrite {
		return true
	}
	primary := o.connection
	if o.service != transport.ReceivePack {
		if connection, err := o.Remote.Connect(o.ctx, o.Branch, transport.ReceivePack); err == nil {
			defer connection.Close()
			primary = connection
		}
	}
	for _, delay := range replicaRetryDelays {
		select {
		case <-time.After(delay):
		case <-o.ctx.Done():
			return true
		}
		state, err := primary.ReadTip(o.ctx)
		if err != nil {
			primary = o.connection // the user may lack push permission
		} else if state.Tip != staleTip {
			// A tip that is not in this repository is newer than any that it knows.
			if isAncestor, err := o.Repo.IsAncestor(state.Tip, o.remoteTip); err != nil || !isAncestor || state.Tip == o.remoteTip {
				return true
			}
		}
	}
	return false
}

// isLocalCommit reports whether id is the local tip or a pending commit. The mere
// presence of an object would not prove that its history is complete.
func (o *operation) isLocalCommit(id git.ID) bool {
	return id == o.Head || slices.ContainsFunc(o.pending, func(commit *git.Commit) bool { return commit.ID == id })
}

func (o *operation) newRewrittenError(removed git.ID) error {
	return fmt.Errorf("branch %s of %s no longer contains commit %.12s: %w", o.Branch, o.endpoint.Name, removed, ErrRewritten)
}

// listHaves returns local commits that the remote may also have, newest first.
func (o *operation) listHaves() []git.ID {
	const maxDepth = 16
	var haves []git.ID
	for _, id := range []git.ID{o.remoteTip, o.Head} {
		for depth := 0; depth < maxDepth && !id.IsZero() && !slices.Contains(haves, id); depth++ {
			commit, err := o.Repo.ReadCommit(id)
			if err != nil {
				break // the remote will send the missing commit
			}
			haves, id = append(haves, id), commit.Parent()
		}
	}
	return haves
}
