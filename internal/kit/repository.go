package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/snapshot"
)

// A Repository is the git repository, or plain directory, that the kit works on.
type Repository struct {
	// Root is the root of the working tree, or the git directory of a bare repository.
	Root string

	// startDir is the directory that was passed to Open.
	startDir string
	// repo is nil outside a git repository, where only the witness can be diagnosed.
	repo        *git.Repo
	localConfig config.Config
	// hooksDir is where git looks for hooks. If other repositories may use it too,
	// sharedHooksReason says why, and the kit does not write to it.
	hooksDir, sharedHooksReason string
	// plannedFiles maps a path to its state after the steps planned so far, so that
	// several steps can edit one file. It is nil unless a Plan is being built.
	plannedFiles map[string]worktreeFile
}

// Open finds the repository that contains dir. It also succeeds if there is none.
func Open(dir string) (*Repository, error) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	r := &Repository{startDir: diskpath.ResolveSymlinks(start), Root: diskpath.ResolveSymlinks(start)}
	if r.repo, err = git.Open(dir); errors.Is(err, git.ErrNoRepository) {
		return r, nil
	} else if err != nil {
		return nil, err
	}
	r.repo.Close() // the kit reads no objects
	if r.isBare() && filepath.Base(r.repo.GitDir) == ".git" && !r.repo.Config.Bool("core.bare", true) {
		return nil, fmt.Errorf("%s is in the git directory; run this in the working tree, %s", r.startDir, filepath.Dir(r.repo.GitDir))
	}
	r.Root = cmp.Or(r.repo.WorkTree, r.repo.GitDir)
	r.findHooksDir()
	r.localConfig, err = config.ReadFile(r.getConfigPath())
	return r, err
}

// RequireGit returns an error if r is not in a git repository.
func (r *Repository) RequireGit() error {
	if r.repo == nil {
		return fmt.Errorf("%s is %w; run git init first, or give --root", r.Root, git.ErrNoRepository)
	}
	return nil
}

// findHooksDir follows githooks(5): a relative core.hooksPath is relative to the
// directory in which hooks run.
func (r *Repository) findHooksDir() {
	setting, set := r.repo.Config.Lookup("core.hooksPath")
	if !set {
		if r.hooksDir = r.getDefaultHooksDir(); !r.containsPath(r.hooksDir) {
			r.sharedHooksReason = "the hooks directory is a symlink to a path outside the repository"
		}
		return
	}
	dir := config.ExpandPath(setting.Value)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Root, dir)
	}
	r.hooksDir = diskpath.ResolveSymlinks(dir)
	switch {
	case setting.Value == "" || r.hooksDir == r.Root:
		r.sharedHooksReason = fmt.Sprintf("core.hooksPath in %s is empty or is the repository root", setting.Origin)
	case !r.containsPath(r.hooksDir) && !diskpath.Contains(r.repo.CommonDir, diskpath.ResolveSymlinks(setting.Origin)):
		r.sharedHooksReason = fmt.Sprintf("core.hooksPath is set in %s, outside the repository", setting.Origin)
	}
}

func (r *Repository) getDefaultHooksDir() string {
	return diskpath.ResolveSymlinks(filepath.Join(r.repo.CommonDir, "hooks"))
}

// getInactiveHooksDir returns the default hooks directory if core.hooksPath makes
// git ignore it in every worktree, and otherwise "".
func (r *Repository) getInactiveHooksDir() string {
	setting, _ := r.repo.Config.Lookup("core.hooksPath")
	if dir := r.getDefaultHooksDir(); dir != r.hooksDir && r.containsPath(dir) && filepath.Base(setting.Origin) != "config.worktree" {
		return dir
	}
	return ""
}

func (r *Repository) isBare() bool          { return r.repo != nil && r.repo.WorkTree == "" }
func (r *Repository) getConfigPath() string { return filepath.Join(r.repo.CommonDir, "config") }
func (r *Repository) getWorktreePath(name string) string {
	return filepath.Join(r.Root, filepath.FromSlash(name))
}

// containsPath reports whether path, with its symlinks resolved, is in the working
// tree or the git directory.
func (r *Repository) containsPath(path string) bool {
	return diskpath.Contains(r.Root, path) || r.repo != nil && diskpath.Contains(r.repo.CommonDir, path)
}

// formatPath returns path relative to r.Root if it is below it, for messages.
func (r *Repository) formatPath(path string) string {
	if inside, ok := diskpath.RelativeBelow(r.Root, path); ok {
		return filepath.ToSlash(inside)
	}
	return path
}

// isUntracked returns false if the index cannot be read.
func (r *Repository) isUntracked(name string) bool {
	files, err := snapshot.FromIndex(r.repo)
	if err == nil {
		_, err = files.Lookup(name)
	}
	return errors.Is(err, fs.ErrNotExist)
}

func pathExists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// runCommand returns program's combined output on one line. An error includes the output.
func runCommand(ctx context.Context, dir string, env []string, stdin, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = dir, env, strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	output := strings.Join(strings.Fields(string(out)), " ")
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(program), err, output)
	}
	return output, err
}
