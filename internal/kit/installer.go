package kit

import (
	"fmt"
	"os"
	"path/filepath"

	"gitnova/internal/diskpath"
)

// A hookInstaller is one way to make git run a hookSet.
type hookInstaller interface {
	// planInstall plans making set the commands of this clone. It keeps the lines of
	// other profiles in tracked files, because other clones may need them.
	planInstall(plan *Plan, set hookSet)
	// planUnregister plans removing the commands of removed from the files that
	// other clones or repositories share.
	planUnregister(plan *Plan, removed hookSet)
	// checkHooks reports the state of each hook of set.
	checkHooks(d doctor, set hookSet)
}

// selectHookInstaller returns the installer for the way in which r manages its hooks.
func (r *Repository) selectHookInstaller() hookInstaller {
	var fallback hookInstaller = sharedInstaller{r}
	if r.isBare() {
		if r.sharedHooksReason == "" {
			return directoryInstaller{r}
		}
		return fallback
	}
	if r.sharedHooksReason == "" {
		if installer, found := r.findHuskyInstaller(); found {
			return installer
		}
		if !diskpath.Contains(r.Root, r.hooksDir) || diskpath.Contains(r.repo.CommonDir, r.hooksDir) {
			if installer, found := r.findManagerInstaller(); found {
				return installer
			}
			return directoryInstaller{r}
		}
		fallback = trackedInstaller{Repository: r, directory: r.formatPath(r.hooksDir), needsShebang: true}
	}
	// Other repositories or clones use the hooks directory, so the config is preferred.
	if supportsConfigHooks() {
		return configInstaller{r, fallback}
	}
	return fallback
}

// planHooks plans making git run the commands of setups in this clone, and no others.
func (r *Repository) planHooks(plan *Plan, setups []Setup) (err error) {
	set := collectHookSet(setups)
	for i := range set {
		if set[i].program, err = findProgram(string(set[i].tool)); err != nil {
			return err
		}
	}
	if info, err := os.Stat(r.hooksDir); err == nil && !info.IsDir() && len(set) > 0 {
		disabled := fmt.Errorf("%s is not a directory, so git runs no hooks; see git config --show-origin core.hooksPath", r.formatPath(r.hooksDir))
		for _, name := range set.listHookNames() {
			plan.addSteps(newBlockedStep(r.formatPath(filepath.Join(r.hooksDir, name)), disabled))
		}
		return nil
	}
	installer := r.selectHookInstaller()
	if _, usesConfig := installer.(configInstaller); !usesConfig {
		r.planConfigHookRemoval(plan, nil)
	}
	installer.planInstall(plan, set)
	plan.addSteps(r.planHookRemoval(r.getInactiveHooksDir(), nil)...)
	if _, usesOnlyScripts := installer.(directoryInstaller); !usesOnlyScripts || r.isBare() {
		set = nil
	}
	r.planFallbackHooks(plan, r.omitConfiguredHooks(set))
	return nil
}
