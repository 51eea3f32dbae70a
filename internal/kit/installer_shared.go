package kit

import "fmt"

// A sharedInstaller handles a hooks directory that other repositories may use too.
// It never writes there, and tells the user which line to add.
type sharedInstaller struct{ *Repository }

func (i sharedInstaller) planInstall(plan *Plan, set hookSet) {
	for _, spec := range set {
		for _, name := range spec.hookNames {
			if hook := readHook(i.hooksDir, name); hook.runsCommand(spec) {
				plan.addSteps(Step{Action: ActionUnchanged, Path: hook.path, Reason: "it already calls git " + spec.command})
			} else {
				plan.addSteps(newBlockedStep(hook.path, fmt.Errorf("%s; add this line to that hook, and make it executable: %s", i.sharedHooksReason, spec.formatPortableLine(name))))
			}
		}
	}
}

func (i sharedInstaller) planUnregister(plan *Plan, _ hookSet) {
	plan.addNote("%s, so nothing in %s is changed; remove any line that you added there", i.sharedHooksReason, i.hooksDir)
}

func (i sharedInstaller) checkHooks(d doctor, set hookSet) {
	d.checkHookFiles(set, i.sharedHooksReason+"; init prints the line that the hook must contain")
}
