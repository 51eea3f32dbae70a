package kit

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"gitnova/internal/git"
)

// hookLineMarker ends each line that the kit adds to a hook script or a hook
// manager's configuration. It is a stored format.
const hookLineMarker = " # added by git-nova"

// A trackedInstaller adds a line to each script of a hooks directory in the working
// tree. The line does nothing in a clone where init has not run, so it can be committed.
type trackedInstaller struct {
	*Repository
	// directory is relative to the working tree.
	directory string
	// needsShebang is false if a hook manager runs the scripts with sh.
	needsShebang bool
}

const shellShebang = "#!/bin/sh\n"

var (
	shellShebangPattern = regexp.MustCompile(`^#!.*[/ ](ba|da|k|z)?sh\b`)
	markedLinePattern   = regexp.MustCompile(`(?m)^[^#\n].*` + hookLineMarker + `\r?(\n|\z)`)
)

func (i trackedInstaller) planInstall(plan *Plan, set hookSet) {
	firstStepIndex := len(plan.Steps)
	for _, name := range hookNames {
		hook, isRemoved := i.planLocalScriptRemoval(plan, i.getWorktreePath(i.directory), name)
		if isRemoved {
			i.readFile(git.Join(i.directory, name)).recordPlannedState(hook.exists, string(hook.text))
		}
		// Each line goes first, so the last command is added first.
		for _, spec := range slices.Backward(set.selectForHook(name)) {
			plan.addSteps(i.planLine(i.readFile(git.Join(i.directory, name)), hook, spec, name))
		}
	}
	if len(set) > 0 && hasChanges(plan.Steps[firstStepIndex:]) {
		plan.addNote("commit the changes in %s, so that other worktrees have them; they do nothing in a clone until init runs there. With the self profile, a new script needs a [nocode] allow entry", i.directory)
	}
}

// planLocalScriptRemoval plans removing a kit script that names a program on this
// machine from a directory that other clones share. It returns the hook that remains.
func (r *Repository) planLocalScriptRemoval(plan *Plan, directory, name string) (remaining hookFile, isRemoved bool) {
	hook := readHook(directory, name)
	if hook.kitHook == nil || len(hook.kitHook.Programs) == 0 {
		return hook, false
	}
	plan.addSteps(r.planHookRemoval(directory, listOtherHookNames(name))...)
	return readHook(getBackupDirectory(directory), name), true
}

// planLine plans adding the line at the start of the script, which may exit early.
// hook is the state of f before any planned line.
func (i trackedInstaller) planLine(f worktreeFile, hook hookFile, spec hookSpec, name string) Step {
	if hook.runsCommand(spec) || !i.needsShebang && hook.mentionsCommand(spec) {
		return f.newStep(ActionUnchanged, "it already calls git "+spec.command)
	}
	line, shebang, body := spec.formatPortableLine(name), "", f.raw
	if strings.HasPrefix(body, "#!") {
		shebang, body, _ = strings.Cut(body, "\n")
		shebang += "\n"
	} else if !f.exists && i.needsShebang {
		shebang = shellShebang
	}
	if i.needsShebang && hook.exists && (!hook.executable || shebang != "" && !shellShebangPattern.MatchString(shebang)) || strings.Contains(body, "\x00") {
		return newBlockedStep(f.name, fmt.Errorf("it is not an executable shell script; make it run this shell command: %s", line))
	}
	step := f.planWrite(shebang+line+hookLineMarker+"\n"+body, "one line that runs git "+spec.command)
	if write := step.write; write != nil && !f.exists && i.needsShebang {
		step.write = func(ctx context.Context) error {
			if err := write(ctx); err != nil {
				return err
			}
			return os.Chmod(f.path, 0o755)
		}
	}
	return step
}

func (i trackedInstaller) planUnregister(plan *Plan, removed hookSet) {
	for _, name := range hookNames {
		// planInstall removes a script with a program's path. This removes a manual copy.
		if hook := readHook(i.hooksDir, name); i.needsShebang && slices.ContainsFunc(removed, hook.hasScript) && len(hook.kitHook.Programs) == 0 {
			plan.addSteps(i.planHookRemoval(i.hooksDir, listOtherHookNames(name))...)
		}
		f := i.readFile(git.Join(i.directory, name))
		switch rest := markedLinePattern.ReplaceAllStringFunc(f.raw, func(line string) string {
			if slices.ContainsFunc(removed, func(spec hookSpec) bool { return strings.Contains(line, spec.command) }) {
				return ""
			}
			return line
		}); rest {
		case f.raw:
		case "", shellShebang:
			plan.addSteps(f.planRemove("it has only the kit's line"))
		default:
			plan.addSteps(f.planWrite(rest, "removes the kit's line"))
		}
	}
}

func (trackedInstaller) checkHooks(d doctor, set hookSet) { d.checkHookFiles(set, repairHint) }
