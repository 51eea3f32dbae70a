package kit

import (
	"bytes"
	"slices"
)

// A hookManager is a program that writes its own scripts into the hooks directory,
// and runs the commands in a tracked file.
type hookManager struct {
	name string
	// configFiles are the paths that it reads, in order of precedence.
	configFiles []string
	// signature occurs in each script that it writes.
	signature string
	// hookNames are the hooks that the kit registers with it.
	hookNames []string
	// isRegistered reports whether an entry of the user or of the kit runs spec's command for hookName.
	isRegistered func(i managerInstaller, spec hookSpec, hookName string) bool
	// listEntries returns the commands that have an entry of the kit.
	listEntries func(i managerInstaller) hookSet
	// planEntries plans making set the commands that have an entry of the kit.
	planEntries func(i managerInstaller, set hookSet, reason string) []Step
}

// A managerInstaller registers the commands in a hookManager's configuration, so that
// they survive when the manager rewrites its scripts. A hook for which the manager has
// no script yet gets the kit's.
type managerInstaller struct {
	*Repository
	manager    hookManager
	configFile string
}

func (r *Repository) findManagerInstaller() (managerInstaller, bool) {
	for _, manager := range []hookManager{lefthookManager, preCommitManager} {
		for _, name := range manager.configFiles {
			if pathExists(r.getWorktreePath(name)) {
				return managerInstaller{r, manager, name}, true
			}
		}
	}
	return managerInstaller{}, false
}

func (i managerInstaller) readConfig() *managerConfig {
	return parseManagerConfig(i.readFile(i.configFile))
}

// hasManagerScript reports whether the manager runs for hookName, or would after the
// kit's script is removed.
func (i managerInstaller) hasManagerScript(hookName string) bool {
	hook := readHook(i.hooksDir, hookName)
	if hook.kitHook != nil {
		hook = readHook(getBackupDirectory(i.hooksDir), hookName)
	}
	return slices.Contains(i.manager.hookNames, hookName) && hook.executable && bytes.Contains(hook.text, []byte(i.manager.signature))
}

func (i managerInstaller) lacksEntry(spec hookSpec, hookName string) bool {
	return slices.Contains(i.manager.hookNames, hookName) && !i.manager.isRegistered(i, spec, hookName)
}

func (i managerInstaller) planInstall(plan *Plan, set hookSet) {
	var steps []Step
	if len(set) > 0 {
		existing, missing := i.manager.listEntries(i), set.omitHooks(func(spec hookSpec, name string) bool { return !i.lacksEntry(spec, name) })
		steps = i.manager.planEntries(i, listClientHookSpecs().filterSpecs(func(spec hookSpec) bool {
			return existing.hasProfile(spec.setup.Profile) || missing.hasProfile(spec.setup.Profile)
		}), i.manager.name+" runs "+set.describeCommands())
	}
	if plan.addSteps(steps...); hasChanges(steps) {
		plan.addNote("stage and commit the changes for %s; they do nothing in a clone until init runs there", i.manager.name)
	}
	if !hasBlockedStep(steps) {
		set = set.omitHooks(func(_ hookSpec, name string) bool { return i.hasManagerScript(name) })
	}
	directoryInstaller{i.Repository}.planInstall(plan, set)
}

func (i managerInstaller) planUnregister(plan *Plan, removed hookSet) {
	existing := i.manager.listEntries(i)
	if kept := existing.filterSpecs(func(spec hookSpec) bool { return !removed.hasProfile(spec.setup.Profile) }); len(kept) < len(existing) {
		plan.addSteps(i.manager.planEntries(i, kept, "removes the kit's entries")...)
	}
}

func (i managerInstaller) checkHooks(d doctor, set hookSet) {
	d.checkHookFiles(set.omitHooks(func(spec hookSpec, name string) bool {
		switch {
		case i.lacksEntry(spec, name):
			d.addResult(StatusFailed, i.configFile, "its %s hook does not call git %s; %s", name, spec.command, repairHint)
		case i.hasManagerScript(name):
			d.addResult(StatusOK, i.configFile, "%s runs git %s from PATH for %s", i.manager.name, spec.command, name)
		default:
			return false
		}
		return true
	}), repairHint)
}
