package gitbus

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/publish"
	"gitnova/internal/git/transport"
)

// A storeRemote is a remote of the project, or a URL. A URL gets a name in the store's
// own config, derived from it so that each URL has its own tracking ref.
type storeRemote struct{ name, url string }

func (r storeRemote) String() string { return cmp.Or(transport.Redact(r.url), r.name) }

// getRecordedRemote returns the remote of the store, whose name is empty for a local bus.
func (op *operation) getRecordedRemote() storeRemote {
	remote := storeRemote{name: op.getSetting("remote")}
	if strings.HasPrefix(remote.name, transport.URLRemotePrefix) {
		remote.url = op.getRemoteURL(remote)
	}
	return remote
}

func (op *operation) getRemoteURL(remote storeRemote) string {
	return cmp.Or(remote.url, op.repo.Config.Get("remote."+remote.name+".url"))
}

// parseRemote converts the name of a remote, a URL, or a path from the current directory.
func (op *operation) parseRemote(text string) (storeRemote, error) {
	if op.getRemoteURL(storeRemote{name: text}) != "" {
		return storeRemote{name: text}, nil
	}
	if _, err := os.Stat(text); err == nil {
		if text, err = filepath.Abs(text); err != nil {
			return storeRemote{}, err
		}
	} else if !strings.Contains(text, ":") || text[0] == '-' {
		return storeRemote{}, newRequestError(CodeInvalidValue, FieldRemote, "%.100q is not a remote of this project, a URL or an existing path", transport.Redact(text))
	}
	return storeRemote{name: transport.URLRemotePrefix + git.HashBlob([]byte(text)).String()[:12], url: text}, nil
}

// selectRemote makes route.Remote usable by op without recording it, and resolves route.
func (op *operation) selectRemote(route Route) (storeRemote, Route, error) {
	remote, err := op.parseRemote(route.Remote)
	if err != nil {
		return remote, route, err
	}
	if op.getRemoteURL(storeRemote{name: remote.name}) == "" {
		op.repo.Config = append(op.repo.Config, config.Setting{Key: "remote." + remote.name + ".url", Value: remote.url})
	}
	op.repo.Config = append(op.repo.Config, config.Setting{Key: settingPrefix + "remote", Value: remote.name})
	route.Remote = remote.name
	route, err = op.resolveRoute(route)
	return remote, route, err
}

func (op *operation) recordRemote(ctx context.Context, remote storeRemote) error {
	writer, err := gitdir.Open(ctx, op.repo)
	if err != nil {
		return err
	}
	defer writer.Close()
	return writer.RewriteFile(op.repo.GetConfigFile(), func(text string) (_ string, err error) {
		if remote.url != "" {
			if text, err = config.SetAll(text, "remote", remote.name, [][2]string{{"url", remote.url}}); err != nil {
				return "", err
			}
		}
		return config.SetAll(text, "nova", "bus", [][2]string{{"remote", remote.name}})
	})
}

// publishStore pushes the whole bus to route.Remote, and records that remote only if it succeeds.
// With mayReplace, a different bus on the remote replaces a store that has not been used.
func (op *operation) publishStore(ctx context.Context, route Route, mayReplace bool) (Outcome, error) {
	remote, route, err := op.selectRemote(route)
	if err != nil {
		return Outcome{}, err
	}
	tx, err := op.beginTransaction(ctx, route)
	if err != nil {
		return Outcome{}, err
	}
	var result publish.Result
	isNewBranch, err := tx.checkRemoteBranch(ctx, remote, mayReplace)
	if err == nil {
		result, err = tx.runPublisher(ctx, publish.Job{Reason: "nova-bus publish", MayCreate: true})
	}
	outcome := tx.buildOutcome(result)
	if tx.unlock(); err != nil {
		return outcome, convertError(err, remote.String())
	}
	if isNewBranch {
		outcome.Notices = append(outcome.Notices, fmt.Sprintf("the bus is now the branch %s of %s; anyone who can read that repository can read every note", route.Branch, remote))
	}
	return outcome, op.recordRemote(ctx, remote)
}

// checkRemoteBranch returns an error if the remote has the branch of tx with a
// history that is unrelated to this bus, such as the project's code or another bus.
func (tx *transaction) checkRemoteBranch(ctx context.Context, remote storeRemote, mayReplace bool) (isNewBranch bool, err error) {
	route := tx.route
	connection, err := publish.GitRemote{Repo: tx.repo, Name: route.Remote, Timeout: route.Timeout}.Connect(ctx, route.Branch, transport.UploadPack)
	if err != nil {
		return false, err
	}
	defer connection.Close()
	state, err := connection.ReadTip(ctx)
	if err != nil || state.Tip.IsZero() {
		return true, err
	}
	head, headErr := tx.repo.ReadRef("HEAD")
	tip, err := connection.Fetch(ctx, publish.FetchRequest{Tip: state.Tip, ListHaves: func() []git.ID { return []git.ID{head} }})
	if err := cmp.Or(headErr, err); err != nil {
		return false, err
	}
	if divergence, err := tx.repo.FindDivergence(head, tip); err != nil || !divergence.Base.IsZero() {
		return false, err
	}
	reason := "is not a bus; name another branch"
	if _, err := tx.openCommitView(ctx, tip); err == nil {
		reason = "has a different " + format.RosterFile + " and history; name another branch, or use that bus by running join with this remote in a clone that has no bus"
		if mayReplace {
			if isReplaced, err := tx.replaceUnusedBus(ctx, tip); isReplaced || err != nil {
				return false, err
			}
			reason = "is a different bus, and this clone's own has notes or reservations; name another branch, or move " + tx.dir + " away and run join again"
		}
	}
	return false, &Refused{Code: CodeUnrelated, Reason: fmt.Sprintf("the branch %s of %s exists, and %s", route.Branch, remote, reason)}
}

// renameBranch makes branch the branch of a store. The old ref remains, so a concurrent read still resolves HEAD.
func (op *operation) renameBranch(ctx context.Context, branch string) error {
	writer, err := gitdir.Open(ctx, op.repo)
	if err != nil {
		return err
	}
	defer writer.Close()
	head, err := op.repo.ReadRef("HEAD")
	if err != nil {
		return err
	}
	update, err := writer.PrepareRef(git.BranchRef(branch), head)
	if err != nil {
		return err
	}
	defer update.Release()
	if err := update.Commit("nova-bus join"); err != nil {
		return err
	}
	op.repo.Config = append(op.repo.Config, config.Setting{Key: settingPrefix + "branch", Value: branch})
	return writer.RewriteFile(op.repo.RefFile("HEAD"), func(string) (string, error) { return string(git.FormatHead(branch)), nil })
}
