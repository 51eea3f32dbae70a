package checkout

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"gitnova/internal/git"
)

// findDirtyPaths sets dirtyPaths to the changed paths at which the update would
// overwrite uncommitted work.
func (u *update) findDirtyPaths() error {
	isRemoved, writableCache := map[string]bool{}, map[string]bool{".": true}
	for _, change := range u.changes {
		if !change.New.Exists() {
			isRemoved[change.Path] = true
		}
	}
	for _, change := range u.changes {
		if err := git.CheckPath(change.Path); err != nil {
			return err
		}
		if !filepath.IsLocal(change.Path) {
			continue // a reserved name, which is never on disk
		}
		isSafe, err := u.isDirectoryWritable(path.Dir(change.Path), isRemoved, writableCache)
		if err == nil && isSafe {
			isSafe, err = u.canOverwrite(change, isRemoved)
		}
		if err != nil {
			return err
		} else if !isSafe {
			u.dirtyPaths[change.Path] = true
		}
	}
	return nil
}

// isDirectoryWritable reports whether directory and each of its parents is a real
// directory, is missing, or will be removed. A symlink would redirect the write.
func (u *update) isDirectoryWritable(directory string, isRemoved, cache map[string]bool) (bool, error) {
	if isWritable, isCached := cache[directory]; isCached {
		return isWritable, nil
	}
	isWritable, err := u.isDirectoryWritable(path.Dir(directory), isRemoved, cache)
	if isWritable && !isRemoved[directory] {
		var info fs.FileInfo
		info, err = u.lstat(directory)
		u.missingDirectories[directory] = info == nil
		isWritable = (info == nil || info.IsDir()) && u.index.Find(directory) == nil
	}
	cache[directory] = isWritable
	return isWritable, err
}

// canOverwrite reports whether the index and the working tree contain, at
// change.Path, only the old or the new version.
func (u *update) canOverwrite(change git.Change, isRemoved map[string]bool) (bool, error) {
	var staged git.File
	entry := u.index.Find(change.Path)
	if entry != nil {
		staged = entry.File
	}
	if staged != change.Old && staged != change.New || entry != nil && entry.Conflicted() {
		return false, nil
	}
	for _, descendant := range u.index.ListUnder(change.Path) {
		if change.New.Exists() && !isRemoved[descendant.Path] {
			return false, nil
		}
	}
	if u.missingDirectories[path.Dir(change.Path)] {
		return true, nil
	}
	info, err := u.lstat(change.Path)
	if info == nil {
		return err == nil, err
	}
	u.existingPaths[change.Path] = true
	if info.IsDir() && change.Old.Mode != git.Gitlink && change.New.Mode != git.Gitlink {
		return !change.New.Exists() || u.removesAllFiles(change.Path, isRemoved), nil
	}
	return u.matchesWorktreeFile(u.index, git.Entry{Path: change.Path, File: change.Old}, info) ||
		u.matchesWorktreeFile(u.index, git.Entry{Path: change.Path, File: change.New}, info), nil
}

// removesAllFiles reports whether directory contains files and the update removes
// all of them.
func (u *update) removesAllFiles(directory string, isRemoved map[string]bool) bool {
	fileCount := 0
	return fs.WalkDir(os.DirFS(u.Repo.WorkTree), directory, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if fileCount++; !isRemoved[path] {
				return fs.ErrExist
			}
		}
		return err
	}) == nil && fileCount > 0
}
