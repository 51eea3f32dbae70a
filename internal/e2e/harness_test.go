package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

func TestHarnessHooks(t *testing.T) {
	for name, args := range map[string][]string{"claude": {"-p", scriptMarker}, "codex": {"exec", "-s", "workspace-write", scriptMarker}} {
		t.Run(name, func(t *testing.T) {
			project := createTeamProject(t)
			worktree := filepath.Join(filepath.Dir(project), name)
			newEditStep := func(file string, beforeResponse func()) modelStep {
				if name == "codex" {
					return modelStep{"apply_patch", "*** Begin Patch\n*** Add File: " + file + "\n+text\n*** End Patch", beforeResponse}
				}
				return modelStep{"Write", `{"content":"text","file_path":` + quoteJSON(filepath.Join(worktree, file)) + `}`, beforeResponse}
			}
			sendNote := func() {
				scripttest.MustShell(t, project, "git nova-bus send --to "+name+" --subject PRIVATE -m PRIVATE")
			}
			a := newAgent(t, project, name, newEditStep("held.txt", nil), newEditStep("free.txt", sendNote))
			a.runHeadless(args...)

			a.waitForRequest(t, 0, "you are "+name)
			a.waitForRequest(t, 1, "is reserved by Ada until")
			a.waitForRequest(t, 2, "1 new note(s) from Ada.")
			a.waitForRequest(t, 3, "may need an answer")
			if a.countRequests() != 4 || strings.Contains(a.requests[3], "PRIVATE") {
				t.Errorf("got %d requests, expected 4 without the text of a note or a reason", a.countRequests())
			}
			scripttest.MustReadFile(t, worktree, "free.txt")
			if _, err := os.Stat(filepath.Join(worktree, "held.txt")); err == nil {
				t.Error("the reserved file was written")
			}
		})
	}
}

// Ada wakes Claude Code, whose question wakes Codex, whose answer wakes Claude Code again.
func TestHarnessesWakeEachOther(t *testing.T) {
	project := createTeamProject(t)
	scripttest.RequireProgram(t, "tmux")
	// The delay lets the recipient become idle, so that only a waker can deliver the note.
	waitUntilIdle := func() { time.Sleep(4 * time.Second) }
	readInbox, endTurn := modelStep{tool: "read_inbox", input: "{}"}, modelStep{}
	claude := newAgent(t, project, "claude", endTurn,
		readInbox, modelStep{tool: "send_note", input: `{"to":["codex"],"subject":"port","body":"Which port is free?"}`}, endTurn,
		readInbox, modelStep{tool: "send_note", input: `{"to":["codex"],"subject":"port","body":"Received, thanks."}`}, endTurn)
	codex := newAgent(t, project, "codex", endTurn,
		readInbox, modelStep{"send_note", `{"to":["claude"],"subject":"port","body":"Port 8417 is free."}`, waitUntilIdle}, endTurn)
	claude.startInteractive(scriptMarker)
	codex.startInteractive("--no-daemon", "-s", "workspace-write", "-m", "mock", scriptMarker)
	claude.waitForRequest(t, 0, "you are claude")
	codex.waitForRequest(t, 0, "you are codex")
	waitUntilIdle()

	scripttest.MustShell(t, project, "git nova-bus send --to claude --subject task -m 'Please ask for a port.'")
	claude.waitForRequest(t, 1, "from Ada may need an answer")
	claude.waitForRequest(t, 2, "Please ask for a port.")
	codex.waitForRequest(t, 1, "from claude may need an answer")
	codex.waitForRequest(t, 2, "Which port is free?")
	claude.waitForRequest(t, 4, "from codex may need an answer")
	claude.waitForRequest(t, 5, "Port 8417 is free.")
	claude.waitForRequest(t, 6, "Received, thanks.")

	scripttest.MustShell(t, project, "git nova-bus send --to claude,codex --fyi --subject news -m 'The build is green.'")
	time.Sleep(15 * time.Second) // Codex polls its queue every 10 seconds
	if claude.countRequests() != 7 || codex.countRequests() != 4 {
		t.Errorf("got %d and %d requests, expected 7 and 4: an acknowledgement or an FYI note started a turn", claude.countRequests(), codex.countRequests())
	}
}

func TestHarnessWakesBeforeFirstPrompt(t *testing.T) {
	project := createTeamProject(t)
	scripttest.RequireProgram(t, "tmux")
	claude := newAgent(t, project, "claude")
	scripttest.MustWriteFile(t, filepath.Join(claude.worktree, "CLAUDE.md"), scriptMarker)
	claude.startInteractive("--verbose")
	scripttest.MustShell(t, project, "git nova-bus send --to claude --subject task -m 'Please start.'")
	claude.waitForRequest(t, 0, "from Ada may need an answer")
}
