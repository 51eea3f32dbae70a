package gitcheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/event"
	"gitnova/internal/git"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/novaconfig"
)

// GateOptions are the inputs of [Gate].
type GateOptions struct {
	// Dir is any directory in the repository. The default is the current directory.
	Dir string
	// Source defaults to the index. Unless Since is set, the index and the working
	// tree are compared with HEAD and with the other parents of a merge in progress.
	// A Revision is checked without a base.
	Source Source
	// Since is the base revision to compare with. Its .novaconfig applies to both
	// trees. The all-zero object ID, which denotes a new branch, means no base.
	Since string
}

// A GateReport is the result of [Gate]. It omits the findings that the base already has.
type GateReport struct {
	Report
	// Checks lists the checks that ran.
	Checks []Check
	// Base is the commit compared with, as "commit:" and 12 hex digits, or "".
	Base string
	// Old counts the findings that the base already had.
	Old int
	// Unchecked counts the links, old and new, whose validity the tree cannot decide.
	Unchecked int
	// Loosened describes each setting of .novaconfig that the change relaxes.
	Loosened []string
	// BaseRules is true if the base's .novaconfig was used. The settings in
	// Loosened then apply only to later changes.
	BaseRules bool
	// BaseInvalid is the error in the base's .novaconfig, or nil. The new
	// .novaconfig then applies to both trees, so that a fix can be committed.
	BaseInvalid error
	// HookReplaced is true if a hook manager has replaced the pre-commit script of git nova-kit.
	HookReplaced bool
}

// Gate runs nocode, links and the other checks that .novaconfig enables, and
// reports what a change introduces, anywhere in the tree.
func Gate(ctx context.Context, options GateOptions) (GateReport, error) {
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	next, err := o.openRoot(options.Dir)
	if err != nil {
		return GateReport{}, err
	}
	var base *tree
	if options.Since != "" {
		base, err = next.openBase(options.Since)
	} else if next.kind != sourceCommit {
		base, err = next.openHead()
	}
	var mergeParents []*tree
	if err == nil && options.Since == "" && base != nil {
		mergeParents, err = next.openMergeHeads()
	}
	if err != nil {
		return GateReport{}, err
	}
	waitForUnstaged := next.startUnstagedScan(func(snapshot.Entry) bool { return true })
	report, err := runGate(next, base, options.Since != "", mergeParents...)
	report.Unjudged = waitForUnstaged()
	report.HookReplaced = next.kind != sourceCommit && next.repo != nil && clienthook.IsKitScriptReplaced(next.repo)
	return report, err
}

// openMergeHeads returns the other parents of the merge in progress.
func (t *tree) openMergeHeads() ([]*tree, error) {
	ids, err := t.repo.ListMergeHeads()
	parents := make([]*tree, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		parents[i], err = t.openCommit(ids[i])
	}
	return parents, err
}

func (t *tree) openBase(revision string) (*tree, error) {
	if strings.Trim(revision, "0") == "" && (len(revision) == 40 || len(revision) == 64) {
		return nil, nil
	}
	id, err := t.repo.Resolve(revision)
	if errors.Is(err, git.ErrNoCommit) {
		return nil, fmt.Errorf("the base %w; fetch it with: %s", err, t.formatFetchCommand(revision))
	} else if err != nil {
		return nil, err
	}
	return t.openCommit(id)
}

// formatFetchCommand returns a command that fetches the missing revision without
// making a full clone shallow.
func (t *tree) formatFetchCommand(revision string) string {
	words := []string{"git", "fetch"}
	boundary, _ := t.repo.ShallowBoundary() // after an error, the command for a full clone still works
	_, isID := t.repo.ParseID(revision)
	// git fetch accepts neither an ancestor expression nor an abbreviated object ID.
	unfetchable := strings.ContainsAny(revision, "~^") || !isID && strings.Trim(revision, "0123456789abcdef") == ""
	switch {
	case unfetchable && len(boundary) > 0:
		return "git fetch --unshallow"
	case unfetchable:
		return "git fetch --all"
	case len(boundary) > 0:
		words = append(words, "--depth=1")
	}
	if isID {
		return event.FormatShellCommand(append(words, "origin", revision)...)
	}
	remote, branch, _ := strings.Cut(strings.TrimPrefix(revision, "refs/remotes/"), "/")
	if branch != "" && t.repo.Config.Get("remote."+remote+".url") != "" {
		return event.FormatShellCommand(append(words, remote, branch+":"+git.TrackingRef(remote, branch))...)
	}
	return event.FormatShellCommand(append(words, "origin", revision+":"+revision)...)
}

// runGate checks next and reports the findings that neither base, which may be nil,
// nor any of mergeParents has.
func runGate(next, base *tree, useBaseSettings bool, mergeParents ...*tree) (GateReport, error) {
	report := GateReport{Source: next.label}
	// The new settings must be valid even if unused here, because they apply to the next change.
	settings, err := next.readSettings()
	if err != nil {
		return report, err
	}
	baseSettings := settings
	if base != nil {
		report.Base = base.label
		if written, err := base.readSettings(); err == nil {
			baseSettings, report.Loosened, report.BaseRules = written, findRelaxedSettings(written, settings), useBaseSettings
		} else if base.hasRepositoryError(novaconfig.FileName) {
			return report, err
		} else {
			report.BaseInvalid = err
		}
	}
	if useBaseSettings {
		settings = baseSettings
	}
	report.Checks = settings.Checks
	if report.Findings, report.Unchecked, err = next.runChecks(settings, nil); err != nil || report.Passed() {
		return report, err
	}
	if base != nil {
		all := report.Findings
		if report.Findings, err = filterNewFindings(all, next, base, baseSettings); err != nil {
			return report, err
		}
		for _, parent := range mergeParents {
			parentSettings, err := parent.readSettings()
			if err != nil {
				parentSettings = settings // as for an invalid .novaconfig in base
			}
			if report.Findings, err = filterNewFindings(report.Findings, next, parent, parentSettings); err != nil {
				return report, err
			}
		}
		report.Old = len(all) - len(report.Findings)
	}
	addSuggestions(next, base, settings, report.Findings)
	return report, nil
}

// hasRepositoryError reports whether reading path fails because the repository is
// damaged, as opposed to the file being invalid.
func (t *tree) hasRepositoryError(path string) bool {
	e, err := t.files.Descend(path)
	if err == nil && e.Mode.IsFile() {
		_, err = t.files.Read(e, maxTextBytes)
	}
	return err != nil && !t.isFinding(err)
}

// runChecks runs the checks that settings enables. If inScope is not nil, nocode
// and links check only the files for which it returns true.
func (t *tree) runChecks(settings Settings, inScope func(snapshot.Entry) bool) (all []Finding, uncheckedCount int, err error) {
	findings := map[Check][]Finding{}
	skip := func(e snapshot.Entry) bool { return inScope != nil && e.Mode != git.Dir && !inScope(e) }
	// links runs before nocode: it reads whole files, which also loads their shebang flag.
	for _, check := range slices.Backward(settings.Checks) {
		if check == CheckLinks {
			var report LinksReport
			report, err = t.runLinkCheck(settings, skip)
			findings[check], uncheckedCount = report.Findings, len(report.Unchecked)
		} else {
			findings[check], err = t.runCheck(check, settings, skip)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	for _, check := range settings.Checks {
		all = append(all, findings[check]...)
	}
	return all, uncheckedCount, nil
}

func (t *tree) runLinkCheck(settings Settings, skip func(snapshot.Entry) bool) (LinksReport, error) {
	files, err := t.listFiles("", func(e snapshot.Entry) bool { return isExcludedFromLinkCheck(e, settings.Exclude) || skip(e) })
	if err != nil {
		return LinksReport{}, err
	}
	return findBrokenLinks(treePath{tree: t}, files, settings)
}

func (t *tree) runCheck(check Check, settings Settings, skip func(snapshot.Entry) bool) ([]Finding, error) {
	locate := func(path string) treePath { return treePath{t, path, path} }
	switch check {
	case CheckNoCode:
		files, err := t.listFiles("", func(e snapshot.Entry) bool { return prefixList(settings.Allow).matches(e.Path) || skip(e) })
		if err != nil {
			return nil, err
		}
		return findCode(locate(""), files, settings.Deny)
	case CheckClaims:
		return t.findFailingClaims(settings.Claims)
	case CheckKernel:
		report, err := measureKernel(locate(settings.Kernel.File), settings.Kernel)
		return report.Findings, err
	case CheckFloors:
		return compareFloors(locate(settings.Floors.Core), locate(settings.Floors.Seed))
	}
	c := corpusChecker{root: locate(settings.Corpus.Root), ledgerFile: locate(settings.Corpus.Ledger)}
	err := c.check(settings.Corpus.MinAnchors)
	if _, ok := errors.AsType[*inputError](err); ok {
		c.addLedgerFinding(KindAnchor, 0, err.Error(), "no ledger")
		return c.findings, nil
	}
	return c.findings, err
}
