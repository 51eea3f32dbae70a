package git

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/git/config"
)

// A Location holds the absolute paths of a repository, or of one of its worktrees.
type Location struct {
	// WorkTree is the root of the working tree, or empty in a bare repository.
	WorkTree string
	// GitDir holds HEAD and the index. CommonDir holds the objects, refs and
	// config, and differs from GitDir in a linked worktree.
	GitDir, CommonDir string

	// isImplicitBare marks a git directory that discovery found directly, and not
	// through the .git entry of a working tree.
	isImplicitBare bool
	// isOwnerTrusted is true if GIT_DIR named the repository, and usesEnvironment if
	// the variables that git passes to a hook apply to it.
	isOwnerTrusted, usesEnvironment bool
}

// GetRoot returns the working tree, or the git directory of a bare repository.
func (l *Location) GetRoot() string { return cmp.Or(l.WorkTree, l.GitDir) }

// GetConfigFile returns the path of the config that all worktrees share.
func (l *Location) GetConfigFile() string { return filepath.Join(l.CommonDir, "config") }

// IsLinked reports whether l is a linked worktree.
func (l *Location) IsLinked() bool { return l.GitDir != l.CommonDir }

// GetMainWorktree returns the location of the main worktree. Its WorkTree is empty
// unless the common directory is named .git.
func (l *Location) GetMainWorktree() *Location {
	if !l.IsLinked() && l.WorkTree != "" {
		return l
	}
	main := &Location{GitDir: l.CommonDir, CommonDir: l.CommonDir}
	if filepath.Base(l.CommonDir) == ".git" {
		main.WorkTree = filepath.Dir(l.CommonDir)
	}
	return main
}

// ListWorktrees returns the main worktree, and each linked one that git worktree
// prune would keep: its directory exists, or it is locked.
func (l *Location) ListWorktrees() []*Location {
	worktrees := []*Location{l.GetMainWorktree()}
	entries, _ := os.ReadDir(filepath.Join(l.CommonDir, "worktrees")) // absent without linked worktrees
	for _, entry := range entries {
		gitDir := filepath.Join(l.CommonDir, "worktrees", entry.Name())
		target := readFirstLine(filepath.Join(gitDir, "gitdir"))
		gitFile := resolvePath(gitDir, target)
		_, gitFileErr := os.Lstat(gitFile)
		if _, lockErr := os.Lstat(filepath.Join(gitDir, "locked")); target != "" && (gitFileErr == nil || lockErr == nil) {
			worktrees = append(worktrees, &Location{WorkTree: filepath.Dir(gitFile), GitDir: gitDir, CommonDir: l.CommonDir})
		}
	}
	return worktrees
}

// FindContainer returns the repository whose git directory directly contains the
// bare repository l, or nil.
func (l *Location) FindContainer() *Location {
	container := probeGitDir(filepath.Dir(l.GitDir), "", nil)
	if container == nil {
		return nil
	}
	container = container.GetMainWorktree()
	container.isImplicitBare = container.WorkTree == ""
	return container
}

// listConfigFiles returns the repository's config files. repositoryConfig is the content of the first.
func (l *Location) listConfigFiles(repositoryConfig config.Config) []string {
	if repositoryConfig.Bool("extensions.worktreeConfig", false) {
		return []string{l.GetConfigFile(), filepath.Join(l.GitDir, "config.worktree")}
	}
	return []string{l.GetConfigFile()}
}

// loadConfig returns the settings of the user, files and the environment. It returns
// an error if the user does not trust the repository.
func (l *Location) loadConfig(branch string, files []string) (config.Config, error) {
	all, trusted, err := config.Load(config.IncludeContext{GitDir: l.GitDir, WorkTree: l.WorkTree, Branch: branch}, files...)
	if err != nil || l.isOwnerTrusted {
		return all, err
	}
	return all, cmp.Or(l.checkBareRepository(trusted), l.checkOwner(trusted))
}

// CreateNested creates an empty bare repository for [Location.OpenNested], whose
// config ends with extraConfig.
func (l *Location) CreateNested(name, branch, extraConfig string) error {
	return createGitDir(filepath.Join(l.CommonDir, name), branch, true, extraConfig)
}

// OpenNested opens the bare repository name in the common directory of l, the project.
// The project's config applies below the nested repository's own, except for the
// keys that describe the project's storage. Nothing else of the project is read, so
// it may have any object format and ref backend.
func (l *Location) OpenNested(name string) (*Repo, error) {
	gitDir := filepath.Join(l.CommonDir, name)
	r := &Repo{Location: Location{GitDir: gitDir, CommonDir: gitDir}, Project: l}
	_, branch, err := r.readOwnConfig()
	if err != nil {
		return nil, err
	}
	projectConfig, err := config.ReadFile(l.GetConfigFile())
	if err != nil {
		return nil, err
	}
	if r.Config, err = l.loadConfig(branch, append(l.listConfigFiles(projectConfig), r.GetConfigFile())); err != nil {
		return nil, err
	}
	r.Config = slices.DeleteFunc(r.Config, func(setting config.Setting) bool {
		return setting.Origin != r.GetConfigFile() && describesStorage(setting.Key)
	})
	return r, r.openObjects()
}

// describesStorage reports whether a config key is only true of the repository that sets it.
func describesStorage(key string) bool {
	switch section, _, _ := strings.Cut(key, "."); section {
	case "extensions", "branch":
		return true
	case "remote":
		return slices.Contains([]string{".fetch", ".push", ".mirror", ".promisor", ".partialclonefilter"}, filepath.Ext(key))
	}
	return slices.Contains([]string{"core.bare", "core.worktree", "core.repositoryformatversion", "core.sparsecheckout"}, key)
}

// GetBaseDirectory returns the directory from which a relative path in the config is
// resolved. For a nested repository it is the project's main worktree.
func (r *Repo) GetBaseDirectory() string {
	if r.Project != nil {
		return r.Project.GetMainWorktree().GetRoot()
	}
	return r.GetRoot()
}
