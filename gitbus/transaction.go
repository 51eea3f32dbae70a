package gitbus

import (
	"context"
	"path"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/rebase"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/publish"
)

// An Outcome describes the commit and the push of a write. It is valid even if the
// operation also returns an error.
type Outcome struct {
	// Commit is the commit that the operation created, if any.
	Commit   string
	Pushed   bool
	Attempts int
	// Local reports that the bus has no remote, so Pushed does not apply.
	Local bool
	// Notices describe the repairs and normalizations that the operation made.
	Notices []string
	// SetAside lists the commits that were rejected during this operation.
	SetAside []SetAside
}

// A writeStorage is a locked checkout, or a shared store, whose methods lock it as needed.
type writeStorage interface {
	publish.Storage
	ReadJournal(name string) (string, error)
	WriteJournal(name, line string) error
	DeleteJournal(name string) error
	SetRef(name string, commit git.ID, reason string) error
	DeleteRef(name string) error
	RewriteFile(path string, edit func(oldContent string) (string, error)) error
	TakeNotices() []string
	Close()
}

// openStorage opens the repository for writing. The caller must call Close.
func (op *operation) openStorage(ctx context.Context) (writeStorage, error) {
	if op.isSharedStore() {
		return publish.OpenSharedStore(ctx, op.repo), nil
	}
	return op.lockCheckout(ctx)
}

// A transaction is an operation that may write. It holds the write lock of a checkout.
type transaction struct {
	*operation
	// route has no empty field, except for the Remote of a local shared store.
	route   Route
	storage writeStorage
	// shared is nil unless the storage is a shared store.
	shared    *publish.SharedStore
	publisher publish.Publisher
	// cleanLane is the lane that has passed requireClean.
	cleanLane string
}

// beginTransaction resolves route and opens the storage. The caller must call unlock.
func (op *operation) beginTransaction(ctx context.Context, route Route) (*transaction, error) {
	route, err := op.resolveRoute(route)
	if err != nil {
		return nil, err
	}
	storage, err := op.openStorage(ctx)
	if err != nil {
		return nil, err
	}
	tx := &transaction{operation: op, storage: storage}
	tx.shared, _ = storage.(*publish.SharedStore)
	tx.publisher = publish.Publisher{
		Repo: op.repo, Storage: storage, SkipsHooks: route.NoVerify,
		Rules: rebase.Rules{Ctx: ctx, Repo: op.repo, Notify: storage.AddNotice, IsShared: tx.shared != nil},
	}
	if tx.shared != nil {
		tx.publisher.Hooks, err = tx.shared.FindHooks()
	} else if !route.NoVerify {
		tx.publisher.Hooks, err = clienthook.Find(op.repo)
	}
	if err != nil {
		storage.Close()
		return nil, err
	} else if tx.publisher.Hooks != nil {
		tx.publisher.Hooks.Notify = storage.AddNotice
	}
	tx.setRoute(route)
	return tx, nil
}

// setRoute applies a resolved route, except its NoVerify, to later pulls and pushes.
func (tx *transaction) setRoute(route Route) {
	tx.route = route
	tx.publisher.RemoteName, tx.publisher.Branch, tx.publisher.MaxAttempts = route.Remote, route.Branch, route.Attempts
	tx.publisher.Remote = nil
	if !route.NoPush && route.Remote != "" {
		tx.publisher.Remote = publish.GitRemote{Repo: tx.repo, Name: route.Remote, Timeout: route.Timeout}
	}
	if tx.shared != nil {
		tx.shared.ConnectionTimeout = route.Timeout
	}
}

func (tx *transaction) unlock() { tx.storage.Close() }

// A laneJob describes one commit in the lane of one participant.
type laneJob struct {
	// verb identifies the operation in the reflog.
	verb string
	// author returns the participant who commits, or nil if the roster has none.
	author func(*format.Roster) *format.Participant
	// build returns the change to apply to the current bus, or nil for no commit.
	build func(view *store.View, base publish.Base) (*laneChange, error)
	// trailer returns the trailer of the commit. That of a send is valid only after build.
	trailer func() string
}

// A laneChange is the content of a laneJob's commit.
type laneChange struct {
	author *format.Participant
	// files maps each path to its new content. Empty content deletes the file.
	files   map[string][]byte
	subject string
	// nonce is set only for a send.
	nonce string
}

// newAuthorFinder returns the laneJob.author function for the participant as.
func newAuthorFinder(as string) func(*format.Roster) *format.Participant {
	return func(roster *format.Roster) *format.Participant {
		sender, _ := roster.FindSender(as) // laneJob.build reports the error
		return sender
	}
}

// publishJob pulls, commits the change that job builds, and pushes it.
func (tx *transaction) publishJob(ctx context.Context, job laneJob) (publish.Result, error) {
	isDeferred := tx.shared != nil && job.trailer() == format.CursorTrailer
	result, err := tx.runPublisher(ctx, publish.Job{
		Reason: "nova-bus " + job.verb, IsDeferred: isDeferred,
		// The author is usually known before the pull, so the scan overlaps with network latency.
		Check: func() error {
			if tx.shared != nil && !isDeferred {
				return nil
			}
			view, _, err := tx.openHeadView(ctx)
			if err != nil || job.author(view.Roster) == nil {
				return nil //nolint:nilerr // Build reports the error
			} else if isDeferred { // two advances of one reader must not announce the same note
				return tx.shared.HoldNamedLock(job.author(view.Roster).Lane)
			}
			return tx.requireClean(job.author(view.Roster).Lane)
		},
		Build: func(base publish.Base) (*git.Commit, error) {
			view, err := tx.openCommitView(ctx, base.Head)
			if err != nil {
				return nil, err
			}
			change, err := job.build(view, base)
			if change == nil || err != nil {
				return nil, err
			}
			if err := tx.requireClean(change.author.Lane); err != nil {
				return nil, err
			}
			message := format.RenderCommitMessage(change.author.Slug()+": "+change.subject, job.trailer(), change.nonce)
			return tx.buildCommit(base, store.NewAuthor(change.author), change.files, message)
		},
	})
	if err != nil || !result.Commit.IsZero() {
		return result, err
	}
	// An unpushed commit may already contain the job's change. If it was rejected, the job fails too.
	for i, rejection := range result.Rejected {
		if trailer, _ := format.ParseTrailer(rejection.Commit.Message); trailer == job.trailer() {
			result.Commit = rejection.Commit.ID
			return result, &result.Rejected[i]
		}
	}
	return result, nil
}

func (tx *transaction) buildCommit(base publish.Base, author git.Person, files map[string][]byte, message string) (*git.Commit, error) {
	edits := git.Edits{}
	for path, content := range files {
		// A filter may encrypt the file, so skipping it would publish plaintext.
		if filter, err := tx.findFilter(base.Tree, path); err != nil {
			return nil, err
		} else if filter != "" {
			return nil, &Refused{Code: CodeFiltered, Reason: "git would pass " + path + " through the filter " + filter +
				", which this tool cannot run; remove the filter attribute from the bus's files"}
		}
		edits[path] = rebase.StageBlob(tx.repo, content)
	}
	tree, err := tx.repo.EditTree(base.Tree, edits)
	return &git.Commit{Tree: tree, Author: author, Message: message}, err
}

// findFilter returns the git filter that a checkout applies to path, or "".
func (tx *transaction) findFilter(tree git.ID, path string) (string, error) {
	if locked, isCheckout := tx.storage.(*checkout.Checkout); isCheckout {
		return locked.FindFilter(tree, path)
	}
	return "", nil
}

// requireClean returns an error if lane, the roster or .gitattributes has uncommitted changes.
func (tx *transaction) requireClean(lane string) error {
	locked, isCheckout := tx.storage.(*checkout.Checkout)
	if !isCheckout || lane == tx.cleanLane {
		return nil
	}
	head, err := tx.repo.ReadRef("HEAD")
	if err != nil {
		return err
	}
	tree, err := tx.repo.ReadTreeID(head)
	if err != nil {
		return err
	}
	tx.cleanLane = lane
	isTemporaryFile := func(name string) bool {
		return format.ClassifyLaneFile(name) == format.RoleIgnored && (name[0] == '.' || path.Ext(name) == ".tmp")
	}
	return locked.RequireClean(tree, isTemporaryFile, lane, format.RosterFile, format.AttributesFile)
}

// buildOutcome converts result, and takes the notices collected so far.
func (tx *transaction) buildOutcome(result publish.Result) Outcome {
	outcome := Outcome{Pushed: result.Pushed, Attempts: result.Attempts, Local: tx.route.Remote == "", Notices: tx.storage.TakeNotices()}
	if !result.Commit.IsZero() {
		outcome.Commit = result.Commit.String()
	}
	for _, rejection := range result.Rejected {
		rejected := describeRejectedCommit(rejection.Ref, rejection.Commit)
		if rejection.Commit.ID != result.Commit { // otherwise the operation's error has the transcript
			rejected.Transcript = rejection.Cause.Transcript
		}
		outcome.SetAside = append(outcome.SetAside, rejected)
	}
	return outcome
}
