package store

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/cachefile"
	"gitnova/internal/git"
)

const (
	idCacheDirectory = "nova-bus-ids"
	// maxUncachedNotes is the number of notes that are as fast to read as the cache.
	maxUncachedNotes = 64
)

// An IDCache stores, in a server's git directory, the ids of the notes that each
// lane's INDEX omits. On a bus written without this tool that is most notes, and the
// hook would otherwise read them all to detect a duplicate id.
type IDCache struct{ Repo *git.Repo }

// openFile returns the cache of lane, keyed by the entries that it describes.
func (c *IDCache) openFile(lane string, entries []git.Entry) *cachefile.File {
	digest := sha256.New()
	var record []byte
	for _, entry := range entries {
		record = append(append(append(record[:0], entry.Path...), 0, byte(entry.Mode>>12)), entry.ID[:]...)
		digest.Write(record)
	}
	return &cachefile.File{Path: filepath.Join(c.Repo.CommonDir, idCacheDirectory, lane), Key: fmt.Sprintf("ids v1 %x", digest.Sum(nil))}
}

func (c *IDCache) load(lane string, entries []git.Entry) (lines []format.IndexLine, found bool) {
	content := c.openFile(lane, entries).Load()
	for line := range strings.Lines(string(content)) {
		id, path, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		lines = append(lines, format.IndexLine{ID: id, Path: path})
	}
	return lines, content != nil
}

// save ignores errors: the git directory may be read-only, and a miss only costs time.
func (c *IDCache) save(lane string, entries []git.Entry, lines []format.IndexLine) {
	var content []byte
	for _, line := range lines {
		if line.ID != "" {
			content = fmt.Appendf(content, "%s\t%s\n", line.ID, line.Path)
		}
	}
	file := c.openFile(lane, entries)
	if c.Repo.MakeDir(filepath.Dir(file.Path)) == nil && file.Replace(content) == nil {
		_ = c.Repo.ApplySharedPermissions(file.Path)
	}
}
