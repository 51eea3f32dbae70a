package gitcheck

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

const reasonForgeRoute = "a page of the repository on the forge"

// forgeRoutes are the pages of a repository, which are two levels above the top of its tree.
var forgeRoutes = strings.Fields(`actions activity archive blame blob branches commit commits compare contributors deployments discussions
	edit fork forks graphs issues labels milestone milestones network new packages pkgs projects pull pulls pulse raw releases security
	settings stargazers tags tree watchers wiki workflows`)

// gitHubFlavor resolves links as GitHub's file browser does.
type gitHubFlavor struct {
	*resolver
	root    string
	readmes map[string]snapshot.Entry
}

func newGitHubFlavor(r *resolver, root string) *gitHubFlavor {
	return &gitHubFlavor{resolver: r, root: root, readmes: map[string]snapshot.Entry{}}
}

func (g *gitHubFlavor) getRoot() string      { return g.root }
func (g *gitHubFlavor) isSource(string) bool { return true }

func (g *gitHubFlavor) getDialect(file string) markdown.Dialect {
	if markdown.IsMDXFile(file) {
		return markdown.Dialect{Syntax: markdown.MDX | markdown.HeadingIDs}
	}
	return markdown.Dialect{}
}

func (g *gitHubFlavor) resolveLink(from string, link markdown.Link) resolution {
	r := g.resolveTarget(link.Target(from))
	if !r.isBroken() {
		return r
	}
	route, isAboveTop := strings.CutPrefix(r.Path, "../../")
	route, _, _ = strings.Cut(route, "/")
	isTemplate := containsAny(strings.ToLower(from), "issue_template", "issue-template", "pull_request_template") ||
		strings.HasPrefix(from, ".github/") && hasAnyPrefix(link.Destination, "../blob/", "../tree/")
	return r.excuseIf(isAboveTop && slices.Contains(forgeRoutes, route), reasonForgeRoute).
		excuseIf(isTemplate, "a template's links are relative to the issue or pull request")
}

func (g *gitHubFlavor) resolveTarget(target markdown.Target) resolution {
	page := g.resolvePage(target)
	return resolution{page.verdict, target, page.Entry, getRequiredDepth(page, target), g.getDialect(page.Path), g}
}

// getRequiredDepth returns the summary depth needed to check target's fragment
// in page. Fragments of other formats, such as SVG and PDF, are not checked.
func getRequiredDepth(page resolvedPath, target markdown.Target) summaryDepth {
	switch {
	case page.reason != "" || !page.Mode.IsFile() || target.Fragment == "":
		return depthNone
	case isPage(page.Path) && !target.Plain:
		return depthAnchors
	case parseLastLine(target.Fragment) >= 0:
		return depthLines
	}
	return depthNone
}

func (g *gitHubFlavor) checkFragment(r resolution, page *fileSummary) verdict {
	switch line := parseLastLine(r.Fragment); {
	case r.depth == depthLines && (line == 0 || line > page.lineCount):
		return verdict{reason: fmt.Sprintf("no such line: the file ends at line %d", page.lineCount)}
	case r.depth == depthLines, markdown.ResolvesFragment(r.Fragment, g.getAnchorLookup(page)), r.Fragment == "readme" && isReadme(r.page):
		return verdict{}
	case line >= 0:
		return verdict{reason: "markdown shows line numbers only with ?plain=1"}
	}
	return verdict{reason: reasonNoAnchor}
}

// resolvePage returns the entry that must contain target's fragment: the target
// itself or, for a directory, its README.
func (g *gitHubFlavor) resolvePage(target markdown.Target) resolvedPath {
	page := g.resolvePath(toTreePath(target.Path))
	if page.Mode != git.Dir || markdown.ResolvesFragment(target.Fragment, func(string) bool { return false }) {
		return page
	}
	readme := g.findReadme(page.Path)
	if !readme.Exists() {
		return resolvedPath{reason: "the directory has no README to contain the anchor"}
	}
	return g.resolvePath(readme.Path)
}

// findReadme returns the file that GitHub shows below the listing of dir, or the zero Entry.
func (g *gitHubFlavor) findReadme(dir string) snapshot.Entry {
	readme, found := g.readmes[dir]
	if found {
		return readme
	}
	searchDirs := []string{dir}
	if dir == "" {
		searchDirs = []string{".github", "", "docs"}
	}
	for _, searchDir := range searchDirs {
		if readme.Exists() || g.resolvePath(searchDir).Path != searchDir {
			continue
		}
		for _, entry := range g.listDirectory(searchDir) {
			if isReadme(entry) && !markdown.IsFile(readme.Path) {
				readme = entry
			}
		}
	}
	g.readmes[dir] = readme
	return readme
}

func isReadme(e snapshot.Entry) bool {
	name := e.Name()
	return e.Mode != git.Dir && strings.EqualFold(strings.TrimSuffix(name, path.Ext(name)), "readme")
}

// parseLastLine returns the highest line number in a fragment such as L2, L2-L5 or
// L2C1-L5C9. It returns 0 if either line is 0, and -1 for any other fragment.
func parseLastLine(fragment string) int {
	first, second, isRange := strings.Cut(fragment, "-")
	if !isRange {
		second = first
	}
	start, end := parseLineNumber(first), parseLineNumber("L"+strings.TrimPrefix(second, "L"))
	if min(start, end) <= 0 {
		return min(start, end)
	}
	return max(start, end)
}

// parseLineNumber returns the line of a position such as L2 or L2C1, or -1.
func parseLineNumber(position string) int {
	position, isLine := strings.CutPrefix(position, "L")
	digits, column, _ := strings.Cut(position, "C")
	line, err := strconv.ParseUint(digits, 10, 31)
	if !isLine || err != nil && !errors.Is(err, strconv.ErrRange) || strings.Trim(column, "0123456789") != "" {
		return -1
	}
	return int(line)
}
