package gitcheck

import (
	"path"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

var docusaurusConfigNames = []string{"docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs", "docusaurus.config.cjs"}

// A docusaurusSite serves the content of several plugins under one set of routes.
type docusaurusSite struct {
	site
	config  scriptConfig
	plugins []*docusaurusFlavor
	// trailingSlash is "true", "false", or "" if each URL keeps its own ending.
	baseURL, trailingSlash string
	isBaseURLKnown         bool
	// hasPlugins is true if a plugin may add directories, and generatesDocs if it may add them among the docs.
	hasPlugins, generatesDocs bool
}

// docusaurusFlavor is the content of one plugin. It resolves a link to .md or .mdx as a
// file, and any other as a URL.
type docusaurusFlavor struct {
	*docusaurusSite
	contentRoot string
	routeBase   string
	kind        docusaurusPluginKind
	// hasUnknownRoutes is true if the configuration computes the URLs of the pages.
	hasUnknownRoutes bool
	// versionRoots holds the content root of each version of a versioned plugin.
	versionRoots []string
}

type docusaurusPluginKind int

const (
	pagesPlugin docusaurusPluginKind = iota
	docsPlugin
	blogPlugin
	translations
)

func openDocusaurus(d *siteDirectory) (flavors []linkFlavor) {
	configFile := d.findFile(docusaurusConfigNames...)
	s := &docusaurusSite{config: d.readScriptConfig(configFile), site: site{
		siteDirectory: d, root: d.dir, dialect: markdown.Dialect{Syntax: markdown.MDX | markdown.HeadingIDs | markdown.NoTitleIDs},
	}}
	s.addRoutes, s.readLineDirectives = s.addOutputs, s.readImport
	s.baseURL, s.isBaseURLKnown = s.config.getString("baseUrl", "/")
	s.trailingSlash = s.config.getWord("trailingSlash")
	s.hasPlugins, s.generatesDocs = s.config.hasKey("plugins"), containsAny(string(s.config), "typedoc", "openapi", "remote-content")
	for kind, name := range []string{pagesPlugin: "pages", docsPlugin: "docs", blogPlugin: "blog"} {
		defaultPath, defaultRoute := name, name
		if name == "pages" {
			defaultPath, defaultRoute = "src/pages", ""
		}
		// The theme has objects with the same names. Those that set no path, and the empty one, stand for the defaults.
		instances := limitItems(d, name+" plugins", s.config.listObjects(name, "content-"+name))
		slices.SortStableFunc(instances, func(a, b scriptConfig) int { return countPluginOptions(b) - countPluginOptions(a) })
		for _, options := range append(instances, "") {
			contentPath, _ := options.getString("path", defaultPath)
			routeBase, isLiteral := options.getString("routeBasePath", defaultRoute)
			plugin := docusaurusFlavor{docusaurusSite: s, contentRoot: d.join(contentPath), routeBase: routeBase, kind: docusaurusPluginKind(kind), hasUnknownRoutes: !isLiteral}
			if plugin.kind == docsPlugin {
				plugin.contentRoot = d.selectRoot(configFile, contentPath, "")
			}
			if !slices.ContainsFunc(s.plugins, func(other *docusaurusFlavor) bool {
				return other.contentRoot == plugin.contentRoot || other.kind == plugin.kind && other.routeBase == routeBase && countPluginOptions(options) == 0
			}) {
				s.addPlugin(plugin, options)
			}
		}
	}
	s.plugins = append(s.plugins, &docusaurusFlavor{docusaurusSite: s, contentRoot: d.join("i18n"), kind: translations, hasUnknownRoutes: true})
	for _, plugin := range s.plugins {
		flavors = append(flavors, plugin)
	}
	return flavors
}

// countPluginOptions returns how many of the options that decide routes are set.
func countPluginOptions(options scriptConfig) int {
	return len(slices.DeleteFunc([]string{"path", "routeBasePath", "lastVersion"}, func(key string) bool { return !options.hasKey(key) }))
}

// addPlugin adds plugin and, for docs, each of its versions.
func (s *docusaurusSite) addPlugin(plugin docusaurusFlavor, options scriptConfig) {
	prefix, _ := options.getString("id", "default")
	prefix = strings.TrimPrefix(prefix+"_", "default_")
	var versions []string
	if plugin.kind == docsPlugin {
		versions = scriptConfig("versions:" + s.readText(s.join(prefix+"versions.json"))).listStrings("versions")
	}
	if len(versions) == 0 {
		s.plugins = append(s.plugins, &plugin)
		return
	}
	lastVersion, isLastKnown := options.getString("lastVersion", versions[0])
	versions = limitItems(s.siteDirectory, "versions", versions)
	for _, name := range versions {
		plugin.versionRoots = append(plugin.versionRoots, s.join(prefix+"versioned_docs", "version-"+name))
	}
	plugin.versionRoots = append(plugin.versionRoots, plugin.contentRoot)
	for i, name := range append(versions, "current") {
		version, versionPath, isPathKnown := plugin, name, true
		if version.contentRoot = plugin.versionRoots[i]; name == "current" {
			versionPath = "next"
		}
		if name == lastVersion {
			versionPath = ""
		}
		if options.hasKey("versions") {
			for _, versionOptions := range s.config.listObjects(name, name) {
				versionPath, isPathKnown = versionOptions.getString("path", versionPath)
			}
		}
		version.routeBase = path.Join(plugin.routeBase, versionPath)
		version.hasUnknownRoutes = plugin.hasUnknownRoutes || !isLastKnown || !isPathKnown
		s.plugins = append(s.plugins, &version)
	}
}

func (f *docusaurusFlavor) getRoot() string { return f.contentRoot }
func (f *docusaurusFlavor) isSource(file string) bool {
	return f.contentRoot != "" || !strings.HasPrefix(file, ".")
}

func (f *docusaurusFlavor) resolveLink(from string, link markdown.Link) resolution {
	name, relative := getLinkPath(link), strings.TrimPrefix(from[len(f.contentRoot):], "/")
	switch {
	case strings.HasPrefix(link.Destination, "{"):
		return newUnchecked(reasonTemplate)
	case name == "" && !isPartial(relative):
		return f.resolveFile(from, link.Target(from))
	case link.Kind == markdown.MarkdownLink && (isPage(name) || isDocusaurusAsset(name) && !isSiteAbsolute(link)):
		r := f.resolveFileLink(from, link)
		if r.reason == "" && isPage(r.Path) && f.isUnpublished(r.Path) && !f.isDraft(from) {
			r = newBroken(r.Target, "a partial or a draft, so it is not published")
		}
		return r.excuseIf(f.kind == translations, "a translation falls back to the default locale's files").
			excuseIf(f.generatesDocs && !f.isDirectory(snapshot.Parent(r.Path)), reasonGenerated)
	case !isSiteAbsolute(link) && (isPartial(relative) || f.hasUnknownRoutes), f.kind == translations && strings.Contains(link.Destination, "#"):
		return newUnchecked(reasonUnknownPageURL)
	}
	base := f.getPageURL(from, relative)
	if f.trailingSlash != "" {
		base = strings.TrimSuffix(base, "/") + map[string]string{"true": "/"}[f.trailingSlash]
	}
	target := link.Target(strings.TrimLeft(base, "/") + "_")
	// A Markdown link gets the base URL unless it starts with it.
	if trimmed := trimBasePath(target, f.baseURL); isSiteAbsolute(link) && (!trimmed.Outside || link.Kind == markdown.HTMLLink) {
		target = trimmed
	}
	r := f.resolveURL(target)
	switch {
	case !r.isBroken():
		return r
	case !f.isBaseURLKnown && isSiteAbsolute(link) && !f.routes.ownsURL(target.Path):
		return newUnchecked(reasonUnknownBase)
	case isAssetURL(name):
		return r.excuseIf(f.config.hasKey("staticDirectories") && f.routes.mayBePluginURL(target.Path), reasonGenerated)
	}
	return r.excuseIf(f.isDraft(from), "a draft may link to other drafts").excuseIf(f.hasPlugins && isSiteAbsolute(link) && !f.routes.ownsURL(target.Path) || f.routes.mayBeListURL(target.Path) ||
		f.generatesDocs && f.routes.mayBePluginURL(target.Path), reasonGenerated)
}

func (f *docusaurusFlavor) isDraft(file string) bool {
	return f.readFrontMatter(file).GetValue("draft") == "true"
}

// toPluginPath returns the part of a tree path below the root of any version of the plugin.
func (f *docusaurusFlavor) toPluginPath(file string) (relative string, found bool) {
	for _, root := range append([]string{f.contentRoot}, f.versionRoots...) {
		if diskpath.ContainsSlashPath(root, file) {
			return file[len(root):], true
		}
	}
	return "", false
}

// isUnpublished reports whether the plugin's page at a tree path has no URL.
func (f *docusaurusFlavor) isUnpublished(file string) bool {
	relative, _ := f.toPluginPath(file)
	return isPartial(relative) && !f.config.hasKey("exclude") || f.isDraft(file)
}

// isDocusaurusAsset reports whether a relative link to name is bundled as a file.
func isDocusaurusAsset(name string) bool {
	return isAssetURL(name) || slices.Contains([]string{".json", ".txt", ".xml"}, path.Ext(name))
}

// resolveFileLink tries the directories in which Docusaurus looks for a linked file.
func (f *docusaurusFlavor) resolveFileLink(from string, link markdown.Link) resolution {
	bases := []string{snapshot.Parent(from), f.contentRoot, f.dir}
	if rest, isAlias := strings.CutPrefix(link.Destination, "@site/"); isAlias {
		link.Destination, bases = rest, bases[2:]
	} else if isSiteAbsolute(link) {
		link.Destination, bases = "."+link.Destination, bases[1:]
	} else if hasAnyPrefix(link.Destination, "./", "../") {
		bases = bases[:1]
	}
	var first resolution
	for i, base := range bases {
		target := link.Target(path.Join(base, "_"))
		r := f.resolveFile(target.Path, target)
		if _, isInPlugin := f.toPluginPath(target.Path); r.reason == "" && isPage(target.Path) && !isInPlugin {
			r = newBroken(target, reasonOutsideRoot)
		}
		if !r.isBroken() {
			return r
		} else if i == 0 {
			first = r
		}
	}
	return first
}
