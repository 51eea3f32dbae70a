package git_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

func getOpenError(directory string) string {
	repo, err := git.Open(directory)
	if err != nil {
		return err.Error()
	}
	repo.Close()
	return ""
}

func TestOpenRejectsUnsupportedExtensions(t *testing.T) {
	for _, test := range []struct {
		version, key string
		isRejected   bool
	}{
		{"1", "extensions.futureformat", true},
		{"1", "extensions.compatobjectformat", true},
		{"1", "extensions.relativeWorktrees", false},
		{"0", "extensions.futureformat", false},
	} {
		directory := t.TempDir()
		scripttest.MustShell(t, directory, "git init -q .; git config core.repositoryFormatVersion "+test.version+"; git config "+test.key+" true")
		if message := getOpenError(directory); (message != "") != test.isRejected || test.isRejected && !strings.Contains(message, test.key) {
			t.Errorf("%+v: error is %q", test, message)
		}
	}
}

func TestOpenAppliesSafeBareRepository(t *testing.T) {
	t.Chdir(t.TempDir())
	scripttest.MustShell(t, "", "git init -q --bare bare.git; git -C bare.git config safe.bareRepository all; git init -q clone")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'safe.bareRepository'='explicit'")
	for directory, isRejected := range map[string]bool{"bare.git": true, "bare.git/refs": true, "clone": false, "clone/.git": false} {
		if message := getOpenError(directory); (message != "") != isRejected || isRejected && !strings.Contains(message, "safe.bareRepository") {
			t.Errorf("%s: error is %q, expected refusal: %t", directory, message, isRejected)
		}
	}
	scripttest.Must(git.Init("cache.git", "main", true)).Close()

	// A server's hooks run in the repository, with GIT_DIR set.
	t.Chdir("bare.git")
	t.Setenv("GIT_DIR", ".")
	if message := getOpenError("."); message != "" {
		t.Errorf("with GIT_DIR: %s", message)
	}
}

// The expected values are those of git 2.56.
func TestConfigResolvesWorktreeConditionsAndOptionalPaths(t *testing.T) {
	directory := scripttest.Must(filepath.EvalSymlinks(t.TempDir()))
	scripttest.MustShell(t, directory, `git init -q clone; git init -q --bare bare; mkdir clone/hooks; n=0
for condition in "worktree:$PWD/clone" "worktree:$PWD/" worktree/i:CLONE worktree:CLONE worktree:clone/ worktree:.git; do
	n=$((n+1)); git config -f $n test.matched $n; git config -f global "includeIf.$condition.path" $n
done
git config -f global core.hooksPath ':(optional)hooks'
git config -f global core.excludesFile first; git config -f global --add core.excludesFile ':(optional)missing'`)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(directory, "global"))
	settings := openRepository(t, filepath.Join(directory, "clone")).Config
	for key, expected := range map[string][]string{"test.matched": {"1", "2", "3"}, "core.hooksPath": {"hooks"}, "core.excludesFile": nil} {
		if actual := settings.GetAll(key); !slices.Equal(actual, expected) {
			t.Errorf("%s is %q, expected %q", key, actual, expected)
		}
	}
	if actual := openRepository(t, filepath.Join(directory, "bare")).Config.GetAll("test.matched"); actual != nil {
		t.Errorf("a bare repository matched the conditions %q", actual)
	}
}
