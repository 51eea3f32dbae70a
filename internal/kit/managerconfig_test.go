package kit

import (
	"strings"
	"testing"

	"gitnova/internal/textfile"
)

func newTestConfig(name, raw string) *managerConfig {
	return parseManagerConfig(worktreeFile{name: name, exists: true, raw: raw})
}

var editableConfigs = map[string][]string{
	"lefthook.yml": {
		"", "# comment\n", "---\nother: 1\n...\n", "  indented: 1\n", "extends:\n", "extends:\n- a.yml\n", "extends: &list\n    # comment\n    - a.yml",
		"\ufeffpre-commit: # comment\r\n  commands: &shared {}\r\npre-push:\r\n  commands: *shared\r\n",
		"extends: []\n", "extends: [ a.yml ]\n", "extends: [\n  a.yml,\n]\n", "{}", "{é: é, extends: [a.yml]}\n", "{ # comment\n  pre-commit: {}\n}\n",
	},
	"lefthook.json":  {"{}\n", `{"a":"\ud83d\ude00","extends":["a.yml"]}`, "\ufeff{\r\n\t\"pre-commit\": {}\r\n}\r\n"},
	"lefthook.jsonc": {"// é {\n/* [ */ {\n  \"a\": \"//\", // \"\n}\n", "{\"extends\": [ /* none */ ]}"},
	"lefthook.toml":  {"", "pre-commit = {commands = {a = {run = 'a'}}}\n", "[pre-commit]\r\nparallel = true", "extends = []\n", "'extends'=[\n  'a.yml', # comment\n]\n[a]\n"},
}

func TestManagerConfigEditIsReversible(t *testing.T) {
	for name, texts := range editableConfigs {
		for _, text := range texts {
			config := newTestConfig(name, text)
			config.addElement(lefthookElement)
			edited := config.text
			if config.err != nil || !config.containsText("extends", lefthookExtensionFile) {
				t.Errorf("%s: %q became %q, error %v", name, text, edited, config.err)
			}
			if config.removeElements(lefthookElement); config.err != nil || config.text != textfile.TrimBOMString(text) {
				t.Errorf("%s: %q became %q and then %q, error %v", name, text, edited, config.text, config.err)
			}
		}
	}
}

func TestManagerConfigRemovalKeepsUserEdits(t *testing.T) {
	const element = `"` + lefthookExtensionFile + `"`
	for _, test := range []struct{ name, text, expected string }{
		{"lefthook.yml", "extends:" + hookLineMarker + "\n  - " + lefthookExtensionFile + hookLineMarker + "\n  - a.yml\n", "extends:\n  - a.yml\n"},
		{"lefthook.yml", "extends:" + hookLineMarker + "\n- " + lefthookExtensionFile + hookLineMarker + "\n- a.yml\n", "extends:\n- a.yml\n"},
		{"lefthook.json", "{\n  \"a\": 1,\n  \"extends\": [\n    " + element + "\n  ]\n}", "{\n  \"a\": 1\n}"},
		{"lefthook.toml", "extends = [" + element + ",'a.yml']" + hookLineMarker + "\n", "extends = ['a.yml']\n"},
	} {
		config := newTestConfig(test.name, test.text)
		if config.removeElements(lefthookElement); config.err != nil || strings.ReplaceAll(config.text, hookLineMarker, "") != test.expected {
			t.Errorf("%q became %q, expected %q, error %v", test.text, config.text, test.expected, config.err)
		}
	}
}

func TestManagerConfigRejectsInvalidText(t *testing.T) {
	for _, test := range [][2]string{{"a.yml", "extends: a.yml\n"}, {"a.yml", "- a\n"}, {"a.yml", "a\x00:\x00"}, {"a.json", "{"}, {"a.toml", "a ="}} {
		config := newTestConfig(test[0], test[1])
		if config.addElement(lefthookElement); config.planWrite("").Err == nil {
			t.Errorf("%q became %q", test[1], config.text)
		}
	}
}

func FuzzManagerConfig(f *testing.F) {
	for name, texts := range editableConfigs {
		for _, text := range texts {
			f.Add(name, text)
		}
	}
	f.Fuzz(func(t *testing.T, name, text string) {
		config := newTestConfig(name, text)
		if config.addElement(lefthookElement); config.err == nil && !config.containsText("extends", lefthookExtensionFile) {
			t.Errorf("%q became %q without an error", text, config.text)
		}
		config.removeElements(lefthookElement)
	})
}
