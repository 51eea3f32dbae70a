package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) {
	for _, name := range []string{"CLAUDE_PROJECT_DIR", "NULLIUS_WITNESS", "NULLIUS_WITNESS_ROOT", "NULLIUS_WITNESS_ORIGIN"} {
		_ = os.Unsetenv(name) // the tests may be running under a harness
	}
	scripttest.Main(m, "nova-witness")
}

func TestScripts(t *testing.T) {
	scripttest.RunScripts(t, "witness", scripttest.Commands{
		// record FILE... sends each payload, and keeps the output of the last call.
		"record": func(ts *testscript.TestScript, _ bool, files []string) {
			for _, file := range files {
				ts.Check(ts.Exec("sh", "-c", `git nova-witness record <"$0"`, file))
			}
		},
	})
}

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-witness", "") }

func TestManual(t *testing.T) { scripttest.RunTranscripts(t, "docs/nova-witness.md", "git init -q") }

func newRecordProcess(t *testing.T, dir, fields string, n int) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "git-nova-witness", "record", "--root", dir)
	cmd.Env = append(os.Environ(), "NULLIUS_WITNESS=1")
	cmd.Stdin = strings.NewReader(`{"session_id":"s",` + strings.ReplaceAll(fields, "#", fmt.Sprint(n)) + "}")
	return cmd
}

const (
	dispatch = `"hook_event_name":"PreToolUse","tool_name":"Agent","tool_use_id":"t#"`
	launch   = `"hook_event_name":"PostToolUse","tool_name":"Agent","tool_use_id":"t#","tool_response":{"isAsync":true,"agentId":"a#"}`
	stop     = `"hook_event_name":"SubagentStop","agent_id":"a#","last_assistant_message":"reply #"`
	end      = `"hook_event_name":"SessionEnd"`
)

func TestConcurrentRecordersLoseNoRecord(t *testing.T) {
	dir, agentCount := t.TempDir(), 64
	if testing.Short() {
		agentCount = 8
	}
	for _, phase := range [][]string{{dispatch}, {launch, stop}} {
		var group sync.WaitGroup
		for n := range agentCount {
			for _, fields := range phase {
				group.Go(func() {
					if out, err := newRecordProcess(t, dir, fields, n).CombinedOutput(); err != nil || strings.Contains(string(out), "nothing was recorded") {
						t.Errorf("%v: %s", err, out)
					}
				})
			}
		}
		group.Wait()
	}
	output := scripttest.MustExec(t, dir, "git-nova-witness", "show", "--replies", ".nullius/runs/s.jsonl")
	if expected := fmt.Sprintf("records=%d dispatches=%d verifications=0 mutations=0 found=%[2]d empty=0 no-report=0 findings=0", 2*agentCount+1, agentCount); !strings.HasSuffix(output, expected) {
		t.Errorf("expected %s:\n%s", expected, output)
	}
	for n := range agentCount {
		_, task, _ := strings.Cut(output, fmt.Sprintf("id=d:t%d ", n))
		if _, reply, _ := strings.Cut(task, "\n"); !strings.HasPrefix(reply, fmt.Sprintf("| reply %d\n", n)) {
			t.Errorf("dispatch %d has the wrong reply: %.20q", n, reply)
		}
	}
}

func TestKilledRecordersLeaveValidJournal(t *testing.T) {
	dir, rounds := t.TempDir(), 40
	if testing.Short() {
		rounds = 5
	}
	random := rand.New(rand.NewPCG(1, 1))
	for n := range rounds {
		for _, fields := range []string{dispatch, launch, stop} {
			process := newRecordProcess(t, dir, fields, n)
			if err := process.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond) // varies the point at which the process is killed
			_ = process.Process.Kill()
			_ = process.Wait()
			if err := newRecordProcess(t, dir, fields, n).Run(); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := newRecordProcess(t, dir, end, 0).Run(); err != nil {
		t.Fatal(err)
	}
	actual := scripttest.MustExec(t, dir, "git-nova-witness", "validate", filepath.Join(".nullius", "runs", "s.jsonl"))
	if expected := fmt.Sprintf("records=%d dispatches=%d verifications=0 mutations=0 found=%[2]d ", 2*rounds+1, rounds); !strings.Contains(actual, expected) {
		t.Errorf("expected %s:\n%s", expected, actual)
	}
}

func TestLinksNoGitCode(t *testing.T) {
	dependencies := scripttest.MustExec(t, "", "go", "list", "-deps", "-buildvcs=false", ".")
	if strings.Contains(dependencies, "go-git") || strings.Contains(dependencies, "gitnova/internal/git") {
		t.Errorf("the binary links git code:\n%s", dependencies)
	}
}
