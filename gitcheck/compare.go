package gitcheck

import (
	"slices"

	"gitnova/internal/git/snapshot"
)

// A problemKey identifies a problem across two trees. A line of 0 means any line.
type problemKey struct {
	check         Check
	path, problem string
	line          int
}

func (f *Finding) buildProblemKeys(path string, line int) []problemKey {
	descriptions := f.problems
	if descriptions == nil {
		descriptions = []string{f.Reason}
	}
	problems := make([]problemKey, len(descriptions))
	for i, description := range descriptions {
		problems[i] = problemKey{f.Check, path, description, line}
	}
	return problems
}

// filterNewFindings returns the findings of next that base does not have. A
// second copy of an old broken link is new, and so is a kernel that exceeds its
// budget by more. A broken link in a renamed file is old.
func filterNewFindings(findings []Finding, next, base *tree, baseSettings Settings) ([]Finding, error) {
	pathsWithFindings, failedChecks := map[string]bool{}, map[Check]bool{}
	for _, f := range findings {
		pathsWithFindings[f.Path], failedChecks[f.Check] = true, true
	}
	baseSettings.Checks = slices.DeleteFunc(slices.Clone(baseSettings.Checks), func(check Check) bool { return !failedChecks[check] })
	old, _, err := base.runChecks(baseSettings, func(e snapshot.Entry) bool { return pathsWithFindings[e.Path] || !next.containsPath(e.Path) })
	if err != nil {
		return nil, err
	}
	oldPathByNewPath, err := matchRenames(base, next, next.listAbsentDocuments(old), base.listAbsentDocuments(findings))
	if err != nil {
		return nil, err
	}
	unmatchedCount, sameLine, excess := map[problemKey]int{}, map[problemKey]bool{}, map[problemKey]float64{}
	for _, f := range old {
		for _, key := range f.buildProblemKeys(f.Path, 0) {
			unmatchedCount[key]++
			excess[key] = f.excess
		}
		sameLine[f.buildProblemKeys(f.Path, f.Line)[0]] = true
	}
	consumeOldFinding := func(f *Finding) bool {
		path := f.Path
		if oldPath, isRenamed := oldPathByNewPath[path]; isRenamed && f.followsRename() {
			path = oldPath
		}
		problems := f.buildProblemKeys(path, 0)
		if slices.ContainsFunc(problems, func(key problemKey) bool { return unmatchedCount[key] == 0 || f.excess > excess[key] }) {
			return false
		}
		for _, key := range problems {
			unmatchedCount[key]--
		}
		return true
	}
	// Match findings on unchanged lines first: among duplicates, those are most likely the old ones.
	remaining := slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return sameLine[f.buildProblemKeys(f.Path, f.Line)[0]] && consumeOldFinding(&f) })
	return slices.DeleteFunc(remaining, func(f Finding) bool { return consumeOldFinding(&f) }), nil
}

// listAbsentDocuments returns the sorted paths that have a link or claim finding and are not in t.
func (t *tree) listAbsentDocuments(findings []Finding) (paths []string) {
	for _, f := range findings {
		if f.followsRename() && !t.containsPath(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// containsPath also returns true after a read error, so that the error cannot make
// a finding count as old.
func (t *tree) containsPath(path string) bool {
	e, err := t.files.Descend(path)
	return err != nil || e.Path == path
}

// followsRename reports whether f concerns a file's content, and so survives a rename.
func (f *Finding) followsRename() bool { return f.Check == CheckLinks || f.Check == CheckClaims }
