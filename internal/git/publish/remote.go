package publish

import (
	"context"

	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// A Remote provides connections to another repository. [GitRemote] implements it.
type Remote interface {
	// Connect returns a connection to branch for one Publish (transport.ReceivePack)
	// or one Pull (transport.UploadPack). It does not wait for the server's reply,
	// so local work overlaps the handshake. It may return a connection that an
	// earlier caller closed, as a pool does.
	Connect(ctx context.Context, branch string, service transport.Service) (Connection, error)
}

// A Connection reads and updates one remote branch. It serves any number of
// requests, also after one has failed, and is used by one goroutine at a time.
// A failure of the network or the server is a *transport.Error.
type Connection interface {
	// Describe returns the address of the connection.
	Describe() Endpoint
	// ReadTip asks the remote for the current state of the branch.
	ReadTip(ctx context.Context) (RemoteState, error)
	// Fetch adds the commits of the branch to the local repository, and returns the
	// tip that it fetched. That differs from request.Tip if the branch has moved.
	Fetch(ctx context.Context, request FetchRequest) (git.ID, error)
	// Push moves the branch from oldID to the last of commits, or fails if it is
	// not at oldID. The commits are all that oldID lacks, parents first.
	Push(ctx context.Context, oldID git.ID, commits []*git.Commit) error
	// Close releases the connection and any lock that it holds. It is idempotent.
	Close()
}

// An Endpoint describes the address of a Connection.
type Endpoint struct {
	// Name identifies the remote in messages, and contains no credentials.
	Name string
	// URL is passed to the pre-push hook, and may contain credentials.
	URL string
	// IsReplica reports that pushes go to another address, which may be ahead.
	IsReplica bool
	// Mirrors are the additional addresses that receive every push.
	Mirrors []Remote
}

// RemoteState is the result of Connection.ReadTip.
type RemoteState struct {
	// Tip is the zero ID if the branch does not exist.
	Tip git.ID
	// HasBranches reports whether the remote has any branch.
	HasBranches bool
}

// A FetchRequest is the argument of Connection.Fetch.
type FetchRequest struct {
	// Tip is the result of the last ReadTip. KnownTip is an earlier tip whose
	// history is already in the local repository, or the zero ID.
	Tip, KnownTip git.ID
	// ListHaves returns local commits that the remote may also have.
	ListHaves func() []git.ID
}
