// Package releasetest verifies that this version opens what earlier releases stored,
// and shares a bus with their programs.
package releasetest

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) {
	scripttest.Main(m, "nova-bus", "nova-check", "nova-fuse", "nova-govern", "nova-witness")
}

func TestStoredData(t *testing.T) {
	t.Parallel()
	upstream := governtest.NewUpstream(t)
	scripttest.RunScripts(t, "releases", scripttest.Commands{
		// "extract PATH" extracts an archive below testdata/releases into the current directory.
		"extract": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(extractArchive(filepath.Join(ts.Getenv("TESTDATA"), "releases", args[0]), ts.MkAbs(".")))
		},
		// "use-upstream" points nova-govern at a mock model host.
		"use-upstream": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Setenv("NOVA_EXTERNAL_URL", upstream.URL) },
	})
}
