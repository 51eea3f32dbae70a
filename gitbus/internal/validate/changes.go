package validate

import (
	"cmp"
	"slices"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
)

// validateTransition validates what t writes and removes. It does not report existing
// problems in files or lines that t leaves unchanged. t must end at v.view.
func (v *Validator) validateTransition(t *transition) error {
	v.transition = t
	if t.after.RosterProblem != "" {
		v.failf(format.RosterFile, "%s", t.after.RosterProblem)
	}
	var paths []string
	for _, change := range t.changes {
		isValidEntry, err := v.validateWrittenEntry(change)
		if err != nil {
			return err
		}
		if isValidEntry && !change.Old.Exists() && change.New.Exists() {
			v.checkPortability(change.Path)
		}
		// A deleted policy file is included: allowed_signers is invalid without keepers.
		if rootName := format.LaneOf(change.Path); policy.IsPolicyFile(rootName) {
			paths = append(paths, rootName)
		} else if isValidEntry && change.New.Exists() {
			paths = append(paths, change.Path)
		}
		if err := cmp.Or(v.skipExistingUnownedLane(change.Path), v.checkCaseCollision(change)); err != nil {
			return err
		}
		if isValidEntry {
			if err := v.checkAppendOnly(change); err != nil {
				return err
			}
		}
	}
	if t.after.RosterProblem != "" {
		return nil // Every name would be reported as unknown.
	}
	if t.isFinal && slices.Contains(paths, format.RosterFile) {
		if err := v.validateRosterChange(t.before.Roster); err != nil {
			return err
		}
	}
	return v.ValidatePaths(slices.Compact(paths))
}

// skipExistingUnownedLane suppresses the finding for the lane of path if that lane
// existed without an owner before the transition.
func (v *Validator) skipExistingUnownedLane(path string) error {
	lane, before := format.LaneOf(path), v.transition.before
	if !format.IsInLane(path) || before.Roster.LaneOwners[lane] != nil {
		return nil
	}
	entry, err := before.Lookup(lane)
	v.LanesSeen[lane] = v.LanesSeen[lane] || entry.Exists()
	return err
}

// validateWrittenEntry validates the name, mode and size of what change writes. Only a
// valid entry is safe to read. A deletion is valid.
func (v *Validator) validateWrittenEntry(change git.Change) (isValid bool, err error) {
	entry := store.NewEntry(change)
	isAdded, isInLane := !change.Old.Exists(), format.IsInLane(entry.Path)
	rootName := format.LaneOf(entry.Path)
	foldedName := foldName(rootName)
	switch {
	case !entry.Exists():
		return true, nil
	case git.CheckPath(entry.Path) != nil:
		v.failf(entry.Path, "git does not allow this path in a working tree; remove it")
	case entry.Mode == git.Dir:
		v.failf(entry.Path, "it is an empty directory, which git never stores; remove it")
	case isAdded && rootName != foldedName && (policy.IsPolicyFile(foldedName) || v.view.Roster.LaneOwners[foldedName] != nil):
		v.failf(entry.Path, collisionTemplate, foldedName)
	case isAdded && isReservedShortName(foldedName):
		v.failf(entry.Path, "Windows may use this as the short name of a lane or a policy file; rename it")
	case isInLane && !entry.Mode.IsFile():
		v.failf(entry.Path, "it is %s, and a lane holds only regular files; remove it", store.DescribeMode(entry.Mode))
	case isInLane && entry.Mode == git.Executable && change.Old.Mode != git.Executable:
		v.failf(entry.Path, "it is executable, which is not allowed in a lane; run git add --chmod=-x on it")
	case entry.Mode == git.Gitlink:
		return true, nil
	default:
		return v.checkSize(entry)
	}
	return false, nil
}

func (v *Validator) checkSize(entry git.Entry) (isValid bool, err error) {
	maxBytes := format.FindLaneFile(entry.Path).MaxBytes
	size, err := v.view.Files.Size(entry)
	if size > int64(maxBytes) {
		v.failf(entry.Path, "%s; store it elsewhere, and send a link", format.DescribeOverLimit("bytes", maxBytes))
		return false, err
	}
	return true, err
}

// checkPortability rejects a new path that would fail a checkout on some platform.
func (v *Validator) checkPortability(path string) {
	if problem := findPortabilityProblem(path); problem != "" {
		v.failf(path, "%s; rename it", problem)
	}
}
