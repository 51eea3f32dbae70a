package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"gitnova/internal/diskpath"
	"gitnova/internal/safefile"
)

// commandLine is the Origin of settings from git -c and the environment.
const commandLine = "command line"

const maxIncludeDepth = 10

// optionalPrefix marks a path setting that applies only if the path exists.
const optionalPrefix = ":(optional)"

// An IncludeContext describes the repository for includeIf conditions.
type IncludeContext struct {
	GitDir string
	// WorkTree is empty in a bare repository.
	WorkTree string
	// Branch is the checked-out branch, or empty.
	Branch string
}

// Load reads the system config, the user config, repositoryFiles and the
// environment, in that order. trusted omits the settings of repositoryFiles.
func Load(repository IncludeContext, repositoryFiles ...string) (all, trusted Config, err error) {
	l := loader{repository: repository}
	all, trusted, err = l.load(repositoryFiles)
	if err == nil && l.needsRemoteURLs {
		// A hasconfig condition can match a remote that is defined later.
		for _, s := range all {
			if strings.HasPrefix(s.Key, "remote.") && strings.HasSuffix(s.Key, ".url") {
				l.urls = append(l.urls, s.Value)
			}
		}
		return l.load(repositoryFiles)
	}
	return all, trusted, err
}

type loader struct {
	repository      IncludeContext
	urls            []string
	needsRemoteURLs bool
}

func (l *loader) load(repositoryFiles []string) (all, trusted Config, err error) {
	user, userErr := l.readFiles(listUserFiles(), 0)
	local, localErr := l.readFiles(repositoryFiles, 0)
	environment, environmentErr := l.expandIncludes(readEnvironment(), 0)
	return l.resolveOptionalPaths(slices.Concat(user, local, environment)), l.resolveOptionalPaths(slices.Concat(user, environment)),
		errors.Join(userErr, localErr, environmentErr)
}

func listUserFiles() []string {
	var files []string
	if skip, _ := (Setting{Value: os.Getenv("GIT_CONFIG_NOSYSTEM")}).Bool(); !skip {
		files = append(files, findSystemFile())
	}
	if file, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		return append(files, file)
	}
	return append(files, UserFile("config"), filepath.Join(getHomeDirectory(), ".gitconfig"))
}

// findSystemFile returns the first candidate for the system config that exists.
func findSystemFile() string {
	if file, set := os.LookupEnv("GIT_CONFIG_SYSTEM"); set {
		return file
	}
	paths := ListSystemFiles("gitconfig")
	for _, path := range paths[:len(paths)-1] {
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	if os.Getenv("GIT_EXEC_PATH") != "" {
		return paths[0] // the prefix is known, so /etc belongs to another git installation
	}
	return paths[len(paths)-1]
}

// ReadFile parses one file. A missing file has no settings.
func ReadFile(path string) (Config, error) {
	text, err := safefile.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return Parse(text, path)
}

func (l *loader) readFiles(paths []string, depth int) (Config, error) {
	var all Config
	for _, path := range paths {
		settings, err := ReadFile(path)
		if errors.Is(err, fs.ErrPermission) && slices.Contains(listUserFiles(), path) {
			continue // git also skips it, for a process that inherited another user's HOME
		}
		if err == nil {
			settings, err = l.expandIncludes(settings, depth)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, settings...)
	}
	return all, nil
}

func (l *loader) expandIncludes(settings Config, depth int) (Config, error) {
	var all Config
	for _, s := range settings {
		if all = append(all, s); !l.isActiveInclude(s) {
			continue
		}
		if depth == maxIncludeDepth {
			return nil, fmt.Errorf("%s:%d: includes are nested more than %d levels deep", s.Origin, s.Line, maxIncludeDepth)
		}
		path := ExpandPath(s.Value)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(s.Origin), path)
		}
		included, err := l.readFiles([]string{path}, depth+1)
		if err != nil {
			return nil, err
		}
		all = append(all, included...)
	}
	return all, nil
}

// resolveOptionalPaths removes optionalPrefix from each value, and drops the
// setting if its path is missing. It overwrites settings.
func (l *loader) resolveOptionalPaths(settings Config) Config {
	resolved := settings[:0]
	for _, s := range settings {
		path, isOptional := strings.CutPrefix(s.Value, optionalPrefix)
		if s.Value = path; !isOptional || !l.isMissing(path) {
			resolved = append(resolved, s)
		} else if s.Key == "core.hookspath" || s.Key == "core.excludesfile" {
			// For these keys git then uses its default, and not an earlier value.
			resolved = slices.DeleteFunc(resolved, func(earlier Setting) bool { return earlier.Key == s.Key })
		}
	}
	return resolved
}

// isMissing reports whether the path of a setting does not exist. Git resolves
// a relative path from the root of the working tree.
func (l *loader) isMissing(path string) bool {
	if strings.HasPrefix(path, "%(prefix)") {
		return false // only git knows its prefix
	}
	if path = ExpandPath(path); !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(l.repository.WorkTree, l.repository.GitDir), path)
	}
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func (l *loader) isActiveInclude(s Setting) bool {
	condition, conditional := strings.CutPrefix(s.Key, "includeif.")
	condition, isPath := strings.CutSuffix(condition, ".path")
	if !conditional || !isPath {
		return s.Key == "include.path"
	}
	kind, pattern, _ := strings.Cut(condition, ":")
	switch kind {
	case "gitdir", "gitdir/i":
		return matchesDirectory(l.repository.GitDir, pattern, s.Origin, kind == "gitdir/i")
	case "worktree", "worktree/i":
		return matchesDirectory(l.repository.WorkTree, pattern, s.Origin, kind == "worktree/i")
	case "onbranch":
		return l.repository.Branch != "" && matchesGlob(pattern, l.repository.Branch)
	case "hasconfig":
		pattern, l.needsRemoteURLs = strings.TrimPrefix(pattern, "remote.*.url:"), true
		return slices.ContainsFunc(l.urls, func(url string) bool { return doublestar.MatchUnvalidated(pattern, url) })
	}
	return false
}

// matchesDirectory resolves symlinks as git does: in the expansion of ~ and ./,
// but not in the rest of the pattern.
func matchesDirectory(directory, pattern, origin string, foldCase bool) bool {
	switch start, rest, _ := strings.Cut(pattern, "/"); {
	case start == "~":
		pattern = diskpath.ResolveSymlinks(getHomeDirectory()) + "/" + rest
	case start == ".":
		pattern = filepath.Dir(diskpath.ResolveSymlinks(origin)) + "/" + rest
	case strings.HasPrefix(start, "~"):
		pattern = ExpandPath(pattern)
	case !filepath.IsAbs(pattern):
		pattern = "**/" + pattern
	}
	return directory != "" && slices.ContainsFunc(listEquivalentPaths(directory), func(dir string) bool {
		if foldCase {
			pattern, dir = strings.ToLower(pattern), strings.ToLower(dir)
		}
		return matchesGlob(filepath.ToSlash(pattern), filepath.ToSlash(dir))
	})
}

// listEquivalentPaths returns the canonical path of gitDir and, if it is below
// the current directory, its path through $PWD, which can contain symlinks.
func listEquivalentPaths(gitDir string) []string {
	paths := []string{diskpath.ResolveSymlinks(gitDir)}
	if currentDirectory, err := os.Getwd(); err == nil {
		if rest, err := filepath.Rel(diskpath.ResolveSymlinks(currentDirectory), paths[0]); err == nil && filepath.IsLocal(rest) {
			paths = append(paths, filepath.Join(currentDirectory, rest))
		}
	}
	return paths
}

func matchesGlob(pattern, name string) bool {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**/*"
	}
	return doublestar.MatchUnvalidated(pattern, name)
}

// readEnvironment reads GIT_CONFIG_COUNT and its pairs, then what git -c
// passes down as shell-quoted 'key'='value', 'key'= or 'key=value'.
func readEnvironment() Config {
	var settings Config
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		n := strconv.Itoa(i)
		settings = append(settings, Setting{Key: normalizeKey(os.Getenv("GIT_CONFIG_KEY_" + n)), Value: os.Getenv("GIT_CONFIG_VALUE_" + n), Origin: commandLine})
	}
	for rest := os.Getenv("GIT_CONFIG_PARAMETERS"); strings.HasPrefix(rest, "'"); rest = strings.TrimLeft(rest, " ") {
		s := Setting{Origin: commandLine}
		s.Key, rest = cutShellQuoted(rest)
		if after, assigned := strings.CutPrefix(rest, "="); assigned {
			s.Bare = !strings.HasPrefix(after, "'")
			s.Value, rest = cutShellQuoted(after)
		} else {
			s.Key, s.Value, assigned = strings.Cut(s.Key, "=")
			s.Bare = !assigned
		}
		s.Key = normalizeKey(s.Key)
		settings = append(settings, s)
	}
	return settings
}

func cutShellQuoted(text string) (word, rest string) {
	for strings.HasPrefix(text, "'") {
		var piece string
		piece, text, _ = strings.Cut(text[1:], "'")
		if word += piece; len(text) > 2 && text[0] == '\\' {
			word, text = word+text[1:2], text[2:]
		}
	}
	return word, text
}
