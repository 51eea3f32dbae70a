package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

const copyExamples = `cp "$TESTDATA"/govern/example/* .; export HOME="$PWD" XDG_CACHE_HOME="$PWD/cache"`

func TestMain(m *testing.M) { governtest.Main(m, "nova-govern") }

func TestScripts(t *testing.T) { scripttest.RunScripts(t, "govern", nil) }

func TestHelpExamples(t *testing.T) {
	t.Parallel()
	scripttest.RunHelpExamples(t, "nova-govern", copyExamples+"; MODEL_URL="+governtest.NewUpstream(t).URL)
}

// A shell ignores the exit code of a background command, so these run in the foreground.
func TestHelpExamplesThatStartAService(t *testing.T) {
	t.Parallel()
	for verb, ready := range map[string]string{"serve": "^SERVE READY", "proxy": "^PROXY READY", "screen": "^Operator screen", "anchor watch": "^PUBLISH OK"} {
		_, lines, _ := strings.Cut(governtest.MustRun(t, "", "help "+verb), "\nexamples:\n")
		script := regexp.MustCompile(`(?s)([^\n]*) &\n.*`).ReplaceAllString(lines, "exec $1")
		cmd := exec.Command("sh", "-ec", copyExamples+"\n"+script)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "TESTDATA="+filepath.Join(scripttest.Root(), "testdata"), "MODEL_URL="+governtest.NewUpstream(t).URL)
		running := governtest.StartService(t, cmd)
		running.WaitForLine(ready)
		running.Stop()
	}
}

func TestManual(t *testing.T) {
	t.Parallel()
	scripttest.RunTranscripts(t, "docs/nova-govern.md", copyExamples)
	scripttest.RunTranscripts(t, "docs/governed-calls.md", copyExamples+"; MODEL_URL="+governtest.NewUpstream(t).URL)
}
