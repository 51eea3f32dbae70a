package kit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/diskpath"
	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

// A worktreeFile is the current state of a file in the working tree.
type worktreeFile struct {
	name, path string
	exists     bool
	// raw is the file's bytes. text is raw without a BOM and with LF line endings.
	raw, text string
	err       error
	// plannedFiles is the Repository's map.
	plannedFiles map[string]worktreeFile
}

// readFile reads the file name. It follows a symlink only within the working tree.
func (r *Repository) readFile(name string) worktreeFile {
	f := worktreeFile{name: name, path: diskpath.ResolveSymlinks(r.getWorktreePath(name)), plannedFiles: r.plannedFiles}
	if planned, ok := r.plannedFiles[f.path]; ok {
		planned.name = name
		return planned
	}
	f.exists = pathExists(r.getWorktreePath(name))
	if !diskpath.Contains(r.Root, f.path) || slices.Contains(strings.Split(strings.ToLower(r.formatPath(f.path)), "/"), ".git") {
		f.err = errors.New("a symlink points outside the working tree")
	} else if f.exists {
		raw, err := readSettingsFile(f.path)
		f.raw, f.text, f.err = string(raw), string(textfile.Decode(raw)), err
	}
	return f
}

// maxFileBytes limits each file of settings or instructions that the kit reads.
const maxFileBytes = 1 << 20

var errUserOwnedFile = errors.New("the file is user-owned: its first line lacks the kit's marker; rename or remove it")

// readSettingsFile returns the undecoded bytes of a regular file of at most maxFileBytes.
func readSettingsFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxFileBytes:
		return nil, &textfile.TooLargeError{Name: "the file", Limit: maxFileBytes}
	}
	return os.ReadFile(path)
}

// recordPlannedState makes later reads during planning return the given state.
func (f worktreeFile) recordPlannedState(exists bool, raw string) {
	if f.plannedFiles != nil {
		f.exists, f.raw, f.text = exists, raw, string(textfile.Decode([]byte(raw)))
		f.plannedFiles[f.path] = f
	}
}

func (f worktreeFile) getLineEnding() string {
	if strings.Contains(f.raw, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func (f worktreeFile) isKitOwned() bool {
	first, _, _ := strings.Cut(f.text, "\n")
	return f.err == nil && strings.Contains(first, ownershipMarker)
}

func (f worktreeFile) hasContent(text string) bool {
	return strings.TrimSpace(f.text) == strings.TrimSpace(text)
}

func (f worktreeFile) newStep(action Action, reason string) Step {
	return Step{Action: action, Path: f.name, Reason: reason}
}

func (f worktreeFile) planWrite(text, reason string) Step {
	if f.err != nil {
		return newBlockedStep(f.name, f.err)
	}
	f.recordPlannedState(true, text)
	step := f.newStep(ActionCreate, reason)
	if f.exists {
		step.Action = ActionUpdate
	}
	step.write = func(context.Context) error {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
			return err
		}
		return safefile.Replace(f.path, []byte(text), 0o666)
	}
	return step
}

func (f worktreeFile) planRemove(reason string) Step {
	f.recordPlannedState(false, "")
	step := f.newStep(ActionRemove, reason)
	step.write = func(context.Context) error { return os.Remove(f.path) }
	return step
}

// planGenerate plans updating a kit-owned file to text. It skips a user-owned file.
func (f worktreeFile) planGenerate(text, reason string) Step {
	switch {
	case f.err == nil && f.exists && !f.isKitOwned():
		return f.newStep(ActionSkip, "the file is user-owned: its first line lacks the kit's marker")
	case f.err == nil && f.hasContent(text):
		return f.newStep(ActionUnchanged, reason)
	}
	return f.planWrite(text, reason)
}

// planAppendLine plans appending a blank line and line, with the file's line endings.
// A file without a final newline stays without one, so that planRemoveLine can restore it.
func (f worktreeFile) planAppendLine(line, reason string) Step {
	if strings.Contains(f.raw, "\x00") {
		return newBlockedStep(f.name, errors.New("it is not UTF-8; add this line yourself: "+line))
	}
	newline := f.getLineEnding()
	switch {
	case f.raw == "":
		line += newline
	case strings.HasSuffix(f.raw, "\n"):
		line = newline + line + newline
	default:
		line = newline + newline + line
	}
	return f.planWrite(f.raw+line, reason)
}

// buildWrappedLinePattern returns a regular expression that matches line with any line wrapping.
func buildWrappedLinePattern(line string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(line), " ", `\s+`)
}

func (f worktreeFile) planRemoveLine(line, reason string) []Step {
	words := buildWrappedLinePattern(line)
	// Remove the preceding blank line too, unless it separates the text that follows.
	rest := regexp.MustCompile(`(\r?\n){2}`+words+`\z|(?m:^)\r?\n`+words+`\r?\n\z|(?m:^)`+words+`(\r?\n|\z)`).ReplaceAllString(f.raw, "")
	if rest == f.raw || f.err != nil {
		return nil
	}
	return []Step{f.planWrite(rest, reason)}
}
