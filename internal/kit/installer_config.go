package kit

import (
	"context"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gitnova/hooks"
	"gitnova/internal/git"
)

// A configInstaller registers hooks as hook.<name> settings in the repository's own
// config, which affects no other repository or clone.
type configInstaller struct {
	*Repository
	// fallback is the installer for a git without these settings. It may have
	// registered the hooks before git was upgraded.
	fallback hookInstaller
}

// supportsConfigHooks reports whether the user's git runs hook.<name>.command.
var supportsConfigHooks = sync.OnceValue(func() bool {
	keys, _ := runCommand(context.Background(), "", git.ForeignEnvironment(), "", "git", "help", "--config")
	return regexp.MustCompile(`\bhook\.\S+\.command\b`).MatchString(keys)
})

func getConfigSection(hookName string) string { return "hook." + hooks.ConfigNamePrefix + hookName }

// findConfigHook returns the section of an enabled hook.<name> that always runs
// spec's command for hookName, or "".
func (r *Repository) findConfigHook(spec hookSpec, hookName string) string {
	settings := r.repo.Config
	for _, setting := range settings {
		section, isEvent := strings.CutSuffix(setting.Key, ".event")
		if isEvent && strings.HasPrefix(section, "hook.") && section != getFallbackSection(hookName) && setting.Value == hookName && settings.Get(setting.Key) != "" &&
			settings.Bool(section+".enabled", true) && settings.Bool("hook."+hookName+".enabled", true) &&
			strings.Contains(strings.ReplaceAll(settings.Get(section+".command"), "'", ""), spec.command) && supportsConfigHooks() {
			return section
		}
	}
	return ""
}

// omitConfiguredHooks returns set without the commands that the user's own hook.<name> settings run.
func (r *Repository) omitConfiguredHooks(set hookSet) hookSet {
	return set.omitHooks(func(spec hookSpec, name string) bool {
		section := r.findConfigHook(spec, name)
		return section != "" && section != getConfigSection(name)
	})
}

func (i configInstaller) planInstall(plan *Plan, set hookSet) {
	scripts := map[string]hookFile{}
	for _, name := range hookNames {
		if scripts[name] = readHook(i.hooksDir, name); i.sharedHooksReason == "" {
			scripts[name], _ = i.planLocalScriptRemoval(plan, i.hooksDir, name)
		}
	}
	missing := i.omitConfiguredHooks(set).omitHooks(func(spec hookSpec, name string) bool { return scripts[name].runsCommand(spec) })
	for _, name := range set.listHookNames() {
		if command := missing.formatLocalCommand(name); command == "" {
			plan.addSteps(Step{Action: ActionUnchanged, Path: name, Reason: "it already calls " + set.selectForHook(name).describeCommands()})
		} else {
			plan.addSteps(i.planConfigValue(getConfigSection(name)+".command", command, "a hook of this clone only")...)
			plan.addSteps(i.planConfigValue(getConfigSection(name)+".event", name, "when git runs it")...)
		}
	}
	i.planConfigHookRemoval(plan, missing.listHookNames())
}

func (i configInstaller) planUnregister(plan *Plan, removed hookSet) {
	i.fallback.planUnregister(plan, removed)
}

// planConfigHookRemoval plans removing the kit's hook.<name> settings, except for keep.
func (r *Repository) planConfigHookRemoval(plan *Plan, keep []string) {
	for _, name := range hookNames {
		if !slices.Contains(keep, name) {
			plan.addSteps(r.planSectionRemoval(getConfigSection(name), "the kit's hook")...)
		}
	}
}

// checkConfigHook also checks the program's path if the kit wrote section.
func (d doctor) checkConfigHook(section string, spec hookSpec, hookName string) {
	for _, word := range shellWordPattern.FindAllString(d.repo.Config.Get(section+".command"), -1) {
		if program := unquoteShellWord(word); section == getConfigSection(hookName) && path.Base(program) == string(spec.tool) {
			if _, err := exec.LookPath(program); err != nil {
				d.addResult(StatusFailed, section, "its program %s is missing; %s", program, repairHint)
				return
			}
		}
	}
	d.addResult(StatusOK, section, "git runs %s for %s", spec.command, hookName)
}

func (configInstaller) checkHooks(d doctor, set hookSet) { d.checkHookFiles(set, repairHint) }
