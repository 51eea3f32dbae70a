package gitcheck

import (
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

// The reasons for which addSuggestions and FixLinks look for another destination.
const (
	reasonMissing  = "does not exist"
	reasonNoAnchor = "no such heading or anchor"
)

// A linkFlavor holds one renderer's rules for resolving links in one subtree. Each
// implementation has its own flavor_*.go file and looks up paths with a resolver.
type linkFlavor interface {
	// getRoot returns the directory that contains the flavor's sources.
	getRoot() string
	// isSource reports whether the rules apply to the file at a tree path below the root.
	isSource(file string) bool
	// getDialect returns the syntax of the source at a tree path.
	getDialect(file string) markdown.Dialect
	// resolveLink finds the target of a link in the source from, without checking its fragment.
	resolveLink(from string, link markdown.Link) resolution
}

// A verdict is the result of checking a link. The zero verdict means that it is valid.
type verdict struct {
	reason string
	// isUnchecked is true if the tree cannot decide whether the link is valid.
	isUnchecked bool
}

func (v verdict) isBroken() bool { return v.reason != "" && !v.isUnchecked }

// A resolution is the target of a link.
type resolution struct {
	verdict
	// Target's Path is the tree path of the target or, if there is none, the path that was tried.
	markdown.Target
	// page is the file that must contain the fragment, and depth how much of it must
	// be read in dialect. With depthNone there is no fragment to check.
	page      snapshot.Entry
	depth     summaryDepth
	dialect   markdown.Dialect
	fragments fragmentChecker
}

// A fragmentChecker checks the fragment of a resolution against the summary of its page.
type fragmentChecker interface {
	checkFragment(r resolution, page *fileSummary) verdict
}

func newBroken(target markdown.Target, reason string) resolution {
	return resolution{verdict: verdict{reason: reason}, Target: target}
}

func newUnchecked(reason string) resolution {
	return resolution{verdict: verdict{reason: reason, isUnchecked: true}}
}

// excuseIf makes a broken link unchecked if condition is true.
func (r resolution) excuseIf(condition bool, reason string) resolution {
	if condition && r.isBroken() {
		return newUnchecked(reason)
	}
	return r
}

// A flavorKind is a renderer that can be detected, or named in .novaconfig.
type flavorKind struct {
	name string
	// markers are the names of directory entries, one of which detection requires. A final * matches any text.
	markers []string
	// open returns the flavors of the site in a directory, or none if it is another generator's.
	open func(*siteDirectory) []linkFlavor
}

func (k flavorKind) isMarker(entry snapshot.Entry) bool {
	name := entry.Name()
	return slices.ContainsFunc(k.markers, func(marker string) bool {
		prefix, isPrefix := strings.CutSuffix(marker, "*")
		return name == marker || isPrefix && strings.HasPrefix(name, prefix)
	})
}

const gitHubFlavorName = "github"

// flavorKinds is in order of precedence, for sites that have the same root.
var flavorKinds = []flavorKind{
	{"mkdocs", []string{"mkdocs*", ".mkdocs*", "zensical.toml"}, openMkDocs},
	{"docusaurus", docusaurusConfigNames, openDocusaurus},
	{"mdbook", []string{"book.toml"}, openMdBook},
	{"hugo", append([]string{"config"}, hugoConfigNames...), openHugo},
	{"vitepress", []string{".vitepress"}, openVitePress},
	{"jekyll", jekyllConfigNames, openJekyll},
	{"obsidian", []string{".obsidian"}, openObsidian},
	{"wiki", []string{"Home.md"}, openWiki},
	{gitHubFlavorName, nil, func(d *siteDirectory) []linkFlavor { return []linkFlavor{newGitHubFlavor(d.resolver, d.dir)} }},
}
