package scripttest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

const sampleTest = `package sample

import (
	"os/exec"
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "sample") }

func TestTool(t *testing.T) {
	if err := exec.Command("git-sample").Run(); err != nil {
		t.Fatal(err)
	}
}
`

func TestSourceChangeInvalidatesCachedResult(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a module")
	}
	module := t.TempDir()
	writeFile := func(path, content string) {
		t.Helper()
		MustWriteFile(t, filepath.Join(module, path), content)
	}
	expectOutput := func(expected string) {
		t.Helper()
		if output, _ := Exec(t, module, "go", "test", "./sample"); !strings.Contains(output, expected) {
			t.Fatalf("expected %q in:\n%s", expected, output)
		}
	}
	if err := os.CopyFS(filepath.Join(module, "internal", "scripttest"), os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	MustExec(t, Root(), "cp", "go.mod", "go.sum", module)
	writeFile("sample/sample_test.go", sampleTest)
	writeFile("cmd/git-sample/main.go", "package main\n\nfunc main() {}\n")
	// A -count in GOFLAGS would disable the cache.
	t.Setenv("GOFLAGS", regexp.MustCompile(`-count=\d+`).ReplaceAllString(os.Getenv("GOFLAGS"), ""))

	expectOutput("ok ")
	expectOutput("(cached)")
	writeFile("cmd/git-sample/added.go", "package main\n\nfunc init() { panic(1) }\n")
	expectOutput("--- FAIL: TestTool")
	writeFile("cmd/git-sample/added.go", "package main\n")
	expectOutput("ok ")
	writeFile("cmd/git-sample/main.go", "package main\n\nfunc main() { panic(1) }\n")
	expectOutput("--- FAIL: TestTool")
}
