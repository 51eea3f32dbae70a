package checkout

import (
	"os"
	"path"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
)

// FindFilter returns the name of the clean filter, such as git-crypt, that git would
// apply to file, or "". It uses the checkout's attributes, and
// also those of tree, which may not be checked out yet.
func (c *Checkout) FindFilter(tree git.ID, file string) (string, error) {
	stagingIndex, err := c.readIndex()
	if err != nil {
		return "", err
	}
	var treeAttributes []index.Entry
	isCandidate, treeDiffers := c.newFilterScanner(stagingIndex).isCandidate(file), false
	for directory := file; directory != "."; {
		directory = path.Dir(directory)
		entry := index.Entry{Path: path.Join(directory, attributesFileName)}
		if entry.File, err = c.Repo.FindFile(tree, entry.Path); err != nil {
			return "", err
		}
		if entry.Mode.IsFile() {
			treeAttributes = append(treeAttributes, entry)
		}
		if staged := stagingIndex.Find(entry.Path); staged == nil && entry.Exists() || staged != nil && staged.File != entry.File {
			treeDiffers = true
			isCandidate = isCandidate || c.readBlobSuffixes(entry.File).match(file)
		}
	}
	if !isCandidate {
		return "", nil
	}
	filters, err := c.queryFilters(c.Repo.IndexFile, []string{file})
	if err != nil || filters[file] != "" || !treeDiffers {
		return filters[file], err
	}
	treeIndex := index.New()
	treeIndex.Apply(treeAttributes)
	err = c.withTemporaryIndex(treeIndex, func(indexFile string) (err error) {
		filters, err = c.queryFilters(indexFile, []string{file}, "--cached")
		return err
	})
	return filters[file], err
}

// queryFilters maps each of paths that has a filter to the filter's name.
func (c *Checkout) queryFilters(indexFile string, paths []string, options ...string) (map[string]string, error) {
	output, err := c.runGit(indexFile, paths, "check-attr", append(options, "-z", "--stdin", "filter")...)
	return parseFilterAttributes(output), err
}

// parseFilterAttributes parses the output of git check-attr -z.
func parseFilterAttributes(output string) map[string]string {
	filters := map[string]string{}
	// Each record is the path, the attribute's name and its value.
	for fields := strings.Split(output, "\x00"); len(fields) > 3; fields = fields[3:] {
		if value := fields[2]; value != "unspecified" && value != "unset" && value != "set" {
			filters[fields[0]] = value
		}
	}
	return filters
}

// matchesAfterCleanFilter reports whether git would store the file on disk as
// the expected blob.
func (c *Checkout) matchesAfterCleanFilter(stagingIndex *index.Index, expected git.Entry) bool {
	if !c.newFilterScanner(stagingIndex).isCandidate(expected.Path) {
		return false
	}
	output, err := c.runGit(c.Repo.IndexFile, nil, "hash-object", "--", expected.Path)
	return err == nil && strings.TrimSpace(output) == c.Repo.FormatID(expected.ID)
}

// withTemporaryIndex calls use with the name of a file that holds stagingIndex, in an
// otherwise empty directory that is deleted afterwards.
func (c *Checkout) withTemporaryIndex(stagingIndex *index.Index, use func(indexFile string) error) error {
	if err := c.Repo.Objects.Flush(); err != nil {
		return err
	}
	// The name is fixed so that the next run deletes what a killed one left.
	directory, indexFile := c.GetStatePath("filter"), c.GetStatePath("filter/index")
	if err := os.RemoveAll(directory); err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	if err := c.CreateWithParents(indexFile, func(name string) error { return os.WriteFile(name, stagingIndex.Encode(), 0o666) }); err != nil {
		return err
	}
	return use(indexFile)
}

// runGit runs a git command at the top of the working tree, with inputPaths
// NUL-terminated on its standard input, and returns its standard output.
func (c *Checkout) runGit(indexFile string, inputPaths []string, command string, arguments ...string) (string, error) {
	return c.Repo.RunGit(c.ctx, git.Command{Args: append([]string{command}, arguments...), Stdin: joinPaths(inputPaths), IndexFile: indexFile, MayPrompt: true})
}

// joinPaths returns paths, each terminated by NUL.
func joinPaths(paths []string) string {
	if len(paths) == 0 {
		return ""
	}
	return strings.Join(paths, "\x00") + "\x00"
}
