package kit

import (
	"cmp"
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"slices"

	"gitnova/internal/diskpath"
)

// getClaudeDirectory returns the directory of the user's Claude Code configuration.
func getClaudeDirectory() string {
	home, _ := os.UserHomeDir() // without a home directory, no file is found
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(cmp.Or(home, os.DevNull), ".claude"))
}

// readJSONIndex returns an empty index for a file that is absent or invalid.
func readJSONIndex(path string) jsonIndex {
	raw, _ := readSettingsFile(path)
	index, _ := indexJSON(string(raw))
	return index
}

// findDisableAllHooks returns the settings file that turns hooks off, or "".
// Local settings override the project's, which override the user's.
func (r *Repository) findDisableAllHooks() string {
	paths := []string{filepath.Join(getClaudeDirectory(), "settings.json")}
	for _, name := range settingsFiles {
		paths = append(paths, filepath.Join(r.getProjectDir(), name))
	}
	for _, path := range slices.Backward(paths) {
		switch readJSONIndex(path).getValue("/disableAllHooks") {
		case "true":
			return path
		case "false":
			return ""
		}
	}
	return ""
}

const pluginID = "nova-witness@git-nova"

// checkPlugin checks the copies of the plugin that Claude Code has installed for
// this project, and reports whether there is one.
func (d doctor) checkPlugin() (installed bool) {
	registry := readJSONIndex(filepath.Join(getClaudeDirectory(), "plugins", "installed_plugins.json"))
	for _, pointer := range registry.pointers {
		if pointer.Parent() != "/plugins/"+pluginID {
			continue
		}
		if project := registry.getString(pointer + "/projectPath"); project != "" && diskpath.ResolveSymlinks(project) != d.getProjectDir() {
			continue
		}
		installed = true
		path := filepath.Join(registry.getString(pointer+"/installPath"), "hooks", "hooks.json")
		entries := collectEntries(readJSONIndex(path), func(jsonIndex, jsontext.Pointer) (harnessEntry, bool) { return harnessEntry{}, true })
		switch missing, _ := findMissingSubscriptions(entries, entries); {
		case len(entries) == 0:
			d.addResult(StatusUnknown, pluginID, "no hook entries can be read from %s", path)
		case len(missing) > 0:
			d.addResult(StatusFailed, pluginID, "%s; update the git-nova checkout, then run: claude plugin marketplace update git-nova && claude plugin update %s --scope %s",
				describeMissingSubscriptions(missing), pluginID, cmp.Or(registry.getString(pointer+"/scope"), "user"))
		default:
			d.addResult(StatusOK, pluginID, "the installed plugin subscribes to every subagent outcome")
		}
	}
	return installed
}
