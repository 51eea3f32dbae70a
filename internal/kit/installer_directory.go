package kit

import "path/filepath"

// A directoryInstaller writes hook scripts into the repository's own hooks directory.
type directoryInstaller struct{ *Repository }

func (i directoryInstaller) planInstall(plan *Plan, set hookSet) {
	set = i.omitConfiguredHooks(set)
	names := set.listHookNames()
	if err := i.checkHookSymlinks(names); err != nil {
		for _, name := range names {
			plan.addSteps(newBlockedStep(i.formatPath(filepath.Join(i.hooksDir, name)), err))
		}
		return
	}
	for _, name := range names {
		hook := readHook(i.hooksDir, name)
		step := i.planHookFile(hook, set.buildHook(name), "runs "+set.selectForHook(name).describeCommands())
		plan.addSteps(i.appendRenamedHookRemoval(hook, step)...)
	}
	plan.addSteps(i.planHookRemoval(i.hooksDir, names)...)
}

func (directoryInstaller) planUnregister(*Plan, hookSet) {}

func (i directoryInstaller) checkHooks(d doctor, set hookSet) {
	if len(collectHookSet(d.listValidSetups())) > 0 {
		d.checkHookFiles(set, repairHint)
		return
	}
	// A manual installation need not cover git am and git revert.
	d.checkHookFiles(set.omitHooks(func(_ hookSpec, name string) bool {
		hook := readHook(i.hooksDir, name)
		isOmitted := !hook.exists && (name == preApplypatch || name == postCommit)
		if isOmitted {
			d.addResult(StatusInfo, d.formatPath(hook.path), "is not installed; init adds it")
		}
		return isOmitted
	}), "run init")
}
