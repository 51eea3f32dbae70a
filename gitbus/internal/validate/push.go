package validate

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/receive"
)

// pusherEnvKey is the key of the server's git config that names the environment
// variable with the pusher's account.
const pusherEnvKey = "nova.bus.pusherEnv"

// A PushReport is the result of validating one update of the guarded branch.
type PushReport struct {
	Ref string
	// Commits is the number of commits validated.
	Commits int
	// ByPusher and BySignature report how the commits' authors were authenticated. If
	// both are false, they were not.
	ByPusher, BySignature bool
	// Findings are in the order of their commits.
	Findings []format.Finding
}

// Failures returns the number of findings that reject the push.
func (r *PushReport) Failures() int { return format.CountFailures(r.Findings) }

// PreReceive is the pre-receive hook of the repository in dir, whose config must set
// nova.guard.kind to "bus" and nova.guard.branch. It reads the hook's input and
// validates each commit that the push adds to that branch. It ignores other refs. The
// caller must also reject the push on an error.
func PreReceive(ctx context.Context, dir string, input io.Reader) ([]PushReport, error) {
	push, err := receive.Open(dir, "bus", input)
	if err != nil {
		return nil, err
	}
	defer push.Repo.Close()
	reports := make([]PushReport, len(push.Guarded))
	for i, update := range push.Guarded {
		if reports[i], err = validatePush(ctx, push.Repo, update, os.Getenv); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// validatePush validates update. getenv reads the hook's environment.
func validatePush(ctx context.Context, repo *git.Repo, update receive.Update, getenv func(string) string) (PushReport, error) {
	r := newRangeValidator(&store.TreeReader{Ctx: ctx, Repo: repo, IDCache: &store.IDCache{Repo: repo}}, format.LegacyCutoff{})
	r.pushTime = time.Now()
	err := r.validateUpdate(update, getenv)
	return PushReport{
		Ref: update.Ref, Commits: r.commitCount, Findings: r.findings,
		ByPusher: r.pusher != nil, BySignature: r.policy != nil && r.policy.HasSigners,
	}, err
}

func (r *rangeValidator) validateUpdate(update receive.Update, getenv func(string) string) error {
	if update.New.IsZero() {
		r.failf(update.Old, update.Ref, "the bus's branch cannot be deleted")
		return nil
	}
	if err := r.loadPolicy(update.Old); err != nil {
		return err
	}
	if r.policy.HasRoster {
		if !r.identifyPusher(update, getenv) {
			return nil
		}
		return r.validateRange(update.Ref, update.Old, update.New)
	}
	if err := r.loadPolicy(update.New); err != nil || !r.identifyPusher(update, getenv) {
		return err
	}
	// Authors are authenticated from the next push on.
	r.pusher, r.policy.HasSigners = nil, false
	return r.validateInitialPush(update)
}

// A pusher is the account that the server authenticated, and the author emails that it may push.
type pusher struct {
	account string
	emails  []string
}

// identifyPusher sets r.pusher if the server is configured to identify accounts. It
// adds a finding and returns false if the account is missing or unknown.
func (r *rangeValidator) identifyPusher(update receive.Update, getenv func(string) string) bool {
	setting, isConfigured := r.repo.Config.Lookup(pusherEnvKey)
	if !isConfigured {
		return true
	}
	account := strings.TrimSpace(getenv(setting.Value))
	r.pusher = &pusher{account: account, emails: r.policy.ResolveAccountEmails(account, r.repo.Config)}
	switch {
	case account == "":
		r.failf(update.New, update.Ref, "the pusher is missing: %s names the variable %q, and it is not set; push over a transport that sets it", pusherEnvKey, setting.Value)
	case r.pusher.emails == nil && r.policy.HasRoster:
		r.failf(update.New, update.Ref, "the pusher %.100q is not a sender or keeper of this bus; on the server, %s can map the account to an email", account, policy.FormatAccountKey(account))
	default:
		return true
	}
	return false
}
