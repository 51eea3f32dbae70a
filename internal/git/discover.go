package git

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/git/config"
	"gitnova/internal/git/odb"
	"gitnova/internal/safefile"
)

// ErrNoRepository means that a directory is in no git repository.
var ErrNoRepository = errors.New("not in a git repository")

// Open opens the repository that contains dir. The variables that git passes to a
// hook (GIT_DIR, GIT_INDEX_FILE, the quarantine) apply only if that is also the
// repository of the current directory.
func Open(dir string) (*Repo, error) { return openRepository(dir, false) }

// openRepository is Open. With isExplicit, the caller named dir as a repository,
// so safe.bareRepository does not apply.
func openRepository(dir string, isExplicit bool) (*Repo, error) {
	location, err := Locate(dir)
	if err != nil {
		return nil, err
	}
	location.isImplicitBare = location.isImplicitBare && !isExplicit
	return location.Open()
}

// Locate finds the repository that [Open] would open, without reading its config,
// objects, index or refs. It therefore works for every repository format.
func Locate(dir string) (*Location, error) {
	dir, err := diskpath.Canonicalize(dir)
	if err != nil {
		return nil, err
	}
	found := discoverRepository(dir)
	if slices.ContainsFunc(repositoryVariables, func(name string) bool { return os.Getenv(name) != "" }) {
		currentDirectory, err := diskpath.Canonicalize(".")
		if err != nil {
			return nil, err
		}
		current := discoverRepository(currentDirectory)
		named := os.Getenv("GIT_DIR")
		if named != "" {
			if current = probeGitDir(resolvePath(currentDirectory, named), currentDirectory, current); current == nil {
				return nil, fmt.Errorf("GIT_DIR=%s is not a git repository", named)
			}
		}
		if current != nil && os.Getenv("GIT_WORK_TREE") != "" {
			current.WorkTree = resolvePath(currentDirectory, os.Getenv("GIT_WORK_TREE"))
		}
		if current != nil && current.ownsDirectory(dir, currentDirectory, found) {
			current.isOwnerTrusted, current.usesEnvironment = named != "", true
			return current, nil
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	return found, nil
}

// ownsDirectory reports whether dir belongs to l, the repository that the
// environment selects. found is the result of discovery from dir.
func (l *Location) ownsDirectory(dir, currentDirectory string, found *Location) bool {
	if dir == currentDirectory || found != nil && found.GitDir == l.GitDir {
		return true
	}
	_, inside := l.RelativePath(dir)
	if found == nil || !inside {
		return inside
	}
	_, nested := l.RelativePath(found.GitDir)
	return !nested
}

// repositoryVariables are the environment variables that select a repository.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
}

// ForeignEnvironment returns the environment for a subprocess that works on another
// repository. It omits the variables that git rev-parse --local-env-vars lists.
func ForeignEnvironment() []string {
	local := append([]string{
		"GIT_CONFIG", "GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT", "GIT_IMPLICIT_WORK_TREE", "GIT_GRAFT_FILE",
		"GIT_NO_REPLACE_OBJECTS", "GIT_REPLACE_REF_BASE", "GIT_PREFIX", "GIT_SHALLOW_FILE", "GIT_QUARANTINE_PATH", "GIT_PROTOCOL",
	}, repositoryVariables...)
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(local, name)
	})
}

func (r *Repo) applyEnvironment(objectDirs []string) []string {
	currentDirectory, _ := diskpath.Canonicalize(".") // Open has just resolved it
	if file := os.Getenv("GIT_INDEX_FILE"); file != "" {
		r.IndexFile = resolvePath(cmp.Or(r.WorkTree, currentDirectory), file)
	}
	if dir := os.Getenv("GIT_OBJECT_DIRECTORY"); dir != "" {
		objectDirs = []string{resolvePath(currentDirectory, dir)}
	}
	for _, dir := range odb.SplitAlternates(os.Getenv("GIT_ALTERNATE_OBJECT_DIRECTORIES"), os.PathListSeparator) {
		objectDirs = append(objectDirs, resolvePath(currentDirectory, dir))
	}
	return objectDirs
}

// RelativePath converts an absolute path whose symlinks are resolved to a
// slash-separated path relative to the working tree. The root is "".
func (l *Location) RelativePath(path string) (relative string, inside bool) {
	relative, inside = diskpath.RelativeBelow(l.WorkTree, path)
	if l.WorkTree == "" || !inside {
		return "", false
	}
	if relative == "." {
		return "", true
	}
	return filepath.ToSlash(relative), true
}

func discoverRepository(dir string) *Location {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for {
		// Stop at a dangling .git file instead of selecting the enclosing repository.
		if r := probeGitDir(filepath.Join(dir, ".git"), dir, nil); r != nil || readFirstLine(filepath.Join(dir, ".git")) != "" {
			return r
		}
		if r := probeGitDir(dir, "", nil); r != nil {
			r.isImplicitBare = true
			return r
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return nil
		}
		dir = parent
	}
}

// probeGitDir returns the repository of a git directory or a gitfile, or nil. If
// that is the git directory of known, it returns known, with its working tree.
func probeGitDir(gitDir, workTree string, known *Location) *Location {
	if target, ok := strings.CutPrefix(readFirstLine(gitDir), "gitdir: "); ok {
		gitDir = resolvePath(filepath.Dir(gitDir), target)
	}
	if !isGitDir(gitDir) {
		return nil
	}
	gitDir = resolvePath("", gitDir)
	if known != nil && known.GitDir == gitDir {
		return known
	}
	return &Location{WorkTree: workTree, GitDir: gitDir, CommonDir: findCommonDir(gitDir)}
}

func findCommonDir(gitDir string) string {
	if common := readFirstLine(filepath.Join(gitDir, "commondir")); common != "" {
		return resolvePath(gitDir, common)
	}
	return gitDir
}

func isGitDir(dir string) bool {
	if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err != nil {
		return false
	}
	common := findCommonDir(dir)
	_, objectsErr := os.Stat(filepath.Join(common, "objects"))
	_, refsErr := os.Stat(filepath.Join(common, "refs"))
	return objectsErr == nil && refsErr == nil
}

// readFirstLine returns "" unless path is a readable regular file.
func readFirstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	text, _ := safefile.ReadFile(path)
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimSuffix(line, "\r")
}

// resolvePath makes path absolute relative to base, and resolves its symlinks if it exists.
func resolvePath(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// checkBareRepository is git's safe.bareRepository rule. A cloned project can
// contain a bare repository whose config names programs to run. The git
// directories of a working tree, its linked worktrees and its submodules are exempt.
func (l *Location) checkBareRepository(trusted config.Config) error {
	setting, isSet := trusted.Lookup("safe.bareRepository")
	gitDir := filepath.ToSlash(l.GitDir)
	if !l.isImplicitBare || !isSet || setting.Value == "all" ||
		strings.HasSuffix(gitDir, "/.git") || strings.Contains(gitDir, "/.git/worktrees/") || strings.Contains(gitDir, "/.git/modules/") {
		return nil
	}
	return fmt.Errorf("cannot use the bare repository %s because safe.bareRepository is %q; name it with git --git-dir or GIT_DIR", l.GitDir, setting.Value)
}

// checkOwner is git's safe.directory rule. A repository's config can name
// programs to run, so one that another user owns must be trusted explicitly.
func (l *Location) checkOwner(trusted config.Config) error {
	root := l.GetRoot()
	safe := IsOwnedByUser(root) && IsOwnedByUser(l.GitDir)
	listed := false
	for _, dir := range trusted.GetAll("safe.directory") {
		dir = config.ExpandPath(dir)
		parent, wildcard := strings.CutSuffix(dir, "*")
		listed = dir != "" && (listed || resolvePath("", dir) == root || wildcard && strings.HasPrefix(filepath.ToSlash(root), parent))
	}
	if safe || listed {
		return nil
	}
	return fmt.Errorf("%s is owned by another user; to trust it, add it to safe.directory in your global git config", root)
}
