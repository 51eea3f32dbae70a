package memory

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"gitnova/internal/markdown"
	"gitnova/internal/parallel"
	"gitnova/internal/wikilink"
)

// A CoverageRule requires each file matching Notes to be named in a file matching Indexes.
type CoverageRule struct{ Notes, Indexes Glob }

// ParseCoverageRule parses text of the form NOTES:INDEXES.
func ParseCoverageRule(text string) (CoverageRule, error) {
	notes, indexes, _ := strings.Cut(text, ":")
	if notes == "" || indexes == "" {
		return CoverageRule{}, fmt.Errorf("%q is not two globs with a colon between them", text)
	}
	notesGlob, err := ParseGlob(notes)
	if err != nil {
		return CoverageRule{}, err
	}
	indexesGlob, err := ParseGlob(indexes)
	return CoverageRule{Notes: notesGlob, Indexes: indexesGlob}, err
}

// A LinkMode selects how Verify treats broken wikilinks.
type LinkMode string

// The link modes. The empty mode is the same as LinksGate.
const (
	LinksGate LinkMode = "gate" // a broken wikilink fails the check
	LinksInfo LinkMode = "info" // a broken wikilink is only listed
)

// Checks selects what Verify checks.
type Checks struct {
	Links    LinkMode
	Coverage []CoverageRule
	// FrontMatter lists globs of files that need a name in their front matter,
	// unless their basename starts with an element of Exempt.
	FrontMatter []Glob
	Exempt      []string
}

// The errors of Checks.Validate.
var (
	ErrUnknownLinkMode = errors.New("the link mode must be gate or info")
	ErrNoGatingCheck   = errors.New("link mode info with no other check could never fail")
	ErrUnusedExempt    = errors.New("exempt prefixes require a front matter glob")
	ErrEmptyExempt     = errors.New("an empty exempt prefix would exempt every file")
)

// Validate returns one error for each invalid or ineffective setting in c.
func (c Checks) Validate() (problems []error) {
	switch {
	case c.Links != "" && c.Links != LinksGate && c.Links != LinksInfo:
		problems = append(problems, ErrUnknownLinkMode)
	case c.Links == LinksInfo && len(c.Coverage)+len(c.FrontMatter) == 0:
		problems = append(problems, ErrNoGatingCheck)
	}
	switch {
	case len(c.Exempt) > 0 && len(c.FrontMatter) == 0:
		problems = append(problems, ErrUnusedExempt)
	case slices.Contains(c.Exempt, ""):
		problems = append(problems, ErrEmptyExempt)
	}
	return problems
}

// The kinds of finding.
const (
	kindCoverage    = "coverage"
	kindBacklink    = "backlink"
	kindFrontMatter = "frontmatter"
	kindWikiLink    = "wikilink"
)

// A Finding is one problem that Verify detected.
type Finding struct {
	Kind, Detail string
	// IsInformational is set if the finding does not fail the check.
	IsInformational bool
	// File is the file to fix, or the first of several. Line is 0 if unknown.
	File string
	Line int
}

// A VerifyResult is the result of Verify. The check fails if GatingCount is above 0.
type VerifyResult struct {
	// Findings is ordered by kind: coverage, backlink, frontmatter, wikilink.
	Findings               []Finding
	GatingCount, InfoCount int
}

// Verify validates checks and applies them to the corpus.
func (c *Corpus) Verify(checks Checks) (VerifyResult, error) {
	if err := errors.Join(checks.Validate()...); err != nil {
		return VerifyResult{}, err
	}
	findings, err := c.collectFindings(checks)
	result := VerifyResult{Findings: findings}
	for i, finding := range findings {
		if finding.Kind == kindWikiLink && checks.Links == LinksInfo {
			findings[i].IsInformational = true
			result.InfoCount++
		} else {
			result.GatingCount++
		}
	}
	return result, err
}

func (c *Corpus) collectFindings(checks Checks) ([]Finding, error) {
	var uncovered, brokenLinks, unnamed []Finding
	var problems []error
	readFiles := func(glob Glob) []*file {
		files, err := c.readMatchingFiles(glob)
		problems = append(problems, err)
		return files
	}
	for _, rule := range checks.Coverage {
		notes, err := c.listMatchingPaths(rule.Notes)
		problems = append(problems, err)
		indexes := readFiles(rule.Indexes)
		links := parallel.Map(indexes, func(f *file) []markdown.Link { return slices.Collect(markdown.Scan(f.text).Links.All()) })
		uncovered = append(uncovered, checkCoverage(notes, indexes, links, rule.Indexes)...)
		for i, index := range indexes {
			findings, err := c.checkBacklinks(index, links[i])
			brokenLinks, problems = append(brokenLinks, findings...), append(problems, err)
		}
	}
	for _, glob := range checks.FrontMatter {
		for _, f := range readFiles(glob) {
			exempt := slices.ContainsFunc(checks.Exempt, func(prefix string) bool { return strings.HasPrefix(path.Base(f.path), prefix) })
			if !exempt && f.frontMatter().Field("name") == "" {
				unnamed = append(unnamed, Finding{Kind: kindFrontMatter, File: f.path, Detail: f.path + ": no name: in frontmatter"})
			}
		}
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	// Overlapping globs produce duplicate findings.
	seen := map[Finding]bool{}
	return slices.DeleteFunc(slices.Concat(uncovered, brokenLinks, unnamed, c.checkWikiLinks()), func(f Finding) bool {
		repeated := seen[f]
		seen[f] = true
		return repeated
	}), nil
}

func checkCoverage(notes []string, indexes []*file, links [][]markdown.Link, indexGlob Glob) []Finding {
	var stems []string
	for _, note := range notes {
		stems = append(stems, getStem(note))
	}
	finder, isIndex := newStemFinder(stems), map[string]bool{}
	for i, index := range indexes {
		isIndex[index.path] = true
		finder.scan(index.text)
		for _, link := range links[i] {
			finder.scan([]byte(path.Base(link.Target(".").Path))) // Target decodes escape sequences
		}
	}
	var findings []Finding
	for i, note := range notes {
		if !isIndex[note] && !finder.has(stems[i]) {
			findings = append(findings, Finding{
				Kind: kindCoverage, File: note,
				Detail: fmt.Sprintf("%s: stem %q appears in no file matching %s", note, stems[i], indexGlob),
			})
		}
	}
	return findings
}

func (c *Corpus) checkBacklinks(index *file, links []markdown.Link) ([]Finding, error) {
	var findings []Finding
	for _, link := range links {
		target := link.Target(index.path)
		// A leading slash may refer to a root other than that of the corpus.
		if strings.HasPrefix(link.Destination, "/") || !markdown.IsFile(target.Path) {
			continue
		}
		problem := "is outside the root"
		if !target.Outside {
			if _, err := resolveFile(c.tree, target.Path); err == nil {
				continue
			} else if !errors.Is(err, errNoTarget) {
				return nil, err
			}
			problem = "does not exist"
		}
		findings = append(findings, Finding{
			Kind: kindBacklink, File: index.path, Line: link.Line,
			Detail: fmt.Sprintf("%s links %s which %s (resolved %s)", index.path, link.Written, problem, target.Path),
		})
	}
	return findings, nil
}

// maxReferrers is the number of referring files that a wikilink finding lists.
const maxReferrers = 3

func (c *Corpus) checkWikiLinks() []Finding {
	targets := parallel.Map(c.files, func(f *file) []string {
		f.frontMatter() // parsed here in parallel, and cached for the loop below
		return markdown.FindWikiLinks(f.text)
	})
	// A front matter name is also a target, which is an extension of Obsidian's rules.
	paths, names := slices.Clone(c.attachments), map[string]bool{}
	for _, f := range c.files {
		paths = append(paths, f.path)
		names[norm.NFC.String(f.frontMatter().Field("name"))] = true
	}
	vault := wikilink.NewIndex(paths)
	referrers := map[string][]string{}
	for i, f := range c.files {
		for _, target := range targets[i] {
			target = norm.NFC.String(target)
			_, isFound := vault.Resolve(f.path, target)
			if !isFound {
				_, isFound = vault.Resolve(f.path, target+".markdown")
			}
			if isFound || names[target] {
				continue
			}
			if from := referrers[target]; len(from) < maxReferrers && !slices.Contains(from, f.path) {
				referrers[target] = append(from, f.path)
			}
		}
	}
	var findings []Finding
	for _, target := range slices.Sorted(maps.Keys(referrers)) {
		findings = append(findings, Finding{
			Kind: kindWikiLink, File: referrers[target][0],
			Detail: fmt.Sprintf("[[%s]] resolves to no file (e.g. from %s)", target, strings.Join(referrers[target], ", ")),
		})
	}
	return findings
}

// getStem returns the basename of name without its Markdown extension.
func getStem(name string) string {
	base := path.Base(name)
	if markdown.IsFile(base) {
		return strings.TrimSuffix(base, path.Ext(base))
	}
	return base
}
