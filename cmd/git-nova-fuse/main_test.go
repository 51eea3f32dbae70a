package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitnova/internal/scripttest"
)

const binary = "git-nova-fuse"

func TestMain(m *testing.M) { scripttest.Main(m, "nova-fuse") }

func TestScripts(t *testing.T) { scripttest.RunScripts(t, "fuse", nil) }

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-fuse", "") }

func TestManual(t *testing.T) { scripttest.RunTranscripts(t, "docs/nova-fuse.md", "") }

func TestNoSurfaceNameSkipsTheCheck(t *testing.T) {
	dir := t.TempDir()
	for _, surface := range []string{
		"", " ", "\u200b", "-", "--", "-h", "--help", "--help=false", "-h=false", "--json", "--json=false",
		"--box", "--box=other.json", "--version", "-x",
	} {
		for _, flags := range [][]string{
			{"check", "--box", "box.json"}, {"check", "--box=box.json"}, {"--json", "check", "--box", "box.json"},
			{"check", "--box", "box.json", "--json"}, {"check", "--box", "box.json", "--"}, {"--box=box.json", "check"},
		} {
			if output, code := scripttest.Exec(t, dir, binary, append(flags, surface)...); code != 2 {
				t.Errorf("%q %q: exit code %d, expected 2\n%s", flags, surface, code, output)
			}
		}
	}
	for _, surface := range []string{"help", "version", "lockdown", "completion", "__complete", " -h"} {
		scripttest.MustExec(t, dir, binary, "quarantine", "--box", "box.json", surface, "why")
		if output, code := scripttest.Exec(t, dir, binary, "check", "--box", "box.json", surface); code != 1 {
			t.Errorf("%q: exit code %d, expected 1\n%s", surface, code, output)
		}
	}
}

func TestConcurrentWritersLoseNoUpdate(t *testing.T) {
	rounds := 3
	if testing.Short() {
		rounds = 1
	}
	for round := range rounds {
		box := filepath.Join(t.TempDir(), "new", "box.json")
		var writers sync.WaitGroup
		for i := range 65 {
			args := []string{"quarantine", "--box", box, fmt.Sprint("surface-", i), "why"}
			if i == 16*(round+1) {
				args = []string{"lockdown", "--box", box, "why"}
			}
			writers.Go(func() {
				if output, code := scripttest.Exec(t, "", binary, args...); code != 0 {
					t.Errorf("%q: exit code %d\n%s", args, code, output)
				}
			})
		}
		writers.Wait()
		summary, _, _ := strings.Cut(scripttest.MustExec(t, "", binary, "status", "--box", box), "\n")
		if !strings.Contains(summary, "lockdown=blown") || !strings.Contains(summary, "quarantines=64") {
			t.Fatalf("round %d: %s", round, summary)
		}
	}
}

func TestLinksNoGitCode(t *testing.T) {
	deps := scripttest.MustExec(t, "", "go", "list", "-deps", "-buildvcs=false", ".")
	if strings.Contains(deps, "go-git") || strings.Contains(deps, "gitnova/internal/git") {
		t.Errorf("the binary links git code:\n%s", deps)
	}
}
