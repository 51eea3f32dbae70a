package checkout

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"gitnova/internal/git/index"
	"gitnova/internal/parallel"
)

// createNewFiles writes the entries that are not on disk, and returns the others. It
// writes an unnamed file and then links it, which is as atomic as a rename but changes
// the directory once instead of three times, and lets many jobs fill one directory.
// After any failure it returns the remaining entries, whose writer reports the cause.
func (u *update) createNewFiles(root *os.Root, entries []*index.Entry) []*index.Entry {
	const batchSize = 256
	var hasFailed atomic.Bool
	return slices.Concat(parallel.Map(slices.Collect(slices.Chunk(entries, batchSize)), func(batch []*index.Entry) []*index.Entry {
		var directory *os.File
		var directoryPath string
		defer func() { _ = directory.Close() }()
		return slices.DeleteFunc(batch, func(entry *index.Entry) bool {
			if hasFailed.Load() || u.existingPaths[entry.Path] || !filepath.IsLocal(entry.Path) {
				return false
			}
			var err error
			if parentPath := path.Dir(entry.Path); parentPath != directoryPath {
				_ = directory.Close()
				directoryPath = parentPath
				directory, err = openDirectoryFile(root, parentPath)
			}
			if err == nil {
				err = u.linkNewFile(int(directory.Fd()), entry)
			}
			if err != nil {
				hasFailed.Store(true)
			}
			return err == nil
		})
	})...)
}

func openDirectoryFile(root *os.Root, directory string) (*os.File, error) {
	parent, err := openDirectory(root, directory)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	return parent.Open(".")
}

func (u *update) linkNewFile(directoryFD int, entry *index.Entry) error {
	content, err := u.Repo.OpenBlob(entry.ID)
	if err != nil {
		return err
	}
	defer content.Close()
	fd, err := unix.Openat(directoryFD, ".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, uint32(getPermissions(entry.Mode)))
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), entry.Path)
	if _, err = io.Copy(file, content); err == nil {
		err = linkUnnamedFile(fd, directoryFD, entry.Name())
	}
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr, file.Close()); err != nil {
		return err
	}
	entry.Stat = index.StatOf(info)
	return nil
}

func linkUnnamedFile(fd, directoryFD int, name string) error {
	err := unix.Linkat(fd, "", directoryFD, name, unix.AT_EMPTY_PATH)
	if errors.Is(err, unix.ENOENT) { // before Linux 6.10, AT_EMPTY_PATH requires a capability
		return unix.Linkat(unix.AT_FDCWD, "/proc/self/fd/"+strconv.Itoa(fd), directoryFD, name, unix.AT_SYMLINK_FOLLOW)
	}
	return err
}
