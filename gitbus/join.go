package gitbus

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
)

// JoinOptions specify who uses a worktree. An empty field keeps the recorded value.
type JoinOptions struct {
	As              string
	ReceiptMaxWords int
	// Route defaults to [Bus.Upstream] in a checkout. In a project, a Remote, which may
	// be a URL, publishes a local bus, or fetches the bus if the project has none.
	// That fetch defaults to a remote from which git has fetched the bus's branch, or origin.
	Route Route
	// Box is the path of a nova-fuse box. A lockdown in it stops every read, and a
	// quarantine of bus:NAME withholds the text of that sender's notes.
	Box string
	// Force allows a name that another worktree or clone uses, and replacing the recorded name
	// or the remote of a project bus.
	Force bool
}

// Joined is the result of Join.
type Joined struct {
	Settings
	IsProjectBus bool
	// Added is true if Join added the name to the roster, which it does only for a project bus.
	Added bool
	Outcome
}

// Join records which participant uses the bus that [Resolve] returns for dir, and where it publishes.
func Join(ctx context.Context, dir string, options JoinOptions) (Joined, error) {
	if err := fetchMissingStore(ctx, cmp.Or(dir, os.Getenv(BusVariable), "."), options.Route); err != nil {
		return Joined{}, convertError(err, "")
	}
	bus, err := OpenSession(dir)
	if errors.Is(err, ErrNoBus) {
		return Joined{}, newRequestError(CodeNoBus, "", "%v", err)
	} else if err != nil {
		return Joined{}, err
	}
	defer bus.Close()
	return bus.run(func(op *operation) (Joined, error) { return op.join(ctx, options) })
}

// fetchMissingStore fetches the project bus if dir is in a worktree without any bus, from
// route.Remote, else from a remote that is known to have one, else from origin.
func fetchMissingStore(ctx context.Context, dir string, route Route) error {
	_, project, err := locateDirectory(dir)
	if err != nil || project == nil || project.WorkTree == "" || hasStore(project) || isBusCheckout(project) {
		return err
	}
	if route.Remote != "" {
		return fetchStore(ctx, project, route)
	} else if isBusCheckout(project.GetMainWorktree()) {
		return nil
	}
	if route.Remote = findRemoteWithBus(project, route.Branch); route.Remote != "" {
		return fetchStore(ctx, project, route)
	}
	// A shallow or single-branch clone does not show the branch. After a failure, Join reports that there is no bus.
	route.Remote = "origin"
	_ = fetchStore(ctx, project, route)
	return nil
}

// Join is the function [Join] for an open bus, without Force.
func (b *Bus) Join(ctx context.Context, as string, receiptMaxWords int, route Route) (Settings, error) {
	joined, err := b.run(func(op *operation) (Joined, error) {
		return op.join(ctx, JoinOptions{As: as, ReceiptMaxWords: receiptMaxWords, Route: route})
	})
	return joined.Settings, err
}

func (op *operation) join(ctx context.Context, options JoinOptions) (Joined, error) {
	var nameErr, limitErr, boxErr error
	options.Box, boxErr = op.resolveBoxPath(options.Box)
	options.As, nameErr = op.resolveParticipant(options.As)
	options.ReceiptMaxWords, limitErr = op.resolveReceiptMaxWords(options.ReceiptMaxWords)
	if err := errors.Join(nameErr, limitErr, boxErr); err != nil {
		return Joined{}, err
	} else if op.isProjectBus() {
		return op.joinProject(ctx, options)
	}
	settings, err := op.joinCheckout(ctx, options)
	return Joined{Settings: settings}, err
}

func (op *operation) joinCheckout(ctx context.Context, options JoinOptions) (Settings, error) {
	locked, err := op.lockCheckout(ctx)
	if err != nil {
		return Settings{}, err
	}
	defer locked.Close()
	view, err := op.openDiskView(ctx)
	if err != nil {
		return Settings{}, err
	}
	participant, err := view.Roster.FindSender(options.As)
	if invalid, ok := errors.AsType[*RequestError](convertError(err, "")); ok {
		invalid.Reason += " (if the roster changed recently, pull first)"
		return Settings{}, invalid
	} else if err != nil {
		return Settings{}, err
	}
	route, err := op.resolveJoinRoute(options.Route)
	file, fileErr := op.selectConfigFile(participant.Name)
	if err := cmp.Or(err, fileErr); err != nil {
		return Settings{}, err
	}
	settings := Settings{Name: participant.Name, ReceiptMaxWords: options.ReceiptMaxWords, Box: options.Box, Remote: route.Remote, Branch: route.Branch}
	pairs := [][2]string{{"remote", route.Remote}, {"branch", route.Branch}}
	if op.worktree == nil {
		pairs = append(settings.listParticipantPairs(), pairs...)
	} else if err := op.recordParticipant(ctx, view.Roster, settings, options.Force); err != nil {
		return Settings{}, err
	}
	err = locked.RewriteFile(file, func(text string) (string, error) { return config.SetAll(text, "nova", "bus", pairs) })
	return settings, convertError(op.explainWriteError(err), file)
}

func (op *operation) resolveJoinRoute(route Route) (Route, error) {
	route, _ = op.resolveRoute(route) // the upstream may complete it
	if route = op.resolveUpstream(route); route.Remote == "" || route.Branch == "" {
		return route, newRequestError(CodeNoUpstream, "", "cannot determine which remote and branch this checkout tracks")
	} else if err := route.Validate(); err != nil {
		return route, err
	}
	if upstream := op.repo.Config.Get("branch." + route.Branch + ".merge"); upstream != "" && upstream != git.BranchRef(route.Branch) {
		return route, newRequestError(CodeWrongBranch, "", "the branch %s follows %s, and must have the same name as on the remote; switch to one that does", route.Branch, upstream)
	}
	return route, nil
}

// selectConfigFile returns the git config file in which to record the participant name.
func (op *operation) selectConfigFile(name string) (string, error) {
	if op.repo.Config.Bool("extensions.worktreeConfig", false) {
		return filepath.Join(op.repo.GitDir, "config.worktree"), nil
	} else if joined := op.getSetting("name"); op.repo.GitDir != op.repo.CommonDir && joined != "" && joined != name {
		return "", newRequestError(CodeSharedConfig, "", "this worktree shares its git config with a checkout that %s has joined; run git config extensions.worktreeConfig true, and try again", joined)
	}
	return op.repo.GetConfigFile(), nil
}
