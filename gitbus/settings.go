package gitbus

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/transport"
)

// The defaults of a Route.
const (
	DefaultAttempts = 25
	DefaultTimeout  = time.Minute
)

// A Route specifies where and how a checkout publishes.
type Route struct {
	// Remote and Branch default to the values that Join recorded.
	Remote, Branch string
	// Attempts limits the number of pushes when other writers win the race, and
	// Timeout limits each connection. Zero selects the default.
	Attempts int
	Timeout  time.Duration
	// NoPush only commits. A later write, or Sync, publishes the commit.
	NoPush bool
	// NoVerify skips the user's pre-commit, commit-msg and pre-push hooks.
	NoVerify bool
}

// Validate returns a *RequestError for each invalid field. Empty fields are valid.
func (r Route) Validate() error {
	var problems []error
	requireName := func(field Field, name string, isValidRef bool) {
		if name != "" && (!format.IsWord(name, "._/-") || name[0] == '-' || !isValidRef) {
			problems = append(problems, newRequestError(CodeInvalidValue, field,
				"%.100q is not a name of letters, digits and ._/- that git allows, with no leading dash", transport.Redact(name)))
		}
	}
	requireName(FieldBranch, r.Branch, git.IsValidRef(git.BranchRef(r.Branch)))
	requireName(FieldRemote, r.Remote, true)
	if r.Attempts < 0 {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldAttempts, "must not be negative, got %d", r.Attempts))
	}
	if r.Timeout < 0 {
		problems = append(problems, newRequestError(CodeInvalidValue, FieldConnectionTimeout, "must not be negative, got %v", r.Timeout))
	}
	return errors.Join(problems...)
}

// Settings are the values that Join recorded under nova.bus. A value that is not
// recorded is zero.
type Settings struct {
	// Name is the value of [ParticipantVariable], if that is set.
	Name            string
	ReceiptMaxWords int
	Remote, Branch  string
	// Box is the path of the fuse box that every read checks.
	Box string
	// IsLocal is true for a shared store without a remote.
	IsLocal bool
}

// Settings returns the recorded settings of the worktree. If ReceiptMaxWords is
// invalid, it returns the other settings and an error.
func (b *Bus) Settings() (Settings, error) { return b.run((*operation).readSettings) }

func (op *operation) readSettings() (Settings, error) {
	settings := Settings{Name: op.getDefaultParticipant(), Remote: op.getSetting("remote"), Branch: op.getSetting("branch"), Box: op.getSetting("box")}
	settings.IsLocal = op.isSharedStore() && settings.Remote == ""
	if text := op.getSetting("receiptMaxWords"); text != "" {
		count, err := strconv.Atoi(text)
		if err != nil || count < 1 {
			return settings, newRequestError(CodeInvalidSettings, "", "git config has %.100q for nova.bus.receiptMaxWords, expected a positive integer", text)
		}
		settings.ReceiptMaxWords = count
	}
	return settings, nil
}

const settingPrefix = "nova.bus."

// getSetting returns the value of nova.bus.key. A worktree never inherits a name.
func (op *operation) getSetting(key string) string {
	if op.repo == nil {
		return ""
	} else if setting, isSet := op.worktreeSettings.Lookup(settingPrefix + key); isSet || key == "name" && op.worktree != nil {
		return setting.Value
	}
	return op.repo.Config.Get(settingPrefix + key)
}

func (op *operation) getDefaultParticipant() string {
	return cmp.Or(os.Getenv(ParticipantVariable), op.getSetting("name"))
}

func requireValue[Value comparable](field Field, value Value) error {
	var zero Value
	if value == zero {
		return newRequestError(CodeMissingValue, field, "no value was given, and this worktree has not recorded one")
	}
	return nil
}

// resolveParticipant returns as, else the value of ParticipantVariable, else the
// recorded name. It returns an error if all are empty.
func (op *operation) resolveParticipant(as string) (string, error) {
	as = cmp.Or(as, op.getDefaultParticipant())
	return as, requireValue(FieldAs, as)
}

// resolveReceiptMaxWords returns count or, if it is zero, the recorded limit, if any.
func (op *operation) resolveReceiptMaxWords(count int) (int, error) {
	if count < 0 {
		return 0, newRequestError(CodeInvalidValue, FieldReceiptMaxWords, "must be at least 1, got %d", count)
	} else if count > 0 {
		return count, nil
	}
	settings, err := op.readSettings()
	return settings.ReceiptMaxWords, err
}

// resolveRoute replaces the empty fields of route with the recorded values and the
// defaults. It returns that route even if it is incomplete or invalid.
func (op *operation) resolveRoute(route Route) (Route, error) {
	route.Remote, route.Branch = cmp.Or(route.Remote, op.getSetting("remote")), cmp.Or(route.Branch, op.getSetting("branch"))
	route.Attempts, route.Timeout = cmp.Or(route.Attempts, DefaultAttempts), cmp.Or(route.Timeout, DefaultTimeout)
	if op.isSharedStore() { // it has one branch, and needs no remote
		if route.Branch == "" {
			route.Branch, _ = op.repo.CurrentBranch() // reported below if it is empty
		}
		return route, errors.Join(requireValue(FieldBranch, route.Branch), route.Validate())
	}
	return route, errors.Join(requireValue(FieldBranch, route.Branch), requireValue(FieldRemote, route.Remote), route.Validate())
}

// resolveDefaultRoute returns the recorded route or, in a checkout that has not joined, its
// upstream. Remote or Branch is empty if there is neither.
func (op *operation) resolveDefaultRoute() Route {
	route, _ := op.resolveRoute(Route{})
	if op.isSharedStore() {
		return route
	}
	return op.resolveUpstream(route)
}

// Upstream fills in the empty Branch of route with the checked-out branch, and the
// empty Remote with the remote of that branch or else the only remote. A field that
// cannot be determined stays empty.
func (b *Bus) Upstream(route Route) Route {
	if resolved, err := b.run(func(op *operation) (Route, error) { return op.resolveUpstream(route), nil }); err == nil {
		return resolved
	}
	return route
}

func (op *operation) resolveUpstream(route Route) Route {
	if op.repo == nil {
		return route
	}
	if route.Branch == "" {
		route.Branch, _ = op.repo.CurrentBranch() // the caller reports an empty branch
	}
	remotes := map[string]bool{}
	onlyRemote := ""
	for _, setting := range op.repo.Config {
		if name, ok := strings.CutPrefix(setting.Key, "remote."); ok && strings.HasSuffix(name, ".url") {
			onlyRemote = strings.TrimSuffix(name, ".url")
			remotes[onlyRemote] = true
		}
	}
	if len(remotes) != 1 {
		onlyRemote = ""
	}
	// git push -u can store a URL here, including its password.
	route.Remote = cmp.Or(route.Remote, transport.Redact(op.repo.Config.Get("branch."+route.Branch+".remote")), onlyRemote)
	return route
}
