//go:build unix

package bustest

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

const giteaSettings = `RUN_MODE = prod
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
DOMAIN = 127.0.0.1
LOCAL_ROOT_URL = https://127.0.0.1:%[2]s/
CERT_FILE = %[1]s/certificate.pem
KEY_FILE = %[1]s/key.pem
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = %[3]s
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`

func findFreePort(t *testing.T) string {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	scripttest.RequireNoError(t, err)
	defer socket.Close()
	_, port, _ := net.SplitHostPort(socket.Addr().String())
	return port
}

// A gitea is a running Gitea in which ada and bo have accounts.
type gitea struct {
	t                               *testing.T
	directory, web, sshPort, caFile string
	client                          *http.Client
}

func startGitea(t *testing.T, program string) *gitea {
	directory, err := os.MkdirTemp("", "nova-gitea-") // Gitea's account cannot enter t.TempDir
	scripttest.RequireNoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(directory) })
	certificateSource, webPort := httptest.NewTLSServer(nil), findFreePort(t)
	certificateSource.Close()
	g := &gitea{t: t, directory: directory, web: "https://127.0.0.1:" + webPort, sshPort: findFreePort(t), caFile: filepath.Join(directory, "certificate.pem"), client: certificateSource.Client()}
	key, err := x509.MarshalPKCS8PrivateKey(certificateSource.TLS.Certificates[0].PrivateKey)
	scripttest.RequireNoError(t, err)
	scripttest.RequireNoError(t, loopback.WriteCACertificate(certificateSource, g.caFile))
	scripttest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	scripttest.RequireNoError(t, os.WriteFile(filepath.Join(directory, "app.ini"), fmt.Appendf(nil, giteaSettings, directory, webPort, g.sshPort), 0o600))

	var account *syscall.Credential
	if os.Geteuid() == 0 { // Gitea does not run as root
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		for _, name := range []string{".", "certificate.pem", "key.pem", "app.ini"} {
			scripttest.RequireNoError(t, os.Chown(filepath.Join(directory, name), nobody, nobody))
		}
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, append([]string{"--work-path", directory, "--config", filepath.Join(directory, "app.ini")}, args...)...)
		cmd.Dir, cmd.Env = directory, []string{"HOME=" + directory, "PATH=" + directory + ":" + os.Getenv("PATH")}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
		return cmd
	}
	create := func(name string) []string {
		return []string{"admin", "user", "create", "--username", name, "--password", password, "--email", name + "@example.com", "--must-change-password=false"}
	}
	for _, args := range [][]string{{"migrate"}, create("ada"), create("bo")} {
		if output, err := command(args...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args[0], err, output)
		}
	}
	server := command("web")
	scripttest.RequireNoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	return g
}

// installHook adds the pre-receive hook beside Gitea's, with Gitea's account as the pusher.
func (g *gitea) installHook(name string) {
	repo := filepath.Join(g.directory, "data", "gitea-repositories", name)
	scripttest.MustExec(g.t, "", "install", scripttest.RequireProgram(g.t, busProgram), g.directory)
	scripttest.MustExec(g.t, "", "install", filepath.Join(scripttest.Root(), "hooks", "pre-receive"), filepath.Join(repo, "hooks", "pre-receive.d", "nova"))
	for key, value := range map[string]string{"nova.guard.kind": "bus", "nova.guard.branch": "main", "nova.bus.pusherEnv": "GITEA_PUSHER_NAME"} {
		runGit(g.t, "", "config", "--file", filepath.Join(repo, "config"), key, value)
	}
}

// callAPI sends an API request as user, retrying until Gitea listens.
func (g *gitea) callAPI(user, method, path, body string) {
	for deadline := time.Now().Add(testTimeout); ; time.Sleep(100 * time.Millisecond) {
		request, err := http.NewRequestWithContext(g.t.Context(), method, g.web+"/api/v1"+path, strings.NewReader(body))
		scripttest.RequireNoError(g.t, err)
		request.SetBasicAuth(user, password)
		request.Header.Set("Content-Type", "application/json")
		response, err := g.client.Do(request)
		if err == nil {
			if _ = response.Body.Close(); response.StatusCode/100 != 2 {
				g.t.Fatalf("%s: %s", path, response.Status)
			}
			return
		} else if time.Now().After(deadline) {
			g.t.Fatal(err)
		}
	}
}

// TestGitea runs only when NOVA_TEST_GITEA names the gitea program. CI skips it.
func TestGitea(t *testing.T) {
	program := os.Getenv("NOVA_TEST_GITEA")
	if program == "" {
		t.Skip("set NOVA_TEST_GITEA to the gitea program")
	}
	g, b := startGitea(t, program), newBus(t, "Ada", "Bo")
	joinOverSSH := func(name, user, keysPath string) *checkout {
		keys := startSSH(t)
		key, err := os.ReadFile(keys.Key + ".pub")
		scripttest.RequireNoError(t, err)
		g.callAPI(user, http.MethodPost, keysPath, fmt.Sprintf(`{"title": "bus", "key": %q}`, bytes.TrimSpace(key)))
		return b.join(name, "remote.origin.url", "ssh://git@127.0.0.1:"+g.sshPort+"/ada/bus.git",
			"core.sshCommand", keys.Command+" -o HostKeyAlias=gitea -o StrictHostKeyChecking=accept-new")
	}
	g.callAPI("ada", http.MethodPost, "/user/repos", `{"name": "bus", "private": true}`)
	g.callAPI("ada", http.MethodPut, "/repos/ada/bus/collaborators/bo", `{"permission": "write"}`)
	g.installHook("ada/bus.git")

	ada := b.join("Ada", "remote.origin.url", g.web+"/ada/bus.git", "http.sslCAInfo", g.caFile, "credential.helper", credentialHelper)
	bo := joinOverSSH("Bo", "bo", "/user/keys")
	runGit(t, ada.directory, "push", "-q", "origin", "main")
	exchangeNotes(t, ada, bo)
	raced := sendConcurrently(t, "Ada", []*checkout{ada, bo}, 3)

	ada.mustFail(`the account "ada" is ada@example.com`, buildSendArgs("Ada", "mistaken", "--as", "Bo")...)
	bo.mustFail(`the account "bo" is bo@example.com`, buildSendArgs("Bo", "mistaken", "--as", "Ada")...)
	// Gitea names the repository's owner as the pusher of a deploy key.
	joinOverSSH("Bo", "ada", "/repos/ada/bus/keys").mustFail(`the account "ada" is ada@example.com`, buildSendArgs("Ada", "deployed")...)

	g.callAPI("ada", http.MethodPost, "/repos/ada/bus/branch_protections", `{"rule_name": "main"}`)
	ada.mustFail("protected branch", buildSendArgs("Bo", "late")...)
	bo.mustFail("protected branch", buildSendArgs("Ada", "later")...)
	runGit(t, ada.directory, "fetch", "-q")
	runGit(t, ada.directory, "push", "-q", b.directory, "origin/main:main")
	b.assertNotes(append(raced, "question", "crossing", "answer")...)
}
