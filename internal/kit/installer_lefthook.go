package kit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// lefthookExtensionFile holds the kit's commands. lefthook merges it into a
// configuration of any format that lists it under "extends".
const lefthookExtensionFile = ".lefthook/git-nova.yml"

var (
	lefthookElement = listElement{key: "extends", blockLines: []string{lefthookExtensionFile}, flowText: strconv.Quote(lefthookExtensionFile)}
	lefthookManager = hookManager{
		name: "lefthook", signature: "call_lefthook",
		configFiles: listLefthookFiles(),
		hookNames:   []string{preCommit, preMergeCommit, preApplypatch, postCommit},
		isRegistered: func(i managerInstaller, spec hookSpec, hookName string) bool {
			config := i.readConfig()
			return config.containsText(hookName, spec.command) ||
				config.containsText(lefthookElement.key, lefthookExtensionFile) && parseManagerConfig(i.readFile(lefthookExtensionFile)).containsText(hookName, spec.command)
		},
		listEntries: func(i managerInstaller) hookSet {
			return listClientHookSpecs().filterSpecs(func(spec hookSpec) bool {
				return strings.Contains(i.readFile(lefthookExtensionFile).text, spec.getID())
			})
		},
		planEntries: planLefthookEntries,
	}
)

func listLefthookFiles() (names []string) {
	// A local configuration can be used without a main one.
	for _, base := range []string{"lefthook", "lefthook-local"} {
		for extension := range strings.FieldsSeq(".yml .yaml .json .jsonc .toml") {
			names = append(names, base+extension, "."+base+extension, ".config/"+base+extension)
		}
	}
	return names
}

func planLefthookEntries(i managerInstaller, set hookSet, reason string) []Step {
	config, extension := i.readConfig(), i.readFile(lefthookExtensionFile)
	set = set.omitHooks(func(spec hookSpec, name string) bool { return config.containsText(name, spec.command) })
	if len(set) == 0 {
		if !extension.isKitOwned() {
			return []Step{config.planWrite(reason)}
		}
		config.removeElements(lefthookElement)
		return []Step{config.planWrite(reason), extension.planRemove(reason)}
	}
	if !config.containsText(lefthookElement.key, lefthookExtensionFile) {
		config.addElement(lefthookElement)
	}
	var text strings.Builder
	text.WriteString("# " + ownershipMarker + "\n")
	for _, name := range set.listHookNames() {
		text.WriteString(name + ":\n  commands:\n")
		for _, spec := range set.selectForHook(name) {
			fmt.Fprintf(&text, "    %s:\n      run: %q\n", spec.getID(), spec.formatPortableLine(name))
		}
	}
	step := extension.planGenerate(text.String(), reason)
	if step.Action == ActionSkip && step.Err == nil && slices.ContainsFunc(set, func(spec hookSpec) bool { return !strings.Contains(extension.text, spec.command) }) {
		step = newBlockedStep(extension.name, errUserOwnedFile)
	}
	return []Step{step, config.planWrite("it extends " + lefthookExtensionFile)}
}
