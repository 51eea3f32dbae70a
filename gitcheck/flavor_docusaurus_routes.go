package gitcheck

import (
	"cmp"
	"path"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

func (s *docusaurusSite) addOutputs() {
	for _, dir := range append(s.config.listStrings("staticDirectories"), "static") {
		s.addStaticRoutes(s.join(dir), "")
	}
	for _, plugin := range s.plugins {
		switch {
		case plugin.kind == translations || !s.isDirectory(plugin.contentRoot):
			continue
		case plugin.hasUnknownRoutes:
			s.addComputedRoutes(plugin.routeBase)
			continue
		case plugin.kind == blogPlugin:
			s.addRoute(plugin.routeBase, "")
		}
		s.walkFiles(plugin.contentRoot, func(file snapshot.Entry, relative string) {
			if !isPartial(relative) && (isPage(relative) && !plugin.isDraft(file.Path) || !isPage(relative) && plugin.kind == pagesPlugin) {
				s.addRoute(plugin.getPageURL(file.Path, relative), file.Path)
			}
		})
	}
}

func isPartial(relative string) bool { return strings.Contains("/"+relative, "/_") }

var numberPrefixPattern, datePrefixPattern = lazyregexp.New(`^\d+\s*[-_.]+\s*([^-_.\s].*)$`), lazyregexp.New(`^\d+[-_.]\d`)

var blogDatePattern = lazyregexp.New(`^(.*)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)$`)

// getPageURL returns the URL of a page, with a final slash if it has its directory's route.
func (f *docusaurusFlavor) getPageURL(file, relative string) string {
	var frontMatter markdown.FrontMatter
	if isPage(file) {
		frontMatter = f.readFrontMatter(file)
	}
	stem, isDocs := trimExtension(relative), f.kind == docsPlugin
	if f.kind == blogPlugin {
		stem = blogDatePattern().ReplaceAllString(strings.TrimSuffix(stem, "/index"), "$2/$3/$4/$1$5")
		return path.Join(f.routeBase, cmp.Or(frontMatter.GetValue("slug"), stem))
	}
	segments := strings.Split(stem, "/")
	last := len(segments) - 1
	isIndex := strings.EqualFold(segments[last], "index") ||
		isDocs && (strings.EqualFold(segments[last], "readme") || last > 0 && strings.EqualFold(segments[last], segments[last-1]))
	for i, segment := range segments {
		if isDocs && segment != "" && segment[0] <= '9' && !datePrefixPattern().MatchString(segment) && frontMatter.GetValue("parse_number_prefixes") != "false" {
			segments[i] = numberPrefixPattern().ReplaceAllString(segment, "$1")
		}
	}
	switch slug := frontMatter.GetValue("slug"); {
	case strings.HasPrefix(slug, "/"):
		return f.routeBase + slug
	case slug != "" || isIndex:
		segments[last] = slug
	case isDocs:
		segments[last] = cmp.Or(frontMatter.GetValue("id"), segments[last])
	}
	return f.routeBase + "/" + strings.Join(segments, "/")
}
