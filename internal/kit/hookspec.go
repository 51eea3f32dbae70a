package kit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/hooks"
	"gitnova/internal/event"
)

const (
	preCommit      = "pre-commit"
	preMergeCommit = "pre-merge-commit"
	preApplypatch  = "pre-applypatch"
	postCommit     = "post-commit"
	preReceive     = "pre-receive"
)

// hookNames lists every hook that any profile installs.
var hookNames = []string{preCommit, preMergeCommit, preApplypatch, postCommit, preReceive}

func listOtherHookNames(name string) []string {
	return slices.DeleteFunc(slices.Clone(hookNames), func(other string) bool { return other == name })
}

// A hookSpec is the command that one profile contributes to git's hooks.
type hookSpec struct {
	setup Setup
	tool  hooks.Tool
	// program is the path of tool. Only the plan of an installation sets it.
	program string
	// command is the git subcommand, with its arguments.
	command   string
	script    hooks.Script
	hookNames []string
	// configKey has configValue in exactly the repositories that installed the command.
	configKey, configValue string
	testCase               hookTestCase
}

// getID returns the name of the command in a hook manager's configuration.
func (spec hookSpec) getID() string { return hooks.ConfigNamePrefix + spec.setup.Profile }

func (spec hookSpec) getScript(hookName string) hooks.Script {
	if hookName == postCommit {
		return hooks.PostCommit
	}
	return spec.script
}

// wrapHookCommand returns the shell statement that runs command for hookName. For
// post-commit it has the effect of the script hooks.PostCommit.
func wrapHookCommand(hookName, command string) string {
	switch hookName {
	case postCommit:
		return "case $(git log -g -1 --no-show-signature --format=%gs) in revert:* | cherry-pick:*) " + command + " --rev HEAD --since HEAD~1 || : ;; esac"
	case preReceive: // the line of each guard reads the pushed refs
		return `{ : "${nova_refs=$(cat)}"; printf '%s\n' "$nova_refs" | ` + command + "; } || exit"
	}
	return command + " || exit"
}

// formatPortableLine returns a shell line for a file that several repositories or
// clones share. It runs the command only where init installed it.
func (spec hookSpec) formatPortableLine(hookName string) string {
	return fmt.Sprintf(`[ -z "$(git config --get %s %s)" ] || %s`, spec.configKey, spec.configValue, wrapHookCommand(hookName, "git "+spec.command))
}

// A hookSet lists commands in the order in which a hook runs them.
type hookSet []hookSpec

// collectHookSet returns the commands of setups, which must be valid.
func collectHookSet(setups []Setup) (set hookSet) {
	for _, s := range setups {
		if spec := s.getProfile().getHookSpec(s); spec.command != "" {
			if spec.setup = s; spec.script == hooks.PreReceive && len(setups) > 1 {
				spec.script = hooks.GuardScript(s.Guard)
			}
			set = append(set, spec)
		}
	}
	return set
}

// listClientHookSpecs returns the command of every profile for a working tree.
func listClientHookSpecs() hookSet {
	return collectHookSet([]Setup{{Profile: ProfileSelf}, {Profile: ProfileBus}, {Profile: ProfileTeam}})
}

func (set hookSet) filterSpecs(isKept func(hookSpec) bool) hookSet {
	return slices.DeleteFunc(slices.Clone(set), func(spec hookSpec) bool { return !isKept(spec) })
}

func (set hookSet) selectForHook(hookName string) hookSet {
	return set.filterSpecs(func(spec hookSpec) bool { return slices.Contains(spec.hookNames, hookName) })
}

// omitHooks returns set without the pairs of command and hook for which isOmitted is true.
func (set hookSet) omitHooks(isOmitted func(spec hookSpec, hookName string) bool) (rest hookSet) {
	for _, spec := range set {
		names := slices.DeleteFunc(slices.Clone(spec.hookNames), func(name string) bool { return isOmitted(spec, name) })
		if spec.hookNames = names; len(names) > 0 {
			rest = append(rest, spec)
		}
	}
	return rest
}

func (set hookSet) hasProfile(name string) bool {
	return slices.ContainsFunc(set, func(spec hookSpec) bool { return spec.setup.Profile == name })
}

// listHookNames returns the hooks that have a command.
func (set hookSet) listHookNames() []string {
	return slices.DeleteFunc(slices.Clone(hookNames), func(name string) bool { return len(set.selectForHook(name)) == 0 })
}

func (set hookSet) joinSpecs(separator string, format func(hookSpec) string) string {
	var parts []string
	for _, spec := range set {
		parts = append(parts, format(spec))
	}
	return strings.Join(parts, separator)
}

func (set hookSet) describeCommands() string {
	return set.joinSpecs(" and ", func(spec hookSpec) string { return "git " + spec.command })
}

// formatLocalCommand returns the shell command of hookName for this machine.
func (set hookSet) formatLocalCommand(hookName string) string {
	return set.selectForHook(hookName).joinSpecs("; ", func(spec hookSpec) string {
		_, arguments, _ := strings.Cut(spec.command, " ")
		return wrapHookCommand(hookName, event.FormatShellCommand(filepath.ToSlash(spec.program))+" "+arguments)
	})
}

func (set hookSet) buildHook(hookName string) hooks.Hook {
	hook := hooks.Hook{Programs: map[hooks.Tool]string{}}
	for _, spec := range set.selectForHook(hookName) {
		hook.Scripts, hook.Programs[spec.tool] = append(hook.Scripts, spec.getScript(hookName)), spec.program
	}
	return hook
}
