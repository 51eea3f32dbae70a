package e2e

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

// An agent is a real harness in its own worktree, with a private HOME and a scripted model.
type agent struct {
	*scriptedModel
	t                   *testing.T
	worktree, home, bin string
	env                 []string
}

// createTeamProject returns a project with the team profile, and the worktrees ../claude and ../codex.
func createTeamProject(t *testing.T) string {
	t.Helper()
	if os.Getenv("NOVA_TEST_HARNESSES") == "" {
		t.Skip("set NOVA_TEST_HARNESSES to a node_modules directory with Claude Code and Codex")
	}
	root := t.TempDir()
	scripttest.MustShell(t, root, `git init -q project; cd project; git nova-kit init --profile team; git add .; git commit -qm Start
		git nova-bus join --as Ada; git nova-bus reserve held.txt --reason PRIVATE
		for name in claude codex; do git worktree add -q ../$name; git -C ../$name nova-bus join --as $name; done`)
	return filepath.Join(root, "project")
}

func newAgent(t *testing.T, project, name string, steps ...modelStep) *agent {
	t.Helper()
	pattern := map[string]string{"claude": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/bin/codex"}[name]
	binaries := scripttest.Must(filepath.Glob(filepath.Join(os.Getenv("NOVA_TEST_HARNESSES"), pattern)))
	if len(binaries) == 0 {
		t.Fatalf("NOVA_TEST_HARNESSES has no %s", pattern)
	}
	home := scripttest.Must(os.MkdirTemp("", "nova-home-")) //nolint:usetesting // t.TempDir is too long for a socket's path
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	a := &agent{scriptedModel: startModel(t, steps...), t: t, worktree: filepath.Join(filepath.Dir(project), name), home: home, bin: binaries[0]}
	a.env = []string{"HOME=" + home, "TMPDIR=" + t.TempDir(), "TERM=xterm", "PATH=" + filepath.Dir(a.bin) + ":" + os.Getenv("PATH")}
	if name == "claude" {
		a.configureClaude(project)
	} else {
		a.configureCodex(project)
	}
	return a
}

// configureClaude grants the approvals that a user would.
func (a *agent) configureClaude(project string) {
	a.env = append(a.env, "ANTHROPIC_BASE_URL="+a.url, "ANTHROPIC_API_KEY=mock", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1")
	scripttest.MustWriteFile(a.t, filepath.Join(a.home, ".claude.json"), fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["mock"]},
		"projects":{%q:{"hasTrustDialogAccepted":true},%q:{"hasTrustDialogAccepted":true}}}`, project, a.worktree))
	scripttest.MustWriteFile(a.t, filepath.Join(a.home, ".claude", "settings.json"),
		`{"enabledMcpjsonServers":["nova"],"permissions":{"defaultMode":"default","allow":["Write","mcp__nova"]}}`)
}

// configureCodex grants the approvals that a user would.
func (a *agent) configureCodex(project string) {
	config := fmt.Sprintf(`model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features.plugins = false
features.apps = false
model_providers.mock = {name = "mock", base_url = "%s/v1", wire_api = "responses"}
mcp_servers.nova = {command = "git-nova-mcp", default_tools_approval_mode = "approve"}
projects.%q.trust_level = "trusted"
projects.%q.trust_level = "trusted"
`, a.url, project, a.worktree)
	path := scripttest.MustWriteFile(a.t, filepath.Join(a.home, ".codex", "config.toml"), config)
	server := a.newCommand(a.bin, "app-server")
	stdin, stdout := scripttest.Must(server.StdinPipe()), scripttest.Must(server.StdoutPipe())
	scripttest.RequireNoError(a.t, server.Start())
	defer func() { _, _ = stdin.Close(), server.Wait() }()
	scripttest.Must(io.WriteString(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[`+quoteJSON(a.worktree)+"]}}\n"))
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var response struct {
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal(lines.Bytes(), &response, json.MatchCaseInsensitiveNames(true)) != nil || len(response.Result.Data) == 0 {
			continue
		}
		var trust strings.Builder
		for _, hook := range response.Result.Data[0].Hooks {
			fmt.Fprintf(&trust, "hooks.state.%q.trusted_hash = %q\n", hook.Key, hook.CurrentHash)
		}
		if len(response.Result.Data[0].Hooks) != 6 {
			a.t.Fatalf("expected Codex to load 6 hooks: %s", lines.Text())
		}
		scripttest.MustWriteFile(a.t, path, config+trust.String())
		return
	}
	a.t.Fatal("codex app-server did not list the hooks")
}

func (a *agent) newCommand(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...) //nolint:noctx // the cleanup's commands run after the test's context ends
	command.Dir, command.Env = a.worktree, a.env
	return command
}

// runHeadless runs the harness until it exits.
func (a *agent) runHeadless(args ...string) {
	a.t.Helper()
	if output, err := a.newCommand("timeout", append([]string{"60", a.bin}, args...)...).CombinedOutput(); err != nil {
		a.t.Fatalf("%v: %s", err, output)
	}
}

// startInteractive runs the harness in a terminal of a private tmux server until the test ends.
func (a *agent) startInteractive(args ...string) {
	a.t.Helper()
	runTmux := func(args ...string) ([]byte, error) {
		return a.newCommand("tmux", append([]string{"-S", filepath.Join(a.home, "tmux")}, args...)...).CombinedOutput()
	}
	scripttest.Must(runTmux(append([]string{"new-session", "-d", "-x", "150", "-y", "50", a.bin}, args...)...))
	a.t.Cleanup(func() {
		if screen, _ := runTmux("capture-pane", "-p"); a.t.Failed() {
			a.t.Logf("the screen of %s:\n%s", a.bin, screen)
		}
		_, _ = runTmux("kill-server")
	})
}
