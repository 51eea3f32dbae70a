package bustest

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

const (
	password         = "correct-horse"
	credentialHelper = "!f() { echo username=ada; echo password=" + password + "; }; f"
)

// A server serves a bus at scheme://address/path. Its clients need settings.
type server struct {
	scheme, address, path string
	settings              []string
}

func (s server) formatURL(address string) string { return s.scheme + "://" + address + s.path }

// join creates a checkout that uses the server.
func (s server) join(b *bus, name string) *checkout {
	return b.join(name, append([]string{"remote.origin.url", s.formatURL(s.address)}, s.settings...)...)
}

var servers = map[string]func(*bus) server{
	"ssh": func(b *bus) server {
		sshd := startSSH(b.t)
		return server{"ssh", sshd.Address, b.directory, []string{"core.sshCommand", sshd.Command}}
	},
	"https": startHTTPS,
}

func startSSH(t *testing.T) *loopback.SSH {
	scripttest.RequireProgram(t, "ssh")
	scripttest.RequireProgram(t, "ssh-keygen")
	scripttest.RequireProgram(t, loopback.FindSSHD())
	sshd, err := loopback.StartSSH(t.TempDir())
	scripttest.RequireNoError(t, err)
	t.Cleanup(sshd.Close)
	// The default post-quantum key exchange takes most of the CPU time of a connection.
	sshd.Command += " -o KexAlgorithms=curve25519-sha256"
	return sshd
}

func startHTTPS(b *bus) server {
	web := httptest.NewUnstartedServer(loopback.WithPassword("ada", password, loopback.NewGitHandler(filepath.Dir(b.directory))))
	web.Config.ErrorLog = loopback.NewDiscardLogger()
	web.StartTLS()
	b.t.Cleanup(web.Close)
	caFile := filepath.Join(b.t.TempDir(), "ca.pem")
	scripttest.RequireNoError(b.t, loopback.WriteCACertificate(web, caFile))
	return server{"https", web.Listener.Addr().String(), "/bus.git", []string{"http.sslCAInfo", caFile, "credential.helper", credentialHelper}}
}

// exchangeNotes runs every verb that uses the remote. It leaves the notes
// "question", "crossing" and "answer".
func exchangeNotes(t *testing.T, ada, bo *checkout) {
	id := ada.send("Bo", "question")
	bo.send("Ada", "crossing") // from an outdated checkout
	assertContains(t, bo.mustRun("inbox", "--advance"), "INBOX NOTE id="+id)
	assertContains(t, bo.mustRun("receipt", "--note", id), "pushed=true")
	assertContains(t, bo.mustRun("reply", id, "--subject", "answer", "-m", "Is that all?"), "pushed=true")
	assertContains(t, ada.mustRun("wait", "--timeout", "5m", "--advance"), "WAIT OK new=2")
	bo.mustRun("sync")
	ada.assertCleanCheckout()
	bo.assertCleanCheckout()
}

func TestConversation(t *testing.T) {
	t.Parallel()
	for name, start := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBus(t, "Ada", "Bo")
			s := start(b)
			ada := s.join(b, "Ada")
			exchangeNotes(t, ada, s.join(b, "Bo"))

			b.setPreReceiveHook("echo closed for the night >&2; exit 1")
			ada.mustFail("closed for the night", buildSendArgs("Bo", "late")...)
			b.assertNotes("question", "crossing", "answer")
		})
	}
}

func TestSSHUsesTheUsersSettingsAndOneConnection(t *testing.T) {
	t.Parallel()
	b, sshd := newBus(t, "Ada", "Bo"), startSSH(t)
	ada := b.join("Ada", "remote.origin.url", "bus:"+b.directory, "core.sshCommand", sshd.Command)
	if ada.send("Bo", "alias"); sshd.Connections.Load() != 1 {
		t.Errorf("a send opened %d connections", sshd.Connections.Load())
	}

	sshd.Drop.Store(2) // as sshd does past MaxStartups
	ada.send("Bo", "busy")

	included := filepath.Join(t.TempDir(), "included")
	scripttest.RequireNoError(t, os.WriteFile(included, []byte("[url \"behind-jump:\"]\n\tpushInsteadOf = bus:\n"), 0o666))
	ada.setConfig("includeIf.onbranch:main.path", included)
	sshd.Connections.Store(0)
	if ada.send("Bo", "jump"); sshd.Connections.Load() != 2 {
		t.Errorf("a send through a jump host opened %d connections", sshd.Connections.Load())
	}

	scripttest.RequireNoError(t, os.Remove(sshd.Key))
	sshd.Connections.Store(0)
	if ada.mustFail("Permission denied", buildSendArgs("Bo", "keyless")...); sshd.Connections.Load() != 1 {
		t.Errorf("a refused login was tried %d times", sshd.Connections.Load())
	}
	b.assertNotes("alias", "busy", "jump")
}

func TestURLPasswordIsNeverPrintedOrStored(t *testing.T) {
	t.Parallel()
	b := newBus(t, "Ada", "Bo")
	s := startHTTPS(b)
	ada := s.join(b, "Ada")
	ada.setConfig("credential.helper", "", "remote.origin.url", s.formatURL("ada:"+password+"@"+s.address))
	output := ada.mustRun(buildSendArgs("Bo", "first")...) + ada.mustRun("join", "--as", "Ada", "--receipt-max-words", "5")
	b.setPreReceiveHook("echo " + password + " >&2; exit 1")
	output += ada.mustFail("***", buildSendArgs("Bo", "second", "--json")...)
	ada.setConfig("remote.origin.url", s.formatURL("ada:"+password+"-old@"+s.address))
	output += ada.mustFail("did not accept", "sync")
	if strings.Contains(output, password) {
		t.Errorf("the password shows in:\n%s", output)
	}
	if files := scripttest.MustExec(t, ada.directory, "grep", "-rl", password, "."); files != "./.git/config" {
		t.Errorf("the password is in %s", files)
	}
}

func TestPushesGoToThePushURL(t *testing.T) {
	t.Parallel()
	b, replica := newBus(t, "Ada", "Bo"), filepath.Join(t.TempDir(), "copy.git")
	runGit(t, b.directory, "clone", "-q", "--bare", ".", replica)
	ada := b.join("Ada", "remote.origin.url", replica, "remote.origin.pushurl", b.directory)
	ada.send("Bo", "one")
	b.join("Bo").send("Ada", "two")
	ada.mustRun("sync")
	ada.send("Bo", "three")
	b.assertNotes("one", "two", "three")
	(&bus{t: t, directory: replica}).assertNotes()
}

func TestAdditionalPushURLsAreMirrors(t *testing.T) {
	t.Parallel()
	b, mirror := newBus(t, "Ada", "Bo"), &bus{t: t, directory: filepath.Join(t.TempDir(), "mirror.git")}
	ada, bo := b.join("Ada", "remote.origin.pushurl", mirror.directory), b.join("Bo")
	runGit(t, ada.directory, "remote", "set-url", "--add", "--push", "origin", b.directory)
	assertContains(t, ada.mustRun(buildSendArgs("Bo", "one")...), "a mirror of origin was not updated: "+mirror.directory)

	runGit(t, b.directory, "init", "-q", "--bare", mirror.directory)
	ada.send("Bo", "two")
	mirror.assertNotes("one", "two")

	// A merge commit and another writer's commits also reach the mirror.
	runGit(t, bo.directory, "commit", "-q", "--allow-empty", "-m", "By hand")
	runGit(t, bo.directory, "pull", "-q", "--no-rebase", "--no-edit")
	runGit(t, bo.directory, "push", "-q")
	bo.send("Ada", "three")
	ada.send("Bo", "four")
	mirror.assertNotes("one", "two", "three", "four")

	bo.mustRun("sync")
	bo.setConfig("remote.origin.url", mirror.directory)
	bo.send("Ada", "astray")
	assertContains(t, ada.mustRun(buildSendArgs("Bo", "five")...), "commits that the remote lacks")
	mirror.assertNotes("one", "two", "three", "four", "astray")
	b.assertNotes("one", "two", "three", "four", "five")
}
