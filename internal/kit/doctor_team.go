package kit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/gitbus"
	"gitnova/hooks"
	"gitnova/internal/harness"
	"gitnova/internal/jsonutil"
)

func (teamProfile) checkFiles(d doctor, s Setup) {
	selected, _ := parseHarnesses(s.Harnesses) // an invalid Setup is not checked
	for _, h := range selected {
		for _, step := range d.planRegistration(h) {
			if step.Err == nil && step.Action != ActionUnchanged {
				d.addResult(StatusFailed, step.Path, "it lacks %s; %s", step.Reason, repairHint)
			} else {
				d.checkGeneratedFile(step)
			}
		}
		d.addResult(StatusUnknown, h.Name, "doctor cannot see or grant your approval: %s", harnessLayouts[h.Name].approval)
	}
}

// runSelfTests checks the bus, and tests the hooks of each harness and the MCP server in one temporary project.
func (teamProfile) runSelfTests(ctx context.Context, d doctor, s Setup) {
	d.checkProjectBus(ctx)
	selected, _ := parseHarnesses(s.Harnesses)
	d.runSelfTest(ctx, "live proof of the MCP server", "in a temporary project, "+serverProgram+" from PATH read a note", func(s sandbox) error {
		if err := s.createTeamProject(); err != nil {
			return err
		}
		var tests []func(doctor)
		for _, h := range selected {
			tests = append(tests, func(d doctor) {
				d.addTestResult("live proof of the "+h.Name+" hooks", "in a temporary project, they announced a note, denied a reserved path and blocked a stop once", s.testBusHooks(h))
			})
		}
		d.runChecks(tests...)
		return s.testServer() // comes last, because it marks the note as read
	})
}

func (d doctor) checkProjectBus(ctx context.Context) {
	bus, err := gitbus.Discover(d.Root)
	if err != nil {
		d.addResult(StatusFailed, busSubject, "%v; run init", err)
		return
	}
	if settings, err := bus.Settings(); err != nil {
		d.addResult(StatusFailed, busSubject, "%v", err)
	} else if settings.Name == "" {
		d.addResult(StatusInfo, busSubject, "this worktree has not joined; run git nova-bus join --as NAME")
	} else if inbox, err := bus.Inbox(ctx, gitbus.InboxOptions{Summary: true}); err != nil {
		d.addResult(StatusFailed, busSubject, "%v", err)
	} else {
		d.addResult(StatusOK, busSubject, "this worktree is %s, with %d open note(s)", inbox.Reader, inbox.CountOpen())
	}
}

// createTeamProject creates a bus on which Holder has reserved a path, and sent a note to this worktree.
func (s sandbox) createTeamProject() error {
	if err := os.MkdirAll(filepath.Join(s.dir, "work"), 0o700); err != nil {
		return err
	} else if _, err := s.runGit([]string{"init", "-q", "--template="}); err != nil {
		return err
	}
	return s.runTool(hooks.Bus, append(slices.Clone(teamTestCase.setupCommands),
		[]string{"join", "--as", "Reader"}, []string{"send", "--as", "Holder", "--to", "Reader", "--subject", "Proof", "-m", "Did this arrive?"}))
}

func (s sandbox) testBusHooks(h *harness.Harness) error {
	command := strings.Fields(busHookPrefix + h.Name)
	for _, call := range []struct {
		event    harness.Event
		expected string
	}{
		{harness.SessionStart, "you are Reader"}, {harness.AfterTool, "from Holder"}, {harness.BeforeEdit, "reserved by Holder"},
		{harness.Stop, "from Holder"}, {harness.Stop, ""},
	} {
		payload := jsonutil.NewBuilder(nil).String("hook_event_name", h.EventNames[call.event]).String("session_id", "proof-"+h.Name).
			Raw("tool_input", jsonutil.NewBuilder(nil).String("file_path", teamTestCase.badFile).End()).End()
		output, err := runCommand(s.ctx, filepath.Join(s.dir, "work"), s.env, string(payload), command[0], command[1:]...)
		if err != nil {
			return err
		} else if !strings.Contains(output, call.expected) || call.expected == "" && output != "" {
			return fmt.Errorf("%s printed %q, expected %q", h.EventNames[call.event], output, call.expected)
		}
	}
	return nil
}

const serverTestRequests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"doctor","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read_inbox","arguments":{}}}
`

func (s sandbox) testServer() error {
	server := exec.CommandContext(s.ctx, serverProgram)
	server.Dir, server.Env = filepath.Join(s.dir, "work"), s.env
	stdin, stdinErr := server.StdinPipe()
	stdout, stdoutErr := server.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, server.Start()); err != nil {
		return err
	}
	// The server exits at the end of its input, so that stays open until the response.
	defer func() { _, _ = stdin.Close(), server.Wait() }()
	if _, err := io.WriteString(stdin, serverTestRequests); err != nil {
		return err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if response, _ := jsonutil.ParseObject(lines.Bytes()); string(response.Get("id")) != "2" {
			continue
		} else if !strings.Contains(lines.Text(), "Did this arrive?") {
			return fmt.Errorf("read_inbox did not return the note: %.300s", lines.Text())
		}
		return nil
	}
	return errors.New(serverProgram + " exited without a response to read_inbox")
}
