package validate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

const forcedUpdateProblem = "this is a forced update, which would drop commits that the bus has; run git pull --rebase, and push without force"

// ValidateHistory adds the findings of the pre-receive hook for the commits of
// base..head, and drops earlier findings that they repeat. A finding on the whole range
// has the location rangeName. If base has no roster, there is no policy to apply.
func (v *Validator) ValidateHistory(repo *git.Repo, rangeName string, base, head git.ID) error {
	r := newRangeValidator(&store.TreeReader{Ctx: v.view.Ctx, Repo: repo}, v.cutoff)
	if err := r.loadPolicy(base); err != nil || !r.policy.HasRoster {
		return err
	}
	err := r.validateRange(rangeName, base, head)
	v.findings = append(slices.DeleteFunc(v.findings, r.isReported), r.findings...)
	return err
}

// A rangeValidator validates the commits between an old tip and a new one.
type rangeValidator struct {
	repo   *git.Repo
	trees  *store.TreeReader
	cutoff format.LegacyCutoff
	// policy is that of the old tip, so that a push cannot grant itself permissions.
	policy *policy.AccessPolicy
	// pushTime is set only on a server, and pusher only if that server identifies accounts.
	pushTime time.Time
	pusher   *pusher

	commitCount int
	findings    []format.Finding
	reported    map[findingKey]bool
	// attributedPaths holds the paths for which some commit's author has been checked.
	attributedPaths map[string]bool
	// noteEditors holds, by path, the commits that added, changed or removed a note.
	noteEditors   map[string][]*git.Commit
	rosterHistory *rosterHistory
	// reservationTime is the latest author time of a commit that changed reservations.
	reservationTime time.Time
}

// A findingKey identifies a finding regardless of its commit and line.
type findingKey struct{ location, reason string }

func newRangeValidator(trees *store.TreeReader, cutoff format.LegacyCutoff) *rangeValidator {
	return &rangeValidator{
		repo: trees.Repo, trees: trees, cutoff: cutoff,
		reported: map[findingKey]bool{}, attributedPaths: map[string]bool{}, noteEditors: map[string][]*git.Commit{},
	}
}

func (r *rangeValidator) loadPolicy(commit git.ID) error {
	tree, err := r.trees.ReadCommit(commit)
	if err == nil {
		r.policy, err = policy.ReadAccessPolicy(tree.View)
	}
	return err
}

// validateRange validates the commits of oldTip..newTip.
func (r *rangeValidator) validateRange(rangeName string, oldTip, newTip git.ID) error {
	commits, isFastForward, err := r.repo.ListAddedCommits(oldTip, newTip)
	if err != nil {
		return err
	} else if !isFastForward {
		r.failf(newTip, rangeName, forcedUpdateProblem)
		return nil
	}
	r.commitCount, r.rosterHistory = len(commits), newRosterHistory(r.trees, newTip)
	isSingleCommit := len(commits) == 1 && len(commits[0].Parents) == 1
	for _, commit := range commits {
		if err := cmp.Or(r.trees.Ctx.Err(), r.validateCommit(commit, isSingleCommit)); err != nil {
			return err
		}
	}
	if len(commits) == 0 || isSingleCommit {
		return nil
	}
	return r.validateRangeDiff(oldTip, commits[len(commits)-1])
}

// validateCommit validates the changes of commit. isFinal means that it is the whole range.
func (r *rangeValidator) validateCommit(commit *git.Commit, isFinal bool) error {
	parentTree, conflicts, err := r.mergeParents(commit)
	if err != nil {
		return err
	}
	t, err := diffTrees(r.trees, parentTree, commit.Tree)
	if err != nil {
		return err
	}
	t.isFinal = isFinal
	findings, err := r.validateAuthoredTransition(t, commit, slices.Concat(t.changes, conflicts))
	r.report(commit.ID, findings...)
	return err
}

// validateRangeDiff compares the old tip with the new one. Commits that are valid
// separately can conflict when merged. In a criss-cross history, the choice of merge
// base can also revert a change that no commit touches; the tip's author is then
// responsible for it.
func (r *rangeValidator) validateRangeDiff(oldTip git.ID, newTip *git.Commit) error {
	oldTree, err := r.repo.ReadTreeID(oldTip)
	if err != nil {
		return err
	}
	t, err := diffTrees(r.trees, oldTree, newTip.Tree)
	if err != nil {
		return err
	}
	t.isFinal = true
	var unattributed []git.Change
	for _, change := range t.changes {
		if isUnrestricted, err := t.addsOnlyUnionAttributes(change); err != nil {
			return err
		} else if !isUnrestricted && !r.attributedPaths[change.Path] {
			unattributed = append(unattributed, change)
		}
	}
	findings, err := r.validateAuthoredTransition(t, newTip, unattributed)
	r.report(newTip.ID, slices.DeleteFunc(findings, r.isReported)...)
	return err
}

// validateAuthoredTransition validates t, and checks that the author of commit may
// make the changes in authored.
func (r *rangeValidator) validateAuthoredTransition(t *transition, commit *git.Commit, authored []git.Change) ([]format.Finding, error) {
	t.rosterHistory = r.rosterHistory
	v := NewValidator(t.after.View, r.cutoff)
	if err := v.validateTransition(t); err != nil {
		return nil, err
	}
	if err := r.checkAuthor(v, commit, authored); err != nil {
		return nil, err
	}
	if err := r.checkReservations(v, t, commit, authored); err != nil {
		return nil, err
	}
	if err := r.checkNoteEdits(t, commit, authored); err != nil {
		return nil, err
	}
	for _, change := range authored {
		// Adding only merge=union lines needs no permission, so it does not mark .gitattributes as attributed.
		if isUnrestricted, err := t.addsOnlyUnionAttributes(change); err != nil {
			return nil, err
		} else if !isUnrestricted {
			r.attributedPaths[change.Path] = true
		}
	}
	return slices.Compact(v.SortFindings()), nil
}

// report records findings as caused by commit.
func (r *rangeValidator) report(commit git.ID, findings ...format.Finding) {
	for _, finding := range findings {
		finding.Commit = commit.String()
		r.findings = append(r.findings, finding)
		r.reported[findingKey{finding.Location, finding.Reason}] = true
	}
}

func (r *rangeValidator) isReported(finding format.Finding) bool {
	return r.reported[findingKey{finding.Location, finding.Reason}]
}

func (r *rangeValidator) failf(commit git.ID, location, template string, args ...any) {
	r.report(commit, format.Finding{Location: location, Reason: fmt.Sprintf(template, args...)})
}
