package publish

import (
	"context"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// A GitRemote is a Remote that is reached through git's pack protocol.
type GitRemote struct {
	Repo *git.Repo
	// Name is the name of a configured remote, or a URL.
	Name string
	// Timeout limits each protocol session.
	Timeout time.Duration
	// Shallow limits the first fetch to the tip commit.
	Shallow bool
}

// Connect implements Remote. A connection for pushing to a local path holds the
// push lock of that path until it is closed.
func (r GitRemote) Connect(ctx context.Context, branch string, service transport.Service) (Connection, error) {
	pushAddress, err := transport.FindRemote(r.Repo, r.Name, true, r.Timeout)
	if err != nil {
		return nil, err
	}
	c := &gitConnection{address: pushAddress, ref: git.BranchRef(branch), service: service, timeout: r.Timeout, isShallow: r.Shallow}
	if service == transport.ReceivePack {
		for _, address := range pushAddress.ListMirrors() {
			c.mirrors = append(c.mirrors, gitMirror{address: address, timeout: r.Timeout})
		}
		c.releaseLock = acquirePushLock(ctx, pushAddress.LocalPath(), r.Timeout)
	} else if c.address, err = transport.FindRemote(r.Repo, r.Name, false, r.Timeout); err != nil {
		return nil, err
	}
	c.repo, c.trackingRef = r.Repo, selectTrackingRef(r.Repo, r.Name, branch)
	c.canSkipAdvertisement = service == transport.ReceivePack && pushAddress.HasManyRefs()
	c.isReplica = *c.address != *pushAddress
	if err := c.openSession(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// A gitMirror is an additional push address of a GitRemote.
type gitMirror struct {
	address *transport.Remote
	timeout time.Duration
}

// Connect leaves dialing to ReadTip, so that a failure can be reported with the
// mirror's name.
func (m gitMirror) Connect(_ context.Context, branch string, service transport.Service) (Connection, error) {
	return &gitConnection{address: m.address, ref: git.BranchRef(branch), service: service, timeout: m.timeout}, nil
}

// A gitConnection implements Connection with a sequence of protocol sessions,
// each of which serves one ref advertisement and then one fetch or push.
type gitConnection struct {
	address              *transport.Remote
	mirrors              []Remote
	ref                  string
	service              transport.Service
	timeout              time.Duration
	isShallow, isReplica bool
	releaseLock          func()
	// canSkipAdvertisement allows the next ReadTip to use readTipFromUploadPack.
	canSkipAdvertisement bool
	repo                 *git.Repo
	trackingRef          string

	// session is nil when none is open.
	session *transport.Session
	// activeAt is when the session was opened, or when it read the tip.
	activeAt   time.Time
	hasReadTip bool
}

func (c *gitConnection) Describe() Endpoint {
	return Endpoint{Name: c.address.String(), URL: c.address.URL(), IsReplica: c.isReplica, Mirrors: c.mirrors}
}

func (c *gitConnection) openSession(ctx context.Context) (err error) {
	c.closeSession()
	c.session, err = c.address.Dial(ctx, c.service)
	c.activeAt = time.Now()
	return err
}

func (c *gitConnection) closeSession() {
	if c.session != nil {
		c.session.Close()
	}
	c.session, c.hasReadTip = nil, false
}

func (c *gitConnection) ReadTip(ctx context.Context) (RemoteState, error) {
	if c.canSkipAdvertisement {
		c.canSkipAdvertisement = false
		if tip, err := c.readTipFromUploadPack(ctx); err != nil || !tip.IsZero() {
			return RemoteState{Tip: tip, HasBranches: true}, err
		}
	}
	if c.session == nil || c.hasReadTip {
		if err := c.openSession(ctx); err != nil {
			return RemoteState{}, err
		}
	}
	tip, err := c.session.ReadTip(c.ref)
	if err != nil {
		c.closeSession()
		return RemoteState{}, err
	}
	c.activeAt, c.hasReadTip = time.Now(), true
	return RemoteState{Tip: tip, HasBranches: c.session.HasBranches()}, nil
}

// readTipFromUploadPack lists one ref, where receive-pack would list all. A replica may
// serve the request, so it returns the zero ID for a tip that may be older than the
// tracking ref. Any other outdated tip only fails the push.
func (c *gitConnection) readTipFromUploadPack(ctx context.Context) (git.ID, error) {
	session, err := c.address.Dial(ctx, transport.UploadPack)
	if err != nil {
		return git.ID{}, err
	}
	defer session.Close()
	tip, err := session.ReadTip(c.ref)
	if err != nil {
		return git.ID{}, err
	}
	if _, err := c.repo.ReadCommit(tip); err != nil {
		return tip, nil // a commit that is missing locally is new
	}
	if trackedTip, err := c.repo.ReadRef(c.trackingRef); err == nil && trackedTip == tip {
		return tip, nil
	}
	return git.ID{}, nil
}

func (c *gitConnection) Fetch(ctx context.Context, request FetchRequest) (git.ID, error) {
	if c.address.CopyLocalCommits(ctx, request.KnownTip, request.Tip) {
		return request.Tip, nil
	}
	session := c.session
	if c.service == transport.UploadPack && session != nil {
		defer c.closeSession()
	} else {
		// A receive-pack session stays open for the push that follows.
		var err error
		if session, err = c.address.Dial(ctx, transport.UploadPack); err != nil {
			return git.ID{}, err
		}
	}
	fetch := transport.FetchRequest{Ref: c.ref, Tip: request.Tip, IsShallow: c.isShallow && request.KnownTip.IsZero()}
	if !fetch.IsShallow {
		fetch.Haves = request.ListHaves()
	}
	return session.Fetch(fetch)
}

// Push is one HTTP request if no ReadTip precedes it and the capabilities are cached.
func (c *gitConnection) Push(ctx context.Context, oldID git.ID, commits []*git.Commit) error {
	// A session that sat idle, for example during slow hooks, has used up too much
	// of its timeout.
	if c.session == nil || time.Since(c.activeAt) >= c.timeout/4 {
		if err := c.openSession(ctx); err != nil {
			return err
		}
	}
	defer c.closeSession()
	c.canSkipAdvertisement = false // only receive-pack shows reliably whether a failed push was applied
	return c.session.Push(c.ref, oldID, commits)
}

func (c *gitConnection) Close() {
	if c.releaseLock != nil {
		c.releaseLock()
		c.releaseLock = nil
	}
	c.closeSession()
}
