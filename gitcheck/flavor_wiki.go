package gitcheck

import (
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

// wikiFlavor resolves links as a GitHub wiki does: a page is named without its directory or extension.
type wikiFlavor struct {
	*gitHubFlavor
	pathsByPageName map[string]string
}

func openWiki(d *siteDirectory) []linkFlavor {
	isWikiClone := d.dir == "" && d.repo != nil && strings.HasSuffix(d.repo.Config.Get("remote.origin.url"), ".wiki.git")
	if !d.isSet && !isWikiClone && d.findFile("_Sidebar.md", "_Footer.md") == "" {
		return nil
	}
	f := &wikiFlavor{gitHubFlavor: newGitHubFlavor(d.resolver, d.dir), pathsByPageName: map[string]string{}}
	pages, err := d.listFiles(d.dir, func(snapshot.Entry) bool { return false })
	d.recordError(err)
	for _, page := range pages {
		if !isAssetURL(page.Path) || isPage(page.Path) || slices.Contains([]string{".rst", ".org", ".adoc", ".pod", ".rdoc", ".wiki"}, path.Ext(page.Path)) {
			f.pathsByPageName[normalizePageName(trimExtension(page.Name()))] = page.Path
		}
	}
	return []linkFlavor{f}
}

func normalizePageName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, " ", "-"))
}

func (f *wikiFlavor) resolveLink(from string, link markdown.Link) resolution {
	// Every page is served at /OWNER/REPOSITORY/wiki/NAME, whatever its directory.
	target := link.Target("wiki/page")
	name, isInWiki := strings.CutPrefix(target.Path, "wiki/")
	if page, found := f.pathsByPageName[normalizePageName(strings.TrimPrefix(name, "wiki/"))]; found && getLinkPath(link) != "" {
		target.Path = page
		return f.resolveTarget(target)
	}
	r := f.resolveTarget(link.Target(from))
	if r.isBroken() && f.isFile(path.Join(f.root, name)) {
		return resolution{}
	}
	return r.excuseIf(!isInWiki || isSiteAbsolute(link), reasonForgeRoute)
}
