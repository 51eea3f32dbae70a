package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, "nova-kit", "nova-bus", "nova-check", "nova-govern", "nova-witness", "nova-mcp")
}

func TestScripts(t *testing.T) { scripttest.RunScripts(t, "kit", nil) }

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-kit", "git init -q") }

func TestManual(t *testing.T) {
	scripttest.RunTranscripts(t, "docs/nova-kit.md", "git init -q; echo '# Rules' >CLAUDE.md")
}

func newRepository(t *testing.T) string {
	dir := t.TempDir()
	scripttest.MustExec(t, dir, "git", "init", "-q")
	return dir
}

func TestAgentPageReferenceIsAddedOnceAndRemoved(t *testing.T) {
	for _, page := range []string{"", "\n", "# A", "# A\n", "# A\n\n", "\ufeff# A\r\nb\r\n", "caf\xe9\n"} {
		dir := newRepository(t)
		scripttest.MustWriteFile(t, filepath.Join(dir, "AGENTS.md"), page)
		if err := os.Symlink("AGENTS.md", filepath.Join(dir, "CLAUDE.md")); err != nil {
			t.Fatal(err)
		}
		scripttest.MustExec(t, dir, "git-nova-kit", "init")
		added, kept := strings.CutPrefix(scripttest.MustReadFile(t, dir, "AGENTS.md"), page)
		if !kept || strings.Contains(strings.TrimSpace(added), "\n") || strings.Contains(added, "\r\n") != strings.Contains(page, "\r\n") {
			t.Errorf("%q: init added %q", page, added)
		}
		rewrapped := page + strings.Replace(added, "how to", "how\n  to", 1)
		scripttest.MustWriteFile(t, filepath.Join(dir, "AGENTS.md"), rewrapped)
		scripttest.MustExec(t, dir, "git-nova-kit", "init")
		if actual := scripttest.MustReadFile(t, dir, "AGENTS.md"); actual != rewrapped {
			t.Errorf("%q: a second init made it %q", page, actual)
		}
		scripttest.MustExec(t, dir, "git-nova-kit", "uninstall")
		if actual := scripttest.MustReadFile(t, dir, "CLAUDE.md"); actual != page {
			t.Errorf("%q: uninstall left %q", page, actual)
		}
	}
}
