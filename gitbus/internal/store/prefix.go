package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// CodeAmbiguousID marks a prefix that several ids start with.
const CodeAmbiguousID format.Code = "ambiguous_id"

// maxListedMatches limits the ids in the message for an ambiguous prefix.
const maxListedMatches = 12

// findByIDPrefix returns the note whose id has a hex part that starts with target,
// which may include the sender's slug: "2b36" or "bo-2b36". It returns the zero Entry
// if there is none, and a *[format.Failed] if there are several.
func (v *View) findByIDPrefix(target string) (id string, entry git.Entry, err error) {
	slug, digits, hasSlug := strings.CutLast(strings.ToLower(target), "-")
	lanes := []string{format.LanePrefix + slug}
	if !hasSlug {
		digits = slug
	}
	if digits == "" || strings.Trim(digits, "0123456789abcdef") != "" || strings.Contains(slug, "/") {
		return "", entry, nil
	} else if !hasSlug {
		if lanes, err = v.ListLanes(); err != nil {
			return "", entry, err
		}
	}
	pathByID := map[string]string{}
	for _, lane := range lanes {
		catalog, err := v.LoadCatalog(lane)
		if err != nil {
			return "", entry, err
		}
		for _, line := range catalog.lines {
			if strings.HasPrefix(line.ID[strings.LastIndexByte(line.ID, '-')+1:], digits) && format.LaneOfID(line.ID) != "" {
				pathByID[line.ID] = line.Path
			}
		}
	}
	switch ids := slices.Sorted(maps.Keys(pathByID)); len(ids) {
	case 0:
		return "", entry, nil
	case 1:
		entry, err = v.LookupNote(pathByID[ids[0]])
		return ids[0], entry, err
	default:
		return "", entry, newAmbiguousError(target, ids)
	}
}

func newAmbiguousError(target string, ids []string) error {
	matches := strings.Join(ids[:min(len(ids), maxListedMatches)], ", ")
	if len(ids) > maxListedMatches {
		matches += fmt.Sprintf(" and %d more", len(ids)-maxListedMatches)
	}
	return &format.Failed{Problems: []format.Problem{{Code: CodeAmbiguousID, Location: target, Reason: fmt.Sprintf("this prefix is ambiguous: it matches %d ids: %s", len(ids), matches)}}}
}

// expandIDPrefix returns the id that target abbreviates, or else target.
func (v *View) expandIDPrefix(target string) (string, error) {
	if format.LaneOfID(target) != "" || target == format.NewThread {
		return target, nil
	} else if isExact, err := v.HasNote(target); isExact || err != nil {
		return target, err
	}
	id, _, err := v.findByIDPrefix(target)
	return cmp.Or(id, target), err
}
