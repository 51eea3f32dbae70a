// Package diskpath resolves and compares filesystem paths. Most functions accept
// paths that do not exist, because the index and commits can contain such paths.
package diskpath

import (
	"os"
	"path/filepath"
	"strings"
)

// Canonicalize returns the absolute path of an existing file, with symlinks resolved.
func Canonicalize(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// ResolveSymlinks resolves the symlinks in the longest existing prefix of path.
func ResolveSymlinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(ResolveSymlinks(parent), filepath.Base(path))
	}
	return path
}

// SplitExisting splits name into the canonical path of its deepest existing
// directory and the remaining slash-separated path. The last element of name is
// followed only if isDirectory is true.
func SplitExisting(name string, isDirectory bool) (dir, rest string, err error) {
	if !filepath.IsAbs(name) {
		// filepath.Abs would apply ".." to $PWD, which can contain symlinks.
		if dir, err = os.Getwd(); err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return "", "", err
		}
	}
	for dir = filepath.Join(dir, name); ; isDirectory = true {
		if info, err := os.Stat(dir); isDirectory && err == nil && info.IsDir() || filepath.Dir(dir) == dir {
			dir, err = filepath.EvalSymlinks(dir)
			return dir, filepath.ToSlash(rest), err
		}
		dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
	}
}

// Contains reports whether path is dir or is below it. The comparison is lexical.
func Contains(dir, path string) bool {
	_, ok := RelativeBelow(dir, path)
	return ok
}

// ContainsSlashPath is Contains for the clean, slash-separated paths of a git
// tree, whose root is "".
func ContainsSlashPath(dir, path string) bool {
	return dir == "" || strings.HasPrefix(path, dir) && (len(path) == len(dir) || path[len(dir)] == '/')
}

// RelativeBelow returns path relative to dir, and whether dir contains path. It follows no symlink.
func RelativeBelow(dir, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}
