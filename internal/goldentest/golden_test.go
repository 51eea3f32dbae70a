package goldentest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"gitnova/internal/scripttest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata/golden")

var goldenDirectory = filepath.Join(scripttest.Root(), "testdata", "golden")

func TestMain(m *testing.M) {
	var names []string
	for _, tool := range listTools() {
		names = append(names, "nova-"+tool)
	}
	scripttest.Main(m, names...)
}

// listTools returns the name, such as "bus", of each cmd/git-nova-* directory.
func listTools() []string {
	prefix := filepath.Join(scripttest.Root(), "cmd", "git-nova-")
	tools := listFiles(prefix + "*")
	for i, path := range tools {
		tools[i] = strings.TrimPrefix(path, prefix)
	}
	return tools
}

// listFiles panics if pattern matches nothing, so that no test passes vacuously.
func listFiles(pattern string) []string {
	paths, _ := filepath.Glob(pattern) // a malformed pattern also matches nothing
	if len(paths) == 0 {
		panic("no file matches " + pattern)
	}
	return paths
}

func TestTranscripts(t *testing.T) {
	t.Parallel()
	for _, path := range listFiles(filepath.Join(goldenDirectory, "*.txt")) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			t.Parallel()
			lines := parseTranscript(t, path)
			textResults := runCommands(t, lines)
			jsonResults := runCommands(t, addJSONFlag(lines))
			assertGolden(t, path, formatTranscript(lines, textResults, jsonResults))
		})
	}
}

// assertGolden compares actual with the file at path, or writes it there under -update.
func assertGolden(t *testing.T, path, actual string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(actual), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if difference := diff.Diff(path, []byte(readFile(t, path)), "actual", []byte(actual)); difference != nil {
		t.Errorf("output differs; if the change is intended, run go test ./internal/goldentest -update\n%s", difference)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
