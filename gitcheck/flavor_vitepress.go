package gitcheck

import (
	"path"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

// vitePressFlavor treats x, x.md and x.html as the same page.
type vitePressFlavor struct {
	site
	// removedPrefix is the directory, with a final slash, that the only rewrite serves at the top.
	removedPrefix string
	// hasOtherRewrites is true if the URL of any page may differ from its path.
	hasOtherRewrites bool
	// basePath is "" if the tree does not show it.
	basePath string
	excludes globList
	// ignoredLinks is the source text of the list of dead links that the build accepts.
	ignoredLinks string
	// componentsByName maps a normalized name to the tree path of a Vue file. It is loaded on demand.
	componentsByName map[string]string
}

var prefixRewritePattern = lazyregexp.New(`^\{\s*['"]([\w/-]+/):\w+\*['"]:\s*['"]:\w+\*['"],?\s*\}`)

func openVitePress(d *siteDirectory) []linkFlavor {
	configFile := d.findModule(d.join(".vitepress/config"))
	if configFile == "" && !d.isSet {
		return nil
	}
	config := d.readScriptConfig(configFile)
	sourceDir, _ := config.getString("srcDir", ".")
	f := &vitePressFlavor{hasOtherRewrites: config.hasKey("rewrites"), site: site{
		siteDirectory: d, root: d.join(sourceDir), hasCustomSlugs: config.hasKey("slugify"),
		dialect: markdown.Dialect{Slugs: markdown.VitePressSlugs, Syntax: markdown.SpacedHeadingIDs | markdown.AttributeLists},
	}}
	rewrites, _ := config.cutProperty("rewrites")
	if match := prefixRewritePattern().FindStringSubmatch(rewrites); match != nil {
		f.removedPrefix, f.hasOtherRewrites = match[1], false
	}
	// A base that is a content directory may be a sidebar's, which has the same key.
	if base, isKnown := config.getString("base", "/"); isKnown && (strings.Trim(base, "/") == "" || !f.isDirectory(f.toTreePath(base))) {
		f.basePath = base
	}
	if list, _ := config.cutProperty("ignoreDeadLinks"); strings.HasPrefix(list, "[") {
		f.ignoredLinks, _, _ = strings.Cut(list, "]")
	}
	var patterns []string
	for _, pattern := range config.listStrings("srcExclude") {
		patterns = append(patterns, "/"+strings.TrimPrefix(pattern, "./"))
	}
	f.excludes, _ = newGlobList(patterns) // with a pattern that is not understood, every file is a page
	f.addRoutes, f.readLineDirectives = f.addOutputs, f.readIncludes
	return []linkFlavor{f, vitePressThemeFlavor{uncheckedFlavor{d, d.join(".vitepress/theme"), reasonTemplateFile}}}
}

// vitePressThemeFlavor applies to a theme's Markdown components, which any page may render.
type vitePressThemeFlavor struct{ uncheckedFlavor }

func (vitePressThemeFlavor) isSource(file string) bool { return !isReadme(snapshot.Entry{Path: file}) }

// isSource leaves the repository's README to GitHub's rules.
func (f *vitePressFlavor) isSource(file string) bool {
	return file != "README.md" && f.site.isSource(file)
}

func (f *vitePressFlavor) addOutputs() {
	if f.addStaticRoutes(f.toTreePath("public"), ""); f.hasOtherRewrites {
		f.addComputedRoutes("")
	}
	f.walkFiles(f.root, func(file snapshot.Entry, relative string) {
		if !markdown.IsFile(relative) || f.excludes.matches(relative) {
			return
		}
		url := trimExtension(strings.TrimPrefix(relative, f.removedPrefix)) + ".html"
		if f.addRoute(url, file.Path); strings.Contains(url, "[") {
			f.addComputedRoutes(url)
		}
	})
}

var vitePressIncludePattern = lazyregexp.New(`<!--\s*@include:\s*(@?)([^#{]+?)\s*(?:[#{]|-->)`)

func (f *vitePressFlavor) readIncludes(found *directives, file, line string) {
	f.readComponents(found, line)
	if f.readImport(found, file, line); !strings.Contains(line, "@include") {
		return
	}
	for _, match := range vitePressIncludePattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		if match[1] == "" {
			found.addInclude(f.findInclude(file, match[2]))
		} else {
			found.addInclude(f.findInclude(file, match[2], f.root))
		}
	}
}

var componentTagPattern = lazyregexp.New(`<([A-Z]\w*|\w+-[\w-]+)[\s/]`)

// readComponents adds the site's components that line uses. A theme can register them, so they need no import.
func (f *vitePressFlavor) readComponents(found *directives, line string) {
	if !strings.Contains(line, "/>") {
		return
	}
	normalizeName := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "-", "")) }
	if f.componentsByName == nil {
		f.componentsByName = map[string]string{}
		f.walkFiles(f.dir, func(file snapshot.Entry, _ string) {
			if name, isComponent := strings.CutSuffix(file.Name(), ".vue"); isComponent {
				f.componentsByName[normalizeName(name)] = file.Path
			}
		})
	}
	for _, match := range componentTagPattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		if file, exists := f.componentsByName[normalizeName(match[1])]; exists {
			found.addInclude(file)
		}
	}
}

func (f *vitePressFlavor) resolveLink(from string, link markdown.Link) resolution {
	r := f.resolveTarget(from, link)
	if r.depth != depthNone && link.Kind == markdown.MarkdownLink && !f.hasCustomSlugs && markdown.VitePressSlugs.FormatSlug(r.Fragment) != r.Fragment {
		r.fragments = slugifiedFragments{&f.site}
	}
	return r
}

// slugifiedFragments accepts a fragment as written or as a slug. VitePress 2 slugifies the
// fragment of a Markdown link, and VitePress 1 does not.
type slugifiedFragments struct{ *site }

func (s slugifiedFragments) checkFragment(r resolution, page *fileSummary) verdict {
	asWritten := s.site.checkFragment(r, page)
	r.Fragment = s.dialect.Slugs.FormatSlug(r.Fragment)
	if asWritten.reason != "" {
		if asSlug := s.site.checkFragment(r, page); !asSlug.isBroken() {
			return asSlug
		}
	}
	return asWritten
}

func (f *vitePressFlavor) resolveTarget(from string, link markdown.Link) resolution {
	name, file := getLinkPath(link), link.Target(from)
	switch {
	case strings.Contains(link.Destination, "{{"), hasAnyPrefix(name, "@", "~"):
		return newUnchecked(reasonTemplate)
	case name == "", f.excludes.matches(f.toSitePath(from)) && f.resolvePath(file.Path).Exists():
		// An excluded file may be read on the forge, or be rendered by a component.
		return f.resolveFile(from, file)
	case isSiteAbsolute(link):
		file.Path = f.toTreePath(file.Path)
	}
	target := link.Target(strings.TrimPrefix(f.toSitePath(from), f.removedPrefix))
	if isMedia(name) { // Vite bundles media from anywhere, but publishes no other file outside public/
		if r := f.resolveURL(target); r.reason == "" && !f.isFile(file.Path) {
			return r
		}
		return f.resolveFile(file.Path, file)
	}
	if link.Kind == markdown.HTMLLink && isSiteAbsolute(link) {
		if f.basePath == "" {
			return newUnchecked(reasonUnknownBase)
		}
		target = trimBasePath(target, f.basePath) // only a Markdown link gets the base path
	} else if link.Kind == markdown.MarkdownLink && path.Ext(name) == ".md" {
		target.Path = trimExtension(target.Path) + ".html"
	}
	var r resolution
	switch {
	case strings.HasSuffix(name, "/"):
		r = f.resolveURL(target)
	case path.Base(name) == "index":
		target.Path += ".html"
		r = f.resolveURL(target)
	case len(path.Ext(name)) <= len(".") && link.Kind == markdown.MarkdownLink:
		r = f.resolveURL(target, ".html") // x is not x/index.md
	default:
		r = f.resolveURL(target, "", ".html")
	}
	if r.reason == reasonNoRoute && isPage(name) && !f.isFile(file.Path) {
		return newBroken(file, reasonMissing)
	}
	directory, _, _ := strings.Cut(target.Path, "/")
	isDeclared := directory != "" && strings.Contains(f.ignoredLinks, "/"+directory) && !f.routes.ownsURL(target.Path)
	return r.excuseIf(isDeclared, "ignoreDeadLinks names this URL, so another build may serve it")
}
