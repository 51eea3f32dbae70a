package gitcheck

import (
	"context"
	"errors"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/novaconfig"
)

// LinksOptions are the inputs of [Links].
type LinksOptions struct {
	// Dir is the directory to check. The default is the enclosing repository.
	Dir    string
	Source Source
	// Exclude lists files and directories whose links are not checked, as
	// .gitignore patterns relative to Dir, in addition to those in .novaconfig.
	Exclude []string
	// Fix rewrites, in the working tree, each broken link whose file, directory or heading has
	// exactly one new name. With DryRun, the report is the same and nothing is written.
	Fix, DryRun bool
}

// A LinksReport is the result of [Links].
type LinksReport struct {
	Report
	// Root is the directory on disk against which a leading slash is resolved.
	Root string
	// Files is the number of Markdown files checked, and Links the number of links.
	Files, Links int
	// Unchecked lists the links whose validity the tree cannot decide. They are not findings.
	Unchecked []Finding
	// Fixed lists the findings that Fix rewrote, each with its new destination in Suggestion.
	Fixed []Finding
}

// Links reports each Markdown link to a file, directory, heading or line that
// GitHub, or the site generator of its directory, would not resolve. A link may point anywhere in the repository that
// contains Dir or, outside a repository, anywhere below Dir. URLs are not checked.
func Links(ctx context.Context, options LinksOptions) (LinksReport, error) {
	if options.Fix && options.Source.kind == sourceCommit {
		return LinksReport{}, errors.New("cannot fix the links of a commit: the source must be the index or the working tree")
	}
	optionRules, err := newGlobList(options.Exclude)
	if err != nil {
		return LinksReport{}, err
	}
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	dir, err := o.openDirectory(options.Dir)
	if err != nil {
		return LinksReport{}, err
	}
	settings, err := dir.readSettings()
	if err != nil {
		return LinksReport{}, err
	}
	skip := func(e snapshot.Entry) bool {
		return isExcludedFromLinkCheck(e, settings.Exclude) || diskpath.ContainsSlashPath(dir.path, snapshot.Parent(e.Path)) && optionRules.matches(dir.relativize(e.Path))
	}
	waitForUnstaged := dir.startUnstagedScan(func(e snapshot.Entry) bool { return e.Path == novaconfig.FileName || dir.overlaps(e) && !skip(e) })
	var report LinksReport
	files, err := dir.listFiles(dir.path, skip)
	if err == nil {
		report, err = findBrokenLinks(dir, files, settings)
	}
	if err == nil && options.Fix {
		err = fixLinks(dir.tree, settings, &report, options.DryRun)
	}
	if err == nil && !report.Passed() {
		addSuggestions(dir.tree, nil, settings, report.Findings)
	}
	report.Source, report.Root = dir.label, dir.root
	report.Unjudged = waitForUnstaged()
	return report, err
}

// isExcludedFromLinkCheck also excludes symlinks: GitHub shows only a symlink's
// target path, and the target's links are checked at its own path.
func isExcludedFromLinkCheck(e snapshot.Entry, exclude globList) bool {
	return e.Mode != git.Dir && (!e.Mode.IsFile() || !isPage(e.Path)) || exclude.matches(e.Path)
}
