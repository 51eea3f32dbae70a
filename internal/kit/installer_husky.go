package kit

import (
	"path/filepath"

	"gitnova/internal/diskpath"
	"gitnova/internal/git"
)

// A huskyInstaller adds a line to each of husky's user scripts. Husky rewrites the
// hooks themselves, in the subdirectory "_", on each npm install.
type huskyInstaller struct{ trackedInstaller }

// findHuskyInstaller also succeeds before husky has set core.hooksPath, because a hook
// in the default directory would stop running at the first npm install.
func (r *Repository) findHuskyInstaller() (huskyInstaller, bool) {
	directory := filepath.Dir(r.hooksDir)
	isHusky := filepath.Base(r.hooksDir) == "_" && diskpath.Contains(r.Root, directory) &&
		(filepath.Base(directory) == ".husky" || pathExists(filepath.Join(r.hooksDir, "h")))
	if _, isSet := r.repo.Config.Lookup("core.hooksPath"); !isSet {
		directory = r.getWorktreePath(".husky")
		isHusky = pathExists(directory)
	}
	return huskyInstaller{trackedInstaller{Repository: r, directory: r.formatPath(directory)}}, isHusky
}

func (i huskyInstaller) isActive() bool { return filepath.Base(i.hooksDir) == "_" }

func (i huskyInstaller) planInstall(plan *Plan, set hookSet) {
	if i.isActive() {
		plan.addSteps(i.planHookRemoval(i.hooksDir, nil)...)
	} else {
		directoryInstaller{i.Repository}.planInstall(plan, set)
	}
	i.trackedInstaller.planInstall(plan, set)
}

func (i huskyInstaller) checkHooks(d doctor, set hookSet) {
	for _, spec := range set {
		for _, name := range spec.hookNames {
			switch path := git.Join(i.directory, name); {
			case !readHook(i.getWorktreePath(i.directory), name).mentionsCommand(spec):
				d.addResult(StatusFailed, path, "it does not call git %s; %s", spec.command, repairHint)
			case i.isActive() && !readHook(i.hooksDir, name).executable:
				d.addResult(StatusFailed, path, "husky is not installed in this worktree, so git runs no hook; run npx husky")
			default:
				d.addResult(StatusOK, path, "husky runs git %s from PATH", spec.command)
			}
		}
	}
	if !i.isActive() {
		d.checkHookFiles(set, repairHint)
	}
}
