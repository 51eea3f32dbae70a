package kit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/safefile"
)

// getBackupDirectory returns the directory for the hooks that kit hooks replace.
// Hook managers locate their files from the hook's name, siblings and parent
// directories, so a backup keeps its name and depth and has symlinks to its
// siblings. Installed hooks refer to this path, so it must not change.
func getBackupDirectory(hooksDir string) string { return hooksDir + ".before-nova" }

// checkHookSymlinks returns an error if another hook is a symlink to a user's hook
// in names. After the replacement, that symlink would run the kit hook.
func (r *Repository) checkHookSymlinks(names []string) error {
	entries, _ := os.ReadDir(r.hooksDir) // a missing directory has no symlinks
	for _, entry := range entries {
		link := filepath.Join(r.hooksDir, entry.Name())
		target, err := os.Readlink(link)
		if err != nil || slices.Contains(names, entry.Name()) {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(r.hooksDir, target)
		}
		dir, name := filepath.Dir(target), filepath.Base(target)
		if hook := readHook(dir, name); diskpath.ResolveSymlinks(dir) == r.hooksDir && slices.Contains(names, name) && hook.exists && hook.kitHook == nil {
			return fmt.Errorf("%s is a symlink to your %s, and would run the kit's hook instead; replace it with a copy", r.formatPath(link), name)
		}
	}
	return nil
}

// backUpHook copies the hook instead of moving it, so that it stays active until
// the kit hook replaces it.
func backUpHook(hook hookFile) error {
	dir, name := filepath.Dir(hook.path), filepath.Base(hook.path)
	siblings, err := os.ReadDir(dir)
	if err == nil {
		err = os.MkdirAll(getBackupDirectory(dir), 0o777)
	}
	if err != nil {
		return err
	}
	for _, entry := range siblings {
		switch other := entry.Name(); {
		case other == name, other == ".gitignore": // git does not follow a symlinked .gitignore
			err = copyEntry(filepath.Join(dir, other), filepath.Join(getBackupDirectory(dir), other))
		case !slices.Contains(hookNames, other) && !strings.HasSuffix(other, ".sample"):
			// If symlinks are unsupported, a hook that needs a sibling fails with its own error.
			_ = os.Symlink(getSiblingLinkTarget(dir, other), filepath.Join(getBackupDirectory(dir), other))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func getSiblingLinkTarget(dir, name string) string {
	return filepath.Join("..", filepath.Base(dir), name)
}

func copyEntry(from, to string) error {
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(from)
	if err == nil {
		err = safefile.Replace(to, text, info.Mode().Perm())
	}
	if err != nil {
		return err
	}
	return os.Chmod(to, info.Mode().Perm())
}

// restoreHook moves backup to path, and removes the backup directory after its last hook.
func restoreHook(backup, path string) error {
	dir := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(dir, 0o777), os.Rename(backup, path)); err != nil {
		return err
	}
	entries, err := os.ReadDir(getBackupDirectory(dir))
	if err != nil || slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(hookNames, e.Name()) }) {
		return err
	}
	for _, entry := range entries {
		link := filepath.Join(getBackupDirectory(dir), entry.Name())
		if target, _ := os.Readlink(link); target == getSiblingLinkTarget(dir, entry.Name()) || entry.Name() == ".gitignore" {
			_ = os.Remove(link)
		}
	}
	_ = os.Remove(getBackupDirectory(dir)) // fails if the user added files, which must stay
	return nil
}
