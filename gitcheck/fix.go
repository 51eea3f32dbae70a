package gitcheck

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/markdown"
	"gitnova/internal/safefile"
)

// A linkFixer finds what a broken link pointed to in an earlier version, and where that is now.
type linkFixer struct {
	history  *renameHistory
	settings Settings
	checkers map[int]linkChecker
}

// A linkSpelling identifies the links of one file that have the same replacement.
type linkSpelling struct {
	kind    markdown.LinkKind
	written string
}

// fixLinks rewrites the findings of report that have exactly one answer, and moves them to
// report.Fixed. It edits each file as it is in the working tree, so unstaged edits are kept.
func fixLinks(t *tree, settings Settings, report *LinksReport, isDryRun bool) error {
	workTree, err := snapshot.FromDirectory(t.root)
	if err != nil {
		return err
	}
	fixer := linkFixer{newRenameHistory(t, nil), settings, map[int]linkChecker{}}
	pending := report.Findings
	for report.Findings = nil; len(pending) > 0; {
		file, count := pending[0].Path, 0
		replacements := map[linkSpelling]string{}
		for ; count < len(pending) && pending[count].Path == file; count++ {
			link := pending[count].link
			if _, found := replacements[linkSpelling{link.Kind, link.Written}]; !found && link.Written != "" {
				replacements[linkSpelling{link.Kind, link.Written}] = fixer.findReplacement(file, link)
			}
		}
		replaced, err := rewriteFile(t, workTree, file, fixer.getChecker(0).findFlavor(file).getDialect(file), replacements, isDryRun)
		if err != nil {
			report.Findings = append(report.Findings, pending...)
			return fmt.Errorf("cannot rewrite %s: %w", file, err)
		}
		for _, finding := range pending[:count] {
			if key := (linkSpelling{finding.link.Kind, finding.link.Written}); replaced[key] {
				finding.Suggestion = replacements[key]
				report.Fixed = append(report.Fixed, finding)
			} else {
				report.Findings = append(report.Findings, finding)
			}
		}
		pending = pending[count:]
	}
	return t.ctx.Err()
}

// rewriteFile applies replacements to a regular file of workTree, and returns those that it found.
func rewriteFile(t *tree, workTree *snapshot.Snapshot, file string, dialect markdown.Dialect, replacements map[linkSpelling]string, isDryRun bool) (map[linkSpelling]bool, error) {
	entry, err := workTree.Lookup(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (!entry.Mode.IsFile() || len(replacements) == 0) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	original, err := workTree.Read(entry, maxTextBytes)
	if err != nil {
		return nil, err
	}
	rewritten, links := dialect.RewriteLinks(original, func(link markdown.Link) string { return replacements[linkSpelling{link.Kind, link.Written}] })
	replaced := map[linkSpelling]bool{}
	for _, link := range links {
		replaced[linkSpelling{link.Kind, link.Written}] = true
	}
	if isDryRun || len(links) == 0 {
		return replaced, nil
	}
	return replaced, replaceIfUnchanged(t.getDiskPath(file), original, rewritten)
}

// replaceIfUnchanged writes rewritten to the file that diskPath resolves to. It
// returns an error if the file's content is no longer original.
func replaceIfUnchanged(diskPath string, original, rewritten []byte) error {
	if current, err := os.ReadFile(diskPath); err != nil || !bytes.Equal(current, original) {
		return errors.Join(errors.New("the file changed while it was being fixed"), err)
	}
	return safefile.Replace(diskpath.ResolveSymlinks(diskPath), rewritten, 0o666)
}

func (f linkFixer) getChecker(version int) linkChecker {
	if _, found := f.checkers[version]; !found {
		f.checkers[version] = newLinkChecker(f.history.getVersion(version), f.settings)
	}
	return f.checkers[version]
}

// findLastTarget returns the newest earlier version in which link resolves, and its target there.
func (f linkFixer) findLastTarget(from string, link markdown.Link) (version int, target resolution) {
	for version = 1; version <= maxRenameCommits && f.history.getVersion(version) != nil; version++ {
		if from = f.history.mapPath(from, version-1, version); from == "" {
			break
		}
		checker := f.getChecker(version)
		if target = checker.checkLink(checker.findFlavor(from), from, link); checker.err != nil {
			break
		} else if target.reason == "" && target.page.Exists() {
			return version, target
		}
	}
	return 0, resolution{}
}

// findReplacement returns the destination that replaces the broken link in the file from, or "".
func (f linkFixer) findReplacement(from string, link markdown.Link) string {
	version, old := f.findLastTarget(from, link)
	if version == 0 {
		return ""
	}
	target, found := f.history.findCurrentPath(old.page, version)
	if !found {
		return ""
	}
	checker := f.getChecker(0)
	flavor := checker.findFlavor(from)
	if !checker.resolvesTo(flavor, from, link, target) {
		if link.Written = checker.formatDestination(from, link, target); link.Written == "" {
			return ""
		}
	}
	link.Destination = link.Written
	if current := checker.checkLink(flavor, from, link); current.reason == reasonNoAnchor {
		renamed := findRenamedFragment(old, f.getChecker(version).listFragments(old), checker.listFragments(current))
		if renamed == "" {
			return ""
		}
		written := parseDestination(link)
		written.fragment = "#" + escapeDestination(link.Kind, renamed)
		link.Destination = written.String()
	}
	if checker.checkLink(flavor, from, link).isBroken() || checker.err != nil {
		return ""
	}
	return link.Destination
}

// findRenamedFragment returns the fragment of after that took the position of old's
// fragment in before. It returns "" unless that is the only change between its neighbors.
func findRenamedFragment(old resolution, before, after []string) string {
	index := slices.Index(before, old.Fragment)
	if slugs := old.dialect.Slugs; index < 0 {
		slug := slugs.FormatSlug(old.Fragment)
		index = slices.IndexFunc(before, func(fragment string) bool { return slugs.FormatSlug(fragment) == slug })
	}
	if index < 0 {
		return ""
	}
	start, end := 0, len(after)
	if index > 0 {
		if start = slices.Index(after, before[index-1]) + 1; start == 0 {
			return ""
		}
	}
	if index+1 < len(before) {
		end = start + slices.Index(after[start:], before[index+1])
	}
	if end-start != 1 || slices.Contains(before, after[start]) {
		return ""
	}
	return after[start]
}
