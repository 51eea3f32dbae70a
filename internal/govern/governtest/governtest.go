// Package governtest runs the nova-govern binary for the tests of this module
// and of the end-to-end module in internal/e2e.
package governtest

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

const (
	// Program is the name of the binary.
	Program = "git-nova-govern"
	// Timeout bounds every wait. It is long so that a loaded machine fails no test.
	Timeout = 2 * time.Minute
	// SignedLogFlags make a verb append to the signed, anchored log of a workspace.
	SignedLogFlags = " --log log --anchor anchor --sign-key key"
	// VerifyCommand verifies the log that SignedLogFlags name.
	VerifyCommand = "verify-log --log log --anchor anchor --trusted-keys key.pub --require-signatures"
)

// The directories of the test vectors and of the manual's example files.
var (
	VectorsDir  = filepath.Join(scripttest.Root(), "testdata/govern/vectors")
	ExamplesDir = filepath.Join(scripttest.Root(), "testdata/govern/example")
)

var (
	// userVariablePattern matches the variables that name the user's own logs, hosts and keys.
	userVariablePattern = regexp.MustCompile(`^(NOVA_(ICK|CONFIG|OLLAMA|EXTERNAL|PROVIDER|PORT|ANCHOR)|INFINITY_|OPENAI_|ANCHOR_GIT_)|_API_KEY$`)
	hashPattern         = regexp.MustCompile(`sha3-256:[0-9a-f]{64}`)
)

// Main is scripttest.Main without the user's nova-govern settings.
func Main(m *testing.M, tools ...string) {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); userVariablePattern.MatchString(name) {
			_ = os.Unsetenv(name)
		}
	}
	scripttest.Main(m, tools...)
}

// NewWorkspace returns a temporary directory with the example files and a key pair.
func NewWorkspace(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(ExamplesDir)); err != nil {
		t.Fatal(err)
	}
	MustRun(t, dir, "keygen --out key --public-out key.pub")
	return dir
}

// Run runs the binary in dir. commandLine is split at white space; extraArgs are not.
func Run(t *testing.T, dir, commandLine string, extraArgs ...string) (output string, exitCode int) {
	t.Helper()
	return scripttest.Exec(t, dir, Program, append(strings.Fields(commandLine), extraArgs...)...)
}

// MustRun is Run for a command that must exit 0.
func MustRun(t *testing.T, dir, commandLine string, extraArgs ...string) string {
	t.Helper()
	return scripttest.MustExec(t, dir, Program, append(strings.Fields(commandLine), extraArgs...)...)
}

// AssertExit runs a command and checks its exit code and a substring of its output.
func AssertExit(t *testing.T, expectedCode int, expectedText, dir, commandLine string, extraArgs ...string) {
	t.Helper()
	if output, actualCode := Run(t, dir, commandLine, extraArgs...); actualCode != expectedCode || !strings.Contains(output, expectedText) {
		t.Errorf("%s: exit code %d, expected %d with %q:\n%s", commandLine, actualCode, expectedCode, expectedText, output)
	}
}

// AssertContains checks that text contains every substring.
func AssertContains(t *testing.T, text string, substrings ...string) {
	t.Helper()
	for _, substring := range substrings {
		if !strings.Contains(text, substring) {
			t.Errorf("expected %q in:\n%s", substring, text)
		}
	}
}

// GetPendingHash returns the hash of the oldest pending request in the workspace dir.
func GetPendingHash(t *testing.T, dir string) string {
	t.Helper()
	return hashPattern.FindString(MustRun(t, dir, "approvals --approvals approvals"))
}

// DecodeJSON decodes text, and panics if it is not a valid T.
func DecodeJSON[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return value
}
