package kit

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
)

func TestJSONEditorRestoresOriginalBytes(t *testing.T) {
	hook := harnessHook{event: "Stop", matcher: "A", command: "tool run --flag", signature: "tool run"}
	for _, original := range []string{
		"{}\n",
		`{"a":1e3,"b":"\u00e9"}`,
		"\ufeff{\r\n\t\"env\": {\"A\": \"b\"}\r\n}\r\n",
		`{"hooks": {"Stop": [ {"hooks": [{"command": "mine"}]} ], "Other": []}, "z": null}`,
	} {
		editor := worktreeFile{raw: original, exists: true}.editJSON()
		editor.addHook(hook)
		editor.addHook(hook)
		editor.setValue("/servers/a~1b", `{"args":["x"]}`)
		if len(editor.findHandlers(hook)) != 1 || editor.getString("/servers/a~1b/args/0") != "x" {
			t.Fatalf("editing %q gave %q and error %v", original, editor.raw, editor.err)
		}
		if strings.Contains(original, "\r") && strings.Count(editor.raw, "\n") != strings.Count(editor.raw, "\r\n") {
			t.Errorf("mixed line endings in %q", editor.raw)
		}
		editor.removeHook(hook)
		editor.removeValue("/servers/a~1b")
		if editor.raw != original {
			t.Errorf("got %q, expected %q", editor.raw, original)
		}
	}
}

func TestJSONEditorRejectsUnexpectedContent(t *testing.T) {
	for _, original := range []string{`{"a":`, `[]`, `{} {}`, `{"hooks": []}`, `{"hooks": {"Stop": 1}}`, `{"a":[` + strings.Repeat("1,", maxSettingsItemCount) + "1]}"} {
		editor := worktreeFile{raw: original, exists: true}.editJSON()
		editor.addHook(harnessHook{event: "Stop", command: "x", signature: "x"})
		if step := editor.planWrite(""); step.Err == nil {
			t.Errorf("%.80s was changed to %.80s", original, editor.raw)
		}
	}
}

func FuzzJSONEditorPreservesOtherSettings(f *testing.F) {
	f.Add(`{"hooks": {"Stop": [ {"hooks": [{"command": "mine"}]} ], "Other": []}, "": null}`)
	f.Add("{\r\n\t\"a/b~\": [[[[[[[[[[1]]]]]]]]]]\r\n}")
	hook := harnessHook{event: "Stop", command: "tool run --flag", signature: "tool run"}
	f.Fuzz(func(t *testing.T, original string) {
		editor := worktreeFile{raw: original, exists: true}.editJSON()
		if editor.err != nil || len(editor.findHandlers(hook)) > 0 {
			return
		}
		before := editor.jsonIndex
		if editor.addHook(hook); editor.err != nil {
			if !strings.Contains(editor.err.Error(), "invalid value at") {
				t.Errorf("the edit of valid JSON failed: %v", editor.err)
			}
			return
		} else if len(editor.findHandlers(hook)) != 1 {
			t.Fatalf("the hook is not in %q", editor.raw)
		}
		editor.removeHook(hook)
		for _, pointer := range before.pointers {
			isAncestor := pointer.Contains(jsontext.Pointer("/hooks/Stop"))
			if !isAncestor && editor.getValue(pointer) != before.getValue(pointer) || editor.err != nil {
				t.Fatalf("the value at %q changed in %q; error %v", pointer, editor.raw, editor.err)
			}
		}
	})
}
