package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-bus", "nova-kit") }

func TestScripts(t *testing.T) {
	scripttest.RunScripts(t, "bus", scripttest.Commands{
		"bus": createBus, "assert-clean": assertClean,
	})
}

// createBus implements "bus NAME...": it creates bus.git from the example bus, and
// a joined clone for each NAME.
func createBus(ts *testscript.TestScript, _ bool, names []string) {
	ts.Check(ts.Exec("sh", append([]string{ts.Getenv("TESTDATA") + "/bus-setup.sh"}, names...)...))
}

// assertClean implements "assert-clean DIR...": it verifies with git that each
// checkout is clean and consistent.
func assertClean(ts *testscript.TestScript, _ bool, dirs []string) {
	for _, dir := range dirs {
		ts.Check(ts.Exec("sh", "-exc", assertCleanScript, "sh", dir))
	}
}

const assertCleanScript = `cd "$1"
test -z "$(git status --porcelain --untracked-files=all)"
git fsck --strict --no-dangling
test "$(git rev-parse 'HEAD@{0}')" = "$(git rev-parse HEAD)"
test "$(git reflog -1 --format=%H "$(git branch --show-current)")" = "$(git rev-parse HEAD)"
test -z "$(find "$(git rev-parse --git-common-dir)" -name '*.lock' ! -name nova-bus.lock)"
git nova-bus check --full`

// The hook's example starts a poller, which exits when the test removes its cache directory.
const exampleSetupScript = `export XDG_CACHE_HOME=$PWD/cache; sh "$TESTDATA/bus-setup.sh" ada; cd ada; export GIT_AUTHOR_EMAIL=ada@example.com`

func TestHelpExamples(t *testing.T) {
	t.Parallel()
	scripttest.RunHelpExamples(t, "nova-bus", exampleSetupScript)
}

func TestManual(t *testing.T) {
	t.Parallel()
	scripttest.RunTranscripts(t, "docs/nova-bus.md", "")
}
