package fuse

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gitnova/internal/textfile"
)

const (
	maxBoxBytes = 64 << 20
	maxSymlinks = 40
)

var (
	errNotRegular       = errors.New("it is not a regular file")
	errMissingDirectory = errors.New("its directory does not exist")
)

// An UnreadableError reports a box that cannot be read or parsed.
type UnreadableError struct {
	Path  string
	Cause error
}

func (e *UnreadableError) Error() string {
	return fmt.Sprintf("cannot read the box %s: %v", e.Path, e.Cause)
}

func (e *UnreadableError) Unwrap() error { return e.Cause }

// Read returns the box at path, or an UnreadableError. A box that was never
// written is clear if its directory exists; otherwise path is probably mistyped.
// Readers take no lock, since writers replace the file atomically.
func Read(path string) (*Box, error) {
	box, err := readBox(path)
	if err != nil {
		return nil, &UnreadableError{Path: path, Cause: err}
	}
	return box, nil
}

func readBox(path string) (*Box, error) {
	target, dangling, err := resolveSymlinks(path, maxSymlinks)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist) && dangling:
		return nil, fmt.Errorf("symlink target %s does not exist", target)
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(target)); err != nil {
			return nil, errMissingDirectory
		}
		return &Box{}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotRegular // opening a FIFO could block forever
	}
	text, err := textfile.ReadFile(target, maxBoxBytes)
	if err != nil {
		return nil, err
	}
	return parseBox(text)
}

// resolveSymlinks follows every symlink in path, which need not exist, so that all
// paths to one box share one file and one lock. dangling reports whether a
// symlink in path has a missing target.
func resolveSymlinks(path string, remainingLinks int) (target string, dangling bool, err error) {
	target, err = filepath.EvalSymlinks(path)
	dir, base := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
	if !errors.Is(err, fs.ErrNotExist) || base == "" || path == "." {
		return target, false, err
	}
	if dir, dangling, err = resolveSymlinks(cmp.Or(dir, "."), remainingLinks); err != nil {
		return "", false, err
	}
	target = filepath.Join(dir, base)
	link, err := os.Readlink(target)
	if err != nil {
		return target, dangling, nil //nolint:nilerr // target is not a symlink, so it is fully resolved
	}
	if remainingLinks == 0 {
		return "", false, errors.New("too many levels of symlinks")
	}
	if !filepath.IsAbs(link) {
		link = dir + string(filepath.Separator) + link // Join would remove ".." lexically, ignoring symlinks
	}
	target, _, err = resolveSymlinks(link, remainingLinks-1)
	return target, true, err
}
