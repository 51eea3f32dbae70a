package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-memory") }

func TestScripts(t *testing.T) {
	scripttest.RunScripts(t, "memory", scripttest.Commands{"write": writeFile})
}

// writeFile implements "write FILE TEXT [TIMES]". TEXT may contain Go escape sequences.
func writeFile(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	if len(args) > 2 {
		times, err := strconv.Atoi(args[2])
		ts.Check(err)
		text = strings.Repeat(text, times)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
}

const setup = `cp -R "$TESTDATA/corpus" corpus; git init -q; git add .; git commit -qm records`

func TestHelpExamples(t *testing.T) { scripttest.RunHelpExamples(t, "nova-memory", setup) }

func TestManual(t *testing.T) { scripttest.RunTranscripts(t, "docs/nova-memory.md", setup) }
