package checkout

import (
	"context"
	"io/fs"
	"os"
	"slices"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/index"
	"gitnova/internal/git/snapshot"
)

// ListUnstaged returns the sorted paths at which the working tree differs from
// staged, the snapshot of the index: modified, deleted, or untracked and not ignored.
// It visits only the entries that inScope accepts, and takes no lock. The result is
// advisory, so unreadable directories are omitted.
func ListUnstaged(repo *git.Repo, staged *snapshot.Snapshot, inScope func(git.Entry) bool) []string {
	u := unstagedScan{Checkout: &Checkout{Writer: &gitdir.Writer{Repo: repo}, ctx: context.Background()}, index: staged.GetIndex(), staged: staged, inScope: inScope}
	u.scanDirectory("", u.readRepositoryIgnores())
	slices.Sort(u.paths)
	return u.paths
}

type unstagedScan struct {
	*Checkout
	index   *index.Index
	staged  *snapshot.Snapshot
	inScope func(git.Entry) bool
	paths   []string
}

func (u *unstagedScan) scanDirectory(directory string, ignores ignoreRules) {
	staged, _ := u.staged.List(directory)
	ignores = u.addDirectoryRules(ignores, directory)
	for _, entry := range staged {
		switch {
		case !u.inScope(entry) || entry.Mode == git.Gitlink:
		case entry.Mode == git.Dir:
			u.scanDirectory(entry.Path, ignores)
		case u.isModified(entry):
			u.paths = append(u.paths, entry.Path)
		}
	}
	for _, onDisk := range u.readDirectory(directory) {
		switch entry := (git.Entry{Path: git.Join(directory, onDisk.Name()), Mode: snapshot.ConvertMode(onDisk.Type())}); {
		case onDisk.Name() == ".git" || entry.Mode == git.Special || !u.inScope(entry) || u.isTracked(entry.Path) || ignores.match(entry.Path, entry.Mode == git.Dir):
		case entry.Mode == git.Dir:
			u.scanDirectory(entry.Path, ignores)
		default:
			u.paths = append(u.paths, entry.Path)
		}
	}
}

// readDirectory omits the sort of os.ReadDir, because most entries are out of scope.
func (u *unstagedScan) readDirectory(directory string) []fs.DirEntry {
	// A tracked directory may have been replaced by a symlink or a FIFO.
	if info, err := u.lstat(directory); directory != "" && (err != nil || info == nil || !info.IsDir()) {
		return nil
	}
	file, err := os.Open(u.getDiskPath(directory))
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1)
	return entries
}

func (u *unstagedScan) isTracked(path string) bool {
	_, err := u.staged.Lookup(path)
	return err == nil
}

func (u *unstagedScan) isModified(entry git.Entry) bool {
	if staged := u.index.Find(entry.Path); staged != nil && staged.SkipWorktree() {
		return false
	}
	info, _ := u.lstat(entry.Path) // an unreadable file counts as deleted
	return !u.matchesWorktreeFile(u.index, entry, info) && !u.isUnrepresentable(entry.Path)
}
