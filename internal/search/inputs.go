package search

import (
	"fmt"
	"path"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// A selection holds the options that determine which files a stage reads.
type selection struct {
	isRipgrep bool
	operands  []string
	// filters are the flags that take a glob or a file type, in order.
	filters                                          []flag
	recursive, skipsDirectories                      bool
	includesHidden, skipsIgnoreFiles, skipsGitignore bool
	// maxDepth and maxFileSize are 0 if there is no limit.
	unrestrictedCount, maxDepth, maxFileSize int
}

// An input is a file to search, or standard input if load is nil.
type input struct {
	name string
	load func() (file, error)
	// isImplicit means that recursion found the file.
	isImplicit bool
}

// A fileFilter applies one program's rules. name is the path as the program prints it.
type fileFilter interface {
	accepts(e snapshot.Entry, name string, isOperand bool) (bool, error)
}

func (s *Searcher) listInputs(selected selection) (inputs []input, err error) {
	var filter fileFilter = grepFilter(selected.filters)
	if selected.isRipgrep {
		if filter, err = s.newRipgrepFilter(selected); err != nil {
			return nil, err
		}
	}
	var visit func(e snapshot.Entry, name string, depth int) error
	visit = func(e snapshot.Entry, name string, depth int) error {
		if e.Mode != git.Dir && !e.Mode.IsFile() || selected.maxDepth > 0 && depth > selected.maxDepth {
			return nil
		}
		if isAccepted, err := filter.accepts(e, name, depth == 0); err != nil || !isAccepted {
			return err
		}
		if e.Mode != git.Dir {
			inputs = append(inputs, input{name, s.getLoader(e), depth > 0})
			return nil
		}
		children, err := s.files.List(e.Path)
		for i := 0; i < len(children) && err == nil; i++ {
			err = visit(children[i], git.Join(strings.TrimRight(name, "/"), children[i].Name()), depth+1)
		}
		return err
	}
	for _, operand := range selected.operands {
		if operand == "-" {
			inputs = append(inputs, input{})
			continue
		}
		e, err := s.resolveOperand(operand)
		switch {
		case err != nil:
		case e.Mode != git.Dir || selected.recursive:
			err = visit(e, operand, 0)
		case !selected.skipsDirectories:
			err = fmt.Errorf("%s is a directory; add -r", operand)
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func (s *Searcher) resolveOperand(operand string) (snapshot.Entry, error) {
	target := path.Clean(operand)
	if target == "." {
		return snapshot.Entry{Mode: git.Dir}, nil
	}
	e, reached, err := s.files.Follow(target)
	switch {
	case err != nil:
		return e, fmt.Errorf("%s: %w", operand, err)
	case e.Path != reached || e.Mode != git.Dir && (!e.Mode.IsFile() || strings.HasSuffix(operand, "/")):
		return e, fmt.Errorf("%s: no such file or directory; globs in operands are not expanded", operand)
	}
	return e, nil
}

// A grepFilter is the --include, --exclude and --exclude-dir flags.
type grepFilter []flag

// accepts lets the last matching flag decide. If none matches, a file is accepted
// unless the first of its flags is --include.
func (flags grepFilter) accepts(e snapshot.Entry, name string, isOperand bool) (bool, error) {
	if !isOperand {
		name = e.Name()
	}
	isAccepted, isFirst := true, true
	for _, f := range flags {
		if (f.name == "exclude-dir") != (e.Mode == git.Dir) || name == "" {
			continue
		}
		if isFirst {
			isAccepted, isFirst = f.name != "include", false
		}
		glob := strings.ReplaceAll(strings.TrimRight(f.value, "/"), "[!", "[^")
		// An operand also matches by each suffix that follows a slash.
		for suffix, found := name, true; found; _, suffix, found = strings.Cut(suffix, "/") {
			// In grep, a wildcard also matches a slash.
			isMatch, err := path.Match(strings.ReplaceAll(glob, "/", "\x00"), strings.ReplaceAll(suffix, "/", "\x00"))
			if err != nil {
				return false, fmt.Errorf("invalid --%s %q: %w", f.name, f.value, err)
			} else if isMatch {
				isAccepted = f.name == "include"
			}
		}
	}
	return isAccepted, nil
}
