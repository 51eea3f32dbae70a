package gitcheck

import (
	"cmp"
	"net/url"
	"path"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

// The plugins whose names contain one of these strings add source files or resolve links
// themselves, or add only URLs.
var (
	mkDocsSourcePlugins = []string{"gen-files", "repo", "i18n", "jupyter", "autonav", "links", "autoapi", "simple", "doxy", "files", "obsidian"}
	mkDocsRoutePlugins  = []string{"blog", "tags", "rss", "pdf", "projects", "coverage", "llmstxt"}
)

// mkDocsFlavor rewrites a Markdown link that names a source file, and treats any other as a URL.
type mkDocsFlavor struct {
	site
	config siteConfig
	// generatesSources is true if a plugin or a hook may add any file.
	generatesSources bool
	// hookSource is the Python code of the site's hooks.
	hookSource string
}

func openMkDocs(d *siteDirectory) []linkFlavor {
	const maxInheritanceDepth = 5
	config, configFile := siteConfig{}, findMkDocsConfig(d)
	if configFile == "" && !d.isSet {
		return nil
	}
	for file, depth := configFile, 0; file != "" && depth <= maxInheritanceDepth; depth++ {
		d.readConfig(config, file, "")
		if parents := config["inherit"]; len(parents) > depth {
			file = path.Join(path.Dir(file), parents[depth])
		} else {
			file = ""
		}
	}
	if path.Ext(configFile) == ".toml" {
		config = convertZensicalConfig(config)
	}
	f := &mkDocsFlavor{config: config, site: site{
		siteDirectory: d, root: d.selectRoot(configFile, config.get("docs_dir"), "docs"),
		dialect: markdown.Dialect{Slugs: markdown.MkDocsSlugs, Syntax: markdown.PythonMarkdown | markdown.InlineHTML},
	}}
	f.addRoutes, f.readLineDirectives = f.addOutputs, f.readIncludes
	f.hasCustomSlugs = config.mentions("markdown_extensions.toc", "slugify", "separator") || config.mentions("markdown_extensions.markdown.extensions.toc", "slugify", "separator")
	if customDir := config.get("theme.custom_dir"); customDir != "" {
		f.layouts.directories = []string{d.join(customDir)}
	}
	var hookSource strings.Builder
	for _, hook := range limitItems(d, "hooks", config["hooks"]) {
		hookSource.WriteString(d.readText(d.join(hook)))
	}
	f.hookSource = hookSource.String()
	f.generatesSources = config.mentions("plugins", mkDocsSourcePlugins...) || strings.Contains(f.hookSource, "def on_files")
	if configFile == "" || config.mentions("markdown_extensions", "attr_list", "extra") {
		f.dialect.Syntax |= markdown.SpacedHeadingIDs | markdown.AttributeLists
	}
	if config.mentions("markdown_extensions.pymdownx.tabbed", "slugify") {
		f.dialect.Syntax |= markdown.TabIDs
	}
	return []linkFlavor{f}
}

// findMkDocsConfig returns the tree path of the default configuration file, else of a
// variant for the --config-file option such as mkdocs-online.yml, else "".
func findMkDocsConfig(d *siteDirectory) string {
	if file := d.findFile("mkdocs.yml", "mkdocs.yaml", "zensical.toml"); file != "" {
		return file
	}
	for _, entry := range d.listDirectory(d.dir) {
		if name := entry.Name(); hasAnyPrefix(name, "mkdocs", ".mkdocs") && hasAnyPrefix(path.Ext(name), ".yml", ".yaml") {
			if text, _ := d.readConfigFile(entry.Path); strings.Contains("\n"+text, "\nsite_name:") { // the only required key
				return entry.Path
			}
		}
	}
	return ""
}

// convertZensicalConfig returns the MkDocs configuration that is equivalent to one of Zensical, its successor.
func convertZensicalConfig(zensical siteConfig) siteConfig {
	const extensionsKey = "markdown_extensions"
	config := siteConfig{}
	for key, values := range zensical {
		config[strings.TrimPrefix(key, "project.")] = values
	}
	if config[extensionsKey] = append(config[extensionsKey], config[extensionsKey+".pymdownx"]...); !config.has(extensionsKey) {
		config[extensionsKey] = []string{"attr_list"} // one of the defaults
	}
	return config
}

// getOutputPath returns the path of the HTML file for the page at a site path.
func (f *mkDocsFlavor) getOutputPath(page string) string {
	switch stem := trimExtension(page); {
	case path.Base(stem) == "index", path.Base(stem) == "README":
		return path.Join(path.Dir(stem), "index.html")
	case f.config.get("use_directory_urls") == "false":
		return stem + ".html"
	default:
		return stem + "/index.html"
	}
}

func (f *mkDocsFlavor) addOutputs() {
	f.walkFiles(f.root, func(file snapshot.Entry, relative string) {
		if markdown.IsFile(relative) {
			relative = f.getOutputPath(relative)
		}
		f.addRoute(relative, file.Path)
	})
	if customDir := f.config.get("theme.custom_dir"); customDir != "" {
		f.addStaticRoutes(f.join(customDir), "")
	}
	for _, page := range f.config["plugins.redirects.redirect_maps"] {
		f.addRoute(f.getOutputPath(page), "")
	}
}

func (f *mkDocsFlavor) resolveLink(from string, link markdown.Link) resolution {
	name, page := getLinkPath(link), f.toSitePath(from)
	startsAtRoot := cmp.Or(f.config.get("validation.links.absolute_links"), f.config.get("validation.absolute_links")) == "relative_to_docs"
	switch {
	case containsAny(link.Destination, "{{", "{%"):
		return newUnchecked(reasonTemplate)
	case name == "":
		return f.resolveFile(from, link.Target(from))
	case isSiteAbsolute(link) && (!startsAtRoot || link.Kind == markdown.HTMLLink):
		return f.resolveAbsoluteURL(link)
	}
	r := f.resolveRelativeLink(page, link)
	isSnippet := r.isBroken() && f.hasIncludes() && containsAny(page, "snippets/", "includes/", "partials/")
	return r.excuseIf(isSnippet, reasonTemplateFile)
}

// resolveRelativeLink resolves a link in the page at a site path as a source file or else as a URL.
func (f *mkDocsFlavor) resolveRelativeLink(page string, link markdown.Link) resolution {
	name := getLinkPath(link)
	source := link.Target(page)
	source.Path = f.toTreePath(source.Path)
	file := f.resolveSource(source)
	if link.Kind == markdown.MarkdownLink && file.page.Mode.IsFile() {
		return file
	}
	r := f.resolveSiteURL(link.Target(f.getOutputPath(page)))
	if link.Kind == markdown.MarkdownLink && r.reason != "" && file.reason != "" && (isPage(name) || isAssetURL(name)) {
		return f.checkThemeFile(link.Target(page), file).excuseIf(f.generatesSources, reasonGenerated)
	}
	return r.excuseIf(f.config.mentions("plugins", "blog") && strings.Contains("/"+page, "/posts/"), reasonUnknownPageURL)
}

// resolveAbsoluteURL decides a site-absolute link only if site_url shows that it is in one of the site's directories.
func (f *mkDocsFlavor) resolveAbsoluteURL(link markdown.Link) resolution {
	siteURL, err := url.Parse(f.config.get("site_url"))
	if err != nil || siteURL.Host == "" {
		return newUnchecked(reasonHostDecides)
	}
	target := trimBasePath(link.Target("_"), siteURL.Path)
	r := f.resolveSiteURL(target)
	return r.excuseIf(!f.routes.ownsURL(target.Path) || isThemeAsset(target.Path), reasonHostDecides)
}

func (f *mkDocsFlavor) resolveSiteURL(target markdown.Target) resolution {
	r := f.resolveURL(target)
	mayBePluginPage := !isAssetURL(target.Path) && f.config.mentions("plugins", mkDocsRoutePlugins...) && f.routes.mayBePluginURL(target.Path)
	return r.excuseIf(f.generatesSources || mayBePluginPage || path.Ext(target.Path) == ".xml", reasonGenerated)
}

var (
	mkDocsIncludePattern = lazyregexp.New(`(?:^-+8<-+\s*|\{%-?\s*include(?:-markdown)?\s*|\{!\s*>?\s*)["']?([^"'!:]*)`)
	mkDocsCommentPattern = lazyregexp.New(`<!--\s*(\w[\w/.-]*)(?::(\w+))?\s*([^\s>-][^\s>]*)?`)
)

// readIncludes expands snippets and includes, and finds the markup that plugins and hooks replace.
func (f *mkDocsFlavor) readIncludes(found *directives, file, line string) {
	// The first is an object of mkdocstrings, and the second a call of a macro.
	found.isOpaque = found.isOpaque || strings.HasPrefix(line, ":::") || strings.HasPrefix(line, "{{")
	if containsAny(line, "8<", "{%", "{!") {
		var directories []string
		for _, base := range append([]string{""}, f.config["markdown_extensions.pymdownx.snippets.base_path"]...) {
			directories = append(directories, f.join(base))
		}
		for _, match := range mkDocsIncludePattern().FindAllStringSubmatch(line, maxIncludedFiles) {
			if name := strings.TrimSpace(match[1]); name != "[start" && name != "[end" {
				found.addInclude(f.findInclude(file, name, append(directories, f.root)...))
			}
		}
	}
	if !strings.Contains(line, "<!--") {
		return
	}
	for _, match := range mkDocsCommentPattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		// A comment such as <!-- name:macro argument --> may become an element that is named after its argument.
		name, macro, argument := match[1], match[2], match[3]
		if isHookDirective := strings.Contains(f.hookSource, name); isHookDirective && macro != "" {
			found.addAnchorSuffix(cmp.Or(argument, macro))
		} else if isHookDirective && name != "more" || name == "material/tags" {
			found.isOpaque = true
		}
	}
}

func (f *mkDocsFlavor) mayPublishLink(from string, link markdown.Link) bool {
	return f.hasIncludes() && f.isIncludedLink(from, link)
}

func (f *mkDocsFlavor) hasIncludes() bool {
	return f.config.mentions("markdown_extensions", "snippets", "include")
}

// checkThemeFile returns missing unless the theme has a file at target, which MkDocs adds to the sources.
func (f *mkDocsFlavor) checkThemeFile(target markdown.Target, missing resolution) resolution {
	if source := f.routes.sources[target.Path]; source != "" && !diskpath.ContainsSlashPath(f.root, source) {
		return f.resolveFile(source, target)
	}
	return missing.excuseIf(isThemeAsset(target.Path), reasonGenerated)
}

func isThemeAsset(url string) bool {
	return hasAnyPrefix(url, "assets/images/favicon.", "assets/images/social/", "assets/javascripts/", "assets/stylesheets/", "img/favicon.")
}
