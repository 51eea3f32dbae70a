package bustest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

func TestSSHMasterIsSharedAndEndsWithTheProcess(t *testing.T) {
	t.Parallel()
	b, sshd := newBus(t, "Ada", "Bo"), startSSH(t)
	ada, bo := b.join("Ada", "remote.origin.url", "bus:"+b.directory, "core.sshCommand", sshd.Command), b.join("Bo")
	ada.send("Bo", "first")
	bo.send("Bo", "second")
	sshd.Connections.Store(0)
	if ada.send("Bo", "behind"); sshd.Connections.Load() != 1 {
		t.Errorf("a fetch and a push opened %d connections, expected 1", sshd.Connections.Load())
	}

	// t.TempDir may exceed the length limit of a socket path.
	tempDirectory, err := os.MkdirTemp("", "")
	scripttest.RequireNoError(t, err)
	defer os.RemoveAll(tempDirectory)
	pollLog := filepath.Join(tempDirectory, "polls")
	ada.setConfig("remote.origin.uploadpack", "echo $GIT_PROTOCOL >>'"+pollLog+"'; git upload-pack")
	waitUntil := func(description string, condition func() bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("timeout waiting for " + description)
			}
		}
	}
	countSockets := func() int {
		sockets, _ := filepath.Glob(filepath.Join(tempDirectory, "git-nova-ssh-*", "*"))
		return len(sockets)
	}
	sshd.Connections.Store(0)
	// The interval exceeds the time for which an unused master persists.
	waiter := ada.newCommand("wait", "--timeout", "5m", "--interval", "2s")
	waiter.Env = append(waiter.Environ(), "TMPDIR="+tempDirectory)
	scripttest.RequireNoError(t, waiter.Start())
	waitUntil("3 polls with protocol version 2", func() bool {
		polls, _ := os.ReadFile(pollLog)
		return strings.Count(string(polls), "version=2") >= 3
	})
	if sshd.Connections.Load() != 1 || countSockets() != 1 {
		t.Errorf("3 polls used %d connections and %d control sockets, expected 1 of each", sshd.Connections.Load(), countSockets())
	}
	scripttest.RequireNoError(t, waiter.Process.Kill())
	_ = waiter.Wait() // it reports the signal
	waitUntil("the master to exit", func() bool { return countSockets() == 0 })

	// A remote command that hangs would keep the master's channel open.
	ada.setConfig("remote.origin.uploadpack", "while [ -d '"+tempDirectory+"' ]; do sleep 1; done; :")
	puller := ada.newCommand("sync", "--git-timeout", "3")
	puller.Env = append(puller.Environ(), "TMPDIR="+tempDirectory)
	bo.send("Bo", "third")
	output, _ := puller.CombinedOutput()
	assertContains(t, string(output), "timed out")
	waitUntil("the master to exit after a timeout", func() bool { return countSockets() == 0 })
}

func TestUsersControlPathIsNotOverridden(t *testing.T) {
	t.Parallel()
	b, sshd := newBus(t, "Ada", "Bo"), startSSH(t)
	settings, err := os.OpenFile(filepath.Join(filepath.Dir(sshd.Key), "ssh_config"), os.O_APPEND|os.O_WRONLY, 0)
	scripttest.RequireNoError(t, err)
	_, err = settings.WriteString("\tControlPath /nonexistent/socket\n")
	scripttest.RequireNoError(t, err)
	scripttest.RequireNoError(t, settings.Close())
	ada, bo := b.join("Ada", "remote.origin.url", "bus:"+b.directory, "core.sshCommand", sshd.Command), b.join("Bo")
	ada.send("Bo", "first")
	bo.send("Ada", "second")
	sshd.Connections.Store(0)
	if ada.send("Bo", "behind"); sshd.Connections.Load() != 2 {
		t.Errorf("a fetch and a push opened %d connections, expected 2, because the user's master is not running", sshd.Connections.Load())
	}
}
