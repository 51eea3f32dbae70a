package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/snapshot"
)

// A Source selects the files of a corpus.
type Source struct {
	// Root is a directory, or empty for the current repository. With a Revision it may
	// be a bare repository, or a directory that exists only in that commit.
	Root string
	// Revision is the commit to read. If empty, the files are read from disk.
	Revision string
	// Exclude lists globs, relative to Root, of files and directories to omit.
	Exclude []Glob
}

// A RootError reports that Source.Root is not a readable directory on disk.
type RootError struct{ error }

// Open reads the corpus that source selects. For a revision, the repository stays
// open until the process exits, because Verify reads further files from it.
func Open(source Source) (*Corpus, error) {
	if source.Root == "" && source.Revision == "" {
		return openWorkTree(source.Exclude)
	}
	tree, commit, err := source.openTree()
	if err != nil {
		return nil, err
	}
	corpus, err := load(tree, source.Exclude, func(snapshot.Entry) bool { return false })
	if err != nil {
		return nil, err
	}
	corpus.Commit = commit
	return corpus, nil
}

// openWorkTree reads the current repository's working tree, without the untracked files
// that git ignores, such as installed dependencies.
func openWorkTree(excluded []Glob) (*Corpus, error) {
	repo, err := git.Open(".")
	if err != nil {
		return nil, &RootError{err}
	}
	if repo.WorkTree == "" {
		return nil, &RootError{errors.New("the current repository has no working tree")}
	}
	tree, err := snapshot.FromDirectory(repo.WorkTree)
	if err != nil {
		return nil, err
	}
	tracked, err := snapshot.FromIndex(repo)
	if err != nil {
		return nil, err
	}
	matchesIgnoreRules := checkout.NewIgnoreMatcher(repo)
	return load(tree, excluded, func(entry snapshot.Entry) bool {
		if !matchesIgnoreRules(entry.Path, entry.Mode == git.Dir) {
			return false
		}
		_, err := tracked.Lookup(entry.Path)
		return errors.Is(err, fs.ErrNotExist)
	})
}

func (s Source) openTree() (tree *snapshot.Snapshot, commit string, err error) {
	if s.Revision == "" {
		if tree, err = snapshot.FromDirectory(s.Root); err != nil {
			return nil, "", &RootError{err}
		}
		return tree, "", nil
	}
	existingPrefix, treePath, err := diskpath.SplitExisting(s.Root, true)
	if err != nil {
		return nil, "", err
	}
	repo, err := git.Open(existingPrefix)
	if err != nil {
		return nil, "", err
	}
	commitID, err := repo.Resolve(s.Revision)
	if err != nil {
		return nil, "", err
	}
	if s.Root != "" && repo.WorkTree != "" {
		var isInside bool
		if treePath, isInside = repo.RelativePath(filepath.Join(existingPrefix, treePath)); !isInside {
			return nil, "", fmt.Errorf("the root %s is outside the working tree %s", s.Root, repo.WorkTree)
		}
	}
	if tree, err = snapshot.FromCommit(repo, commitID); err != nil {
		return nil, "", err
	}
	checkout.ApplySmudgeFilters(context.Background(), repo, tree, false)
	directory, err := tree.Lookup(filepath.ToSlash(treePath))
	if errors.Is(err, fs.ErrNotExist) || err == nil && directory.Mode != git.Dir {
		err = fmt.Errorf("%s has no directory %s", s.Revision, treePath)
	}
	return tree.OpenSubtree(directory), repo.FormatID(commitID), err
}
