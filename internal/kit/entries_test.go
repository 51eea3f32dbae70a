package kit

import (
	"encoding/json/jsontext"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzEntries(f *testing.F) {
	for command, expected := range map[string]bool{
		"git nova-witness record": true, `A=b '/it'\''s/git-nova-witness' check`: true, `"/a b/git-nova-witness"`: true, "other 'é": false,
	} {
		if _, isKitEntry := parseCommand(command); isKitEntry != expected {
			f.Fatalf("parseCommand(%q) returned %v, expected %v", command, isKitEntry, expected)
		}
		f.Add(command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		_, _ = parseEntries(command)
		text, _ := jsontext.AppendQuote(nil, command)
		settings := "\ufeff" + `{"hooks":{"Stop":[{"hooks":[{"command": ` + string(text) + ` }]}]}}`
		entries, err := parseEntries(settings)
		if err != nil {
			t.Fatal(err)
		}
		if _, isKitEntry := parseCommand(command); utf8.ValidString(command) && isKitEntry != (len(entries) == 1) {
			t.Fatalf("parseCommand(%q) returned %v, but the settings have %d entries", command, isKitEntry, len(entries))
		}
		for _, e := range entries {
			if settings[e.start:e.end] != string(text) || !strings.HasPrefix(e.command, e.prefix+e.program) || !strings.HasSuffix(e.command, e.suffix) {
				t.Errorf("%q was read as %+v", command, e)
			}
		}
	})
}

func TestParseCommandUnquotesProgram(t *testing.T) {
	if e, isKitEntry := parseCommand(`'/it'\''s here/git-nova-witness' record`); !isKitEntry || e.unquoteProgram() != "/it's here/git-nova-witness" {
		t.Errorf("got %+v", e)
	}
}

func TestReplaceProgramRemovesGitSubcommandFromArgs(t *testing.T) {
	for handler, expected := range map[string]string{
		`{"command":"git","args":["nova-witness", "record"]}`: `{"command":"/a b/git-nova-witness","args":["record"]}`,
		`{"args":["nova-witness","check"],"command":"git"}`:   `{"args":["check"],"command":"/a b/git-nova-witness"}`,
	} {
		const prefix, suffix = `{"hooks":{"Stop":[{"hooks":[`, `]}]}}`
		entries, err := parseEntries(prefix + handler + suffix)
		if err != nil || len(entries) != 1 {
			t.Fatalf("%s: got entries %v and error %v", handler, entries, err)
		}
		if actual := entries[0].replaceProgram(prefix+handler+suffix, "/a b/git-nova-witness"); actual != prefix+expected+suffix {
			t.Errorf("got %s, expected the handler %s", actual, expected)
		}
	}
}
