package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-mcp", "nova-bus", "nova-kit") }

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-mcp", "") }

func TestReadme(t *testing.T) {
	scripttest.RunTranscripts(t, "README.md", "git init -q app; cd app; git commit -q --allow-empty -m Start")
}

// TestInspector runs the TypeScript client of the protocol's authors in both generations.
func TestInspector(t *testing.T) {
	inspector := os.Getenv("NOVA_TEST_MCP_INSPECTOR")
	if inspector == "" {
		t.Skip("set NOVA_TEST_MCP_INSPECTOR to the mcp-inspector program of @modelcontextprotocol/inspector")
	}
	directory := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	scripttest.MustShell(t, directory, "git init -q app; cd app; git nova-bus init --project --keeper keeper@example.com Ada; git nova-bus join --as Ada")
	for _, era := range []string{"legacy", "modern"} {
		for _, step := range []struct {
			args     []string
			expected string
		}{
			{[]string{"--method", "tools/list", "--strict"}, "reserve_paths"},
			{[]string{"--method", "tools/call", "--tool-name", "send_note", "--tool-arg", `to=["Ada"]`, "subject=gate", "body=" + era}, "SEND OK"},
			{[]string{"--method", "tools/call", "--tool-name", "read_inbox"}, "| " + era},
		} {
			args := append([]string{"--cli", "git-nova-mcp", "--protocol-era", era}, step.args...)
			output := scripttest.MustExec(t, filepath.Join(directory, "app"), inspector, args...)
			if !strings.Contains(output, step.expected) || strings.Contains(strings.ToLower(output), "warning") {
				t.Errorf("%v: expected %q and no warning in:\n%s", args, step.expected, output)
			}
		}
	}
}
