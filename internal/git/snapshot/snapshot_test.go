package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-billy/v5/util"

	"gitnova/internal/git"
	"gitnova/internal/scripttest"
	"gitnova/internal/textfile"
)

func TestMemoryAndDiskSnapshotsAgree(t *testing.T) {
	dir, memory := t.TempDir(), memfs.New()
	for _, filesystem := range []billy.Filesystem{osfs.New(dir), memory} {
		for _, path := range []string{"a/b", "a.md", "a0", ".git/HEAD", "a/.git"} {
			scripttest.RequireNoError(t, util.WriteFile(filesystem, path, []byte(path), 0o600))
		}
		scripttest.RequireNoError(t, errors.Join(filesystem.Symlink("a", "link"), filesystem.Symlink("../x", "outside")))
	}
	for name, files := range map[string]*Snapshot{"disk": scripttest.Must(FromDirectory(dir)), "memory": FromFilesystem(memory)} {
		var paths []string
		err := files.Walk("", func(e Entry) error { paths = append(paths, e.Path); return nil })
		if err != nil || !slices.Equal(paths, []string{"a.md", "a", "a/b", "a0", "link", "outside"}) {
			t.Errorf("%s: Walk visited %q, %v", name, paths, err)
		}
		if data, err := files.ReadFile("a/b", 3); err != nil || string(data) != "a/b" {
			t.Errorf("%s: ReadFile returned %q, %v", name, data, err)
		}
		_, err = files.ReadFile("a/b", 2)
		if _, ok := errors.AsType[*textfile.TooLargeError](err); !ok {
			t.Errorf("%s: expected a TooLargeError, actual %v", name, err)
		}
		if _, err := files.Lookup("link/b"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: Lookup through a symlink returned %v", name, err)
		}
		if e, _, err := files.Follow("link/b"); err != nil || e.Path != "a/b" || scripttest.Must(files.Size(e)) != 3 {
			t.Errorf("%s: Follow returned %v, %v", name, e, err)
		}
		if _, _, err := files.Follow("outside"); !errors.Is(err, ErrLeavesTree) {
			t.Errorf("%s: expected ErrLeavesTree, actual %v", name, err)
		}
	}
}

func BenchmarkReadTree(b *testing.B) {
	dir := b.TempDir()
	for i := range 2000 {
		scripttest.MustWriteFile(b, fmt.Sprintf("%s/%d/%d.md", dir, i%20, i), "text")
	}
	for name, open := range map[string]func() *Snapshot{
		"FromDirectory": func() *Snapshot { return scripttest.Must(FromDirectory(dir)) },
		"osfs":          func() *Snapshot { return FromFilesystem(osfs.New(dir)) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				files := open()
				scripttest.RequireNoError(b, files.Walk("", func(e Entry) (err error) {
					if e.Mode != git.Dir {
						_, err = files.Read(e, 100)
					}
					return err
				}))
			}
		})
	}
}
