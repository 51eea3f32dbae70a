package gitcheck

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/lazyregexp"
)

// embeddedShortcodes come with Hugo. None adds an anchor, except from an id argument.
var embeddedShortcodes = strings.Fields("comment details figure gist highlight instagram param qr ref relref tweet vimeo x youtube")

var (
	shortcodePattern = lazyregexp.New(`\{\{[<%]\s*(\w[\w/.-]*)(?:\s+(?:\w+=)?"([^"]*)")?`)
	partialPattern   = lazyregexp.New(`(?:\{\{-?|[(=])\s*partial(?:Cached)?\s+(?:"([^"]*)")?`)
)

// readShortcodes adds the templates that a line of content or of a template calls.
func (s *hugoSite) readShortcodes(found *directives, file, line string) {
	if strings.Contains("/"+file, "/layouts/") {
		found.isOpaque = found.isOpaque || containsAny(line, ".Content", ".RenderShortcodes", "readFile", "os.ReadFile", "GetRemote")
		for _, match := range partialPattern().FindAllStringSubmatch(line, maxIncludedFiles) {
			found.addInclude(s.findTemplate("partials", match[1]))
		}
	}
	if !containsAny(line, "{{<", "{{%") {
		return
	}
	for _, match := range shortcodePattern().FindAllStringSubmatch(line, maxIncludedFiles) {
		name, argument := match[1], match[2]
		if template := s.findTemplate("shortcodes", name); template == "" && slices.Contains(embeddedShortcodes, name) {
			continue
		} else if containsAny(strings.ToLower(name), "include", "readfile") {
			found.addInclude(s.findInclude(file, argument, s.mounts[0].contentRoot, s.dir))
		} else {
			found.addInclude(template)
		}
	}
}

// findTemplate returns the tree path of a template of the kind "partials" or "shortcodes", or "".
func (s *hugoSite) findTemplate(kind, name string) string {
	for _, component := range s.componentDirectories {
		for _, directory := range []string{"_" + kind, kind} {
			for _, extension := range []string{"", ".html", ".md"} {
				if file := path.Join(component, "layouts", directory, name+extension); s.isFile(file) {
					return file
				}
			}
		}
	}
	return ""
}

// listSelectedLayouts returns the tree paths of the layouts that the page at a tree path may
// select by its layout, its type or section, or by being the home page.
func (s *hugoSite) listSelectedLayouts(file string) (layouts []string) {
	index := slices.IndexFunc(s.mounts, func(m *hugoFlavor) bool { return diskpath.ContainsSlashPath(m.contentRoot, file) })
	if index < 0 {
		return nil
	}
	page, _ := s.mounts[index].getContentPath(file)
	section, _, _ := strings.Cut(toHugoReference(page), "/")
	frontMatter := s.readFrontMatter(file)
	pageType, names := cmp.Or(frontMatter.GetValue("type"), section), []string{"single", "page"}
	if pageType == "" {
		names = []string{"index", "home"}
	} else if trimExtension(path.Base(page)) == "_index" {
		names = []string{"list", "section"}
	}
	for _, dir := range s.layouts.directories {
		for _, name := range names {
			layouts = append(layouts, path.Join(dir, pageType, name+".html"))
		}
		if name := frontMatter.GetValue("layout"); name != "" {
			for _, subdirectory := range []string{pageType, "page", "_default", ""} {
				layouts = append(layouts, path.Join(dir, subdirectory, name+".html"))
			}
		}
	}
	return layouts
}
