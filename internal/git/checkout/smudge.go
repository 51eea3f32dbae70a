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
	"gitnova/internal/git/index"
	"gitnova/internal/parallel"
)

// writeFiles writes regular files, through the smudge filter where one applies.
// The index and the attributes files on disk must already be the new ones.
func (u *update) writeFiles(root *os.Root, directories *directoryCache, files []git.Entry) error {
	scanner := u.newFilterScanner(u.index)
	var candidates []string
	for _, entry := range files {
		if scanner.isCandidate(entry.Path) {
			candidates = append(candidates, entry.Path)
		}
	}
	if len(candidates) == 0 {
		return u.writeUnfiltered(root, files)
	}
	return u.withTemporaryIndex(u.index, func(indexFile string) error {
		filters, err := u.queryFilters(indexFile, candidates)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(entry git.Entry) bool { return filters[entry.Path] != "" })
		if err := u.writeUnfiltered(root, files); err != nil {
			return err
		}
		return u.writeSmudged(root, directories, indexFile, slices.DeleteFunc(candidates, func(name string) bool { return filters[name] == "" }))
	})
}

// writeUnfiltered writes files with one job for each top-level directory, since file
// systems serialize the changes to one directory. It uses a single job if two names
// may denote the same directory, whose temporary file the jobs would then share.
func (u *update) writeUnfiltered(root *os.Root, files []git.Entry) error {
	const minParallelFiles = 64
	// A search reads other entries, so it must not run while the jobs write to them.
	entries := make([]*index.Entry, len(files))
	for i, file := range files {
		entries[i] = u.index.Find(file.Path)
	}
	entries = u.createNewFiles(root, entries)
	entriesByJob := map[string][]*index.Entry{}
	canParallelize := len(entries) >= minParallelFiles && !slices.ContainsFunc(entries, mayAliasTopDirectory)
	for _, entry := range entries {
		var job string
		if canParallelize {
			job = getTopDirectory(entry.Path)
		}
		entriesByJob[job] = append(entriesByJob[job], entry)
	}
	return cmp.Or(parallel.Map(slices.Collect(maps.Values(entriesByJob)), func(entries []*index.Entry) error {
		var directories directoryCache
		defer directories.close()
		for _, entry := range entries {
			stat, err := u.writeEntry(root, &directories, entry.Entry)
			if err := u.skipUnrepresentable(entry.Path, err); err != nil {
				return err
			}
			entry.Stat = stat
		}
		return nil
	})...)
}

// getTopDirectory returns the first directory of path, or "" for a file at the root.
func getTopDirectory(path string) string { return path[:max(0, strings.IndexByte(path, '/'))] }

// mayAliasTopDirectory reports whether case folding, Unicode normalization or a short
// name could make the top-level directory of entry the same as another.
func mayAliasTopDirectory(entry *index.Entry) bool {
	name := getTopDirectory(entry.Path)
	return strings.HasSuffix(name, ".") || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") != ""
}

// checkOutFiles has git write paths below outputDirectory, and returns the error of each
// that failed. After a failure it writes them one by one, so that the others are unaffected.
func checkOutFiles(outputDirectory string, paths []string, runGit func(paths, args []string) (string, error)) map[string]error {
	if len(paths) == 0 {
		return nil
	}
	args := []string{"checkout-index", "--force", "--prefix=" + filepath.ToSlash(outputDirectory) + "/", "-z", "--stdin"}
	if _, err := runGit(paths, args); err == nil {
		return nil
	} else if len(paths) == 1 {
		return map[string]error{paths[0]: err}
	}
	errorsByPath := map[string]error{}
	for _, name := range paths {
		_, errorsByPath[name] = runGit([]string{name}, args)
	}
	return errorsByPath
}

// writeSmudged has git write paths beside indexFile, and then replaces each
// file atomically, so that a killed run leaves no partial file.
func (u *update) writeSmudged(root *os.Root, directories *directoryCache, indexFile string, paths []string) error {
	outputDirectory := filepath.Join(filepath.Dir(indexFile), "output")
	filterErrors := checkOutFiles(outputDirectory, paths, func(paths, args []string) (string, error) {
		return u.runGit(indexFile, paths, args[0], args[1:]...)
	})
	for _, name := range paths {
		entry, filterErr := u.index.Find(name), filterErrors[name]
		if filterErr != nil {
			if err := u.ctx.Err(); err != nil {
				return err
			}
			// One unavailable LFS object must not stop every later run. As in git,
			// the outdated file is removed; it would otherwise count as an edit.
			u.AddNotice(fmt.Sprintf("%q is not checked out because its filter failed; run git restore on it to retry: %v", name, filterErr))
			directories.close()
			if err := removeFile(root, git.Change{Path: name}); err != nil {
				return err
			}
			continue
		}
		smudged, err := os.Open(filepath.Join(outputDirectory, name))
		if err != nil {
			return err
		}
		entry.Stat, err = u.replaceFile(root, directories, entry.Entry, smudged)
		_ = smudged.Close()
		if err := u.skipUnrepresentable(name, err); err != nil {
			return err
		}
	}
	return nil
}
