package bustest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gitnova/gitbus"
	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

// A project is a code repository with a project bus, and one worktree for each participant.
type project struct {
	agents []*checkout
	store  *bus
	// remote and forge are nil for a local bus.
	remote *bus
	forge  *loopback.Forge
}

// outsiderName is the participant who has no worktree in the project.
const outsiderName = "Outsider"

func formatAgentName(index int) string { return fmt.Sprint("Agent", index) }

// newProject creates a project bus on the branch main. If forgeOptions is not nil, the bus has a remote.
func newProject(t *testing.T, agentCount int, forgeOptions *loopback.ForgeOptions) *project {
	root := t.TempDir()
	code := &checkout{t: t, directory: filepath.Join(root, "code")}
	runGit(t, root, "init", "-q", "--template=", code.directory)
	runGit(t, code.directory, "commit", "-q", "--allow-empty", "-m", "Start the project")
	p := &project{store: &bus{t: t, directory: filepath.Join(code.directory, ".git", "nova-bus.git")}}
	args := []string{"init", "--project", "--branch", "main", outsiderName + "=outsider@example.com"}
	for index := range agentCount {
		args = append(args, fmt.Sprintf("%s=agent%d@example.com", formatAgentName(index), index))
	}
	if forgeOptions != nil {
		p.remote, p.forge = &bus{t: t, directory: filepath.Join(root, "bus.git")}, loopback.StartForge(root, *forgeOptions)
		t.Cleanup(p.forge.Close)
		runGit(t, root, "init", "-q", "--bare", "--template=", "-b", "main", p.remote.directory)
		args = append(args, "--remote", p.forge.URL+"/bus.git")
	}
	code.mustRun(args...)
	for index := range agentCount {
		agent := &checkout{t: t, directory: filepath.Join(root, formatAgentName(index))}
		runGit(t, code.directory, "worktree", "add", "-q", "--detach", agent.directory)
		agent.mustRun("join", "--as", formatAgentName(index), "--receipt-max-words", "2")
		p.agents = append(p.agents, agent)
	}
	return p
}

// assertNotes publishes everything, and checks the store and the remote.
func (p *project) assertNotes(subjects ...string) {
	p.store.t.Helper()
	if p.remote != nil {
		p.agents[0].mustRun("sync")
		p.remote.assertNotes(subjects...)
	}
	p.store.assertNotes(subjects...)
}

func (p *project) installGuard() {
	runGit(p.store.t, p.remote.directory, "config", "nova.guard.kind", "bus")
	runGit(p.store.t, p.remote.directory, "config", "nova.guard.branch", "main")
	p.remote.setPreReceiveHook("exec " + scripttest.Must(exec.LookPath(busProgram)) + " pre-receive")
}

// A waiter is a running wait.
type waiter struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdout *bufio.Reader
}

// startWait returns after the wait has printed its first line.
func (c *checkout) startWait(args ...string) *waiter {
	w := &waiter{t: c.t, cmd: c.newCommand(append([]string{"wait", "--advance", "--timeout", "2m"}, args...)...)}
	w.stdout = bufio.NewReader(scripttest.Must(w.cmd.StdoutPipe()))
	w.cmd.Stderr = w.cmd.Stdout
	scripttest.RequireNoError(c.t, w.cmd.Start())
	assertContains(c.t, scripttest.Must(w.stdout.ReadString('\n')), "WAIT as=")
	return w
}

// assertListed checks that the wait ends with a listing of subject.
func (w *waiter) assertListed(subject string) {
	w.t.Helper()
	output := string(scripttest.Must(io.ReadAll(w.stdout)))
	if err := w.cmd.Wait(); err != nil || !strings.Contains(output, ": "+subject+"\n") {
		w.t.Fatalf("expected a listing of %s, actual: %v\n%s", subject, err, output)
	}
}

func TestProjectWaiterListsLocalNoteAfterRefsArePacked(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, nil)
	reader := p.agents[1].startWait()
	runGit(t, p.store.directory, "pack-refs", "--all")
	p.agents[0].mustRun(buildSendArgs("Agent1", "local")...)
	reader.assertListed("local")
}

func TestProjectWaiterListsLocalNoteWhileRemoteStalls(t *testing.T) {
	t.Parallel()
	p := newProject(t, 2, &loopback.ForgeOptions{})
	stalled := scripttest.Must(loopback.StartInetd("sleep", "600"))
	defer stalled.Close()
	// Only the waiter's requests go to the server that never responds.
	runGit(t, p.agents[1].directory, "config", "extensions.worktreeConfig", "true")
	runGit(t, p.agents[1].directory, "config", "--worktree", "url.http://"+stalled.Address+".insteadOf", p.forge.URL)
	reader := p.agents[1].startWait("--git-timeout", "600")
	for deadline := time.Now().Add(time.Minute); stalled.Connections.Load() == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the waiter did not poll")
		}
	}
	p.agents[0].send("Agent1", "local")
	reader.assertListed("local")
}

func TestProjectWaitersSharePollsAndSurviveAKilledOne(t *testing.T) {
	t.Parallel()
	const agentCount, interval = 6, 200 * time.Millisecond
	p := newProject(t, agentCount, &loopback.ForgeOptions{})
	outsider := p.remote.join(outsiderName)
	// Measure the requests of one poll, which depend on the protocol version.
	p.forge.RequestCount.Store(0)
	p.agents[0].mustRun("wait", "--timeout", "1ms")
	requestsPerPoll := p.forge.RequestCount.Swap(0)

	startedAt := time.Now()
	var waiters []*waiter
	for _, agent := range p.agents {
		waiters = append(waiters, agent.startWait("--interval", interval.String()))
	}
	time.Sleep(10 * interval)
	// Each waiter polls once when it starts.
	if actual, limit := p.forge.RequestCount.Load(), (agentCount+1+int64(time.Since(startedAt)/interval))*requestsPerPoll; actual > limit {
		t.Errorf("%d waiters made %d requests, expected at most %d", agentCount, actual, limit)
	}
	for _, killed := range waiters[1:] {
		scripttest.RequireNoError(t, killed.cmd.Process.Kill())
		_ = killed.cmd.Wait() // reports the signal
	}
	outsider.send("Agent0", "remote")
	waiters[0].assertListed("remote")
}

func TestProjectRejectedCommitDoesNotAffectOthers(t *testing.T) {
	t.Parallel()
	p := newProject(t, 5, &loopback.ForgeOptions{PushTime: 100 * time.Millisecond})
	p.remote.setPreReceiveHook(`read old new ref; if git grep -q '^Subject: forbidden' "$new"; then echo 'forbidden subject'; exit 1; fi`)
	var subjects []string
	for round := range selectCount(3, 1) {
		var rejectedOutput string
		var rejectedCode int
		var senders sync.WaitGroup
		senders.Go(func() {
			rejectedOutput, rejectedCode = p.agents[0].run(buildSendArgs(outsiderName, fmt.Sprint("forbidden", round))...)
		})
		for index, agent := range p.agents[1:] {
			subject := fmt.Sprint("allowed", round, "-", index)
			subjects = append(subjects, subject)
			senders.Go(func() {
				if output, code := agent.run(buildSendArgs(outsiderName, subject)...); code != 0 || !sentLine.MatchString(output) {
					t.Errorf("send %s: exit code %d\n%s", subject, code, output)
				}
			})
		}
		if senders.Wait(); rejectedCode != 1 || !strings.Contains(rejectedOutput, "SEND KEPT") || !strings.Contains(rejectedOutput, "forbidden subject") {
			t.Errorf("the rejected send: exit code %d, expected 1, SEND KEPT and the hook's output:\n%s", rejectedCode, rejectedOutput)
		}
	}
	p.remote.assertNotes(subjects...)
	p.store.assertNotes(subjects...)
	if refs := runGit(t, p.store.directory, "for-each-ref", "--format=%(refname)", "refs/nova/refused"); len(strings.Fields(refs)) != selectCount(3, 1) {
		t.Errorf("expected one ref for each rejected commit, actual:\n%s", refs)
	}
}

// A commit that another agent rebases must keep a signature by its author's key.
func TestProjectSignedCommitsPassTheHookAfterRebase(t *testing.T) {
	t.Parallel()
	scripttest.RequireProgram(t, "ssh-keygen")
	p := newProject(t, 3, &loopback.ForgeOptions{PushTime: 50 * time.Millisecond})
	outsider := p.remote.join(outsiderName)
	runGit(t, p.agents[0].directory, "config", "extensions.worktreeConfig", "true")
	var signers strings.Builder
	for index, c := range append([]*checkout{outsider}, p.agents...) {
		key, email, scope := filepath.Join(t.TempDir(), "key"), fmt.Sprintf("agent%d@example.com", index-1), "--worktree"
		if c == outsider {
			email, scope = "outsider@example.com", "--local"
		}
		scripttest.MustExec(t, c.directory, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key)
		signers.WriteString(email + " " + scripttest.MustReadFile(t, key+".pub"))
		for name, value := range map[string]string{"commit.gpgsign": "true", "gpg.format": "ssh", "user.signingKey": key} {
			runGit(t, c.directory, "config", scope, name, value)
		}
	}
	scripttest.MustWriteFile(t, filepath.Join(outsider.directory, "allowed_signers"), signers.String())
	runGit(t, outsider.directory, "config", "-f", ".novaconfig", "--add", "bus.keeper", "outsider@example.com")
	runGit(t, outsider.directory, "add", ".")
	runGit(t, outsider.directory, "commit", "-qm", "Require signatures", "--author", "Outsider <outsider@example.com>")
	runGit(t, outsider.directory, "push", "-q")
	p.installGuard()

	p.agents[1].mustRun(buildSendArgs("Agent0", "pending", "--no-push")...)
	outsider.send("Agent0", "first")
	p.agents[0].send("Agent1", "rebasing")
	subjects := sendConcurrently(t, "Agent0", append([]*checkout{outsider}, p.agents...), 2)
	p.agents[0].mustRun("inbox", "--advance")
	p.assertNotes(append(subjects, "pending", "first", "rebasing")...)
}

func TestWatchReportsEachChangeUntilCanceled(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1, nil)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	callCount := 0
	_, err := scripttest.Must(gitbus.Open(p.store.directory)).Watch(ctx, gitbus.WatchOptions{Timeout: time.Minute}, func(watched gitbus.Watched) (bool, error) {
		if expected := runGit(t, p.store.directory, "rev-parse", "HEAD"); watched.Commit != expected {
			t.Errorf("call %d has commit %s, expected %s", callCount, watched.Commit, expected)
		}
		if callCount++; callCount == 3 {
			cancel()
		} else { // a change during a call must cause another call
			p.agents[0].mustRun(buildSendArgs(outsiderName, fmt.Sprint("change", callCount))...)
		}
		return false, nil
	})
	if callCount != 3 || !errors.Is(err, context.Canceled) {
		t.Errorf("Watch returned %v after %d calls, expected context.Canceled after 3", err, callCount)
	}
}
