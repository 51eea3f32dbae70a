package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/git/receive"
)

// A Status is the outcome of one doctor check.
type Status string

// The statuses.
const (
	StatusOK      Status = "ok"
	StatusFailed  Status = "FAIL"
	StatusUnknown Status = "??"
	StatusInfo    Status = "--"
)

// A CheckResult is one line of doctor's output.
type CheckResult struct {
	Status          Status
	Subject, Detail string
}

type doctor struct {
	*Repository
	report func(CheckResult)
}

func (d doctor) addResult(status Status, subject, format string, args ...any) {
	d.report(CheckResult{status, subject, fmt.Sprintf(format, args...)})
}

// runChecks runs checks concurrently, and reports their results in the order of checks.
func (d doctor) runChecks(checks ...func(doctor)) {
	pending := make([]chan []CheckResult, len(checks))
	for i, check := range checks {
		pending[i] = make(chan []CheckResult, 1)
		go func() {
			var results []CheckResult
			check(doctor{d.Repository, func(result CheckResult) { results = append(results, result) }})
			pending[i] <- results
		}()
	}
	for _, results := range pending {
		for _, result := range <-results {
			d.report(result)
		}
	}
}

const (
	repairHint     = "run doctor --fix"
	profileSubject = "profile"
)

// Diagnose calls report with each result, those of the self-tests last. It writes
// only temporary files and caches.
func (r *Repository) Diagnose(ctx context.Context, report func(CheckResult)) {
	d := doctor{r, report}
	setups := d.checkSetups()
	set := collectHookSet(setups)
	checks := []func(doctor){func(d doctor) { d.checkFiles(setups) }}
	if len(set) > 0 {
		checks = append(checks, func(d doctor) { d.checkHooksDirectory(ctx) })
	}
	for _, spec := range set {
		if !r.isBare() {
			checks = append(checks, func(d doctor) { d.testRepository(ctx, spec) })
		}
		checks = append(checks, func(d doctor) { d.testHook(ctx, spec) })
	}
	for _, s := range setups {
		checks = append(checks, func(d doctor) { s.getProfile().runSelfTests(ctx, d, s) })
	}
	if !r.isBare() {
		checks = append(checks, func(d doctor) { d.testWitness(ctx) })
	}
	d.runChecks(checks...)
}

func (d doctor) checkFiles(setups []Setup) {
	if set := collectHookSet(setups); len(set) > 0 {
		d.selectHookInstaller().checkHooks(d, set)
	}
	if d.repo != nil {
		d.checkInactiveHooks()
	}
	if d.isBare() {
		return
	}
	for _, s := range setups {
		s.getProfile().checkFiles(d, s)
	}
	d.checkClaimsFiles()
	if recorded := selectLocalSetups(d.listRecordedSetups()); len(recorded) > 0 {
		for _, step := range d.planAgentPage(d.addDocumentedSetups(recorded)) {
			d.checkGeneratedFile(step)
		}
	}
	d.checkWitness()
}

// checkSetups reports the recorded Setups, and returns the valid ones. If none of them
// has a git hook, it adds those of a hook script that was copied manually.
func (d doctor) checkSetups() (valid []Setup) {
	recorded := d.listRecordedSetups()
	if d.repo == nil {
		d.addResult(StatusInfo, profileSubject, "%s is not in a git repository, so it has no git hooks", d.Root)
	} else if len(selectLocalSetups(recorded)) == 0 {
		valid = d.checkUnrecordedHooks(len(recorded) > 0)
	}
	for _, s := range recorded {
		if err := d.validateSetup(s); err != nil {
			d.addResult(StatusFailed, profileSubject, "the setup recorded in %s is invalid; run init again: %v", d.formatPath(d.getConfigPath()), err)
		} else {
			s.getProfile().reportSetup(d, s)
			valid = append(valid, s)
		}
	}
	return valid
}

// checkUnrecordedHooks returns the Setups whose scripts are in the pre-commit hook.
func (d doctor) checkUnrecordedHooks(hasOtherProfile bool) (inferred []Setup) {
	hook := readHook(d.hooksDir, preCommit)
	for _, spec := range listClientHookSpecs() {
		if hook.hasScript(spec) && !d.isBare() {
			d.addResult(StatusInfo, profileSubject, "none is recorded; the pre-commit hook belongs to the %s profile", spec.setup.Profile)
			inferred = append(inferred, spec.setup)
		}
	}
	isCalledByUser := slices.ContainsFunc(listClientHookSpecs(), hook.runsCommand) && !strings.Contains(string(hook.text), profileKey)
	switch documented := d.listDocumentedProfiles(); {
	case len(inferred) > 0:
	case d.isBare() && readHook(d.hooksDir, preReceive).kitHook != nil:
		d.addResult(StatusFailed, profileSubject, "%s is not set, so pre-receive refuses every push; run init", receive.KindKey)
	case len(documented) > 0 && !isCalledByUser:
		d.addResult(StatusFailed, profileSubject, "%s says that the hooks of %s check each commit, but git does not clone hooks; run init", agentPageName, strings.Join(documented, " and "))
	case !hasOtherProfile:
		d.addResult(StatusInfo, profileSubject, "none is recorded, so no git hook is expected; init installs one")
	}
	return inferred
}

// checkGeneratedFile reports the state of a kit-owned file, given the step that would repair it.
func (d doctor) checkGeneratedFile(step Step) {
	switch {
	case step.Err != nil:
		d.addResult(StatusFailed, step.Path, "%v", step.Err)
	case step.Action == ActionUnchanged:
		d.addResult(StatusOK, step.Path, "up to date")
	case step.Action == ActionSkip:
		d.addResult(StatusInfo, step.Path, "%s", step.Reason)
	default:
		d.addResult(StatusFailed, step.Path, "missing or out of date; %s", repairHint)
	}
}
