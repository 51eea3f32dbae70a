package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gitnova/internal/diskpath"
)

// prefixesByPath caches findGitPrefixes for each value of PATH, because a server reads config on every call.
var prefixesByPath sync.Map

// findGitPrefixes returns the installation prefixes of the git on PATH, with and without following links.
func findGitPrefixes() (prefixes []string) {
	searchPath := os.Getenv("PATH")
	if cached, ok := prefixesByPath.Load(searchPath); ok {
		return slices.Clone(cached.([]string))
	}
	if program, err := exec.LookPath("git"); err == nil {
		prefixes = []string{filepath.Dir(filepath.Dir(diskpath.ResolveSymlinks(program))), filepath.Dir(filepath.Dir(program))}
		prefixesByPath.Store(searchPath, slices.Clone(prefixes))
	}
	return prefixes
}

// ListSystemFiles returns the paths, most likely first, at which the installed
// git may keep a system-wide file such as "gitconfig". The real path is compiled
// into git, so these are derived from its installation prefix.
func ListSystemFiles(name string) []string {
	var prefixes []string
	if prefix, ok := strings.CutSuffix(filepath.ToSlash(os.Getenv("GIT_EXEC_PATH")), "/libexec/git-core"); ok {
		// Homebrew's git is in PREFIX/opt/git, and Git for Windows' in PREFIX/mingw64.
		prefixes = []string{prefix, strings.TrimSuffix(strings.TrimSuffix(prefix, "/opt/git"), "/mingw64")}
	} else {
		prefixes = findGitPrefixes()
	}
	var paths []string
	for _, prefix := range slices.Compact(prefixes) {
		if prefix != "/usr" && prefix != "/" {
			// Apple's git uses the second directory.
			paths = append(paths, filepath.Join(prefix, "etc", name), filepath.Join(prefix, "share", "git-core", name))
		}
	}
	return append(paths, "/etc/"+name)
}
