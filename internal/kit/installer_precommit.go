package kit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/event"
)

// preCommitManager is the pre-commit framework. It has no pre-applypatch hook, and it keeps
// running a post-commit script that it replaces, so those two get the kit's scripts.
var preCommitManager = hookManager{
	name: "pre-commit", signature: "pre-commit.com",
	configFiles: []string{".pre-commit-config.yaml"},
	hookNames:   preCommitStages,
	isRegistered: func(i managerInstaller, spec hookSpec, _ string) bool {
		config := i.readConfig()
		return config.containsText(preCommitListKey, spec.command) || containsYAMLEntry(config.root, "id", publishedHookIDs[spec.setup.Profile])
	},
	listEntries: listPreCommitEntries,
	planEntries: func(i managerInstaller, set hookSet, reason string) []Step {
		config := i.readConfig()
		if !slices.EqualFunc(set, listPreCommitEntries(i), func(a, b hookSpec) bool { return a.getID() == b.getID() }) {
			var elements []listElement
			for _, spec := range listClientHookSpecs() {
				elements = append(elements, newPreCommitElement(spec, false), newPreCommitElement(spec, true))
			}
			config.removeElements(elements...)
			// Versions before 3.2 reject the stage names, so they are omitted where the default is right.
			needsStages := config.findValue("default_stages") != nil || config.findValue("default_install_hook_types") != nil
			for _, spec := range slices.Backward(set) {
				config.addElement(newPreCommitElement(spec, needsStages))
			}
		}
		return []Step{config.planWrite(reason)}
	},
}

const preCommitListKey = "repos"

var preCommitStages = []string{preCommit, preMergeCommit}

// publishedHookIDs maps a profile to the hook in .pre-commit-hooks.yaml that runs its command.
var publishedHookIDs = map[string]string{ProfileSelf: "nova-check", ProfileBus: "nova-bus"}

func listPreCommitEntries(i managerInstaller) hookSet {
	root := i.readConfig().root
	return listClientHookSpecs().filterSpecs(func(spec hookSpec) bool { return containsYAMLEntry(root, "id", spec.getID()) })
}

func newPreCommitElement(spec hookSpec, needsStages bool) listElement {
	fields := [][2]string{
		{"id", strconv.Quote(spec.getID())}, {"name", strconv.Quote("git " + spec.command)},
		{"entry", strconv.Quote(event.FormatShellCommand("sh", "-c", spec.formatPortableLine(preCommit)))},
		{"language", `"system"`}, {"pass_filenames", "false"}, {"always_run", "true"},
	}
	if needsStages {
		stages := slices.DeleteFunc(slices.Clone(spec.hookNames), func(name string) bool { return !slices.Contains(preCommitStages, name) })
		fields = append(fields, [2]string{"stages", `["` + strings.Join(stages, `", "`) + `"]`})
	}
	blockLines, indentation := []string{"repo: local", "hooks:"}, "  - "
	var members []string
	for _, field := range fields {
		blockLines, indentation = append(blockLines, indentation+field[0]+": "+field[1]), "    "
		members = append(members, fmt.Sprintf("%q: %s", field[0], field[1]))
	}
	return listElement{key: preCommitListKey, blockLines: blockLines, flowText: `{"repo": "local", "hooks": [{` + strings.Join(members, ", ") + "}]}"}
}
