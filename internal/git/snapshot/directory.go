package snapshot

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/go-git/go-billy/v5"

	"gitnova/internal/git"
)

// FromFilesystem returns the snapshot of filesystem, excluding every .git entry.
// All files have mode Regular, because reading the executable bit from a disk
// would cost one system call per file.
func FromFilesystem(filesystem billy.Filesystem) *Snapshot {
	return newSnapshot(directorySource{filesystem: filesystem}, git.ID{})
}

// filesystem is the part of billy.Filesystem that a snapshot uses.
type filesystem interface {
	billy.Basic
	billy.Dir
	billy.Symlink
}

// A limitedReader is a filesystem with a faster way to read a whole file than Open.
type limitedReader interface {
	// readFileLimited returns ok=false, without reading, if the file exceeds limit bytes.
	readFileLimited(path string, limit int64) (data []byte, ok bool, err error)
}

type directorySource struct {
	filesystem filesystem
	root       string
}

func (d directorySource) getPath(e Entry) string {
	return d.root + string(filepath.Separator) + filepath.FromSlash(e.Path)
}

func (d directorySource) list(dir Entry) ([]Entry, error) {
	infos, err := d.filesystem.ReadDir(d.getPath(dir))
	entries := make([]Entry, 0, len(infos))
	for _, info := range infos {
		if info.Name() != ".git" {
			entries = append(entries, Entry{Path: git.Join(dir.Path, info.Name()), Mode: ConvertMode(info.Mode())})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return git.CompareEntries(a.Path, a.Mode, b.Path, b.Mode) })
	return entries, err
}

// ConvertMode returns the git mode of a file type. It ignores permissions.
func ConvertMode(mode fs.FileMode) git.Mode {
	switch {
	case mode.IsRegular():
		return git.Regular
	case mode.IsDir():
		return git.Dir
	case mode&fs.ModeSymlink != 0:
		return git.Symlink
	}
	return git.Special
}

func (d directorySource) size(file Entry) (int64, error) {
	info, err := d.filesystem.Lstat(d.getPath(file))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (d directorySource) read(file Entry, limit int64) ([]byte, error) {
	if file.Mode == git.Symlink {
		target, err := d.filesystem.Readlink(d.getPath(file))
		return []byte(filepath.ToSlash(target)), err
	}
	reader, isFast := d.filesystem.(limitedReader)
	if !isFast {
		reader = d
	}
	data, ok, err := reader.readFileLimited(d.getPath(file), limit)
	if err == nil && !ok {
		return nil, newTooLargeError(file, limit)
	}
	return data, err
}

func (d directorySource) stream(out io.Writer, file Entry) (int64, error) {
	content, err := d.filesystem.Open(d.getPath(file))
	if err != nil {
		return 0, err
	}
	defer content.Close()
	return io.Copy(out, content)
}

func (d directorySource) readFileLimited(path string, limit int64) (data []byte, ok bool, err error) {
	if info, err := d.filesystem.Stat(path); err != nil || info.Size() > limit {
		return nil, false, err
	}
	file, err := d.filesystem.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	data, err = io.ReadAll(file)
	return data, true, err
}
