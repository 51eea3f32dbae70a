package kit

import (
	"bytes"
	"os/exec"
	"path/filepath"
)

// checkHookFiles checks that git runs each command of set, and appends remedy to each failure.
func (d doctor) checkHookFiles(set hookSet, remedy string) {
	for _, name := range set.listHookNames() {
		hook := readHook(d.hooksDir, name)
		for _, spec := range set.selectForHook(name) {
			if section := d.findConfigHook(spec, name); section != "" {
				d.checkConfigHook(section, spec, name)
			} else {
				status, detail := d.checkHookFile(hook, spec, remedy)
				d.addResult(status, d.formatPath(hook.path), "%s", detail)
			}
		}
	}
}

func (d doctor) checkHookFile(hook hookFile, spec hookSpec, remedy string) (Status, string) {
	switch {
	case hook.err != nil:
		return StatusFailed, hook.err.Error()
	case !hook.exists:
		return StatusFailed, "the hook is missing; " + remedy
	case !hook.executable:
		return StatusFailed, "the hook is not executable, so git ignores it; " + remedy
	case hook.kitHook == nil && bytes.Contains(hook.text, []byte(spec.formatPortableLine(filepath.Base(hook.path))+hookLineMarker)):
		return StatusOK, "runs git " + spec.command + " from PATH"
	case hook.kitHook == nil && hook.mentionsCommand(spec):
		return StatusUnknown, "the hook is user-defined and mentions git " + spec.command + "; doctor does not run user-defined hooks"
	case !hook.hasScript(spec):
		return StatusFailed, "the hook is not the kit's script for git " + spec.command + "; " + remedy
	}
	backup := readHook(getBackupDirectory(d.hooksDir), filepath.Base(hook.path))
	if hook.kitHook.Previous != "" && !backup.executable {
		return StatusFailed, "it runs " + d.formatPath(backup.path) + " first, which is missing or not executable; " + remedy
	}
	if program := hook.kitHook.Programs[spec.tool]; program != "" {
		if _, err := exec.LookPath(program); err != nil {
			return StatusFailed, "its program " + program + " is missing; " + remedy
		}
		return StatusOK, "runs " + program
	}
	if _, err := exec.LookPath(string(spec.tool)); err != nil {
		return StatusFailed, string(spec.tool) + " is not on PATH; " + remedy
	}
	return StatusOK, "runs " + string(spec.tool) + " from PATH, which may differ in a GUI or on a server"
}

func (d doctor) checkInactiveHooks() {
	directory := d.getInactiveHooksDir()
	if directory == "" {
		return
	}
	for _, name := range hookNames {
		if hook := readHook(directory, name); hook.kitHook != nil {
			d.addResult(StatusFailed, d.formatPath(hook.path), "git does not run this hook, because core.hooksPath is %s; %s", d.formatPath(d.hooksDir), repairHint)
		}
	}
}
