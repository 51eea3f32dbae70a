package releasetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/scripttest"
)

// releasedCommit is the release whose programs must be able to share a bus with this one.
const releasedCommit = "b324b78b4f7592c56a3952c638f196918f36d990"

// buildReleased builds git-nova-bus from releasedCommit, and returns the directory of
// that source tree, with the program in bin.
func buildReleased(t *testing.T) string {
	if _, code := scripttest.Exec(t, scripttest.Root(), "git", "-c", "safe.directory=*", "cat-file", "-e", releasedCommit+"^{tree}"); code != 0 {
		t.Skipf("this checkout does not have commit %.7s", releasedCommit)
	}
	dir := t.TempDir()
	archivePath := filepath.Join(dir, "source.tar.gz")
	scripttest.MustExec(t, scripttest.Root(), "git", "-c", "safe.directory=*", "archive", "-1", "--output", archivePath, releasedCommit)
	scripttest.RequireNoError(t, extractArchive(archivePath, dir))
	scripttest.MustExec(t, dir, "go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin"+string(os.PathSeparator), "./cmd/git-nova-bus")
	return dir
}

func TestMixedVersions(t *testing.T) {
	t.Parallel()
	released := buildReleased(t)
	program := filepath.Join(released, "bin", "git-nova-bus")
	scripttest.RunScripts(t, "mixed-versions", scripttest.Commands{
		// "released ARG..." runs the released program, which must exit 0.
		"released": func(ts *testscript.TestScript, _ bool, args []string) { ts.Check(ts.Exec(program, args...)) },
		// "guard-with-released DIR BRANCH" makes the released program the pre-receive hook of DIR.
		"guard-with-released": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(ts.Exec("sh", "-ec", `git -C "$1" config nova.guard.kind bus; git -C "$1" config nova.guard.branch "$2"
printf '#!/bin/sh\nexec "%s" pre-receive\n' "$3" >"$1/hooks/pre-receive"; chmod +x "$1/hooks/pre-receive"`, "sh", args[0], args[1], program))
		},
	})
}
