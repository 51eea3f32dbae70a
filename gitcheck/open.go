package gitcheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
)

// A treePath is a path in a tree. name is the path as the caller passed it, for messages.
type treePath struct {
	*tree
	path, name string
}

// A treeOpener resolves file system paths to treePaths, and owns the trees that it opens.
type treeOpener struct {
	ctx    context.Context
	source Source
	trees  []*tree
}

func (o *treeOpener) close() {
	for _, t := range o.trees {
		if t.repo != nil {
			t.cache.save()
			t.repo.Close()
		}
	}
}

// formatLabel returns the labels of the opened trees, separated by commas.
func (o *treeOpener) formatLabel() string {
	var labels []string
	for _, t := range o.trees {
		labels = append(labels, t.label)
	}
	return strings.Join(slices.Compact(labels), ",")
}

// openRoot opens the repository that contains dir.
func (o *treeOpener) openRoot(dir string) (*tree, error) {
	repo, err := git.Open(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	return o.adoptRepository(repo)
}

// openDirectory opens dir, or the root of the enclosing repository if dir is "".
// It fails if the directory does not exist in the source.
func (o *treeOpener) openDirectory(dir string) (p treePath, err error) {
	if dir == "" {
		if p.tree, err = o.openRoot(""); err != nil {
			return p, err
		}
		p.name = p.root
	} else if p, err = o.openPath(dir, true, false); err != nil {
		return p, err
	}
	entries, err := p.files.List(p.path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && p.kind == sourceIndex && len(entries) == 0:
		return p, p.newNotFoundError("directory")
	case err != nil:
		return p, err
	}
	return p, nil
}

// openFile opens a file to check. A missing file is left for the check to report.
// A file that is on disk but not in the index is an error, because the check
// would not read it.
func (o *treeOpener) openFile(name string) (treePath, error) {
	p, err := o.openPath(name, false, false)
	if err != nil || p.kind != sourceIndex {
		return p, err
	}
	if _, err := p.files.Lookup(p.path); errors.Is(err, fs.ErrNotExist) && p.existsOnDisk(p.path) {
		return p, p.newNotFoundError("file")
	}
	return p, nil
}

// openInput opens a manifest or a ledger, which may be outside the checked repository.
func (o *treeOpener) openInput(name string) (treePath, error) { return o.openPath(name, false, true) }

func (p treePath) newNotFoundError(noun string) error {
	info, err := os.Stat(p.getDiskPath(p.path))
	switch {
	case p.kind == sourceCommit:
		return fmt.Errorf("%s is not a %s in %s", p.name, noun, p.label)
	case err != nil:
		return fmt.Errorf("%s does not exist", p.name)
	case p.kind == sourceDisk || noun == "directory" && !info.IsDir():
		return fmt.Errorf("%s is not a %s", p.name, noun)
	}
	return fmt.Errorf("%s has nothing in the index; git add it, or pass --worktree to read the disk", p.name)
}

func (o *treeOpener) openPath(name string, isDirectory, mayBeOutside bool) (treePath, error) {
	if name == "" {
		return treePath{}, errors.New("a path is empty; refusing to guess")
	}
	dir, rest, err := diskpath.SplitExisting(name, isDirectory)
	if err != nil {
		return treePath{}, err
	}
	repo, err := git.Open(dir)
	if err == nil {
		if path, inside := findRepositoryPath(repo, dir, o.source); inside {
			t, err := o.adoptRepository(repo)
			return treePath{t, strings.Trim(path+"/"+rest, "/"), name}, err
		}
		repo.Close()
		err = fmt.Errorf("%s is %w with a work tree", name, git.ErrNoRepository)
	}
	outside := errors.Is(err, git.ErrNoRepository) && (o.source.kind == sourceDefault || mayBeOutside)
	if !outside && o.source.kind != sourceDisk {
		return treePath{}, err
	}
	t := newTree(o.ctx, nil, nil, dir)
	o.trees = append(o.trees, t)
	return treePath{t, rest, name}, t.load(Worktree())
}

// findRepositoryPath returns the tree path of the directory dir. The git directory
// of a bare repository maps to the root of a commit.
func findRepositoryPath(repo *git.Repo, dir string, source Source) (path string, inside bool) {
	if repo.WorkTree == "" {
		return "", source.kind == sourceCommit && dir == repo.GitDir
	}
	return repo.RelativePath(dir)
}

// adoptRepository takes ownership of repo and returns its tree for o.source.
func (o *treeOpener) adoptRepository(repo *git.Repo) (*tree, error) {
	for _, t := range o.trees {
		if t.repo != nil && t.repo.GitDir == repo.GitDir {
			repo.Close()
			return t, nil
		}
	}
	t := newTree(o.ctx, repo, newSummaryCache(repo), cmp.Or(repo.WorkTree, repo.GitDir))
	o.trees = append(o.trees, t)
	return t, t.load(o.source)
}
