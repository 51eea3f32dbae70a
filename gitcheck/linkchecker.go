package gitcheck

import (
	"maps"
	"slices"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
)

// A linkChecker checks the links of one tree, each by the flavor of its file.
type linkChecker struct{ *flavorDetector }

func newLinkChecker(t *tree, settings Settings) linkChecker {
	return linkChecker{newFlavorDetector(t, settings)}
}

// findBrokenLinks checks the links in files. The report has no Source or Root.
func findBrokenLinks(dir treePath, files []snapshot.Entry, settings Settings) (report LinksReport, err error) {
	c := newLinkChecker(dir.tree, settings)
	flavors, sources := make([]linkFlavor, len(files)), make([]summaryRequest, len(files))
	for i, file := range files {
		flavors[i] = c.findFlavor(file.Path)
		sources[i] = summaryRequest{file, flavors[i].getDialect(file.Path), depthLinks}
	}
	if err := c.loadRequests(sources); err != nil {
		return report, err
	}
	// A file whose fragments are in pages that are not loaded is checked again after
	// those are loaded, concurrently. With a warm cache there is none.
	results, unloaded := make([]fileLinks, len(files)), map[summaryRequest]bool{}
	for i, source := range sources {
		results[i] = c.checkFile(source, flavors[i], unloaded, nil)
	}
	if err := c.loadRequests(slices.Collect(maps.Keys(unloaded))); err != nil {
		return report, err
	}
	for i, result := range results {
		if result.isIncomplete {
			result = c.checkFile(sources[i], flavors[i], nil, result.isValid)
		}
		for _, finding := range result.findings {
			if finding.File = dir.relativize(finding.Path); finding.Kind == KindUnchecked {
				report.Unchecked = append(report.Unchecked, finding)
			} else {
				report.Findings = append(report.Findings, finding)
			}
		}
		report.Links += len(result.isValid)
	}
	report.Files = len(files)
	return report, c.err
}

// fileLinks is the result of checking one file.
type fileLinks struct {
	findings []Finding
	// isValid has an element for each link.
	isValid      []bool
	isIncomplete bool
}

// checkFile checks the links of a loaded source. If unloaded is not nil, it adds the pages
// that it needs to that set instead of reading them. It skips the links for which wasValid is true.
func (c linkChecker) checkFile(source summaryRequest, flavor linkFlavor, unloaded map[summaryRequest]bool, wasValid []bool) (result fileLinks) {
	from, summary := source.file.Path, c.getDialectSummary(source.file, source.dialect)
	if summary.depth < depthLinks {
		result.findings = []Finding{{Check: CheckLinks, Kind: KindBroken, Path: from, Reason: "unreadable (" + describeError(summary.readErr) + ")"}}
	}
	for link := range summary.links.All() {
		index := len(result.isValid)
		if result.isValid = append(result.isValid, wasValid != nil && wasValid[index]); result.isValid[index] {
			continue
		}
		r := flavor.resolveLink(from, link)
		if depth := c.findUnloadedDepth(r); unloaded != nil && depth > depthNone {
			unloaded[summaryRequest{r.page, r.dialect, depth}], result.isIncomplete = true, true
		} else if r = c.checkResolution(flavor, from, link, r); r.reason != "" || r.isUnchecked {
			finding := Finding{Check: CheckLinks, Kind: KindUnchecked, Path: from, Line: link.Line, Target: link.Written, Reason: r.reason, link: link}
			if r.isBroken() {
				finding.Kind, finding.problems = KindBroken, []string{link.Destination}
			}
			result.findings = append(result.findings, finding)
		} else {
			result.isValid[index] = true
		}
	}
	return result
}

// findUnloadedDepth returns the depth to which r's page must still be loaded, or depthNone.
func (c linkChecker) findUnloadedDepth(r resolution) summaryDepth {
	if r.depth == depthNone {
		return depthNone
	}
	_, isSite := r.fragments.(*site)
	switch page := c.getDialectSummary(r.page, r.dialect); {
	case page.depth < r.depth:
		return r.depth
	case isSite && page.depth == depthAnchors && !c.getAnchorLookup(page)(r.Fragment):
		return depthDirectives
	}
	return depthNone
}

// checkLink resolves a link in the file from, and checks its fragment.
func (c linkChecker) checkLink(flavor linkFlavor, from string, link markdown.Link) resolution {
	return c.checkResolution(flavor, from, link, flavor.resolveLink(from, link))
}

func (c linkChecker) checkResolution(flavor linkFlavor, from string, link markdown.Link, r resolution) resolution {
	if r.reason == reasonMissing && flavor == c.gitHub {
		return r.excuseIf(c.mayBeIncluded(from, link), "the link is written for the site, which may include this file")
	} else if _, isSite := flavor.(interface{ loadRoutes() *routeTable }); isSite && r.reason == reasonMissing {
		return r.excuseIf(c.isIgnored(r.Path), reasonIgnored)
	} else if r.depth == depthNone {
		return r
	}
	if page := c.loadSummary(summaryRequest{r.page, r.dialect, r.depth}); page.depth >= r.depth {
		r.verdict = r.fragments.checkFragment(r, page)
	} else if page.readErr != nil {
		r.reason = "unreadable target: " + describeError(page.readErr)
	}
	return r
}

// An includer is a flavor whose pages can include files from outside its root.
type includer interface {
	// mayPublishLink reports whether link may be valid in a page that includes the file from.
	mayPublishLink(from string, link markdown.Link) bool
}

func (c linkChecker) mayBeIncluded(from string, link markdown.Link) bool {
	return slices.ContainsFunc(c.listCandidates(snapshot.Parent(from)), func(flavor linkFlavor) bool {
		site, ok := flavor.(includer)
		return ok && site.mayPublishLink(from, link)
	})
}

// loadSummary returns the requested summary, reading the file if it has not been tried.
func (r *resolver) loadSummary(request summaryRequest) *fileSummary {
	summary := r.getDialectSummary(request.file, request.dialect)
	if summary.depth < request.depth && summary.readErr == nil {
		r.recordError(r.loadRequests([]summaryRequest{request}))
	}
	return summary
}

// listFragments returns the fragments that a link can use for r's page, in the page's order.
func (c linkChecker) listFragments(r resolution) []string {
	if r.dialect.Slugs == markdown.ObsidianSlugs {
		r.dialect.Slugs = markdown.VerbatimSlugs
	}
	return c.listAnchors(r)
}

func (c linkChecker) listAnchors(r resolution) []string {
	return slices.Collect(c.loadSummary(summaryRequest{r.page, r.dialect, depthAnchors}).anchors.All())
}
