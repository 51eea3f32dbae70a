package scripttest

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Commands maps the names of script commands to their implementations.
type Commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// RunScripts runs each testdata/script/NAME/*.txtar with a private HOME,
// $TESTDATA, the commands in extra, and these commands:
//
//	exits CODE PROGRAM ARG...  runs PROGRAM and asserts its exit code
//	[!] sh SCRIPT [ARG...]     runs SCRIPT with "sh -ec" and asserts that it succeeds (or fails)
//	capture NAME PATTERN       sets $NAME to the first group of PATTERN in the last stdout or stderr
func RunScripts(t *testing.T, name string, extra Commands) {
	t.Helper()
	commands := Commands{"exits": assertExitCode, "sh": runShellCommand, "capture": captureVariable}
	maps.Copy(commands, extra)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(Root(), "testdata", "script", name),
		Cmds:                commands,
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			home := t.TempDir()
			env.Vars = append(env.Vars, getBaseEnvironment()...)
			env.Setenv("HOME", home)
			env.Setenv("TESTDATA", filepath.Join(Root(), "testdata"))
			return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(gitConfig), 0o600)
		},
	})
}

func assertExitCode(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	if actual := getExitCode(ts.Exec(args[1], args[2:]...)); strconv.Itoa(actual) != args[0] {
		ts.Fatalf("exit code %d, expected %s", actual, args[0])
	}
}

func runShellCommand(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: [!] sh SCRIPT [ARG...]")
	}
	err := ts.Exec("sh", append([]string{"-ec", args[0], "sh"}, args[1:]...)...)
	if !negated {
		ts.Check(err)
	} else if err == nil {
		ts.Fatalf("the script succeeded, expected a failure")
	}
}

func captureVariable(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: capture NAME PATTERN")
	}
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if len(match) < 2 {
		ts.Fatalf("no match with a group for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
