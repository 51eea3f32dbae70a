package gitcheck

import (
	"path"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
)

const reasonLayoutAnchor = "a layout may add this anchor"

// siteLayouts describes the templates in which a generator embeds each page.
type siteLayouts struct {
	// directories holds the tree paths of the directories of layouts and their partials.
	directories []string
	// listSelected returns the tree paths at which page may have a layout other than the default. It may be nil.
	listSelected func(page string) []string
	// ids holds the literal ids in directories. It is nil until a page lacks a fragment.
	ids map[string]bool
}

// computedHeadingPattern matches a heading below the title, or a section, whose id has a template
// expression. It captures the literal prefix of the id.
var computedHeadingPattern = lazyregexp.New(`<(?:h[2-6]|section)\s(?:[^<>]*\s)?id=["']?([^"'\s>{]*)\{[{%]`)

// mayLayoutAddAnchor reports whether any layout has fragment as a literal id, or a layout that
// page selects computes the id of a heading. The ids that default layouts compute belong to menus.
func (s *site) mayLayoutAddAnchor(page, fragment string) bool {
	if s.layouts.ids == nil {
		s.loadLayoutIDs()
	}
	if s.layouts.ids[fragment] || s.layouts.listSelected == nil {
		return s.layouts.ids[fragment]
	}
	for _, file := range s.layouts.listSelected(page) {
		text, _ := s.readConfigFile(file) // an oversized file is not a layout
		for _, match := range computedHeadingPattern().FindAllStringSubmatch(text, maxAnchorSuffixes) {
			if strings.HasPrefix(fragment, match[1]) {
				return true
			}
		}
	}
	return false
}

func (s *site) loadLayoutIDs() {
	s.layouts.ids = map[string]bool{}
	for _, dir := range s.layouts.directories {
		s.walkFiles(dir, func(file snapshot.Entry, relative string) {
			// A shortcode adds anchors only to the pages that call it.
			if path.Ext(relative) != ".html" || strings.Contains(relative, "shortcodes/") {
				return
			}
			text, _ := s.readConfigFile(file.Path) // an oversized file is not a layout
			for line := range strings.Lines(text) {
				if !strings.Contains(line, "id=") {
					continue
				}
				for _, match := range idAttributePattern().FindAllStringSubmatch(line, maxAnchorSuffixes) {
					s.layouts.ids[match[2]] = true
				}
			}
		})
	}
}
