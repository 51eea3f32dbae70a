//go:build unix

package bustest

import (
	"bufio"
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

const testTimeout = 2 * time.Minute

// runOnTerminal runs cmd on a new pseudo-terminal, and returns the terminal's output.
// dialogue alternates prompts and answers.
func runOnTerminal(t *testing.T, cmd *exec.Cmd, dialogue ...string) string {
	t.Helper()
	cmd.Env = append(cmd.Environ(), "GIT_TERMINAL_PROMPT=1")
	terminal, err := pty.Start(cmd)
	scripttest.RequireNoError(t, err)
	defer terminal.Close()
	defer time.AfterFunc(testTimeout, func() { _ = cmd.Process.Kill() }).Stop()
	var screenOutput strings.Builder
	for screen := bufio.NewReader(terminal); ; {
		character, err := screen.ReadByte()
		if err != nil {
			break
		}
		if screenOutput.WriteByte(character); len(dialogue) > 0 && strings.HasSuffix(screenOutput.String(), dialogue[0]) {
			_, _ = terminal.WriteString(dialogue[1] + "\n")
			dialogue = dialogue[2:]
		}
	}
	if _ = cmd.Wait(); len(dialogue) > 0 {
		t.Fatalf("no prompt ended with %q:\n%s", dialogue[0], &screenOutput)
	}
	return screenOutput.String()
}

// assertNoPrompt runs a send as an agent's harness does: it inherits a terminal
// and a display, but its standard streams are redirected.
func assertNoPrompt(t *testing.T, c *checkout, failure string) {
	t.Helper()
	directory := t.TempDir()
	askpass, log := filepath.Join(directory, "askpass"), filepath.Join(directory, "log")
	scripttest.RequireNoError(t, os.WriteFile(askpass, []byte("#!/bin/sh\necho asked >\"$0.ran\"\n"), 0o755))
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `"$@" </dev/null >"$0" 2>&1; true`, log, busProgram}, buildSendArgs("Bo", "unattended")...)...)
	cmd.Dir, cmd.Env = c.directory, append(os.Environ(), "SSH_ASKPASS="+askpass, "DISPLAY=:0")
	if screenOutput := runOnTerminal(t, cmd); screenOutput != "" {
		t.Errorf("the terminal showed %q", screenOutput)
	}
	if _, err := os.Stat(askpass + ".ran"); err == nil {
		t.Error("the askpass program ran")
	}
	output, err := os.ReadFile(log)
	scripttest.RequireNoError(t, err)
	assertContains(t, string(output), failure)
}

func TestSSHPromptsOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	b, sshd := newBus(t, "Ada", "Bo"), startSSH(t)
	scripttest.MustExec(t, "", "ssh-keygen", "-q", "-p", "-a", "1", "-P", "", "-N", password, "-f", sshd.Key)
	ada := b.join("Ada", "remote.origin.url", "bus:"+b.directory, "core.sshCommand", sshd.Command)
	assertNoPrompt(t, ada, "Permission denied")
	assertContains(t, runOnTerminal(t, ada.newCommand(buildSendArgs("Bo", "attended")...), "': ", password), "SEND OK")
	b.assertNotes("attended")
}

func TestGitCredentialPromptsOnlyOnATerminalAndOnce(t *testing.T) {
	t.Parallel()
	b := newBus(t, "Ada", "Bo")
	ada := startHTTPS(b).join(b, "Ada")
	ada.setConfig("credential.helper", "")
	b.join("Bo").send("Ada", "ahead") // so that Ada needs two connections
	assertNoPrompt(t, ada, "requires a password")
	assertContains(t, runOnTerminal(t, ada.newCommand(buildSendArgs("Bo", "attended")...), "': ", "ada", "': ", password), "SEND OK")
	b.assertNotes("ahead", "attended")
}

func TestSigningPromptsOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	b, key := newBus(t, "Ada", "Bo"), filepath.Join(t.TempDir(), "key")
	scripttest.MustExec(t, "", scripttest.RequireProgram(t, "ssh-keygen"), "-q", "-t", "ed25519", "-a", "1", "-N", password, "-f", key)
	ada := b.join("Ada", "commit.gpgsign", "true", "gpg.format", "ssh", "user.signingkey", key)
	assertNoPrompt(t, ada, "unlocked in its agent")
	assertContains(t, runOnTerminal(t, ada.newCommand(buildSendArgs("Bo", "attended")...), ": ", password), "SEND OK")
	b.assertNotes("attended")
}

// watchDescendants gives cmd a pipe that all its descendants inherit, and returns a
// function that waits for all of them to exit.
func watchDescendants(t *testing.T, cmd *exec.Cmd) (wait func()) {
	reader, writer, err := os.Pipe()
	scripttest.RequireNoError(t, err)
	cmd.ExtraFiles = []*os.File{writer}
	return func() {
		t.Helper()
		defer reader.Close()
		scripttest.RequireNoError(t, writer.Close())
		scripttest.RequireNoError(t, reader.SetReadDeadline(time.Now().Add(testTimeout)))
		if _, err := io.ReadAll(reader); err != nil {
			t.Fatalf("a child process is still running: %v", err)
		}
	}
}

func TestTimeoutTerminatesUnresponsivePeerAndDescendants(t *testing.T) {
	t.Parallel()
	const hangingCommand = `trap '' TERM HUP; (sleep 600; true) & wait; :`
	b := newBus(t, "Ada", "Bo")
	web := startHTTPS(b)
	for name, settings := range map[string][]string{
		"path":                {"remote.origin.receivepack", hangingCommand},
		"ssh":                 {"remote.origin.url", "bus:bus.git", "core.sshCommand", hangingCommand},
		"ssh on a terminal":   {"remote.origin.url", "bus:bus.git", "core.sshCommand", hangingCommand},
		"a credential helper": append(web.settings, "remote.origin.url", web.formatURL(web.address), "credential.helper", "!"+hangingCommand),
	} {
		cmd := b.join("Ada", settings...).newCommand(buildSendArgs("Bo", "stuck", "--git-timeout", "1")...)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wait := watchDescendants(t, cmd)
			if strings.HasSuffix(name, "terminal") {
				scripttest.RequireProgram(t, "ps")
				assertContains(t, runOnTerminal(t, cmd), "timed out after 1s")
			} else {
				output, _ := cmd.CombinedOutput()
				assertContains(t, string(output), "timed out after 1s")
			}
			wait()
		})
	}
}

func TestSSHExitsWhenParentIsKilled(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self"); err != nil {
		t.Skip("only Linux signals a child at its parent's death")
	}
	scripttest.RequireProgram(t, "ssh")
	connected, closed := make(chan struct{}), make(chan struct{})
	silent, err := loopback.Listen(func(_ context.Context, conn *net.TCPConn) {
		close(connected)
		_, _ = io.Copy(io.Discard, conn)
		close(closed)
	})
	scripttest.RequireNoError(t, err)
	defer silent.Close()
	cmd := newBus(t, "Ada", "Bo").join("Ada", "remote.origin.url", "ssh://"+silent.Address+"/bus.git", "core.sshCommand", "ssh -F none").newCommand("sync")
	scripttest.RequireNoError(t, cmd.Start())
	for _, event := range []chan struct{}{connected, closed} {
		select {
		case <-event:
			_ = cmd.Process.Signal(syscall.SIGKILL)
		case <-time.After(testTimeout):
			t.Fatal("ssh did not connect, or did not exit")
		}
	}
	_ = cmd.Wait()
}
