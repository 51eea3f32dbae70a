package gitbus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
)

// storeName is the directory of a project's shared store in its common git directory.
const storeName = "nova-bus.git"

// The codes of a location that does not allow an operation.
const (
	CodeNotRoot        Code = "not_root"        // the directory is not the root of its repository
	CodeBareRepository Code = "bare_repository" // a write needs a checkout or a shared store
	CodeReadOnly       Code = "read_only"       // the process cannot write to the git directory
)

// discoverBus opens the bus that a process in dir uses by default.
func discoverBus(dir string) (*operation, error) {
	location, err := git.Locate(dir)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return nil, ErrNoBus
	case err != nil:
		return nil, err
	}
	if project := findProject(location); project != nil {
		return openProjectBus(project, storeName)
	}
	op, err := openCheckout(location)
	if err == nil && op.hasWorkTree() && !hasRosterFile(op.dir) {
		op.close()
		return nil, &NoBusError{Remote: findRemoteWithBus(location, "")}
	}
	return op, err
}

// openNamedBus opens the bus whose root is dir, or that of the project that contains dir.
func openNamedBus(dir string) (*operation, error) {
	dir, location, err := locateDirectory(dir)
	if err != nil {
		return nil, err
	} else if location == nil {
		return &operation{dir: dir, noRepoErr: newRequestError(CodeNoRepository, "", "%s is %v", dir, git.ErrNoRepository)}, nil
	}
	if project := findProject(location); project != nil && !hasRosterFile(dir) {
		return openProjectBus(project, storeName)
	}
	op, err := openCheckout(location)
	if err != nil || op.dir == dir || op.worktree != nil && op.worktree.WorkTree == dir {
		return op, err
	}
	op.close()
	return &operation{dir: dir, noRepoErr: newRequestError(CodeNotRoot, "", "%s is not the root of its repository, %s; a bus needs a repository of its own", dir, op.dir)}, nil
}

// locateDirectory returns the canonical path of dir, and its repository or nil.
func locateDirectory(dir string) (string, *git.Location, error) {
	dir, err := diskpath.Canonicalize(dir)
	if err != nil {
		return "", nil, fmt.Errorf("open the bus: %w", err)
	}
	location, err := git.Locate(dir)
	if errors.Is(err, git.ErrNoRepository) {
		return dir, nil, nil
	}
	return dir, location, err
}

// reopenBus opens the bus of an earlier operation with that dir and worktree.
func reopenBus(dir string, worktree *git.Location) (*operation, error) {
	switch {
	case worktree == nil:
		return openNamedBus(dir)
	case dir == getStoreDirectory(worktree):
		return openProjectBus(worktree, storeName)
	}
	return openCheckout(worktree)
}

func getStoreDirectory(project *git.Location) string {
	return filepath.Join(project.CommonDir, storeName)
}

func hasStore(project *git.Location) bool {
	_, err := os.Stat(getStoreDirectory(project))
	return err == nil
}

func hasRosterFile(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, format.RosterFile))
	return err == nil
}

// findProject returns the project whose bus location uses, or nil if location is a
// bus checkout or has no project bus. location may be the shared store itself.
func findProject(location *git.Location) *git.Location {
	if location.WorkTree == "" && filepath.Base(location.GitDir) == storeName {
		return location.FindContainer()
	} else if hasStore(location) && !isBusCheckout(location) {
		return location
	}
	return nil
}

// isBusCheckout reports whether the working tree has a valid roster. A project may
// have an unrelated file of the same name.
func isBusCheckout(location *git.Location) bool {
	if location.WorkTree == "" {
		return false
	}
	text, err := os.ReadFile(filepath.Join(location.WorkTree, format.RosterFile))
	if err == nil {
		_, err = format.ParseRoster(text)
	}
	return err == nil
}

func openProjectBus(project *git.Location, name string) (*operation, error) {
	repo, err := project.OpenNested(name)
	if err != nil {
		return nil, err
	}
	repo.Config = selectStoreRoute(repo)
	return newWorktreeOperation(repo, project)
}

// selectStoreRoute returns the config of a shared store with its branch taken from
// HEAD, and without an inherited remote, which would publish a local bus.
func selectStoreRoute(repo *git.Repo) (settings config.Config) {
	for _, setting := range repo.Config {
		if setting.Key != settingPrefix+"remote" || setting.Origin == repo.GetConfigFile() {
			settings = append(settings, setting)
		}
	}
	branch, _ := repo.CurrentBranch() // OpenNested has just read it
	return append(settings, config.Setting{Key: settingPrefix + "branch", Value: branch})
}

func newWorktreeOperation(repo *git.Repo, worktree *git.Location) (*operation, error) {
	settings, err := config.ReadFile(getWorktreeSettingsFile(worktree))
	if err != nil {
		repo.Close()
		return nil, err
	}
	return &operation{dir: repo.GetRoot(), repo: repo, worktree: worktree, worktreeSettings: settings}, nil
}

// openCheckout opens the repository at location. Git checks a branch out only once,
// so a linked worktree that is not on a bus's branch uses the main worktree.
func openCheckout(location *git.Location) (*operation, error) {
	repo, err := location.Open()
	if err != nil {
		return nil, err
	}
	main := location.GetMainWorktree()
	// A SHA-256 project without a roster gets the error for a missing bus instead.
	if err := repo.RequireSHA1(); err != nil && (repo.WorkTree == "" || hasRosterFile(repo.WorkTree) || hasRosterFile(main.WorkTree)) {
		repo.Close()
		return nil, err
	}
	if !location.IsLinked() || main.WorkTree == "" || !hasRosterFile(main.WorkTree) || isOnPublishedBranch(repo) {
		return &operation{dir: repo.GetRoot(), repo: repo}, nil
	}
	repo.Close()
	if repo, err = main.Open(); err != nil {
		return nil, err
	}
	return newWorktreeOperation(repo, location)
}

// isOnPublishedBranch reports whether the current branch is the one that Join recorded,
// or exists on a remote under the same name.
func isOnPublishedBranch(repo *git.Repo) bool {
	branch, _ := repo.CurrentBranch() // Open has just read it
	if branch == "" || branch == repo.Config.Get(settingPrefix+"branch") {
		return branch != ""
	}
	refs, _ := repo.ListRefs("refs/remotes/") // the next operation reports an unreadable ref
	for ref := range refs {
		if _, name, _ := strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/"); name == branch {
			return true
		}
	}
	return false
}

// switchToCurrentWorktree returns op, or reopens its bus from the current directory if
// op names a project's main worktree and the process is in a linked one. Otherwise every
// agent that shares one value of BusVariable would act as the same participant.
func (op *operation) switchToCurrentWorktree() (*operation, error) {
	if !op.isProjectBus() || op.worktree.IsLinked() {
		return op, nil
	}
	if current, err := git.Locate("."); err == nil && current.IsLinked() && current.CommonDir == op.worktree.CommonDir {
		op.close()
		return openProjectBus(current, storeName)
	}
	return op, nil
}
