package diskpath

import (
	"os"
	"path/filepath"
	"testing"

	"gitnova/internal/scripttest"
)

func TestSymlinksResolveAboveMissingPaths(t *testing.T) {
	dir := scripttest.Must(Canonicalize(t.TempDir()))
	target, missing := filepath.Join(dir, "target"), filepath.Join(dir, "link", "a", "b")
	scripttest.RequireNoError(t, os.Mkdir(target, 0o700))
	scripttest.RequireNoError(t, os.Symlink("target", filepath.Join(dir, "link")))
	if actual := ResolveSymlinks(missing); actual != filepath.Join(target, "a", "b") {
		t.Errorf("ResolveSymlinks returned %s", actual)
	}
	if existing, rest, err := SplitExisting(missing, false); err != nil || existing != target || rest != "a/b" {
		t.Errorf("SplitExisting returned %s, %s, %v", existing, rest, err)
	}
}

func TestContainsComparesWholeElements(t *testing.T) {
	for path, expected := range map[string]bool{"a/b": true, "a/b/c": true, "a/b/..c": true, "a/bc": false, "a": false} {
		if Contains("a/b", path) != expected || ContainsSlashPath("a/b", path) != expected || !ContainsSlashPath("", path) {
			t.Errorf("%s: expected %t", path, expected)
		}
	}
}
