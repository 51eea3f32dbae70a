package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An outputMode is the name of the flag that replaces the output of matching lines.
type outputMode string

const (
	modeLines        outputMode = ""
	modeCount        outputMode = "count"
	modeCountMatches outputMode = "count-matches"
	modeFilesWith    outputMode = "files-with-matches"
	modeFilesWithout outputMode = "files-without-match"
)

// A stage is one grep or rg command.
type stage struct {
	selection
	patternOptions
	matcher *matcher

	mode                                            outputMode
	invert, lineNumbers, byteOffsets, showsFilename bool
	hidesFilename, treatsBinaryAsText, skipsBinary  bool
	// maxCount, before, after and context are -1 if their flag is absent.
	maxCount, before, after, context int
	label                            string
	// stopsAtFirstOutput is for a caller that needs no count.
	stopsAtFirstOutput bool
}

func parseStage(words []string) (*stage, error) {
	if len(words) == 0 {
		return nil, newUnsafeError("a pipeline stage is empty")
	}
	table := getFlagTables()[words[0]]
	if table == nil {
		return nil, newUnsafeError("the program %q is neither grep nor rg", words[0])
	}
	for _, word := range words {
		if err := checkWord(word); err != nil {
			return nil, err
		}
	}
	flags, positional, err := splitArguments(table, words[1:])
	if err != nil {
		return nil, err
	}
	s := &stage{maxCount: -1, before: -1, after: -1, context: -1, label: "(standard input)"}
	if s.isRipgrep = words[0] == "rg"; s.isRipgrep {
		s.recursive, s.prefersFirstAlternative, s.dialect, s.label = true, true, dialectRust, "<stdin>"
	}
	var firstErr error
	for _, f := range flags {
		err := s.applyFlag(f)
		if errors.Is(err, ErrUnsafe) {
			return nil, err
		}
		firstErr = cmp.Or(firstErr, err)
	}
	if s.patterns == nil && len(positional) > 0 {
		s.patterns, positional = positional[:1], positional[1:]
	}
	if s.operands = positional; slices.ContainsFunc(positional, HasGitSegment) {
		return nil, newUnsafeError("an operand is in .git")
	}
	if err := cmp.Or(firstErr, s.resolveOptions()); err != nil {
		return nil, err
	}
	s.matcher, err = compileMatcher(s.patternOptions)
	return s, err
}

func (s *stage) applyFlag(f flag) (err error) {
	switches := map[string]*bool{
		"word-regexp": &s.wholeWord, "line-regexp": &s.wholeLine, "invert-match": &s.invert, "only-matching": &s.onlyMatching,
		"byte-offset": &s.byteOffsets, "hidden": &s.includesHidden, "no-ignore": &s.skipsIgnoreFiles, "no-ignore-vcs": &s.skipsGitignore,
	}
	if target := switches[f.name]; target != nil {
		*target = true
		return nil
	}
	switch f.name {
	case "regexp":
		s.patterns = append(s.patterns, f.value)
	case "ignore-case", "no-ignore-case", "case-sensitive", "smart-case":
		s.ignoreCase, s.smartCase = f.name == "ignore-case", f.name == "smart-case"
	case "fixed-strings", "extended-regexp", "basic-regexp":
		if !s.isRipgrep && s.dialect != "" && s.dialect != dialect(f.name) {
			return errors.New("-E, -F and -G conflict")
		}
		s.dialect = dialect(f.name)
	case "line-number", "no-line-number":
		s.lineNumbers = f.name == "line-number"
	case "with-filename", "no-filename":
		s.showsFilename, s.hidesFilename = f.name == "with-filename", f.name == "no-filename"
	case "count", "count-matches", "files-with-matches", "files-without-match":
		if s.mode != modeLines && s.mode != outputMode(f.name) {
			return newUnsupportedError("--" + f.name + " with --" + string(s.mode))
		}
		s.mode = outputMode(f.name)
	case "after-context":
		s.after, err = parseCount(f)
	case "before-context":
		s.before, err = parseCount(f)
	case "context":
		s.context, err = parseCount(f)
	case "max-count":
		s.maxCount, err = parseLimit(f)
	case "max-depth":
		s.maxDepth, err = parseLimit(f)
	case "max-filesize":
		s.maxFileSize, err = parseLimit(f)
	case "include", "exclude", "exclude-dir", "glob", "iglob", "type", "type-not":
		s.filters = append(s.filters, f)
	case "unrestricted":
		if s.unrestrictedCount++; s.unrestrictedCount > 2 {
			return newUnsupportedError("-uuu")
		}
		s.skipsIgnoreFiles, s.includesHidden = true, s.includesHidden || s.unrestrictedCount > 1
	case "label":
		s.label = f.value
	case "no-messages", "no-config", "no-heading":
	default:
		return s.applyEnumeratedFlag(f)
	}
	return err
}

func (s *stage) applyEnumeratedFlag(f flag) error {
	switch text := strings.TrimSuffix("--"+f.name+"="+f.value, "="); text {
	case "--recursive", "--directories=recurse", "--directories=skip", "--directories=read":
		s.recursive, s.skipsDirectories = f.value == "" || f.value == "recurse", f.value == "skip"
	case "--text", "--binary-files=text":
		s.treatsBinaryAsText, s.skipsBinary = true, false
	case "--skip-binary", "--binary-files=without-match", "--binary-files=binary":
		s.treatsBinaryAsText, s.skipsBinary = false, f.value != "binary"
	case "--devices=read", "--devices=skip", "--sort=path", "--sort=none", "--encoding=auto",
		"--color", "--color=never", "--color=auto", "--colour", "--colour=never", "--colour=auto":
	default:
		return newUnsupportedError(text)
	}
	return nil
}

// resolveOptions rejects the combinations whose output differs between versions of the programs.
func (s *stage) resolveOptions() error {
	if s.isRipgrep && s.context >= 0 && max(s.before, s.after) >= 0 {
		return newUnsupportedError("rg -C with -A or -B")
	}
	for _, lineCount := range []*int{&s.before, &s.after} {
		if *lineCount < 0 {
			*lineCount = s.context
		}
		if s.mode != modeLines || s.isRipgrep && *lineCount == 0 {
			*lineCount = -1
		}
	}
	if s.isRipgrep && s.onlyMatching && s.mode == modeCount {
		s.mode = modeCountMatches
	}
	s.onlyMatching = s.onlyMatching && s.mode == modeLines || s.mode == modeCountMatches
	switch {
	case s.patterns == nil:
		return errors.New("the command has no pattern")
	case s.onlyMatching && (s.invert || s.hasContext()):
		return newUnsupportedError("-o with -v or context lines")
	case s.maxCount > 0 && s.after > 0:
		return newUnsupportedError("-m with trailing context lines")
	case s.isRipgrep && s.wholeWord && s.wholeLine:
		return newUnsupportedError("rg -w with -x")
	}
	return nil
}

func (s *stage) hasContext() bool { return s.before >= 0 || s.after >= 0 }

func parseCount(f flag) (int, error) {
	count, err := strconv.ParseUint(f.value, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("invalid --%s %q: expected a non-negative integer", f.name, f.value)
	}
	return int(count), nil
}

func parseLimit(f flag) (int, error) {
	shift := 0
	if f.name == "max-filesize" && f.value != "" {
		if unit := strings.IndexByte("KMG", f.value[len(f.value)-1]); unit >= 0 {
			f.value, shift = f.value[:len(f.value)-1], 10*(unit+1)
		}
	}
	limit, err := parseCount(f)
	if err == nil && limit == 0 {
		return 0, newUnsafeError("--%s 0 can never give a result", f.name)
	}
	return limit << shift, err
}
