package reservation

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/pathglob"
	"gitnova/internal/diskpath"
	"gitnova/internal/git/config"
)

// ErrOutsideProject means that a path or a glob is not below Project.Root.
var ErrOutsideProject = errors.New("it is outside the project")

// A Project converts what a user typed in Directory to patterns that start at Root.
type Project struct {
	// Root and Directory are canonical. Root is empty if there is no working tree.
	Root, Directory string
	Folding         pathglob.Folding
}

// ReadFolding returns the properties of the file system that git init recorded in settings.
func ReadFolding(settings config.Config) (folding pathglob.Folding) {
	if settings.Bool("core.ignoreCase", false) {
		folding |= pathglob.FoldCase
	}
	if settings.Bool("core.precomposeUnicode", false) {
		folding |= pathglob.FoldUnicode
	}
	return folding
}

// ResolvePattern converts a task name, a path or a glob. The name of an existing file,
// such as app/[id].tsx, is a path.
func (p *Project) ResolvePattern(argument string) (pattern pathglob.Pattern, err error) {
	if len(argument) > maxArgumentBytes {
		return pattern, errors.New(format.DescribeOverLimit("bytes", pathglob.MaxBytes))
	}
	names := strings.Split(filepath.ToSlash(argument), "/")
	globIndex := slices.IndexFunc(names, func(name string) bool { return !pathglob.IsPlain(name) })
	if globIndex < 0 || IsTask(argument) || p.isExisting(argument) {
		if pattern, err = p.resolvePath(argument, false); err != nil {
			return pattern, err
		}
		return pattern, format.ValidatePattern(pattern.Text)
	}
	for names[globIndex] != "" && p.isExisting(strings.Join(names[:globIndex+1], "/")) && globIndex < len(names)-1 {
		globIndex++
	}
	directory, err := p.resolveRelativePath(strings.Join(append(names[:globIndex:globIndex], "."), "/"), true)
	if err != nil {
		return pattern, err
	}
	glob := strings.Join(names[globIndex:], "/")
	if slices.Contains(names[globIndex:], "..") {
		return pattern, errors.New(`".." cannot follow a wildcard`)
	} else if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	pattern = p.NewPattern(directory, false)
	if directory == "" {
		pattern.Text = ""
	}
	pattern.Text = path.Join(pattern.Text, glob)
	return pattern, format.ValidatePattern(escapeTaskPrefix(&pattern))
}

// maxArgumentBytes allows for an absolute path, which is longer than its pattern.
const maxArgumentBytes = 4096 + pathglob.MaxBytes

// ResolvePath converts a task name or a path, in which no character is a wildcard.
// A path that does not exist is a file. With an error, the pattern is the zero value.
func (p *Project) ResolvePath(argument string) (pathglob.Pattern, error) {
	return p.resolvePath(argument, true)
}

func (p *Project) resolvePath(argument string, isMissingFile bool) (pathglob.Pattern, error) {
	switch {
	case argument == "":
		return pathglob.Pattern{}, errors.New("it is empty")
	case len(argument) > maxArgumentBytes:
		return pathglob.Pattern{}, errors.New(format.DescribeOverLimit("bytes", maxArgumentBytes))
	case IsTask(argument):
		return pathglob.Pattern{Text: argument}, nil
	}
	info, statErr := os.Stat(p.makeAbsolute(argument))
	isFile := statErr == nil && !info.IsDir() || statErr != nil && isMissingFile && !os.IsPathSeparator(argument[len(argument)-1])
	// An edit through a symlink changes its target, unless that is outside the project.
	relative, err := p.resolveRelativePath(argument, true)
	if err != nil {
		if relative, err = p.resolveRelativePath(argument, false); err != nil {
			return pathglob.Pattern{}, err
		}
	}
	return p.NewPattern(relative, isFile), nil
}

// NewPattern returns the pattern of a slash-separated path from Root, which itself is "".
func (p *Project) NewPattern(relative string, isFile bool) pathglob.Pattern {
	pattern := pathglob.Pattern{Text: pathglob.Escape(relative), IsFile: isFile, Folding: p.Folding}
	if relative == "" {
		pattern.Text = "**"
	}
	escapeTaskPrefix(&pattern)
	return pattern
}

// escapeTaskPrefix keeps a path from being read as a task name, and returns pattern.Text.
func escapeTaskPrefix(pattern *pathglob.Pattern) string {
	if IsTask(pattern.Text) {
		pattern.Text = `\` + pattern.Text
	}
	return pattern.Text
}

func (p *Project) resolveRelativePath(argument string, followsLastName bool) (string, error) {
	absolute := p.makeAbsolute(argument)
	if followsLastName {
		absolute = diskpath.ResolveSymlinks(absolute)
	} else {
		absolute = filepath.Join(diskpath.ResolveSymlinks(filepath.Dir(absolute)), filepath.Base(absolute))
	}
	relative, isInside := diskpath.RelativeBelow(p.Root, absolute)
	if !isInside || p.Root == "" {
		return "", ErrOutsideProject
	} else if relative == "." {
		return "", nil
	}
	return filepath.ToSlash(relative), nil
}

func (p *Project) makeAbsolute(argument string) string {
	if filepath.IsAbs(argument) {
		return filepath.Clean(argument)
	}
	return filepath.Join(p.Directory, argument)
}

func (p *Project) isExisting(argument string) bool {
	_, err := os.Lstat(p.makeAbsolute(argument))
	return err == nil
}
