package gitcheck

import (
	"net/url"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
	"gitnova/internal/wikilink"
)

// obsidianFlavor finds the target of a wikilink or a Markdown link anywhere in the vault.
type obsidianFlavor struct {
	site
	index *wikilink.Index
	// templateConfig is nil until a link is unresolved.
	templateConfig siteConfig
}

func openObsidian(d *siteDirectory) []linkFlavor {
	return []linkFlavor{&obsidianFlavor{site: site{
		siteDirectory: d, root: d.dir, dialect: markdown.Dialect{Slugs: markdown.ObsidianSlugs, Syntax: markdown.WikiLinks},
	}}}
}

func (f *obsidianFlavor) resolveLink(from string, link markdown.Link) resolution {
	if containsAny(link.Destination, "{{", "<%", "${") {
		return newUnchecked(reasonTemplate)
	} else if link.Kind == markdown.WikiLink && f.settings.SkipWikiLinks {
		return newUnchecked("links.wikilinks is false")
	}
	if f.index == nil {
		var files []string
		f.walkFiles(f.root, func(_ snapshot.Entry, relative string) { files = append(files, relative) })
		f.index = wikilink.NewIndex(files)
	}
	destination := link.Destination
	if decoded, err := url.PathUnescape(destination); err == nil && link.Kind != markdown.WikiLink {
		destination = decoded
	}
	name, fragment, _ := strings.Cut(destination, "#")
	file, found := f.index.Resolve(f.toSitePath(from), name)
	if found {
		r := f.resolveFile(f.toTreePath(file), markdown.Target{Fragment: fragment})
		r.fragments = f
		return r
	}
	// A vault in a repository is also read on the forge, where any path in the repository resolves.
	target := link.Target(from)
	if link.Kind != markdown.WikiLink && !target.Outside && f.resolvePath(toTreePath(target.Path)).reason == "" {
		return resolution{}
	}
	return newBroken(target, reasonMissing).excuseIf(f.isTemplate(from), reasonTemplateFile)
}

// isTemplate reports whether file is in the directory of the Templates or the Templater plugin.
func (f *obsidianFlavor) isTemplate(file string) bool {
	if f.templateConfig == nil {
		f.templateConfig = siteConfig{}
		f.readConfig(f.templateConfig, f.findFile(".obsidian/templates.json"), "")
		f.readConfig(f.templateConfig, f.findFile(".obsidian/plugins/templater-obsidian/data.json"), "")
	}
	return slices.ContainsFunc([]string{"folder", "templates_folder"}, func(key string) bool {
		dir := f.join(f.templateConfig.get(key))
		return dir != f.root && diskpath.ContainsSlashPath(dir, file)
	})
}

// checkFragment accepts a ^block, or headings that are separated by #.
func (f *obsidianFlavor) checkFragment(r resolution, page *fileSummary) verdict {
	for part := range strings.SplitSeq(r.Fragment, "#") {
		anchor := strings.ToLower(strings.TrimSpace(part))
		if !strings.HasPrefix(anchor, "^") {
			anchor = markdown.ObsidianSlugs.FormatSlug(anchor)
		}
		if hasAnchor := f.getAnchorLookup(page); anchor != "" && !hasAnchor(anchor) && !hasAnchor(part) {
			return verdict{reason: reasonNoAnchor}
		}
	}
	return verdict{}
}
