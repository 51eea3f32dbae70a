package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-git/go-billy/v5/osfs"

	"gitnova/internal/git"
)

// FromDirectory is FromFilesystem for a directory on disk. dir may be a symlink.
func FromDirectory(dir string) (*Snapshot, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is not a directory", dir)
	}
	if strings.Contains(dir, "..") { // osfs cleans paths lexically, which is wrong after a symlink
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return nil, err
		}
	}
	return newSnapshot(directorySource{diskFilesystem{osfs.Default}, dir}, git.ID{}), nil
}

// A diskFilesystem is osfs with fewer system calls per file; BenchmarkReadTree
// compares the two. It does not use osfs.New, whose chroot rewrites the targets
// of absolute symlinks.
type diskFilesystem struct{ *osfs.ChrootOS }

// ReadDir returns only names and file types. osfs would call lstat for each
// entry, and fail if one is deleted concurrently.
func (diskFilesystem) ReadDir(path string) ([]fs.FileInfo, error) {
	directory, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	entries, err := directory.ReadDir(-1)
	infos, storage := make([]fs.FileInfo, len(entries)), make([]entryInfo, len(entries))
	for i, entry := range entries {
		storage[i].DirEntry, infos[i] = entry, &storage[i]
	}
	return infos, err
}

// An entryInfo is an fs.FileInfo without size, permissions or modification time.
type entryInfo struct{ fs.DirEntry }

func (e *entryInfo) Mode() fs.FileMode { return e.Type() }
func (*entryInfo) Size() int64         { return 0 }
func (*entryInfo) ModTime() time.Time  { return time.Time{} }
func (*entryInfo) Sys() any            { return nil }
