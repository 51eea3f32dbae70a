package kit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"gitnova/hooks"
	"gitnova/internal/safefile"
)

// A hookFile is the current state of one hook's path.
type hookFile struct {
	path               string
	text               []byte
	exists, executable bool
	// kitHook is the parsed script if the file is an unedited kit hook, and otherwise nil.
	kitHook *hooks.Hook
	err     error
}

func readHook(dir, name string) hookFile {
	hook := hookFile{path: filepath.Join(dir, name)}
	if hook.exists = pathExists(hook.path); !hook.exists {
		return hook
	}
	info, err := os.Stat(hook.path)
	switch {
	case errors.Is(err, fs.ErrNotExist): // a dangling symlink, which git ignores
	case err != nil:
		hook.err = err
	case !info.Mode().IsRegular():
		hook.err = errors.New("it is not a regular file")
	default:
		hook.executable = info.Mode()&0o100 != 0 || runtime.GOOS == "windows"
		hook.text, hook.err = os.ReadFile(hook.path)
	}
	if parsed, ok := hooks.Parse(hook.text); ok {
		hook.kitHook = &parsed
	}
	return hook
}

// mentionsCommand reports whether the hook contains spec's command outside a comment.
func (hook hookFile) mentionsCommand(spec hookSpec) bool {
	for line := range bytes.Lines(hook.text) {
		if code, _, _ := bytes.Cut(line, []byte("#")); bytes.Contains(code, []byte(spec.command)) {
			return true
		}
	}
	return false
}

// runsCommand reports whether git would run the hook, and it calls spec's command.
func (hook hookFile) runsCommand(spec hookSpec) bool {
	return hook.executable && (hook.mentionsCommand(spec) || hook.hasScript(spec))
}

// hasScript reports whether the hook is the kit's, and contains the script of spec.
func (hook hookFile) hasScript(spec hookSpec) bool {
	return hook.kitHook != nil && slices.Contains(hook.kitHook.Scripts, spec.getScript(filepath.Base(hook.path)))
}

// planHookFile plans writing the hook expected at the path of hook. A user's hook at
// that path moves to the backup directory, and the new hook runs it first.
func (r *Repository) planHookFile(hook hookFile, expected hooks.Hook, reason string) Step {
	step := Step{Action: ActionCreate, Path: r.formatPath(hook.path), Reason: reason}
	backup := readHook(getBackupDirectory(r.hooksDir), filepath.Base(hook.path))
	isUserHook := hook.exists && hook.kitHook == nil
	switch {
	case hook.err != nil:
		return newBlockedStep(step.Path, hook.err)
	case isUserHook && backup.exists && !bytes.Equal(backup.text, hook.text):
		return newBlockedStep(step.Path, fmt.Errorf("this user-defined hook differs from %s, which an earlier init saved; merge them or remove one", r.formatPath(backup.path)))
	case isUserHook:
		backup.executable = hook.executable
		step.Reason += "; the existing hook moves to " + r.formatPath(backup.path)
	}
	if backup.executable {
		expected.Previous, _ = filepath.Rel(r.hooksDir, backup.path) // both are absolute
		step.Reason += "; your own hook runs first"
	}
	if hook.exists {
		step.Action = ActionUpdate
	}
	if hook.executable && bytes.Equal(hook.text, expected.Text()) {
		step.Action = ActionUnchanged
		return step
	}
	step.write = func(context.Context) error {
		if err := os.MkdirAll(r.hooksDir, 0o777); err != nil {
			return err
		}
		if isUserHook {
			if err := backUpHook(hook); err != nil {
				return err
			}
		}
		if err := safefile.Replace(hook.path, expected.Text(), 0o755); err != nil {
			return err
		}
		return os.Chmod(hook.path, 0o755) // the previous file's mode or the umask may clear the executable bits
	}
	return step
}

// planHookRemoval plans removing the kit hooks in dir, except those named in keep,
// and restoring the hooks that they replaced.
func (r *Repository) planHookRemoval(dir string, keep []string) []Step {
	var steps []Step
	for _, name := range hookNames {
		if dir == "" || slices.Contains(keep, name) {
			continue
		}
		hook, backup := readHook(dir, name), readHook(getBackupDirectory(dir), name)
		step := Step{Action: ActionRemove, Path: r.formatPath(hook.path), Reason: "the kit's hook"}
		switch canRestore := hook.kitHook != nil || !hook.exists; {
		case backup.exists && (canRestore || bytes.Equal(backup.text, hook.text)):
			step.Action, step.Reason = ActionUpdate, "restores your hook from "+r.formatPath(backup.path)
			step.write = func(context.Context) error { return restoreHook(backup.path, hook.path) }
		case hook.kitHook != nil:
			step.write = func(context.Context) error { return os.Remove(hook.path) }
		case backup.exists || bytes.Contains(hook.text, []byte(hooks.DescriptionPrefix)):
			step = newBlockedStep(step.Path, errors.New("the kit's hook was edited or replaced; remove it manually; any earlier hook is in "+r.formatPath(getBackupDirectory(dir))))
		default:
			steps = append(steps, r.appendRenamedHookRemoval(hook)...)
			continue
		}
		steps = append(steps, r.appendRenamedHookRemoval(hook, step)...)
	}
	return steps
}

// appendRenamedHookRemoval appends steps that remove the kit hooks that pre-commit renamed
// to NAME.legacy and lefthook to NAME.old, unless one of steps is blocked.
func (r *Repository) appendRenamedHookRemoval(hook hookFile, steps ...Step) []Step {
	for _, suffix := range []string{".legacy", ".old"} {
		if legacy := readHook(filepath.Split(hook.path + suffix)); legacy.kitHook != nil && !hasBlockedStep(steps) {
			steps = append(steps, Step{
				Action: ActionRemove, Path: r.formatPath(legacy.path), Reason: "the kit's hook, which a hook manager moved here",
				write: func(context.Context) error { return os.Remove(legacy.path) },
			})
		}
	}
	return steps
}
