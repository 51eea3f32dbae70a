package validate

import (
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/novaconfig"
)

// validateFile checks that entry is allowed at its path, and the content of a state file.
func (v *Validator) validateFile(entry git.Entry) error {
	lane, name, role := format.ClassifyPath(entry.Path)
	switch {
	case !entry.Exists():
		return nil
	case role == format.RoleOutsideLanes:
		v.validateRootEntry(entry)
		return nil
	}
	v.validateLaneOwner(lane)
	switch {
	case role == format.RoleState && !entry.Mode.IsFile():
		v.failf(entry.Path, "%s", store.FormatIrregularFile(entry.Mode))
	case role == format.RoleState:
		return v.validateStateFile(entry.Path)
	case role == format.RoleUnexpected || entry.Mode == git.Dir && name[0] != '.':
		v.failf(entry.Path, "stray: a lane holds only notes (*.md), INDEX, RECEIPTS, CURSOR, OPEN and a README.md; move it out")
	}
	return nil
}

func (v *Validator) validateRootEntry(entry git.Entry) {
	switch hasLaneName := strings.HasPrefix(entry.Path, format.LanePrefix); {
	case hasLaneName && entry.Mode == git.Dir:
		v.validateLaneOwner(entry.Path)
	case hasLaneName && !entry.Mode.IsFile(), v.view.Roster.LaneOwners[entry.Path] != nil:
		v.failf(entry.Path, "it is %s, and a lane must be a directory", store.DescribeMode(entry.Mode))
	case entry.Path == format.RosterFile:
		v.validateRosterNames()
	case entry.Path == format.AttributesFile && !entry.Mode.IsFile():
		v.failf(entry.Path, "%s", store.FormatIrregularFile(entry.Mode))
	}
}

// validateLaneOwner reports a lane without an owner once.
func (v *Validator) validateLaneOwner(lane string) {
	if !v.LanesSeen[lane] && v.view.Roster.LaneOwners[lane] == nil {
		v.failf(lane, "no participant in %s owns this lane", format.RosterFile)
	}
	v.LanesSeen[lane] = true
}

// validatePolicyFiles validates .novaconfig and allowed_signers, if they are among entries.
func (v *Validator) validatePolicyFiles(entries []git.Entry) error {
	containsPath := func(path string) bool {
		return slices.ContainsFunc(entries, func(entry git.Entry) bool { return entry.Path == path })
	}
	hasSettings, hasSigners := containsPath(novaconfig.FileName), containsPath(policy.SignersFile)
	if !hasSettings && !hasSigners {
		return nil
	}
	access, err := policy.ReadAccessPolicy(v.view)
	if err != nil {
		return err
	}
	for _, finding := range access.Findings {
		// A finding on the whole of allowed_signers can be caused by a change of keepers.
		if finding.Location == novaconfig.FileName && hasSettings || finding.Location == policy.SignersFile && (hasSigners || finding.Line == 0) {
			v.addFinding(finding)
		}
	}
	return nil
}
