package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gitnova/internal/scripttest"
)

// runGuardShell runs script with the functions of testdata/script/guard/lib.sh.
func runGuardShell(ts *testscript.TestScript, script string) {
	ts.Check(ts.Exec("sh", "-ec", `. "$TESTDATA/script/guard/lib.sh"`+"\n"+script))
}

const (
	resetManualClone = "cd manual; git fetch -q; git checkout -qfB main origin/main; git clean -qfd\n"
	// Both scripts print the hook's output without git's "remote:" prefix and padding.
	expectRejectedPush = `
before=$(git -C ../bus.git for-each-ref)
if git push $PUSH 2>../push.log; then cat ../push.log; exit 1; fi
grep -q 'pre-receive hook declined' ../push.log
test "$before" = "$(git -C ../bus.git for-each-ref)"
sed -n 's/ *$//; s/^remote: //p' ../push.log`
	expectAcceptedPush = `
git push $PUSH 2>../push.log || { cat ../push.log; exit 1; }
sed -n 's/ *$//; s/^remote: //p' ../push.log`
)

var guardFailurePattern = regexp.MustCompile(`(?m)^GUARD FAIL commit=[0-9a-f]{12} (.*)$`)

var guardCommands = scripttest.Commands{
	// setup-guarded-bus NAME... creates a guarded bus.git from the example bus, a joined
	// clone for each name, and a plain clone called manual.
	"setup-guarded-bus": func(ts *testscript.TestScript, _ bool, names []string) {
		runGuardShell(ts, `sh "$TESTDATA/bus-setup.sh" `+strings.Join(names, " ")+"; install_hook bus.git; git clone -q bus.git manual")
	},
	// guard-sh SCRIPT is sh with the functions of lib.sh.
	"guard-sh": func(ts *testscript.TestScript, _ bool, args []string) { runGuardShell(ts, args[0]) },
	// push-ok SCRIPT resets manual to the remote's tip, runs SCRIPT there, and pushes.
	"push-ok": func(ts *testscript.TestScript, _ bool, args []string) {
		runGuardShell(ts, resetManualClone+args[0]+expectAcceptedPush)
	},
	// push-rejected SCRIPT PATTERN... is push-ok for a push that the hook must reject,
	// with exactly one failure for each pattern.
	"push-rejected": func(ts *testscript.TestScript, _ bool, args []string) {
		runGuardShell(ts, resetManualClone+args[0]+expectRejectedPush)
		failures, patterns := guardFailurePattern.FindAllStringSubmatch(ts.ReadFile("stdout"), -1), args[1:]
		if len(failures) != len(patterns) {
			ts.Fatalf("%d failures, expected %d", len(failures), len(patterns))
		}
		for i, pattern := range patterns {
			if !regexp.MustCompile("^" + pattern).MatchString(failures[i][1]) {
				ts.Fatalf("failure %d does not match %s", i+1, pattern)
			}
		}
	},
}

func TestGuardScripts(t *testing.T) {
	t.Parallel()
	scripttest.RequireProgram(t, "ssh-keygen")
	scripttest.RunScripts(t, "guard", guardCommands)
}

// TestSigningPrograms is separate because it needs more programs than the other scripts.
func TestSigningPrograms(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"ssh-keygen", "ssh-agent", "gpg", "gpg-agent"} {
		scripttest.RequireProgram(t, program)
	}
	scripttest.RunScripts(t, "guard/programs", guardCommands)
}
