package index

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// createIndex returns a new repository and its index after running script.
func createIndex(t *testing.T, script string) (dir string, x *Index) {
	t.Helper()
	dir = t.TempDir()
	scripttest.MustShell(t, dir, `git init -q; mkdir -p a/b; ln -s a link
for path in a.md a/b/c a/d a0 é; do echo $path >$path; done; chmod +x a0; git add .
`+script)
	return dir, scripttest.Must(Read(filepath.Join(dir, ".git", "index")))
}

func listPaths(entries []Entry) (paths []string) {
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths
}

func TestEncodePreservesEntryBytes(t *testing.T) {
	const flags = "echo >new; git add -N new; git update-index --skip-worktree a/d; git update-index --assume-unchanged a.md\n"
	longPath := "git update-index --add --cacheinfo 100644,$(git rev-parse :a0)," + strings.Repeat("d/", nameLengthMask) + "f\n"
	for version, script := range map[uint32]string{2: longPath, 3: flags, 4: flags + longPath + "git update-index --index-version 4"} {
		dir, x := createIndex(t, script)
		if x.version != version || string(x.Encode()) != scripttest.MustReadFile(t, dir, ".git", "index") {
			t.Errorf("version %d: decoded as version %d, or encoded to different bytes", version, x.version)
		}
		for _, e := range x.Entries {
			if e.IntentToAdd() != (e.Path == "new") || e.SkipWorktree() != (version > 2 && e.Path == "a/d") || e.Conflicted() {
				t.Errorf("version %d: %.20s has flags %#x and %#x", version, e.Path, e.flags, e.extended)
			}
		}
	}
}

func TestGitAndGoGitReadAppliedChanges(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		dir, x := createIndex(t, "git commit -qm initial; git update-index --index-version "+version)
		file := x.Find("a0").File
		x.Apply([]Entry{{Path: "z", File: file}, {Path: "a/d"}, {Path: "a.md", File: file}, {Path: "0", File: file}, {Path: "a/c", File: file}, {Path: "missing"}})
		if actual := listPaths(x.Entries); !slices.Equal(actual, []string{"0", "a.md", "a/b/c", "a/c", "a0", "link", "z", "é"}) {
			t.Errorf("paths are %q", actual)
		}
		if actual := listPaths(x.ListUnder("a")); !slices.Equal(actual, []string{"a/b/c", "a/c"}) {
			t.Errorf("ListUnder returned %q", actual)
		}
		scripttest.MustWriteFile(t, filepath.Join(dir, ".git", "index"), string(x.Encode()))

		// A stale cache-tree extension would hide the changes from write-tree.
		actual := scripttest.MustShell(t, dir, "git fsck --no-dangling; git diff --no-renames --name-status HEAD $(git write-tree)")
		if actual != "A\t0\nM\ta.md\nA\ta/c\nD\ta/d\nA\tz" {
			t.Errorf("version %s: git reports:\n%s", version, actual)
		}
		storage := filesystem.NewStorage(osfs.New(filepath.Join(dir, ".git")), cache.NewObjectLRUDefault())
		var decoded []git.Entry
		for _, e := range scripttest.Must(storage.Index()).Entries {
			decoded = append(decoded, git.Entry{Path: e.Name, Mode: git.Mode(e.Mode), ID: e.Hash})
		}
		if !slices.EqualFunc(x.Entries, decoded, func(a Entry, b git.Entry) bool { return a.Entry == b }) {
			t.Errorf("version %s: go-git decoded %v", version, decoded)
		}
	}
}

func TestConflictStagesAreReported(t *testing.T) {
	_, x := createIndex(t, `id=$(git rev-parse :a0); printf "100644 $id 2\tc\n100644 $id 3\tc\n" | git update-index --index-info`)
	if actual := listPaths(slices.DeleteFunc(x.Entries, func(e Entry) bool { return !e.Conflicted() })); !slices.Equal(actual, []string{"c", "c"}) {
		t.Errorf("conflicted paths are %q", actual)
	}
}

func TestIsStatClean(t *testing.T) {
	dir, x := createIndex(t, "touch -t 202001010000 a.md; git add a.md")
	path, e := filepath.Join(dir, "a.md"), x.Find("a.md")
	info := scripttest.Must(os.Lstat(path))
	if !x.IsStatClean(e, info) {
		t.Error("an unchanged file is not clean")
	}
	if racy := (Index{Written: info.ModTime()}); racy.IsStatClean(e, info) {
		t.Error("a file with the index's own timestamp is clean")
	}
	smudged := *e
	if smudged.Stat.Smudge(); x.IsStatClean(&smudged, info) {
		t.Error("a smudged entry is clean")
	}
	scripttest.RequireNoError(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(time.Second)))
	if x.IsStatClean(e, scripttest.Must(os.Lstat(path))) {
		t.Error("a file with a new modification time is clean")
	}
}

func TestMissingIndexIsEmptyAndTruncatedIndexIsCorrupt(t *testing.T) {
	dir, x := createIndex(t, "")
	if empty, err := Read(filepath.Join(dir, "missing")); err != nil || len(empty.Entries) != 0 {
		t.Errorf("a missing file decoded as %v, %v", empty, err)
	}
	for _, x.version = range []uint32{2, 4} {
		data := string(x.Encode())
		for length := range len(data) {
			if _, err := decode(data[:length], sha1Names); !errors.Is(err, errCorrupt) {
				t.Fatalf("version %d, %d of %d bytes: error is %v", x.version, length, len(data), err)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, version := range []uint32{2, 4} {
		x := Index{version: version}
		for i := range 3 {
			x.Apply([]Entry{{Path: fmt.Sprint("a/", 3-i), Mode: git.Regular}})
		}
		seed := string(x.Encode())
		if decoded, err := decode(seed, sha1Names); err != nil || len(decoded.Entries) != 3 {
			f.Errorf("the version %d seed decoded as %v, %v", version, decoded, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		x, err := decode(data, sha1Names)
		if err != nil {
			return
		}
		decoded, err := decode(string(x.Encode()), sha1Names)
		if err != nil || !slices.EqualFunc(x.Entries, decoded.Entries, func(a, b Entry) bool { return a.Entry == b.Entry && a.Stat == b.Stat }) {
			t.Fatalf("%v round-tripped as %v, %v", x, decoded, err)
		}
	})
}
