package checkout

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/textfile"
)

// maxSmudgedBytes limits one smudged file.
const maxSmudgedBytes = 64 << 20

// withSmudgeRun calls use with a temporary index that holds only files and
// attributeFiles, and with the filter of each of files that has one.
func withSmudgeRun[T any](o *smudgeOverlay, files, attributeFiles []git.Entry, use func(smudgeRun, map[string]string) map[string]T) (map[string]T, error) {
	var indexInfo strings.Builder
	var candidates []string
	for i, e := range slices.Concat(files, attributeFiles) {
		fmt.Fprintf(&indexInfo, "%o %s\t%s\x00", e.Mode, o.Repo.FormatID(e.ID), e.Path)
		if i < len(files) {
			candidates = append(candidates, e.Path)
		}
	}
	directory, err := os.MkdirTemp("", "nova-smudge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	// In an empty working tree, git takes the attributes from the index.
	emptyWorkTree := filepath.Join(directory, "worktree")
	if err := os.Mkdir(emptyWorkTree, 0o700); err != nil {
		return nil, err
	}
	run := smudgeRun{smudgeOverlay: o, directory: directory, workTree: cmp.Or(o.Repo.WorkTree, emptyWorkTree)}
	if _, err := run.runGit(indexInfo.String(), "update-index", "-z", "--index-info"); err != nil {
		return nil, err
	}
	filters, err := run.queryFilters(candidates)
	if err == nil && !o.isIndex && run.workTree != emptyWorkTree {
		// The real working tree is preferred, because a filter's command may be a relative path.
		isolatedRun := smudgeRun{smudgeOverlay: o, directory: directory, workTree: emptyWorkTree}
		var commitFilters map[string]string
		if commitFilters, err = isolatedRun.queryFilters(candidates); !maps.Equal(filters, commitFilters) {
			run, filters = isolatedRun, commitFilters
		}
	}
	if err != nil {
		return nil, err
	}
	return use(run, filters), nil
}

// A smudgeRun runs git with the index in directory, and the attributes of workTree.
type smudgeRun struct {
	*smudgeOverlay
	directory, workTree string
	config              []string
}

func (r smudgeRun) runGit(stdin string, args ...string) (string, error) {
	return r.Repo.RunGit(r.ctx, git.Command{
		Config: append([]string{"core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=", "core.hooksPath=" + r.directory}, r.config...),
		Args:   args, Stdin: stdin, IndexFile: filepath.Join(r.directory, "index"), WorkTree: r.workTree, MayPrompt: true,
	})
}

func (r smudgeRun) queryFilters(paths []string) (map[string]string, error) {
	output, err := r.runGit(joinPaths(paths), "check-attr", "-z", "--stdin", "filter")
	return parseFilterAttributes(output), err
}

// smudgeFiles returns the result for each path in filters, which maps a path to its filter.
func (r smudgeRun) smudgeFiles(filters map[string]string) map[string]smudgeResult {
	results := map[string]smudgeResult{}
	var paths []string
	for name, filter := range filters {
		isSet := func(key string) bool { return r.Repo.Config.Get("filter."+filter+"."+key) != "" }
		switch required := "filter." + filter + ".required=true"; {
		case isSet("smudge") || isSet("process"):
			// Git would otherwise write the stored content after the filter fails.
			if paths = append(paths, name); !slices.Contains(r.config, required) {
				r.config = append(r.config, required)
			}
		case !isSet("clean"):
			results[name] = smudgeResult{err: fmt.Errorf("cannot read %s: its filter %q is not configured; install the filter (for git-crypt, run git-crypt unlock), or set filter.%[2]s.smudge to cat if the stored text is readable", name, filter)}
		}
	}
	outputDirectory := filepath.Join(r.directory, "output")
	filterErrors := checkOutFiles(outputDirectory, paths, func(paths, args []string) (string, error) {
		return r.runGit(joinPaths(paths), args...)
	})
	for _, name := range paths {
		result := smudgeResult{err: filterErrors[name]}
		if result.err == nil {
			result.content, result.err = readSmudgedFile(filepath.Join(outputDirectory, name), name)
		} else {
			result.err = fmt.Errorf("cannot read %s: its filter %q failed: %w", name, filters[name], result.err)
		}
		results[name] = result
	}
	return results
}

func readSmudgedFile(diskPath, name string) ([]byte, error) {
	if info, err := os.Stat(diskPath); err != nil {
		// The cause is not wrapped, because fs.ErrNotExist would mean that name was deleted.
		return nil, fmt.Errorf("cannot read %s: git did not write it: %s", name, err.Error())
	} else if info.Size() > maxSmudgedBytes {
		return nil, &textfile.TooLargeError{Name: name, Limit: maxSmudgedBytes}
	}
	return os.ReadFile(diskPath)
}
