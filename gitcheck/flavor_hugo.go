package gitcheck

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

var hugoConfigNames = []string{"hugo.toml", "hugo.yaml", "hugo.yml", "hugo.json", "config.toml", "config.yaml", "config.yml"}

// A hugoSite serves several content directories and languages under one set of routes.
type hugoSite struct {
	site
	config   siteConfig
	basePath string
	mounts   []*hugoFlavor
	// languages holds the lower-case language codes, starting with the default one.
	languages []string
	// componentDirectories holds the site's directory and those of its themes.
	componentDirectories []string
	// hasAbsentComponents is true if a theme or a module is not in the tree.
	hasAbsentComponents bool
	// mayHaveHook is true if a render hook may rewrite any destination, and mayHaveCustomHook
	// if that hook may not be Hugo's embedded one.
	mayHaveHook, mayHaveCustomHook bool
	// pagesByReference maps a language and a lower-case content path or base name to a tree path.
	pagesByReference map[[2]string]string
	// adapterRoutes holds the directories in which a content adapter adds pages.
	adapterRoutes map[string]bool
}

// hugoFlavor is one content directory. It leaves each link as a URL, unless a render hook
// or a ref shortcode looks it up.
type hugoFlavor struct {
	*hugoSite
	contentRoot string
	// mountPoint is the content path of contentRoot, and language that of its files, or "".
	mountPoint, language string
}

func openHugo(d *siteDirectory) (flavors []linkFlavor) {
	config, configFile := siteConfig{}, d.findFile(hugoConfigNames...)
	defaults := d.listDirectory(d.join("config/_default"))
	if !d.isSet && len(defaults) == 0 && !strings.HasPrefix(path.Base(configFile), "hugo.") && (configFile == "" || !d.isDirectory(d.join("content"))) {
		return nil
	}
	d.readConfig(config, configFile, "")
	for _, file := range defaults {
		if !slices.Contains(hugoConfigNames, "hugo"+path.Ext(file.Path)) {
			continue
		}
		// The name is KEY.EXTENSION or KEY.LANGUAGE.EXTENSION.
		key, language, hasLanguage := strings.Cut(strings.ToLower(trimExtension(file.Name())), ".")
		if key == "hugo" || key == "config" || key == "languages" && hasLanguage {
			key = ""
		}
		if hasLanguage {
			if !slices.Contains(config["languages"], language) {
				config.addKey("languages", language)
			}
			key = strings.TrimSuffix("languages."+language+"."+key, ".")
		}
		d.readConfig(config, file.Path, key)
		configFile = file.Path
	}
	if config.has("base_url") {
		return nil // Zola has the same file names
	}
	s := &hugoSite{config: config, site: site{
		siteDirectory: d, root: d.selectRoot(configFile, config.get("contentdir"), "content"),
		dialect: markdown.Dialect{Syntax: markdown.SpacedHeadingIDs | markdown.AttributeLists | markdown.Templates},
	}}
	s.addRoutes, s.readLineDirectives = s.addOutputs, s.readShortcodes
	s.layouts.listSelected = s.listSelectedLayouts
	s.applyConfig()
	s.findComponents()
	s.findMounts()
	for _, mount := range s.mounts {
		flavors = append(flavors, mount)
	}
	for _, dir := range s.componentDirectories {
		for _, templates := range []string{"layouts", "archetypes"} {
			flavors = append(flavors, uncheckedFlavor{d, path.Join(dir, templates), reasonTemplateFile})
		}
	}
	return flavors
}

func (s *hugoSite) applyConfig() {
	const goldmark = "markup.goldmark."
	config := s.config
	if baseURL, err := url.Parse(config.get("baseurl")); err == nil {
		s.basePath = baseURL.Path
	}
	s.languages = strings.Fields(strings.ToLower(cmp.Or(config.get("defaultcontentlanguage"), "en") + " " + strings.Join(limitItems(s.siteDirectory, "languages", config["languages"]), " ")))
	s.hasCustomSlugs = cmp.Or(config.get(goldmark+"parser.autoidtype"), config.get(goldmark+"parser.autoheadingidtype"), "github") != "github"
	if config.get(goldmark+"extensions.typographer.disable") != "true" {
		s.dialect.Syntax |= markdown.SmartDashes
	}
	if config.get(goldmark+"parser.autodefinitiontermid") == "true" {
		s.dialect.Syntax |= markdown.DefinitionTermIDs
	}
}

func (s *hugoSite) findComponents() {
	s.componentDirectories, s.hasAbsentComponents = []string{s.dir}, s.config.has("module.imports")
	for _, theme := range limitItems(s.siteDirectory, "themes", s.config["theme"]) {
		dir := s.join(cmp.Or(s.config.get("themesdir"), "themes"), theme)
		s.componentDirectories, s.hasAbsentComponents = append(s.componentDirectories, dir), s.hasAbsentComponents || !s.isDirectory(dir)
	}
	s.mayHaveCustomHook = s.hasAbsentComponents
	for _, dir := range s.componentDirectories {
		s.layouts.directories = append(s.layouts.directories, path.Join(dir, "layouts"))
		s.walkFiles(path.Join(dir, "layouts"), func(file snapshot.Entry, _ string) {
			s.mayHaveCustomHook = s.mayHaveCustomHook || hasAnyPrefix(file.Name(), "render-link.", "render-image.")
		})
	}
	// Hugo's embedded hooks are on by default in a multilingual site.
	s.mayHaveHook = s.mayHaveCustomHook || len(s.config["languages"]) > 1 || s.config.has("markup.goldmark.renderhooks")
}

func (s *hugoSite) findMounts() {
	for _, mount := range limitItems(s.siteDirectory, "mounts", s.config.listItemKeys("module.mounts")) {
		if mountPoint, isContent := strings.CutPrefix(s.config.get(mount+".target")+"/", "content/"); isContent && !s.isFile(s.join(s.config.get(mount+".source"))) {
			language := strings.ToLower(cmp.Or(s.config.get(mount+".lang"), s.config.get(mount+".sites.matrix.languages")))
			s.mounts = append(s.mounts, &hugoFlavor{s, s.join(s.config.get(mount + ".source")), mountPoint, language})
		}
	}
	for _, language := range s.languages {
		if dir := s.config.get("languages." + language + ".contentdir"); dir != "" {
			s.mounts = append(s.mounts, &hugoFlavor{s, s.join(dir), "", language})
		}
	}
	if !slices.ContainsFunc(s.mounts, func(m *hugoFlavor) bool {
		return diskpath.ContainsSlashPath(s.root, m.contentRoot) || m.mountPoint == "" && cmp.Or(m.language, s.languages[0]) == s.languages[0]
	}) {
		s.mounts = append(s.mounts, &hugoFlavor{hugoSite: s, contentRoot: s.root})
	}
	for _, mount := range s.mounts {
		mount.contentRoot = cmp.Or(s.resolvePath(mount.contentRoot).Path, mount.contentRoot) // it may be a symlink
	}
}

func (f *hugoFlavor) getRoot() string { return f.contentRoot }

func (f *hugoFlavor) isSource(file string) bool { return !isHidden(file[len(f.contentRoot):]) }

var hugoReferencePattern = lazyregexp.New("^\\{\\{[<%]\\s*(?:rel)?ref\\s+(?:path=)?[\"`]?([^\"`=]+?)[\"`]?\\s*/?[>%]\\}\\}(#.*)?$")

func (f *hugoFlavor) resolveLink(from string, link markdown.Link) resolution {
	if strings.Contains(link.Destination, "{{") {
		match := hugoReferencePattern().FindStringSubmatch(link.Destination)
		if match == nil {
			return newUnchecked(reasonTemplate)
		}
		link.Destination = match[1] + match[2]
		return f.resolveReference(from, link)
	}
	page, language := f.getContentPath(from)
	name := getLinkPath(link)
	if !isSiteAbsolute(link) && strings.Contains("/"+path.Dir(page), "/_") {
		return newUnchecked("other pages may include this file, and its links are relative to them")
	} else if name == "" {
		return f.resolveFile(from, link.Target(from))
	}
	var target markdown.Target
	if isSiteAbsolute(link) {
		target = trimBasePath(link.Target("_"), f.basePath)
	} else {
		target = link.Target(strings.TrimLeft(f.getPageURL(from)+"/_", "/"))
	}
	if f.config.get("disablepathtolower") == "true" && !isAssetURL(name) {
		target.Path = strings.ToLower(target.Path)
	}
	r := f.resolveURL(target)
	if f.mayHaveHook && link.Kind == markdown.MarkdownLink && (r.reason != "" || isSiteAbsolute(link) && language != f.languages[0]) {
		if found := f.resolveReference(from, link); found.reason == "" || isPage(name) && r.reason != "" {
			return found
		} else if !strings.ContainsAny(name, "/.") {
			return r.excuseIf(true, "a render hook may give this word a meaning")
		} else if target.Outside {
			target = link.Target("_") // a hook adds the base path
			r = f.resolveURL(target)
		}
	}
	if r.isBroken() && isPage(name) && !f.config.mentions("outputs.page", "arkdown", "md") {
		return newBroken(target, "Hugo does not rewrite links to Markdown files; use the page's URL or relref")
	}
	return r.excuseIf(r.isBroken() && f.mayGenerateURL(page, link, target.Path), reasonGenerated)
}

// mayGenerateURL reports whether the site may serve url, the unresolved target of link in page.
func (f *hugoFlavor) mayGenerateURL(page string, link markdown.Link, url string) bool {
	switch section, _, _ := strings.Cut(strings.ToLower(page), "/"); {
	case !isSiteAbsolute(link) && (len(f.listPermalinks(section)) > 0 || f.config.get("uglyurls."+section) == "true"):
		return true // the page's own URL is unknown
	case f.mayBeAdapterURL(url), isSiteAbsolute(link) && f.hasAbsentComponents && isAssetURL(url) && f.routes.mayBePluginURL(url):
		return true
	case isAssetURL(url) && !isPage(url):
		return false
	}
	isOutputFormat := slices.Contains([]string{".json", ".txt", ".md"}, path.Ext(url))
	return isOutputFormat || isSiteAbsolute(link) && !f.routes.ownsURL(url) || f.routes.mayBeListURL(url)
}

// resolveReference looks a page or a resource up by its content path, as ref and render hooks do.
func (f *hugoFlavor) resolveReference(from string, link markdown.Link) resolution {
	name := getLinkPath(link)
	if name == "" {
		return f.resolveFile(from, link.Target(from))
	}
	routes := f.loadRoutes()
	page, language := f.getContentPath(from)
	target, fromRoot := link.Target(page), link.Target("_")
	references := []string{"/" + toHugoReference(target.Path), "/" + toHugoReference(fromRoot.Path), "/" + toHugoReference(link.Target(snapshot.Parent(page)).Path), toHugoReference(name)}
	isUntranslated := false
	for _, candidate := range append([]string{language}, f.languages...) {
		for _, reference := range references {
			if file, found := f.pagesByReference[[2]string{candidate, reference}]; found && candidate == language {
				return f.resolveFile(file, target)
			} else if found && (f.mayHaveCustomHook || routes.isComputed(language)) {
				return resolution{} // a hook or a mount may fall back to the translation, whose anchors differ
			} else if found {
				isUntranslated = true
			}
		}
	}
	if isUntranslated {
		return newBroken(target, "the page does not exist in the language "+language)
	}
	file := link.Target(from)
	if resource := cmp.Or(f.findInclude(from, fromRoot.Path, f.join("assets"), f.join("static")), file.Path); f.isFile(resource) {
		return f.resolveFile(resource, target)
	} else if toHugoReference(fromRoot.Path) == "" {
		return resolution{}
	} else if isSiteAbsolute(link) {
		file.Path = toTreePath(path.Join(f.contentRoot, fromRoot.Path))
	}
	mayBeGenerated := func(page string) bool { return routes.isComputed(page) || f.mayBeAdapterURL(page) }
	return newBroken(file, reasonMissing).
		excuseIf(mayBeGenerated(target.Path) || mayBeGenerated(fromRoot.Path) || routes.mayBeListURL(fromRoot.Path), reasonGenerated)
}
