// Package scripttest runs the real binaries against real git: script tests,
// the examples in the help, and the transcripts in the docs.
package scripttest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Root returns the root directory of the main module.
func Root() string { return root }

// root is computed before any test changes the working directory. runtime.Caller
// cannot provide it, because -trimpath removes the source paths.
var root = func() string {
	directory, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "gitnova").Output()
	if err != nil {
		panic("find the directory of module gitnova: " + err.Error())
	}
	return strings.TrimSpace(string(directory))
}()

// Main implements TestMain. It builds the named tools, such as "nova-bus", puts them
// first on PATH, isolates git from the user's config and runs the tests.
func Main(m *testing.M, tools ...string) {
	startTime := time.Now()
	dir, err := os.MkdirTemp("", "nova-test-")
	if err == nil {
		err = buildTools(dir, tools)
	}
	if err == nil {
		err = isolateEnvironment(dir)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		if flag.Lookup("rapid.seed") != nil {
			_ = flag.Set("rapid.seed", "1") // the command line, parsed later, can choose another
		}
		code = m.Run()
		if err := recordCacheInputs(startTime); err != nil {
			fmt.Fprintln(os.Stderr, "record the test cache's inputs:", err)
			code = 1
		}
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// getBaseEnvironment returns the variables that every test sets.
func getBaseEnvironment() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0", "GORACE=atexit_sleep_ms=0 halt_on_error=1", "TZ=UTC",
		"GIT_AUTHOR_NAME=Tester", "GIT_AUTHOR_EMAIL=tester@example.com",
		"GIT_COMMITTER_NAME=Tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	}
}

const gitConfig = "[init]\n\tdefaultBranch = main\n[gc]\n\tautoDetach = false\n"

func isolateEnvironment(dir string) error {
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name) // the tests may be running inside a git hook
		}
	}
	config := filepath.Join(dir, "gitconfig")
	for _, pair := range append(getBaseEnvironment(), "GIT_CONFIG_GLOBAL="+config, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH")) {
		name, value, _ := strings.Cut(pair, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return os.WriteFile(config, []byte(gitConfig), 0o600)
}

// RequireProgram skips the test when a program is not installed. With NOVA_TEST_NO_SKIP
// set, as in CI, it fails the test instead. It returns the program's path.
func RequireProgram(t *testing.T, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		SkipMissing(t, program)
	}
	return path
}

// SkipMissing skips the test because dependency is not installed, or fails it
// if NOVA_TEST_NO_SKIP is set.
func SkipMissing(t *testing.T, dependency string) {
	t.Helper()
	if os.Getenv("NOVA_TEST_NO_SKIP") != "" {
		t.Fatalf("%s is not installed", dependency)
	}
	t.Skipf("%s is not installed", dependency)
}
