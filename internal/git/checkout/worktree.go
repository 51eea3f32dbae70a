package checkout

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
)

// temporaryName is the name under which a file is written before it is renamed. It
// is fixed, so that the next process replaces what a killed one left.
const temporaryName = ".nova-bus.tmp"

// updateFiles writes the changed paths and then the index. Like git, it does
// not sync the working tree, which can be restored from the durable commit.
func (u *update) updateFiles() error {
	root, err := os.OpenRoot(u.Repo.WorkTree)
	if err != nil {
		return err
	}
	defer root.Close()
	u.cachedIndex = nil
	u.smudgeRacyEntries()

	var directories directoryCache
	defer directories.close()
	entries := make([]index.Entry, 0, len(u.changes))
	var regularFiles []git.Entry
	// Removals go first, because a directory may replace a file.
	for _, isWritePass := range []bool{false, true} {
		for _, change := range u.changes {
			if change.New.Exists() != isWritePass {
				continue
			}
			entry := index.Entry{Path: change.Path, File: change.New}
			switch staged := u.index.Find(change.Path); {
			case u.dirtyPaths[change.Path] && (staged == nil && change.Old.Exists() || staged != nil && staged.File != change.Old):
				continue
			case u.dirtyPaths[change.Path] || staged != nil && staged.SkipWorktree() && !u.existsOnDisk(change.Path):
			case isWritePass && entry.Mode.IsFile() && entry.Name() != attributesFileName:
				regularFiles = append(regularFiles, entry.Entry) // their filters depend on the new attributes
			case isWritePass:
				entry.Stat, err = u.writeEntry(root, &directories, entry.Entry)
				err = u.skipUnrepresentable(entry.Path, err)
			default:
				err = removeFile(root, change)
			}
			if err != nil {
				return err
			}
			entries = append(entries, entry)
		}
	}
	u.index.Apply(entries)
	if err := u.writeFiles(root, &directories, regularFiles); err != nil {
		return err
	}
	if err := u.indexLock.WriteContent(u.index.Encode()); err != nil {
		return err
	}
	return u.indexLock.Commit()
}

// removeTemporaryFiles removes what an interrupted update left. Completing it may not reuse
// temporaryName, because a new file is linked and a path that the user changed is skipped.
func (u *update) removeTemporaryFiles() {
	root, err := os.OpenRoot(u.Repo.WorkTree)
	if err != nil {
		return // updateFiles reports it
	}
	defer root.Close()
	isVisited := map[string]bool{}
	for _, change := range u.changes {
		if directory := path.Dir(change.Path); !isVisited[directory] {
			if name := path.Join(directory, temporaryName); u.index.Find(name) == nil {
				_ = root.Remove(name)
			}
			isVisited[directory] = true
		}
	}
}

func (u *update) existsOnDisk(path string) bool {
	info, _ := u.lstat(path)
	return info != nil
}

// smudgeRacyEntries invalidates the stat data of files that were edited in the same
// second as the last index write, as git does. A newer index would hide those edits.
func (u *update) smudgeRacyEntries() {
	for i := range u.index.Entries {
		entry := &u.index.Entries[i]
		if entry.Stat.Modified().Unix() < u.index.Written.Unix() {
			continue
		}
		if info, _ := u.lstat(entry.Path); !u.matchesWorktreeFile(u.index, entry.Entry, info) {
			entry.Stat.Smudge()
		}
	}
}

func removeFile(root *os.Root, change git.Change) error {
	info, _ := root.Lstat(change.Path)
	if info != nil {
		// A directory here belongs to a submodule or the user, and is removed only if empty.
		if err := root.Remove(change.Path); err != nil && !info.IsDir() {
			return err
		}
	}
	removeEmptyDirectories(root, path.Dir(change.Path))
	return nil
}

func removeEmptyDirectories(root *os.Root, directory string) {
	if info, err := root.Lstat(directory); err == nil && info.IsDir() && directory != "." && root.Remove(directory) == nil {
		removeEmptyDirectories(root, path.Dir(directory))
	}
}

func (u *update) writeEntry(root *os.Root, directories *directoryCache, entry git.Entry) (index.Stat, error) {
	if entry.Mode == git.Gitlink {
		if info, err := root.Lstat(entry.Path); err == nil && !info.IsDir() {
			_ = root.Remove(entry.Path) // MkdirAll reports a failure
		}
		return index.Stat{}, root.MkdirAll(entry.Path, 0o777)
	}
	content, err := u.Repo.OpenBlob(entry.ID)
	if err != nil {
		return index.Stat{}, err
	}
	defer content.Close()
	return u.replaceFile(root, directories, entry, content)
}

// replaceFile atomically writes content at the path of entry.
func (u *update) replaceFile(root *os.Root, directories *directoryCache, entry git.Entry, content io.Reader) (index.Stat, error) {
	if !filepath.IsLocal(entry.Path) {
		return index.Stat{}, errReservedName
	}
	parent, err := directories.get(root, path.Dir(entry.Path))
	if err != nil {
		return index.Stat{}, err
	}

	err = u.createTemporaryFile(parent, entry.Mode, content)
	if err == nil {
		err = parent.Rename(temporaryName, entry.Name())
	}
	if err != nil {
		_ = parent.Remove(temporaryName)
		return index.Stat{}, err
	}
	info, err := parent.Lstat(entry.Name())
	if err != nil {
		return index.Stat{}, err
	}
	return index.StatOf(info), nil
}

// A directoryCache keeps the most recently used directory open.
type directoryCache struct {
	directory string
	root      *os.Root
}

func (cache *directoryCache) get(root *os.Root, directory string) (_ *os.Root, err error) {
	if cache.root == nil || cache.directory != directory {
		cache.close()
		cache.directory = directory
		cache.root, err = openDirectory(root, directory)
	}
	return cache.root, err
}

func (cache *directoryCache) close() {
	if cache.root != nil {
		_ = cache.root.Close()
		cache.root = nil
	}
}

// openDirectory opens or creates a directory without following a symlink. On a
// case-insensitive file system, one commit can add a symlink and a path below it.
func openDirectory(root *os.Root, directory string) (*os.Root, error) {
	for ancestor := directory; ancestor != "."; ancestor = path.Dir(ancestor) {
		if info, err := root.Lstat(ancestor); err == nil && !info.IsDir() {
			return nil, &DirtyError{Paths: []string{ancestor}}
		}
	}
	parent, err := root.OpenRoot(directory)
	if errors.Is(err, fs.ErrNotExist) {
		if err = root.MkdirAll(directory, 0o777); err == nil {
			return root.OpenRoot(directory)
		}
	}
	return parent, err
}

// getPermissions returns the permissions of a new regular file, before the umask.
func getPermissions(mode git.Mode) fs.FileMode {
	if mode == git.Executable {
		return 0o777
	}
	return 0o666
}

func (u *update) createTemporaryFile(parent *os.Root, mode git.Mode, content io.Reader) error {
	if mode == git.Symlink && u.Repo.Config.Bool("core.symlinks", true) {
		const maxTargetBytes = 128 << 10 // no system accepts a target of this length
		target, err := io.ReadAll(io.LimitReader(content, maxTargetBytes))
		if err != nil {
			return err
		}
		_ = parent.Remove(temporaryName) // left by a killed process; Symlink reports a failure
		return parent.Symlink(string(target), temporaryName)
	}
	perm := getPermissions(mode)
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := parent.OpenFile(temporaryName, flags, perm)
	if errors.Is(err, fs.ErrExist) {
		_ = parent.Remove(temporaryName) // creating it again reports a failure
		file, err = parent.OpenFile(temporaryName, flags, perm)
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
