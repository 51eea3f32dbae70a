package publish

import (
	"context"
	"errors"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// Prefetch performs the network I/O of a Pull. It moves no ref and does not use
// Storage, so it needs no lock. A Pull on the same Repo with the returned Remote
// then completes without network I/O. isCurrent reports that it would change nothing.
func (p *Publisher) Prefetch(ctx context.Context) (fetched Remote, isCurrent bool, err error) {
	o := &operation{Publisher: p, ctx: ctx}
	if o.trackedTip, err = p.Repo.ReadRef(p.getTrackingRef()); err != nil {
		return nil, false, err
	}
	if o.Head, err = p.Repo.ReadRef(git.BranchRef(p.Branch)); err != nil {
		return nil, false, err
	}
	o.remoteTip, o.job.MayCreate = o.trackedTip, IsSharedStore(p.Repo) && o.trackedTip.IsZero()
	if err := o.openConnection(transport.UploadPack); err != nil {
		return nil, false, err
	}
	err = o.fetchTip()
	if o.connection.Close(); err != nil {
		return nil, false, err
	}
	divergence, err := p.Repo.FindDivergence(o.Head, o.remoteTip)
	if err != nil {
		return nil, false, err
	}
	fetched = &prefetchedRemote{repo: p.Repo, endpoint: o.endpoint, trackingRef: p.getTrackingRef(), trackedTip: o.trackedTip, tip: o.remoteTip}
	return fetched, o.remoteTip == o.trackedTip && len(divergence.Right) == 0, nil
}

// A prefetchedRemote is a Remote and a Connection that replays the result of Prefetch.
type prefetchedRemote struct {
	repo        *git.Repo
	endpoint    Endpoint
	trackingRef string
	// trackedTip is the value of trackingRef before tip was fetched.
	trackedTip, tip git.ID
}

func (r *prefetchedRemote) Connect(context.Context, string, transport.Service) (Connection, error) {
	return r, nil
}

func (r *prefetchedRemote) Describe() Endpoint { return r.endpoint }

// ReadTip returns the fetched tip, unless another process has since recorded one
// that is not its ancestor. The fetched tip would then look like a rewrite of history.
func (r *prefetchedRemote) ReadTip(context.Context) (RemoteState, error) {
	trackedTip, err := r.repo.ReadRef(r.trackingRef)
	if err != nil || trackedTip == r.trackedTip {
		return RemoteState{Tip: r.tip}, err
	}
	divergence, err := r.repo.FindDivergence(trackedTip, r.tip)
	if err != nil || len(divergence.Left) > 0 {
		return RemoteState{Tip: trackedTip}, err
	}
	return RemoteState{Tip: r.tip}, nil
}

func (r *prefetchedRemote) Fetch(_ context.Context, request FetchRequest) (git.ID, error) {
	return request.Tip, nil
}

func (r *prefetchedRemote) Push(context.Context, git.ID, []*git.Commit) error {
	return errors.ErrUnsupported
}

func (r *prefetchedRemote) Close() {}
