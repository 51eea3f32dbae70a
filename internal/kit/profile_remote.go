package kit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/hooks"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/receive"
)

// remoteProfile guards branches of a bare repository with a pre-receive hook, one for each kind of guard.
type remoteProfile struct{ baseProfile }

// guards maps each value of Setup.Guard to the part of its hookSpec that varies.
var guards = map[string]hookSpec{
	"self":   {tool: hooks.Check, command: "nova-check pre-receive", testCase: gateTestCase},
	"bus":    {tool: hooks.Bus, command: "nova-bus pre-receive", testCase: busTestCase},
	"anchor": {tool: hooks.Govern, command: "nova-govern anchor pre-receive", testCase: anchorTestCase},
}

var anchorTestCase = hookTestCase{
	goodFile: "anchor.jsonl", goodText: formatTestAnchor("0"),
	badFile: "anchor.jsonl", badText: formatTestAnchor("1"),
}

func formatTestAnchor(digit string) string {
	return `{"count":1,"head_receipt_id":"receipt:sha3-256:` + strings.Repeat(digit, 64) + `","version":"infinity.anchor.v1"}` + "\n"
}

func (remoteProfile) validate(r *Repository, s Setup) error {
	var problems []error
	if !r.isBare() {
		problems = append(problems, fmt.Errorf("the remote profile is for a bare repository, and %s has a working tree", r.Root))
	}
	if _, ok := guards[s.Guard]; !ok {
		problems = append(problems, fmt.Errorf("invalid --guard %q: expected bus, self or anchor", s.Guard))
	} else if s.Guard != ProfileSelf {
		problems = append(problems, r.repo.RequireSHA1())
	}
	if !git.IsValidRef(git.BranchRef(s.Branch)) {
		problems = append(problems, fmt.Errorf("invalid --branch %q: expected a branch name", s.Branch))
	}
	return errors.Join(problems...)
}

func (remoteProfile) getHookSpec(s Setup) hookSpec {
	spec := guards[s.Guard]
	spec.script, spec.hookNames = hooks.PreReceive, []string{preReceive}
	spec.configKey, spec.configValue = receive.KindKey, s.Guard
	return spec
}

func (remoteProfile) planConfig(r *Repository, plan *Plan, s Setup, installed []Setup) {
	var kinds, branches []string
	for _, guard := range installed {
		kinds, branches = append(kinds, guard.Guard), append(branches, guard.Branch)
	}
	plan.addSteps(r.planConfigValues(receive.KindKey, kinds, "the kind of content that pre-receive checks")...)
	plan.addSteps(r.planConfigValues(receive.BranchKey, branches, "the guarded branch")...)
	for _, old := range r.listRecordedSetups() {
		if old.Branch != "" && !slices.ContainsFunc(branches, func(branch string) bool { return trimBranchPrefix(branch) == trimBranchPrefix(old.Branch) }) {
			plan.addNote("the %s guard no longer checks the branch %s", old.Guard, old.Branch)
		}
	}
	if warning := r.describeMissingBranch(s.Branch); warning != "" {
		plan.addNote("%s", warning)
	}
}

func (remoteProfile) readSetups(local config.Config, name string) (setups []Setup) {
	for _, guard := range receive.ListGuards(local) {
		setups = append(setups, Setup{Profile: name, Guard: guard.Kind, Branch: guard.Branch})
	}
	if setups == nil {
		return []Setup{{Profile: name, Branch: local.Get(receive.BranchKey)}}
	}
	return setups
}

// applyGuardDefaults completes s from the recorded guard that it names, or from the only one.
func (r *Repository) applyGuardDefaults(s *Setup) {
	recorded := r.listRecordedSetups()
	for _, guard := range recorded {
		if len(recorded) == 1 || s.conflictsWith(guard) || s.Guard == "" && s.Branch == "" {
			s.Guard, s.Branch = cmp.Or(s.Guard, guard.Guard), cmp.Or(s.Branch, guard.Branch)
		}
	}
}

func trimBranchPrefix(branch string) string { return strings.TrimPrefix(branch, git.BranchRef("")) }

func (remoteProfile) listConfigKeys() []string { return []string{receive.KindKey, receive.BranchKey} }

func (remoteProfile) reportSetup(d doctor, s Setup) {
	d.addResult(StatusOK, profileSubject, "remote, with the %s guard on the branch %s", s.Guard, s.Branch)
	if warning := d.describeMissingBranch(s.Branch); warning != "" {
		d.addResult(StatusInfo, profileSubject, "%s", warning)
	}
}

// describeMissingBranch returns a warning if branch does not exist but other branches
// do, which suggests a typo. Otherwise it returns "".
func (r *Repository) describeMissingBranch(branch string) string {
	branch = trimBranchPrefix(branch)
	otherBranches, _ := r.repo.ListRefs(git.BranchRef(""))
	if tip, err := r.repo.ReadRef(git.BranchRef(branch)); err != nil || !tip.IsZero() || len(otherBranches) == 0 {
		return ""
	}
	return fmt.Sprintf("the branch %s does not exist yet, and this guard checks no other branch", branch)
}
