package gitcheck

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// findRelaxedSettings describes each change from before to after that accepts
// something that was rejected.
func findRelaxedSettings(before, after Settings) (found []string) {
	addIf := func(loosened bool, format string, values ...string) {
		if loosened {
			found = append(found, fmt.Sprintf(format, strings.Join(values, " to ")))
		}
	}
	addIfMoved := func(key, from, to string) { addIf(from != to, key+" moves from %s", "./"+from, "./"+to) }
	for _, check := range before.Checks {
		if !slices.Contains(after.Checks, check) {
			addIf(true, "%s is disabled", string(check))
			continue
		}
		switch check {
		case CheckNoCode:
			for _, prefix := range after.Allow {
				addIf(!prefixList(before.Allow).matches(prefix), "nocode.allow gains %s", prefix)
			}
			denied := after.Deny.Extensions()
			dropped := slices.DeleteFunc(before.Deny.Extensions(), func(e string) bool { return slices.Contains(denied, e) })
			addIf(len(dropped) > 0, "nocode no longer denies %s", strings.Join(dropped, " "))
		case CheckLinks:
			for _, glob := range after.Exclude {
				addIf(!slices.Contains(before.Exclude, glob), "links.exclude gains %s", glob)
			}
			addIf(!maps.Equal(before.Flavors, after.Flavors), "%s changes", "links.flavor")
			addIf(after.SkipWikiLinks && !before.SkipWikiLinks, "%s is disabled", "links.wikilinks")
		case CheckClaims:
			found = append(found, findRelaxedClaimsSettings(before.Claims, after.Claims)...)
		case CheckKernel:
			addIfMoved("kernel.file", before.Kernel.File, after.Kernel.File)
			from, to := before.Kernel.getBudgetBytes(), after.Kernel.getBudgetBytes()
			addIf(to > from, "the kernel's budget rises from %s bytes", fmt.Sprintf("%.0f", from), fmt.Sprintf("%.0f", to))
		case CheckFloors:
			addIfMoved("floors.core", before.Floors.Core, after.Floors.Core)
			addIfMoved("floors.source", before.Floors.Seed, after.Floors.Seed)
		case CheckCorpus:
			addIfMoved("corpus.ledger", before.Corpus.Ledger, after.Corpus.Ledger)
			addIfMoved("corpus.root", before.Corpus.Root, after.Corpus.Root)
			from, to := before.Corpus.MinAnchors, after.Corpus.MinAnchors
			addIf(to < from, "corpus.min-anchors falls from %s", fmt.Sprint(from), fmt.Sprint(to))
		}
	}
	return found
}
