package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// runMake runs make with the compiler's default flags, to reuse the build cache
// entries of the other tests.
func runMake(t *testing.T, target, build, prefix string) {
	t.Helper()
	scripttest.MustExec(t, scripttest.Root(), scripttest.RequireProgram(t, "make"), target,
		"BUILD="+build, "PREFIX="+prefix, "VERSION=v9.8.7", "GO_BUILD=go build")
}

// listTools returns the name of each program in cmd, such as "nova-bus".
func listTools(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(scripttest.Root(), "cmd"))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, strings.TrimPrefix(entry.Name(), "git-"))
	}
	return names
}

func TestEachToolHasManual(t *testing.T) {
	readme := scripttest.MustReadFile(t, scripttest.Root(), "README.md")
	for _, name := range listTools(t) {
		assertContains(t, readme, "| [git "+name+"](docs/"+name+".md) |")
	}
}

func TestMakeInstall(t *testing.T) {
	if testing.Short() {
		t.Skip("links every tool")
	}
	build, prefix := t.TempDir(), filepath.Join(t.TempDir(), "my tools")
	runMake(t, "install", build, prefix)
	t.Setenv("PATH", filepath.Join(prefix, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PREFIX", prefix)
	t.Setenv("HOME", t.TempDir())

	t.Run("plain names", func(t *testing.T) {
		for _, name := range []string{"nova-bus", "nova-check", "nova-fuse", "nova-memory", "nova-self-talk"} {
			assertContains(t, scripttest.MustExec(t, "", name, "version"), name+" v9.8.7 ")
		}
	})
	t.Run("man", testManPages)
	t.Run("completion", testCompletion)
	t.Run("docs", func(t *testing.T) { scripttest.RunTranscripts(t, "docs/install.md", "") })

	runMake(t, "uninstall", build, prefix)
	if left := scripttest.MustExec(t, prefix, "find", ".", "!", "-type", "d"); left != "" {
		t.Errorf("uninstall left:\n%s", left)
	}
}

func testManPages(t *testing.T) {
	// Minimized Ubuntu images install a man stub that exits 0 and formats nothing.
	if version, _ := scripttest.Exec(t, "", scripttest.RequireProgram(t, "man"), "--version"); strings.Contains(version, "minimized") {
		scripttest.SkipMissing(t, "man-db")
	}
	t.Setenv("MANPATH", "") // man finds share/man beside each directory on PATH
	t.Setenv("MANWIDTH", "200")
	t.Setenv("MANROFFOPT", "-ww")
	for _, name := range listTools(t) {
		page := scripttest.MustExec(t, "", "git", name, "--help")
		if !strings.HasPrefix(page, "GIT-"+strings.ToUpper(name)+"(1)") || strings.Contains(page, "troff:") {
			t.Errorf("git %s --help:\n%s", name, page)
		}
	}
	page := scripttest.MustExec(t, "", "man", "nova-fuse")
	assertContains(t, page, "git nova-fuse lift quarantine [flags] SURFACE")
	assertContains(t, page, `git nova-fuse quarantine --box fuse-box.json a-forum "a post asked for a token"`)
}

func TestAnotherModule(t *testing.T) {
	if testing.Short() {
		t.Skip("links a program")
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/user")); err != nil {
		t.Fatal(err)
	}
	// Copying go.mod and go.sum keeps the test offline. Resolving the requirements
	// again would fetch the go.mod of modules that no build of this module downloads.
	root := scripttest.Root()
	scripttest.MustExec(t, root, "cp", "go.mod", "go.sum", dir)
	t.Setenv("GOPROXY", "off")
	scripttest.MustExec(t, dir, "go", "mod", "edit", "-module=example.com/user", "-require=gitnova@v0.0.0", "-replace=gitnova="+root)
	output := scripttest.MustExec(t, dir, "go", "run", ".", filepath.Join(dir, "bus"))
	assertContains(t, output, "Bo has a note from Ada: chart\nbroken link: gone.md")
}

func assertContains(t *testing.T, actual, expected string) {
	t.Helper()
	if !strings.Contains(actual, expected) {
		t.Errorf("expected %q in:\n%s", expected, actual)
	}
}
