package gitcheck

import (
	"context"
	"fmt"
	"os"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/novaconfig"
)

// NoCodeOptions are the inputs of [NoCode].
type NoCodeOptions struct {
	// Dir is the directory to check. The default is the enclosing repository.
	Dir    string
	Source Source
	// Allow lists files and directories to skip, relative to Dir, in addition to
	// those in .novaconfig.
	Allow []string
	// Deny replaces the list in .novaconfig, unless it is the zero value.
	Deny DenyList
}

// A NoCodeReport is the result of [NoCode].
type NoCodeReport struct {
	Report
	// Files is the number of files checked.
	Files int
	// Deny is the list that was used.
	Deny DenyList
}

// NoCode reports source files, executables, scripts, submodules and build files.
func NoCode(ctx context.Context, options NoCodeOptions) (NoCodeReport, error) {
	o := treeOpener{ctx: ctx, source: options.Source}
	defer o.close()
	dir, err := o.openDirectory(options.Dir)
	if err != nil {
		return NoCodeReport{}, err
	}
	settings, err := dir.readSettings()
	if err != nil {
		return NoCodeReport{}, err
	}
	if options.Deny.source == "" {
		options.Deny = settings.Deny
	}
	optionRules, configRules := newPrefixList(options.Allow), prefixList(settings.Allow)
	allowed := func(e snapshot.Entry) bool {
		return configRules.matches(e.Path) || diskpath.ContainsSlashPath(dir.path, e.Path) && optionRules.matches(dir.relativize(e.Path))
	}
	waitForUnstaged := dir.startUnstagedScan(func(e snapshot.Entry) bool { return e.Path == novaconfig.FileName || dir.overlaps(e) && !allowed(e) })
	report := NoCodeReport{Source: dir.label, Deny: options.Deny}
	files, err := dir.listFiles(dir.path, allowed)
	if err == nil {
		report.Files = len(files)
		report.Findings, err = findCode(dir, files, options.Deny)
	}
	report.Unjudged = waitForUnstaged()
	return report, err
}

func findCode(dir treePath, files []snapshot.Entry, deny DenyList) (findings []Finding, err error) {
	dir.fetchUnsummarizedBlobs(files)
	if err := dir.loadSummaries(files, func(e snapshot.Entry) summaryDepth {
		if e.Mode.IsFile() {
			return depthShebang
		}
		return depthNone
	}); err != nil {
		return nil, err
	}
	for _, e := range files {
		reasons := deny.matchPath(dir.relativize(e.Path))
		switch e.Mode {
		case git.Symlink:
			if len(reasons) > 0 {
				reasons = append(reasons, "symlink (target not followed)")
			}
		case git.Gitlink:
			reasons = append(reasons, "submodule gitlink")
		case git.Special:
			reasons = append(reasons, "not a regular file")
		default:
			reasons = append(reasons, dir.checkExecutable(e)...)
		}
		if len(reasons) > 0 {
			findings = append(findings, Finding{
				Check: CheckNoCode, Kind: KindFile, File: dir.relativize(e.Path), Path: e.Path,
				Reason: strings.Join(reasons, "; "), problems: trimReasonDetails(reasons),
			})
		}
	}
	return findings, nil
}

// fetchUnsummarizedBlobs makes a partial clone fetch, in one request, the blobs that
// findCode reads. The snapshot's own prefetch would include allowed and unchanged files.
func (t *tree) fetchUnsummarizedBlobs(files []snapshot.Entry) {
	if t.kind == sourceDisk || !t.repo.IsPartialClone() {
		return
	}
	var ids []git.ID
	for _, e := range files {
		if e.Mode.IsFile() && t.getSummary(e).depth < depthShebang {
			ids = append(ids, e.ID)
		}
	}
	_ = t.repo.FetchMissing(ids) // the read of a blob that is still missing reports the error
}

// trimReasonDetails removes the list name or file mode from each reason, because
// those can change while the file does not.
func trimReasonDetails(reasons []string) (problems []string) {
	for _, reason := range reasons {
		problem, _, _ := strings.Cut(reason, " (")
		problems = append(problems, problem)
	}
	return problems
}

// checkExecutable returns a reason for an executable bit and one for a shebang.
func (t *tree) checkExecutable(e snapshot.Entry) (reasons []string) {
	mode := os.FileMode(e.Mode)
	if t.kind == sourceDisk {
		// Git records only the owner's executable bit. On disk, all three are checked.
		if info, err := os.Lstat(t.getDiskPath(e.Path)); err == nil {
			mode = info.Mode()
		}
	}
	if mode&0o111 != 0 {
		reasons = append(reasons, fmt.Sprintf("executable (mode %04o)", mode.Perm()))
	}
	if summary := t.getSummary(e); summary.depth < depthShebang {
		reasons = append(reasons, "unreadable: "+describeError(summary.readErr)+" (cannot rule out machinery)")
	} else if summary.hasShebang {
		reasons = append(reasons, "executable script (shebang)")
	}
	return reasons
}
