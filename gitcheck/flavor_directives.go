package gitcheck

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
	"gitnova/internal/textfile"
)

const (
	reasonGeneratedAnchor = "an include, a template or a plugin may generate this anchor"
	// maxIncludedFiles bounds the files that are read for the anchors of one page.
	maxIncludedFiles = 100
	// maxAnchorSuffixes bounds the comparisons for one fragment in one file.
	maxAnchorSuffixes = 1000
)

// generatedAnchorPrefixes start the ids of footnotes, tabs and code lines, and the routes of scripts.
var generatedAnchorPrefixes = []string{"fn:", "fnref", "footnote-", "user-content-fn", "__", "/"}

// directives describes the anchors that the includes, template tags and components of one file add.
type directives struct {
	// includes holds the tree paths of the included files and templates.
	includes []string
	// anchorSuffixes holds the literal arguments from which a directive may build an anchor.
	anchorSuffixes []string
	// isOpaque is true if a directive may add any anchor.
	isOpaque bool
}

// addInclude adds the tree path file, which is "" if the included file is not in the tree.
func (d *directives) addInclude(file string) {
	if file == "" || len(d.includes) == maxIncludedFiles {
		d.isOpaque = true
	} else if !slices.Contains(d.includes, file) {
		d.includes = append(d.includes, file)
	}
}

func (d *directives) addAnchorSuffix(suffix string) {
	if len(d.anchorSuffixes) == maxAnchorSuffixes {
		d.isOpaque = true
	} else if suffix != "" {
		d.anchorSuffixes = append(d.anchorSuffixes, suffix)
	}
}

func (s *site) checkFragment(r resolution, page *fileSummary) verdict {
	switch {
	case s.getAnchorLookup(page)(r.Fragment), strings.EqualFold(r.Fragment, "top"):
		return verdict{}
	case s.hasCustomSlugs:
		return verdict{"the site configures its own heading anchors", true}
	case hasAnyPrefix(r.Fragment, generatedAnchorPrefixes...):
		return verdict{reasonGeneratedAnchor, true}
	case s.hasPreprocessor:
		// It may add ids that no heading can have.
		if slug := s.dialect.Slugs.FormatSlug(r.Fragment); slug != r.Fragment && !s.getAnchorLookup(page)(slug) {
			return verdict{reasonGeneratedAnchor, true}
		}
	}
	return s.checkIncludedFragment(r.page.Path, r.Fragment)
}

// checkIncludedFragment looks for a fragment that page itself lacks in the files that it
// includes. Each counts whole, even if the directive selects a part of it.
func (s *site) checkIncludedFragment(page, fragment string) verdict {
	// A heading that repeats one of another file gets a numeric suffix.
	unnumbered := strings.TrimRight(strings.TrimRight(fragment, "0123456789"), "-_")
	dialect := s.dialect
	dialect.Syntax &^= markdown.NeedsFrontMatter
	all, mayBeGenerated := directives{includes: []string{page}}, false
	for i := 0; i < len(all.includes); i++ {
		if file := all.includes[i]; i > 0 {
			hasAnchor := s.getAnchorLookup(s.loadSummary(summaryRequest{s.resolvePath(file).Entry, dialect, depthAnchors}))
			if hasAnchor(fragment) {
				return verdict{}
			}
			mayBeGenerated = mayBeGenerated || unnumbered != "" && hasAnchor(unnumbered)
		}
		found := s.readDirectives(all.includes[i])
		mayBeGenerated = mayBeGenerated || found.isOpaque ||
			slices.ContainsFunc(found.anchorSuffixes, func(suffix string) bool { return strings.HasSuffix(fragment, suffix) })
		for _, file := range found.includes {
			all.addInclude(file)
		}
	}
	if mayBeGenerated || all.isOpaque || s.hasRenderHook {
		return verdict{reasonGeneratedAnchor, true}
	} else if s.mayLayoutAddAnchor(page, fragment) {
		return verdict{reasonLayoutAnchor, true}
	}
	return verdict{reason: reasonNoAnchor}
}

// directiveMarkers holds a substring of each line of a page in which readAttributes or
// a flavor's readLineDirectives can find something.
var directiveMarkers = append([]string{"{{", "{%", "{!", "<!--", "8<", ":::", "id=", "location.hash", "/>"}, importMarkers...)

// selectDirectiveLines returns the unfenced lines of the page content data that have one of directiveMarkers.
func selectDirectiveLines(data []byte) string {
	data = textfile.Decode(data)
	markers := slices.DeleteFunc(slices.Clone(directiveMarkers), func(marker string) bool { return !bytes.Contains(data, []byte(marker)) })
	if len(markers) == 0 {
		return ""
	}
	var lines strings.Builder
	for line := range markdown.IterateUnfencedLines(data) {
		if containsAny(line, markers...) {
			lines.WriteString(line + "\n")
		}
	}
	return lines.String()
}

// readDirectiveLines returns the unfenced lines of a file that may have directives. Those of a page are cached.
func (s *site) readDirectiveLines(file snapshot.Entry) (iter.Seq[string], error) {
	if isPage(file.Path) && !strings.Contains("/"+file.Path, "/layouts/") {
		summary := s.loadSummary(summaryRequest{file, s.dialect, depthDirectives})
		return strings.SplitSeq(summary.directiveLines, "\n"), summary.readErr
	}
	data, err := s.readContent(file)
	return markdown.IterateUnfencedLines(data), err
}

// readDirectives reads the file at a tree path.
func (s *site) readDirectives(file string) *directives {
	if found := s.directivesByPath[file]; found != nil {
		return found
	} else if s.directivesByPath == nil {
		s.directivesByPath = map[string]*directives{}
	}
	lines, err := s.readDirectiveLines(s.resolvePath(file).Entry)
	if err != nil && !s.isFinding(err) {
		s.recordError(err)
	}
	found := &directives{isOpaque: err != nil}
	s.directivesByPath[file] = found
	for line := range lines {
		if containsAny(line, "id=", "location.hash", "{{") {
			found.readAttributes(line)
		}
		s.readLineDirectives(found, file, line)
	}
	return found
}

var idAttributePattern = lazyregexp.New(`(?:^|\s|(:))id=["']?([^"'\s>]+)`)

// readAttributes finds the ids that a template or a script on one line may define.
func (d *directives) readAttributes(line string) {
	isComputedHeading := strings.HasPrefix(line, "#") && strings.Contains(line, "{{")
	d.isOpaque = d.isOpaque || isComputedHeading || strings.Contains(line, "location.hash")
	for _, match := range idAttributePattern().FindAllStringSubmatch(line, maxAnchorSuffixes) {
		isVueBinding := match[1] != ""
		d.isOpaque = d.isOpaque || isVueBinding || strings.ContainsAny(match[2], "{%")
		d.addAnchorSuffix(match[2])
	}
}

// findInclude returns the tree path of the file name, relative to the directory of the
// file from or to one of directories. It returns "" if there is none.
func (s *site) findInclude(from, name string, directories ...string) string {
	for _, directory := range append(slices.Clip(directories), snapshot.Parent(from)) {
		if file := s.resolvePath(toTreePath(path.Join(".", directory, name))); file.Mode.IsFile() {
			return file.Path
		}
	}
	return ""
}

// readImport adds the partial or the component that a line of MDX or Vue imports from the site.
func (s *site) readImport(found *directives, file, line string) {
	name, isAlias := parseImport(line)
	directory := snapshot.Parent(file)
	if isAlias {
		directory = s.root
	}
	// A style sheet, an image or data adds no anchor.
	if extension := path.Ext(name); name != "" && (isPage(name) || isScript(name) || extension == "" || extension == ".vue") {
		found.addInclude(s.findModule(toTreePath(path.Join(directory, name))))
	}
}
