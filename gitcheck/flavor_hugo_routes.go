package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

func (s *hugoSite) addOutputs() {
	s.pagesByReference, s.adapterRoutes = map[[2]string]string{}, map[string]bool{}
	for _, language := range append([]string{""}, s.languages...) {
		s.addRoute(language, "")
	}
	for _, dir := range s.componentDirectories {
		for _, static := range append([]string{"static"}, s.config["staticdir"]...) {
			s.addStaticRoutes(path.Join(dir, static), "")
		}
	}
	s.addConfiguredRoutes()
	for _, mount := range s.mounts {
		s.walkFiles(mount.contentRoot, func(file snapshot.Entry, _ string) { mount.addContentFile(file) })
	}
}

// addConfiguredRoutes adds the static mounts, and the URLs that the configuration computes.
func (s *hugoSite) addConfiguredRoutes() {
	for _, mount := range s.config.listItemKeys("module.mounts") {
		source, target := s.join(s.config.get(mount+".source")), s.config.get(mount+".target")
		if component, url, _ := strings.Cut(target, "/"); component == "static" && s.isDirectory(source) {
			s.addStaticRoutes(source, url)
		} else if component == "static" || component == "content" && !s.isDirectory(source) {
			s.addComputedRoutes(url)
			s.addComputedRoutes(toHugoReference(url))
		}
		// Such a mount supplies the pages that other languages lack.
		if key := mount + ".sites.matrix.languages"; s.config.has(mount+".sites.complements") || len(s.config[key]) > 1 || s.config.mentions(key, "*") {
			for _, language := range slices.DeleteFunc(slices.Clone(s.languages), func(code string) bool { return code == s.languages[0] }) {
				s.addComputedRoutes(language)
			}
		}
	}
	for _, target := range s.config["module.imports.mounts.target"] {
		if component, url, _ := strings.Cut(target, "/"); component == "content" || component == "static" && url != "" {
			s.addComputedRoutes(url)
		}
	}
	for _, taxonomy := range s.config["taxonomies"] {
		s.addComputedRoutes(s.config.get("taxonomies." + strings.ToLower(taxonomy)))
	}
	for _, section := range s.config["uglyurls"] {
		if s.config.get("uglyurls."+strings.ToLower(section)) == "true" {
			s.addComputedPattern(section)
			s.addComputedPattern("*/" + section) // below a language
		}
	}
	isMultihost := slices.ContainsFunc(s.languages, func(language string) bool { return s.config.has("languages." + language + ".baseurl") })
	if isMultihost || s.config.get("uglyurls") == "true" || s.config.has("cascade.url") {
		s.addComputedRoutes("")
	}
}

// mayBeAdapterURL reports whether the deepest directory of the site above url has a content adapter.
func (s *hugoSite) mayBeAdapterURL(url string) bool {
	dir := snapshot.Parent(toRoute(url))
	for dir != "" && !s.adapterRoutes[dir] && !s.routes.directories[dir] {
		dir = snapshot.Parent(dir)
	}
	return s.adapterRoutes[dir]
}

// listPermalinks returns the configured URL patterns that may apply to the pages of section.
func (s *hugoSite) listPermalinks(section string) (patterns []string) {
	for _, key := range []string{section, "page." + section, "section." + section, "pattern"} {
		patterns = append(patterns, s.config["permalinks."+key]...)
		for _, language := range s.languages {
			patterns = append(patterns, s.config["languages."+language+".permalinks."+key]...)
		}
	}
	return patterns
}

func (f *hugoFlavor) addContentFile(file snapshot.Entry) {
	page, language := f.getContentPath(file.Path)
	prefix, bundle := f.getLanguagePrefix(language), path.Join(snapshot.Parent(file.Path), "index.md")
	if file.Name() == "_content.gotmpl" {
		f.adapterRoutes[toRoute(path.Dir(page))], f.adapterRoutes[toRoute(prefix+path.Dir(page))] = true, true
		return
	} else if !isHugoPage(page) {
		if !f.isFile(bundle) {
			f.addRoute(page, file.Path)
		}
		f.addRoute(f.getPageURL(bundle)+"/"+file.Name(), file.Path)
		return
	}
	reference := toHugoReference(page)
	for _, key := range [][2]string{{language, "/" + reference}, {language, path.Base(reference)}} {
		if !isPage(f.pagesByReference[key]) { // an earlier mount takes precedence
			f.pagesByReference[key] = file.Path
		}
	}
	section, _, isInSection := strings.Cut(reference, "/")
	if key := [2]string{language, "/" + section}; isInSection {
		f.addRoute(prefix+section, "")
		f.pagesByReference[key] = cmp.Or(f.pagesByReference[key], snapshot.Parent(file.Path))
	} else {
		section = "/"
	}
	for _, pattern := range f.listPermalinks(section) {
		if before, _, spansSegments := strings.Cut(pattern, ":sections"); spansSegments {
			pattern = before + section
		}
		f.addComputedPattern(prefix + strings.ReplaceAll(pattern+"/", ":section/", section+"/"))
	}
	if path.Base(page) != "index.md" && f.isFile(bundle) {
		return // a resource of a leaf bundle is not a page
	}
	pageURL := f.getPageURL(file.Path)
	f.addRoute(pageURL, file.Path)
	for _, alias := range f.readFrontMatter(file.Path).ListValues("aliases") {
		url := markdown.Link{Destination: alias}.Target(strings.Trim(pageURL, "/")).Path
		f.addRoute(url, "")
		f.addRoute(prefix+url, "")
	}
}

// getContentPath returns the content path of the file at a tree path, without the
// language code of a name such as page.fr.md, and the file's language.
func (f *hugoFlavor) getContentPath(file string) (page, language string) {
	page = f.mountPoint + strings.TrimPrefix(file[len(f.contentRoot):], "/")
	stem := trimExtension(page)
	if code := strings.ToLower(strings.TrimPrefix(path.Ext(stem), ".")); slices.Contains(f.languages, code) {
		return trimExtension(stem) + path.Ext(page), code
	}
	return page, cmp.Or(f.language, f.languages[0])
}

func (s *hugoSite) getLanguagePrefix(language string) string {
	if language == s.languages[0] && s.config.get("defaultcontentlanguageinsubdir") != "true" {
		return ""
	}
	return language + "/"
}

// toHugoReference returns the lower-case content path without extension or index file.
func toHugoReference(name string) string {
	if isHugoPage(name) {
		name = trimExtension(name)
	}
	if base := path.Base(name); base == "index" || base == "_index" {
		name = path.Dir(name)
	}
	return strings.ToLower(strings.ReplaceAll(toTreePath(name), " ", "-"))
}

func (f *hugoFlavor) getPageURL(file string) string {
	page, language := f.getContentPath(file)
	frontMatter, pageURL := f.readFrontMatter(file), toHugoReference(page)
	if slug := frontMatter.GetValue("slug"); slug != "" && path.Base(page) != "_index.md" {
		pageURL = path.Join(path.Dir(pageURL), toHugoReference(slug))
	}
	if pageURL = cmp.Or(frontMatter.GetValue("url"), pageURL); strings.HasPrefix(pageURL, "/") {
		return pageURL
	}
	return f.getLanguagePrefix(language) + pageURL
}

func isHugoPage(name string) bool {
	return markdown.IsFile(name) || slices.Contains([]string{".html", ".adoc", ".org", ".rst"}, path.Ext(name))
}
