package gitcheck

import (
	"path"
	"slices"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

// siteSubdirectories are the usual names of a directory whose site has its content beside it.
var siteSubdirectories = []string{"book", "config", "site", "website"}

// A flavorDetector finds the flavor of each file in a tree.
type flavorDetector struct {
	*resolver
	settings Settings
	// sites maps a directory to the flavors that are configured in it, and
	// candidates to those that may apply to its files, in order of precedence.
	sites, candidates map[string][]linkFlavor
	gitHub            *unknownSiteFlavor
}

func newFlavorDetector(t *tree, settings Settings) *flavorDetector {
	r := newResolver(t)
	return &flavorDetector{resolver: r, settings: settings, gitHub: &unknownSiteFlavor{newGitHubFlavor(r, ""), map[string]bool{}}, sites: map[string][]linkFlavor{}, candidates: map[string][]linkFlavor{}}
}

// findFlavor returns the flavor with the deepest root that has file as a source.
func (d *flavorDetector) findFlavor(file string) linkFlavor {
	var found linkFlavor
	for _, flavor := range d.listCandidates(snapshot.Parent(file)) {
		if root := flavor.getRoot(); diskpath.ContainsSlashPath(root, file) && (found == nil || len(root) > len(found.getRoot())) && flavor.isSource(file) {
			found = flavor
		}
	}
	if found == nil {
		return d.gitHub
	}
	return found
}

// listCandidates returns the flavors of dir and its ancestors, nearest first. A flavor
// that .novaconfig sets disables detection in its directory and below.
func (d *flavorDetector) listCandidates(dir string) []linkFlavor {
	flavors, found := d.candidates[dir]
	if found {
		return flavors
	}
	flavors = d.openSites(dir)
	if _, isSet := d.settings.Flavors[dir]; !isSet {
		for _, name := range siteSubdirectories {
			if child := path.Join(dir, name); d.isDirectory(child) {
				flavors = slices.Concat(flavors, d.openSites(child))
			}
		}
		if dir != "" {
			flavors = slices.Concat(flavors, d.listCandidates(snapshot.Parent(dir)))
		}
	}
	d.candidates[dir] = flavors
	return flavors
}

func (d *flavorDetector) openSites(dir string) []linkFlavor {
	flavors, found := d.sites[dir]
	if found {
		return flavors
	}
	isDetected := true
	for configured := range d.settings.Flavors {
		isDetected = isDetected && !diskpath.ContainsSlashPath(configured, dir)
	}
	entries := d.listDirectory(dir)
	for _, kind := range flavorKinds {
		isSet := d.settings.Flavors[dir] == kind.name
		if isSet || isDetected && slices.ContainsFunc(entries, kind.isMarker) {
			flavors = append(flavors, openSite(kind, &siteDirectory{resolver: d.resolver, dir: dir, isSet: isSet, settings: &d.settings})...)
		}
	}
	d.sites[dir] = flavors
	return flavors
}

// openSite returns the flavors of the site in d. If its configuration is unreadable, they
// decide no link in the default content directories or, if there are none, in any subdirectory.
func openSite(kind flavorKind, d *siteDirectory) []linkFlavor {
	flavors := kind.open(d)
	if d.configErr == nil {
		return flavors
	}
	flavors = slices.DeleteFunc(flavors, func(flavor linkFlavor) bool { return !d.isDirectory(flavor.getRoot()) })
	for i, flavor := range flavors {
		flavors[i] = uncheckedFlavor{d, flavor.getRoot(), d.configErr.Error()}
	}
	if len(flavors) == 0 {
		return []linkFlavor{uncheckedFlavor{d, d.dir, d.configErr.Error()}}
	}
	return flavors
}

// An uncheckedFlavor decides no link below root.
type uncheckedFlavor struct {
	*siteDirectory
	root, reason string
}

func (f uncheckedFlavor) getRoot() string                    { return f.root }
func (f uncheckedFlavor) getDialect(string) markdown.Dialect { return markdown.Dialect{} }

func (f uncheckedFlavor) isSource(file string) bool {
	return !isHidden(file) && (snapshot.Parent(file) != f.dir || !isReadme(snapshot.Entry{Path: file}))
}

func (f uncheckedFlavor) resolveLink(string, markdown.Link) resolution {
	return newUnchecked(f.reason)
}
