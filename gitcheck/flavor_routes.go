package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

// A routeTable holds the URLs that a site serves. A route is a URL relative to the top of
// the site, without outer slashes or a final index.html.
type routeTable struct {
	// sources maps a route to the tree path of its source, or to "" if it has none.
	sources map[string]string
	// directories holds each non-empty proper prefix of a route.
	directories map[string]bool
	// computed holds the routes at and below which the tree does not show every URL.
	computed map[string]bool
	// computedGlobs matches more such routes.
	computedGlobs globList
	// redirects holds the routes that the host redirects.
	redirects map[string]bool
}

func toRoute(url string) string {
	return strings.Trim(strings.TrimSuffix(path.Clean("/"+url), "/index.html"), "/")
}

// loadRoutes returns the site's routes. They need each page's front matter, so they are loaded on demand.
func (s *site) loadRoutes() *routeTable {
	if s.routes == nil {
		s.routes = &routeTable{map[string]string{}, map[string]bool{}, map[string]bool{}, nil, map[string]bool{}}
		s.addRoutes()
		s.addHostRedirects()
	}
	return s.routes
}

func (s *site) addRoute(url, source string) {
	route := toRoute(url)
	s.routes.sources[route] = cmp.Or(s.routes.sources[route], source)
	for dir := snapshot.Parent(route); dir != "" && !s.routes.directories[dir]; dir = snapshot.Parent(dir) {
		s.routes.directories[dir] = true
	}
}

// addStaticRoutes serves the files below the directory dir below the URL prefix.
func (s *site) addStaticRoutes(dir, prefix string) {
	s.walkFiles(dir, func(file snapshot.Entry, relative string) { s.addRoute(prefix+"/"+relative, file.Path) })
}

// addComputedRoutes marks every URL below the segments of pattern that precede its first placeholder.
func (s *site) addComputedRoutes(pattern string) {
	if start := strings.IndexAny(pattern, ":["); start >= 0 {
		pattern = path.Dir(pattern[:start+1])
	}
	s.routes.computed[toRoute(pattern)] = true
}

var placeholderPattern = lazyregexp.New(`:\w+(?:\(.*\)|[*+?])?|\(.*\)|\*+`)

// addComputedPattern marks every URL at or below one that matches pattern, in which a
// placeholder stands for text within one segment.
func (s *site) addComputedPattern(pattern string) {
	glob := placeholderPattern().ReplaceAllStringFunc(toRoute(pattern), func(placeholder string) string {
		if placeholder == ":year" {
			return "[0-9]*"
		}
		return "*"
	})
	globs, err := newGlobList([]string{"/" + glob + "/**"})
	if err != nil || len(s.routes.computedGlobs) == maxConfigItems {
		s.addComputedRoutes(pattern)
	} else if !slices.Contains(s.routes.computedGlobs, globs[0]) {
		s.routes.computedGlobs = append(s.routes.computedGlobs, globs[0])
	}
}

var redirectSourcePattern = lazyregexp.New(`(?m)(?:^[ \t]*(?:from\s*=\s*["'])?|"source":\s*")(/[^\s"']*)`)

// addHostRedirects reads the redirects of Netlify, Cloudflare Pages and Vercel.
func (s *site) addHostRedirects() {
	for _, file := range []string{
		"netlify.toml", "vercel.json", s.join("netlify.toml"), s.join("vercel.json"),
		s.routes.sources["_redirects"], s.join("_redirects"), s.join("layouts/index.redirects"), s.join("layouts/home.redirects"),
	} {
		text, err := s.readConfigFile(file)
		if err != nil {
			s.addComputedRoutes("")
		} else if text == "" {
			continue
		}
		for _, match := range redirectSourcePattern().FindAllStringSubmatch(text, -1) {
			if route := toRoute(match[1]); !strings.ContainsAny(route, ":*(") {
				s.routes.redirects[route] = true
			} else if placeholderPattern().FindString(route) != route { // a rule for every URL sets headers or the error page
				s.addComputedPattern(route)
				if strings.HasSuffix(route, "*") { // the last segment may be empty
					s.routes.redirects[snapshot.Parent(route)] = true
				}
			}
		}
	}
}

// isComputed reports whether url is at or below a computed route.
func (t *routeTable) isComputed(url string) bool {
	route := toRoute(url)
	for route != "" && !t.computed[route] {
		route = snapshot.Parent(route)
	}
	return t.computed[route] || t.computedGlobs.matches(toRoute(url))
}

// ownsURL reports whether the site has routes below the first segment of url.
func (t *routeTable) ownsURL(url string) bool {
	first, _, _ := strings.Cut(toRoute(url), "/")
	return t.directories[first]
}

// mayBePluginURL reports whether a plugin could be expected to serve url, which is not a
// route. Plugins add directories, list pages and feeds, but no page among those of the sources.
func (t *routeTable) mayBePluginURL(url string) bool {
	return !t.directories[snapshot.Parent(toRoute(url))] || t.mayBeListURL(url)
}

// mayBeListURL reports whether url looks like a feed, or a page that lists other pages.
func (t *routeTable) mayBeListURL(url string) bool {
	route := toRoute(url)
	pageNumber := strings.TrimPrefix(path.Base(route), "page")
	return t.directories[route] || strings.Trim(pageNumber, "0123456789") == "" || path.Ext(route) == ".xml" ||
		slices.ContainsFunc(strings.Split(route, "/"), func(segment string) bool { return slices.Contains(listSegments, segment) })
}

var listSegments = []string{"tag", "tags", "category", "categories", "archive", "author", "authors"}

// resolveURL resolves a target whose Path is a URL relative to the top of the site. It
// tries the URL with each of suffixes, which default to none.
func (s *site) resolveURL(target markdown.Target, suffixes ...string) resolution {
	routes, route := s.loadRoutes(), toRoute(target.Path)
	if target.Outside {
		return newUnchecked(reasonOtherSite)
	} else if suffixes == nil {
		suffixes = []string{""}
	}
	for _, suffix := range suffixes {
		switch source, found := routes.sources[route+suffix]; {
		case source != "":
			return s.resolveFile(source, target)
		case found && target.Fragment != "":
			return newUnchecked("the anchors of a redirect or a generated page are unknown")
		case found:
			return resolution{}
		}
	}
	source, isIndexIgnored := s.toTreePath(route), false
	if !isAssetURL(route) && !slices.Contains([]string{".json", ".txt", ".xml"}, path.Ext(route)) {
		isIndexIgnored = path.Ext(route) == "" && s.isIgnored(path.Join(source, "index.md"))
		source = strings.TrimSuffix(source, ".html") + ".md"
	}
	return newBroken(target, reasonNoRoute).excuseIf(routes.redirects[route], reasonHostDecides).
		excuseIf(routes.isComputed(route), reasonGenerated).excuseIf(isIndexIgnored || s.isIgnored(source), reasonIgnored).
		excuseIf(s.passesThroughLink(s.toTreePath(route)), reasonSubmodule)
}

// passesThroughLink reports whether target is below a submodule or a symlink, whose files have no routes.
func (s *site) passesThroughLink(target string) bool {
	last, err := s.files.Descend(target)
	s.recordError(err)
	return last.Mode == git.Gitlink || last.Mode == git.Symlink
}
