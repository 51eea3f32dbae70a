package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

const (
	reasonNoRoute     = "the site has no page or file at this URL"
	reasonOutsideRoot = "outside the site's content directory, so it is not published"
	reasonOtherSite   = "the URL may belong to another site on the same host"
	reasonGenerated   = "a plugin, a theme or the configuration may generate this URL"
	reasonTemplate    = "a template computes the destination"
	reasonHostDecides = "the host decides what this URL serves"

	reasonIgnored        = "git ignores this path, so the build may generate it"
	reasonTemplateFile   = "the file is a template, so its links belong to the pages that use it"
	reasonUnknownBase    = "the site's base path is unknown"
	reasonUnknownPageURL = "the URL of this page is unknown"
)

// A site holds what the flavors of site generators share. A site path is relative to the
// content root.
type site struct {
	*siteDirectory
	root    string
	dialect markdown.Dialect
	// hasCustomSlugs is true if the configuration replaces the algorithm for heading anchors.
	hasCustomSlugs bool
	// hasPreprocessor is true if an unknown program rewrites the sources.
	hasPreprocessor bool
	// hasRenderHook is true if a plugin edits pages as they are rendered, so it may add any anchor.
	hasRenderHook bool
	// addRoutes calls addRoute for each output. It runs when the first URL is resolved.
	addRoutes func()
	routes    *routeTable
	// readLineDirectives adds the generator's directives on one line of file to found.
	readLineDirectives func(found *directives, file, line string)
	directivesByPath   map[string]*directives
	layouts            siteLayouts
}

func (s *site) getRoot() string                    { return s.root }
func (s *site) getDialect(string) markdown.Dialect { return s.dialect }

// isSource excludes hidden directories, such as .github.
func (s *site) isSource(file string) bool { return !isHidden(s.toSitePath(file)) }

func isHidden(relative string) bool { return strings.Contains("/"+relative, "/.") }

func (s *site) toSitePath(file string) string { return strings.TrimPrefix(file[len(s.root):], "/") }
func (s *site) toTreePath(sitePath string) string {
	return toTreePath(path.Join(".", s.root, sitePath))
}

// walkFiles visits each file below the directory dir with its path relative to dir.
func (s *site) walkFiles(dir string, visit func(file snapshot.Entry, relative string)) {
	if !s.isDirectory(dir) {
		return
	}
	dir = s.resolvePath(dir).Path
	files, err := s.listFiles(dir, func(e snapshot.Entry) bool { return e.Mode == git.Dir && e.Name() == "node_modules" })
	s.recordError(err)
	for _, file := range files {
		visit(file, strings.TrimPrefix(file.Path[len(dir):], "/"))
	}
}

// readFrontMatter returns the front matter of the page at a tree path, from the cache if possible.
func (s *site) readFrontMatter(file string) markdown.FrontMatter {
	page := s.resolvePath(file).Entry
	if !page.Mode.IsFile() {
		return ""
	}
	return s.loadSummary(summaryRequest{page, s.dialect, depthLinks}).frontMatter
}

// resolveFile resolves a link to the file at a tree path.
func (s *site) resolveFile(file string, target markdown.Target) resolution {
	target.Path = file
	page := s.resolvePath(file)
	r := resolution{verdict: page.verdict, Target: target, page: page.Entry, dialect: s.dialect, fragments: s}
	if page.Mode.IsFile() && isPage(file) && target.Fragment != "" {
		r.depth = depthAnchors
	}
	return r
}

// resolveSource is resolveFile for a target whose Path is a tree path that must be below the root.
func (s *site) resolveSource(target markdown.Target) resolution {
	if r := s.resolveFile(toTreePath(target.Path), target); r.reason != "" || diskpath.ContainsSlashPath(s.root, r.Path) {
		return r
	}
	return newBroken(target, reasonOutsideRoot)
}

// isIncludedLink reports whether link, in a file outside the root, names a file relative to the
// root. It excludes READMEs and the files beside the configuration, which are read on the forge.
func (s *site) isIncludedLink(from string, link markdown.Link) bool {
	return snapshot.Parent(from) != s.dir && !isReadme(snapshot.Entry{Path: from}) && s.isFile(s.toTreePath(link.Target("_").Path))
}

// selectRoot returns the content root: the configured path, else defaultPath. A flavor
// that .novaconfig sets for a directory without a configuration file has its content there.
func (d *siteDirectory) selectRoot(configFile, configured, defaultPath string) string {
	if configFile == "" {
		return d.dir
	}
	return d.join(cmp.Or(configured, defaultPath))
}

// mediaExtensions are those of the files that a page embeds.
var mediaExtensions = strings.Fields(".apng .avif .bmp .flac .gif .ico .jpeg .jpg .m4a .mov .mp3 .mp4 .ogg .png .svg .wav .webm .webp")

func isMedia(name string) bool {
	return slices.Contains(mediaExtensions, strings.ToLower(path.Ext(name)))
}

func isPage(name string) bool { return markdown.IsFile(name) || markdown.IsMDXFile(name) }

func trimExtension(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// getLinkPath returns the link's destination without its query and fragment.
func getLinkPath(link markdown.Link) string {
	if end := strings.IndexAny(link.Destination, "?#"); end >= 0 {
		return link.Destination[:end]
	}
	return link.Destination
}

func isSiteAbsolute(link markdown.Link) bool { return strings.HasPrefix(link.Destination, "/") }

// isAssetURL reports whether url names a file other than a page or a feed, by its extension.
func isAssetURL(url string) bool {
	extension := strings.ToLower(path.Ext(url))
	return len(extension) > 2 && len(extension) <= 5 && extension[1] >= 'a' && !slices.Contains([]string{".html", ".htm", ".xml", ".json", ".txt"}, extension)
}

// trimBasePath removes the site's base path from the target of a site-absolute link.
// The target is Outside if it is not below that path.
func trimBasePath(target markdown.Target, basePath string) markdown.Target {
	if basePath = strings.Trim(basePath, "/"); diskpath.ContainsSlashPath(basePath, target.Path) {
		target.Path = strings.TrimPrefix(target.Path[len(basePath):], "/")
	} else {
		target.Outside = true
	}
	return target
}
