package gitcheck

import (
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

// mdBookFlavor replaces .md with .html in each link, and publishes only the chapters in SUMMARY.md.
type mdBookFlavor struct {
	site
	config siteConfig
	// chapters holds site paths.
	chapters map[string]bool
}

func openMdBook(d *siteDirectory) []linkFlavor {
	config, configFile := siteConfig{}, d.findFile("book.toml")
	d.readConfig(config, configFile, "")
	f := &mdBookFlavor{config: config, chapters: map[string]bool{}, site: site{
		siteDirectory: d, root: d.selectRoot(configFile, config.get("book.src"), "src"),
		dialect: markdown.Dialect{Slugs: markdown.MdBookSlugs, Syntax: markdown.SpacedHeadingIDs | markdown.DefinitionTermIDs},
	}}
	if config.get("output.html.smart-punctuation") != "false" {
		f.dialect.Syntax |= markdown.SmartDashes
	}
	f.hasPreprocessor = slices.ContainsFunc(config["preprocessor"], func(name string) bool { return name != "links" && name != "index" })
	f.addRoutes, f.readLineDirectives = f.addOutputs, f.readHelpers
	summary := d.resolvePath(f.toTreePath("SUMMARY.md")).Entry
	if !summary.Mode.IsFile() {
		return nil
	}
	for link := range d.loadSummary(summaryRequest{summary, f.dialect, depthLinks}).links.All() {
		f.chapters[link.Target("SUMMARY.md").Path] = true
	}
	return []linkFlavor{f}
}

func (f *mdBookFlavor) addOutputs() {
	f.walkFiles(f.root, func(file snapshot.Entry, relative string) {
		if path.Ext(relative) != ".md" {
			f.addRoute(relative, file.Path)
		}
	})
	for chapter := range f.chapters {
		output := trimExtension(chapter) + ".html"
		if strings.EqualFold(path.Base(chapter), "README.md") && f.config.get("build.use-default-preprocessors") != "false" {
			output = path.Dir(chapter)
		}
		f.addRoute(output, f.toTreePath(chapter))
	}
	for _, url := range append([]string{"", "print.html", "toc.html", "404.html", "favicon.svg", "favicon.png"}, f.config["output.html.redirect"]...) {
		url, _, _ = strings.Cut(url, "#")
		f.addRoute(url, "")
	}
}

var mdBookHelperPattern = lazyregexp.New(`(?:^|[^\\])\{\{\s*#(\w+)\s*([^\s:}]*)`)

// readHelpers expands {{#include}}. Any helper that mdBook does not define is a preprocessor's.
func (f *mdBookFlavor) readHelpers(found *directives, file, line string) {
	if !strings.Contains(line, "{{") {
		return
	}
	for _, match := range mdBookHelperPattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		switch match[1] {
		case "include":
			found.addInclude(f.findInclude(file, match[2]))
		case "rustdoc_include", "playground", "title":
		default:
			found.isOpaque = true
		}
	}
}

// mayPublishLink also accepts any link to an HTML file, which is how a book names a rendered page.
func (f *mdBookFlavor) mayPublishLink(from string, link markdown.Link) bool {
	isProjectDocument := snapshot.Parent(from) == f.dir || snapshot.Parent(from) == snapshot.Parent(f.dir)
	return f.isIncludedLink(from, link) || !isProjectDocument && path.Ext(getLinkPath(link)) == ".html"
}

func (f *mdBookFlavor) resolveLink(from string, link markdown.Link) resolution {
	name, page := getLinkPath(link), f.toSitePath(from)
	file := f.resolveSource(link.Target(from))
	switch {
	case page == "SUMMARY.md":
		return file.excuseIf(isSiteAbsolute(link), reasonHostDecides)
	case strings.Contains(link.Destination, "{{"):
		return newUnchecked(reasonTemplate)
	case !f.chapters[page]:
		if file.reason == "" && file.Fragment == "" {
			return file
		}
		return newUnchecked("the file is not a chapter, so its links are relative to any chapter that includes it")
	case name == "":
		return file
	case isSiteAbsolute(link):
		return newUnchecked(reasonHostDecides)
	}
	target := link.Target(page)
	if target.Outside && file.reason == reasonOutsideRoot && f.isFile(file.Path) {
		return file
	}
	if stem, isSource := strings.CutSuffix(target.Path, ".md"); isSource {
		target.Path = stem + ".html"
	}
	r := f.resolveURL(target)
	switch {
	case r.reason != reasonNoRoute:
		return r
	case path.Ext(name) == "":
		return newUnchecked(reasonHostDecides)
	case file.reason == "" && f.chapters[link.Target(page).Path]:
		r.reason = "mdBook publishes README.md as index.html; link to index.md"
	case file.reason == "":
		r.reason = "not in SUMMARY.md, so it is not published"
	case path.Ext(name) != ".html":
		isDownload := !isPage(name) && !isMedia(name)
		r = newBroken(file.Target, file.reason).
			excuseIf(f.hasPreprocessor && isDownload && !strings.Contains(name, "/"), "a preprocessor may give this name a meaning").
			excuseIf(isDownload && f.hasCustomRenderer(), reasonGenerated)
	}
	return r
}

// hasCustomRenderer reports whether a renderer may write other files than the book's pages.
func (f *mdBookFlavor) hasCustomRenderer() bool {
	return slices.ContainsFunc(f.config["output"], func(name string) bool { return !hasAnyPrefix(name, "html", "markdown", "linkcheck") })
}
