package gitcheck

import (
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

const reasonUnknownGenerator = "a site generator whose rules are unknown renders this file"

// generatorMarkers start the names of the configuration files and template directories of
// generators that have no flavor, or that leave a file to another tool.
var generatorMarkers = []string{
	".eleventy.", ".vuepress", "_config.y", "_layouts", "_quarto.y", "archetypes", "astro.config.", "config.toml", "docusaurus.config.", "eleventy.config.", "gatsby-config.",
	"hugo.", "mint.json", "docs.json", "next.config.", "nuxt.config.", "rspress.config.", "sidebars.", "svelte.config.", "zola.toml",
}

// unknownSiteFlavor is the default flavor. It has GitHub's rules, except in the pages of a
// site whose generator has no flavor, where only the existence of a linked source is certain.
type unknownSiteFlavor struct {
	*gitHubFlavor
	// isGeneratedByPath memoizes isGenerated for files, and hasMarker for directories.
	isGeneratedByPath map[string]bool
}

func (f *unknownSiteFlavor) resolveLink(from string, link markdown.Link) resolution {
	r := f.gitHubFlavor.resolveLink(from, link)
	if r.depth == depthAnchors {
		r.fragments = unknownSitePage{f, from}
	}
	return r.excuseIf(strings.HasPrefix(link.Destination, "@site/") || r.isBroken() && f.isSiteRoute(from, link), reasonUnknownGenerator).
		excuseIf(r.isBroken() && (!isPage(getLinkPath(link)) || isSiteAbsolute(link) || f.resolvesFromAncestor(from, link)) && f.isGenerated(from), reasonUnknownGenerator)
}

// isSiteRoute reports whether link is site-absolute and has no extension, in a file other than
// a README in a subdirectory of a site that is not at the top of the tree.
func (f *unknownSiteFlavor) isSiteRoute(from string, link markdown.Link) bool {
	return isSiteAbsolute(link) && path.Ext(getLinkPath(link)) == "" && !isReadme(snapshot.Entry{Path: from}) &&
		f.hasMarker(snapshot.Parent(snapshot.Parent(from))) && !f.hasMarker("")
}

// resolvesFromAncestor reports whether link names a file from a directory above from's own.
// Generators try a path that starts with no dot from their content root too.
func (f *unknownSiteFlavor) resolvesFromAncestor(from string, link markdown.Link) bool {
	for dir := snapshot.Parent(from); dir != "" && !strings.HasPrefix(link.Destination, "."); dir = snapshot.Parent(dir) {
		if f.isFile(link.Target(dir).Path) {
			return true
		}
	}
	return false
}

// isGenerated reports whether file is MDX, or is below a generator's configuration and
// either has front matter or is in a directory of partials.
func (f *unknownSiteFlavor) isGenerated(file string) bool {
	isGenerated, found := f.isGeneratedByPath[file]
	if found {
		return isGenerated
	}
	if isGenerated = markdown.IsMDXFile(file); !isGenerated && f.hasMarker(snapshot.Parent(file)) {
		data, err := f.readContent(f.resolvePath(file).Entry) // the source was read before, for its links
		isGenerated = err == nil && markdown.ReadPageFrontMatter(data) != "" || containsAny("/"+file, "/_includes/", "/_partials/")
	}
	f.isGeneratedByPath[file] = isGenerated
	return isGenerated
}

// hasMarker reports whether dir or an ancestor has one of generatorMarkers. Those of a docs
// directory may be in one of siteSubdirectories beside it.
func (f *unknownSiteFlavor) hasMarker(dir string) bool {
	hasMarker, found := f.isGeneratedByPath[dir]
	if !found {
		entries := f.listDirectory(dir)
		if path.Base(dir) == "docs" {
			for _, name := range siteSubdirectories {
				entries = append(entries, f.listDirectory(path.Join(snapshot.Parent(dir), name))...)
			}
		}
		hasMarker = slices.ContainsFunc(entries, func(e snapshot.Entry) bool { return hasAnyPrefix(e.Name(), generatorMarkers...) }) ||
			dir != "" && f.hasMarker(snapshot.Parent(dir))
		f.isGeneratedByPath[dir] = hasMarker
	}
	return hasMarker
}

// An unknownSitePage checks the fragments of the links in the file from.
type unknownSitePage struct {
	*unknownSiteFlavor
	from string
}

func (p unknownSitePage) checkFragment(r resolution, page *fileSummary) verdict {
	result := p.gitHubFlavor.checkFragment(r, page)
	if result.isBroken() && p.isGenerated(p.from) {
		return verdict{reasonUnknownGenerator, true}
	}
	return result
}
