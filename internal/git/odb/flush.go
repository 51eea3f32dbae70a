package odb

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"gitnova/internal/safefile"
)

const (
	// parallelSyncs lets the filesystem batch the fsync calls of several files.
	parallelSyncs = 16
	// largeObjectBytes is the size from which a count of objects, which is all that
	// git gc --auto considers, underestimates their disk usage.
	largeObjectBytes = 32 << 10
	// temporaryPrefix starts the names that git fsck ignores, and git gc eventually deletes.
	temporaryPrefix = "tmp_obj_"
)

// A fileEncoder writes the content of one file.
type fileEncoder func(io.Writer) error

func (o Object) encodeLoose(out io.Writer) error {
	header := fmt.Appendf(nil, "%s %d\x00", o.Type, len(o.Data))
	return deflate(out, o.Type, int64(len(o.Data)), bytes.NewReader(header), bytes.NewReader(o.Data))
}

// Flush durably writes the staged objects. Call it before a ref points to them.
func (s *Store) Flush() error {
	s.mu.RLock()
	staged := maps.Clone(s.staged)
	s.mu.RUnlock()
	if len(staged) == 0 {
		return nil
	}
	files := make(map[string]fileEncoder, len(staged))
	for id, object := range staged {
		files[loosePath(s.dirs[0], id)] = object.encodeLoose
	}
	if err := s.installFiles(files); err != nil {
		return fmt.Errorf("write objects: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, object := range staged {
		s.recent.put(id, object)
		delete(s.staged, id)
	}
	return nil
}

// installFiles durably writes read-only files, given by path, in two rounds of
// concurrent syncs: first their contents, then their directories.
func (s *Store) installFiles(files map[string]fileEncoder) error {
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	// The root is always synced, because another process may have just created a subdirectory.
	directories := map[string]bool{s.dirs[0]: true}
	for path, encode := range files {
		directories[filepath.Dir(path)] = true
		group.Go(func() error {
			temporaryPath, err := s.writeTemporaryFile(filepath.Dir(path), encode)
			if err != nil {
				return err
			}
			return renameTemporaryFile(temporaryPath, path)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return syncDirectories(directories)
}

func syncDirectories(directories map[string]bool) error {
	var group errgroup.Group
	group.SetLimit(parallelSyncs)
	for directory := range directories {
		group.Go(func() error {
			if err := safefile.SyncDir(directory); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil // git has already packed its objects
		})
	}
	return group.Wait()
}

// writeTemporaryFile writes and syncs a read-only file in directory, and returns its path.
func (s *Store) writeTemporaryFile(directory string, encode fileEncoder) (string, error) {
	path := filepath.Join(directory, temporaryPrefix+safefile.RandomName())
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := safefile.OpenFile(path, flags, 0o444)
	// A concurrent repack removes empty directories, so one attempt may not suffice.
	for attempt := 0; errors.Is(err, fs.ErrNotExist) && attempt < 5; attempt++ {
		if err = s.makeDirectory(directory); err == nil {
			file, err = safefile.OpenFile(path, flags, 0o444)
		}
	}
	if err != nil {
		return "", err
	}
	counter := &countingWriter{Writer: file}
	buffered := bufio.NewWriterSize(counter, streamBufferBytes)
	if err = cmp.Or(encode(buffered), buffered.Flush()); err == nil {
		err = file.Sync()
	}
	if counter.byteCount >= largeObjectBytes {
		s.largeFileBytes.Add(counter.byteCount)
	}
	if err = cmp.Or(err, file.Close(), s.applyPermissions(path)); err != nil {
		_ = os.Remove(path)
	}
	return path, err
}

// renameTemporaryFile moves a file to path, or else removes it.
func renameTemporaryFile(temp, path string) error {
	err := os.Rename(temp, path)
	if err == nil {
		return nil
	}
	_ = os.Remove(temp)
	if _, statErr := os.Stat(path); statErr == nil && errors.Is(err, fs.ErrPermission) {
		return nil // Windows cannot rename over a read-only file; the same hash implies the same content
	}
	return err
}

func (s *Store) makeDirectory(path string) error {
	err := os.Mkdir(path, 0o777)
	if err == nil {
		return s.applyPermissions(path)
	} else if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// TakeLargeFileBytes returns the total size of the large loose objects and packs
// that were written since the previous call.
func (s *Store) TakeLargeFileBytes() int64 { return s.largeFileBytes.Swap(0) }

// CountGCCandidates returns what git gc --auto counts: the loose objects in the one
// directory that it samples, and the packs.
func (s *Store) CountGCCandidates() (sample, packs int) {
	loose, _ := os.ReadDir(filepath.Join(s.dirs[0], "17")) // none if it is not there
	s.mu.RLock()
	defer s.mu.RUnlock()
	return len(loose), len(s.packs)
}
