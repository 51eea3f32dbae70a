package hooks_test

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gitnova/hooks"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func FuzzParse(f *testing.F) {
	for _, path := range []string{"", "usr/bin/x", "it's a $(dir)/`x`", "two\n\nlines\nbus=x\n", `back\slash'\''`, "'"} {
		f.Add(path, path)
	}
	f.Fuzz(func(t *testing.T, program, previous string) {
		hooks.Parse([]byte(program))
		for _, scripts := range [][]hooks.Script{{hooks.PreReceive}, {hooks.GuardScript("self"), hooks.GuardScript("bus")}, {hooks.Gate, hooks.ReservationCheck}, {hooks.ReservationCheck, hooks.BusCheck}} {
			expected := hooks.Hook{Scripts: scripts, Programs: map[hooks.Tool]string{hooks.Bus: "/" + program}, Previous: previous}
			if actual, ok := hooks.Parse(expected.Text()); !ok || !reflect.DeepEqual(actual, expected) {
				t.Errorf("Parse returned %+v, expected %+v", actual, expected)
			}
			if _, ok := hooks.Parse(append(expected.Text(), "echo mine\n"...)); ok {
				t.Error("Parse accepted an edited script")
			}
		}
	})
}

func TestHookQuotesPathsAndPassesRefsToBothPrograms(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustExec(t, dir, "git", "init", "-q", "--bare")
	scripttest.MustExec(t, dir, "git", "config", "nova.guard.kind", "anchor")
	scripttest.MustExec(t, dir, "git", "config", "nova.guard.branch", "main")
	const odd = "it's $(echo x) `y`"
	hook := hooks.Hook{Scripts: []hooks.Script{hooks.PreReceive}, Programs: map[hooks.Tool]string{hooks.Govern: filepath.Join(dir, odd)}, Previous: odd}
	for name, text := range map[string][]byte{"hook": hook.Text(), odd: []byte("#!/bin/sh\necho \"[$*]\"; cat\n")} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	actual := scripttest.MustExec(t, dir, "sh", "-c", `printf '%s\n' 'a b $HOME' REFS | ./hook`)
	if expected := strings.Join([]string{"[]", "a b $HOME", "REFS", "[anchor pre-receive]", "a b $HOME", "REFS"}, "\n"); actual != expected {
		t.Errorf("got\n%s\nexpected\n%s", actual, expected)
	}
}
