package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

var jekyllConfigNames = []string{"_config.yml", "_config.yaml"}

// jekyllFlavor resolves the URLs and the Liquid link tags of the files that have front matter.
type jekyllFlavor struct {
	site
	config siteConfig
	gitHub *gitHubFlavor
	// rewritesSourceLinks is true if jekyll-relative-links is on, as it is on GitHub Pages.
	rewritesSourceLinks bool
	// hasPlugins is true if a plugin may add pages.
	hasPlugins bool
	// postsByName maps a file name without extension to a tree path.
	postsByName map[string]string
}

func openJekyll(d *siteDirectory) []linkFlavor {
	config := siteConfig{}
	d.readConfig(config, d.findFile(jekyllConfigNames...), "")
	if !d.isSet && (config.has("source_dir") || d.findFile("_toc.yml") != "") {
		return nil // Hexo and Jupyter Book have the same file name
	}
	for _, key := range []string{"defaults", "exclude", "include", "collections"} {
		config[key] = limitItems(d, "entries in "+key, config[key])
	}
	gemfile := d.readText(d.findFile("Gemfile"))
	plugins := gemfile + strings.Join(slices.Concat(config["plugins"], config["gems"]), " ")
	f := &jekyllFlavor{
		config: config, gitHub: newGitHubFlavor(d.resolver, ""),
		rewritesSourceLinks: gemfile == "" || containsAny(plugins, "github-pages", "relative-links"),
		hasPlugins:          containsAny(plugins, "archives", "paginate", "datapage", "polyglot", "languages"),
		site: site{siteDirectory: d, root: d.join(config.get("source")), dialect: markdown.Dialect{
			Syntax: markdown.HeadingIDs | markdown.AttributeLists | markdown.Templates | markdown.SmartDashes | markdown.InlineHTML | markdown.NeedsFrontMatter,
		}},
	}
	f.addRoutes, f.readLineDirectives = f.addOutputs, f.readIncludeTags
	layoutDirectory := f.toTreePath(cmp.Or(config.get("layouts_dir"), "_layouts"))
	f.layouts.directories = []string{layoutDirectory, f.getIncludeDirectory()}
	f.layouts.listSelected = func(page string) []string {
		return []string{path.Join(layoutDirectory, f.getValue(f.newDocument(page), "layout")+".html")}
	}
	f.readLocalPlugins()
	return []linkFlavor{f}
}

// readLocalPlugins records whether the site's own Ruby plugins may add pages or anchors.
func (f *jekyllFlavor) readLocalPlugins() {
	f.walkFiles(f.toTreePath(cmp.Or(f.config.get("plugins_dir"), "_plugins")), func(file snapshot.Entry, _ string) {
		source, err := f.readConfigFile(file.Path)
		f.hasPlugins = f.hasPlugins || err != nil || containsAny(source, "Generator", "pages <<")
		isRenderHook := containsAny(source, ":pre_render", ":post_convert", ":post_render") && containsAny(source, ".content", ".output")
		f.hasRenderHook = f.hasRenderHook || err != nil || isRenderHook
	})
}

func (f *jekyllFlavor) isSource(file string) bool {
	return f.site.isSource(file) && !f.isExcluded(f.toSitePath(file))
}

// isExcluded reports whether the configuration excludes the file at a site path, or a directory above it.
func (f *jekyllFlavor) isExcluded(sitePath string) bool {
	matches := func(pattern string) bool {
		isMatch, _ := path.Match(pattern, sitePath) // an invalid pattern matches nothing
		return isMatch || strings.HasPrefix(sitePath+"/", strings.Trim(pattern, "/")+"/")
	}
	return (matches("node_modules") || slices.ContainsFunc(f.config["exclude"], matches)) && !slices.ContainsFunc(f.config["include"], matches)
}

func (f *jekyllFlavor) getIncludeDirectory() string {
	return f.toTreePath(cmp.Or(f.config.get("includes_dir"), "_includes"))
}

var liquidIncludePattern = lazyregexp.New(`\{%-?\s*include(_relative|_cached)?\s+(\S+)`)

func (f *jekyllFlavor) readIncludeTags(found *directives, file, line string) {
	found.isOpaque = found.isOpaque || strings.HasPrefix(line, "{{") && containsAny(line, "content", "markdownify")
	if !strings.Contains(line, "{%") {
		return
	}
	for _, match := range liquidIncludePattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		if match[1] == "_relative" {
			found.addInclude(f.findInclude(file, match[2]))
		} else {
			found.addInclude(f.findInclude(file, match[2], f.getIncludeDirectory()))
		}
	}
}

// liquidBase matches the expressions that give the URL of the top of the site.
const liquidBase = `(?:(?:\{\{\s*site\.url\s*\}\})?\{\{\s*(?:site\.baseurl|["']/?["']\s*\|\s*(?:relative|absolute)_url)\s*\}\})`

var (
	liquidTagPattern = lazyregexp.New(`^(?:` + liquidBase + `/?)?\{%-?\s*(link|post_url)\s+([^{}]+?)\s*-?%\}(#[^{}]*)?$`)
	liquidURLPattern = lazyregexp.New(`^(?:` + liquidBase + `(/[^{}]*)|\{\{\s*["']([^"'{}]*)["']\s*\|\s*(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*\}\}([^{}]*))$`)
)

func (f *jekyllFlavor) resolveLink(from string, link markdown.Link) resolution {
	switch {
	case containsAny(link.Destination, "{{", "{%"):
		return f.resolveLiquid(link)
	case strings.Contains("/"+from, "/_includes/") && !isSiteAbsolute(link):
		return newUnchecked(reasonUnknownPageURL)
	case f.readFrontMatter(from) != "":
		r := f.resolvePageURL(from, link)
		return r.excuseIf(r.isBroken() && isMedia(getLinkPath(link)) && f.hasMediaPrefix(from), "the theme may prefix the URLs of media")
	}
	// Jekyll copies a file without front matter, and GitHub Pages renders it, so either reading is valid.
	r := f.gitHub.resolveLink(from, link)
	if r.isBroken() {
		if published := f.resolvePageURL(from, link); published.reason == "" {
			return published
		}
	}
	r.dialect = f.dialect // avoids a second parse of each target
	return r
}

// hasMediaPrefix reports whether the site or the page at a tree path sets a host or a directory for media.
func (f *jekyllFlavor) hasMediaPrefix(page string) bool {
	document := f.newDocument(page)
	return slices.ContainsFunc([]string{"cdn", "img_cdn", "img_path", "media_subpath"}, func(key string) bool {
		return cmp.Or(f.config.get(key), f.getValue(document, key)) != ""
	})
}

func (f *jekyllFlavor) resolveLiquid(link markdown.Link) resolution {
	if match := liquidURLPattern().FindStringSubmatch(link.Destination); match != nil && !strings.Contains(match[2], "://") {
		link.Destination = match[1] + match[2] + match[3]
		return f.resolveSiteURL(link.Target("_"), getLinkPath(link))
	}
	match := liquidTagPattern().FindStringSubmatch(link.Destination)
	if match == nil {
		return newUnchecked(reasonTemplate)
	}
	target := markdown.Link{Destination: strings.Trim(match[2], `"'`) + match[3]}.Target("_")
	if match[1] == "link" {
		if inCollections := f.toTreePath(path.Join(f.config.get("collections_dir"), target.Path)); f.isFile(inCollections) {
			return f.resolveFile(inCollections, target)
		}
		return f.resolveFile(f.toTreePath(target.Path), target)
	}
	f.loadRoutes()
	if post, found := f.postsByName[path.Base(target.Path)]; found {
		return f.resolveFile(post, target)
	}
	return newBroken(target, "no such post")
}

func (f *jekyllFlavor) resolvePageURL(from string, link markdown.Link) resolution {
	name := getLinkPath(link)
	if name == "" {
		return f.resolveFile(from, link.Target(from))
	}
	source := link.Target(f.toSitePath(from))
	file := f.resolveFile(f.toTreePath(source.Path), source)
	namesSource := link.Kind == markdown.MarkdownLink && file.page.Mode.IsFile()
	if namesSource && f.rewritesSourceLinks {
		return file
	}
	pageURL := f.listURLs(f.newDocument(from))[0]
	target := link.Target(strings.TrimLeft(pageURL, "/") + "_")
	if isSiteAbsolute(link) {
		target = trimBasePath(target, f.config.get("baseurl"))
	}
	r := f.resolveSiteURL(target, name)
	if file.reason == reasonMissing && (r.reason != "" && markdown.IsFile(name) || r.reason == reasonNoRoute && isAssetURL(name)) {
		return file
	}
	// Without a base URL, the site shares its host with the owner's other sites on GitHub Pages.
	maySharePrefix := isSiteAbsolute(link) && strings.Trim(f.config.get("baseurl"), "/") == "" && !isAssetURL(name)
	return r.excuseIf(namesSource, "the link works only with jekyll-relative-links").
		excuseIf(maySharePrefix && !f.routes.ownsURL(target.Path), reasonOtherSite).
		excuseIf(!isSiteAbsolute(link) && strings.Contains(pageURL, ":"), reasonUnknownPageURL)
}

// resolveSiteURL resolves target, which was written as name.
func (f *jekyllFlavor) resolveSiteURL(target markdown.Target, name string) resolution {
	suffixes := []string{"", ".html"} // hosts serve x.html as x, but not as x/
	if strings.HasSuffix(name, "/") {
		suffixes = nil
	}
	r := f.resolveURL(target, suffixes...)
	if !r.isBroken() {
		return r
	} else if isAssetURL(name) {
		hasTheme := f.config.has("theme") || f.config.has("remote_theme")
		return r.excuseIf(hasTheme && strings.HasPrefix(target.Path, "assets/") && containsAny(target.Path, ".css", ".js", ".svg"), reasonGenerated)
	}
	return r.excuseIf(f.hasPlugins && f.routes.mayBePluginURL(target.Path) || containsAny(path.Ext(name), ".xml", ".json", ".txt"), reasonGenerated)
}
