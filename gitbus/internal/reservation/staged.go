package reservation

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// ListStagedPaths returns the paths that the next commit in repo would add, change or
// delete. It omits those that a merge, a cherry-pick or a rebase in progress only carries.
func ListStagedPaths(repo *git.Repo) ([]string, error) {
	staged, err := snapshot.FromIndex(repo)
	if err != nil {
		return nil, err
	}
	head, err := repo.ReadRef("HEAD")
	if err != nil {
		return nil, err
	}
	committed, err := snapshot.FromCommit(repo, head)
	if err != nil {
		return nil, err
	}
	changes, err := appendChanges(nil, committed, staged, "")
	if err != nil {
		return nil, err
	}
	sources, err := openCarriedSnapshots(repo)
	if err != nil {
		return nil, err
	}
	paths := make([]string, 0, len(changes))
	for _, change := range changes {
		if isCarried, err := hasEntry(sources, change); err != nil {
			return nil, err
		} else if !isCarried {
			paths = append(paths, change.Path)
		}
	}
	return slices.Compact(paths), nil
}

// appendChanges appends the files below directory that differ, as they are in after.
// A snapshot that lacks directory is nil.
func appendChanges(changes []git.Entry, before, after *snapshot.Snapshot, directory string) ([]git.Entry, error) {
	oldEntries, oldErr := listEntries(before, directory)
	newEntries, newErr := listEntries(after, directory)
	err := errors.Join(oldErr, newErr)
	for err == nil && len(oldEntries)+len(newEntries) > 0 {
		order := len(newEntries) - len(oldEntries)
		if len(oldEntries) > 0 && len(newEntries) > 0 {
			order = git.CompareEntries(oldEntries[0].Path, oldEntries[0].Mode, newEntries[0].Path, newEntries[0].Mode)
		}
		var oldEntry, newEntry git.Entry
		var oldSide, newSide *snapshot.Snapshot
		if order <= 0 {
			oldEntry, oldEntries, oldSide = oldEntries[0], oldEntries[1:], before
			newEntry.Path = oldEntry.Path
		}
		if order >= 0 {
			newEntry, newEntries, newSide = newEntries[0], newEntries[1:], after
		}
		switch {
		case oldEntry.File == newEntry.File:
		case oldEntry.Mode == git.Dir || newEntry.Mode == git.Dir:
			changes, err = appendChanges(changes, oldSide, newSide, newEntry.Path)
		default:
			changes = append(changes, newEntry)
		}
	}
	return changes, err
}

func listEntries(files *snapshot.Snapshot, directory string) ([]git.Entry, error) {
	if files == nil {
		return nil, nil
	}
	return files.List(directory)
}

// hasEntry reports whether any of sources has entry or, for a deletion, no file at its path.
func hasEntry(sources []*snapshot.Snapshot, entry git.Entry) (bool, error) {
	for _, source := range sources {
		found, err := source.Lookup(entry.Path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && found.Mode == git.Dir {
			found = git.Entry{}
		} else if err != nil {
			return false, err
		}
		if found.File == entry.File {
			return true, nil
		}
	}
	return false, nil
}

// listCarriedRevisions returns the revisions that may be being merged, cherry-picked or rebased.
func listCarriedRevisions(repo *git.Repo) ([]string, error) {
	mergeHeads, mergeErr := os.ReadFile(filepath.Join(repo.GitDir, "MERGE_HEAD"))
	squashMessage, squashErr := os.ReadFile(filepath.Join(repo.GitDir, "SQUASH_MSG"))
	for _, err := range []error{mergeErr, squashErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	revisions := append(strings.Fields(string(mergeHeads)), "CHERRY_PICK_HEAD")
	// git merge --squash records its source only in this log, whose first entry is the tip.
	if _, log, isSquash := strings.Cut(string(squashMessage), "\ncommit "); isSquash {
		tip, _, _ := strings.Cut(log, "\n")
		revisions = append(revisions, tip)
	}
	// Git can leave REBASE_HEAD behind after a rebase has finished.
	for _, stateDirectory := range []string{"rebase-merge", "rebase-apply"} {
		if _, err := os.Stat(filepath.Join(repo.GitDir, stateDirectory)); err == nil {
			revisions = append(revisions, "REBASE_HEAD")
		}
	}
	return revisions, nil
}

// openCarriedSnapshots returns the commits of listCarriedRevisions, and git's automatic merge of them.
func openCarriedSnapshots(repo *git.Repo) (sources []*snapshot.Snapshot, err error) {
	revisions, err := listCarriedRevisions(repo)
	if err != nil {
		return nil, err
	}
	for _, revision := range revisions {
		commit, err := repo.Resolve(revision)
		if errors.Is(err, git.ErrNoCommit) { // there is no cherry-pick, or the rebase has stopped between two commits
			continue
		} else if err != nil {
			return nil, err
		}
		source, err := snapshot.FromCommit(repo, commit)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	if sources == nil {
		return nil, nil
	}
	tree, err := repo.ReadRef("AUTO_MERGE")
	if err != nil || tree.IsZero() {
		return sources, err
	}
	return append(sources, snapshot.FromTree(repo, tree)), nil
}
