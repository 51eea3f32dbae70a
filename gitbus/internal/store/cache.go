package store

import (
	"net/url"
	"os"
	"path/filepath"

	"gitnova/internal/cachefile"
	"gitnova/internal/git"
)

// A Cache is one file in the cache directory of a repository. Its writes ignore
// errors: the git directory may be read-only, and a miss only costs time.
type Cache struct {
	repo *git.Repo
	file cachefile.File
}

func getCacheDirectory(repo *git.Repo) string { return filepath.Join(repo.GitDir, "nova", "cache") }

// OpenCache returns the cache with name, which may contain any text. Content that was stored with another key is not loaded.
func OpenCache(repo *git.Repo, name, key string) *Cache {
	// The key has the name, because a file system may treat two names as one.
	return &Cache{repo, cachefile.File{Path: filepath.Join(getCacheDirectory(repo), url.PathEscape(name)), Key: name + " " + key}}
}

// RemoveCaches deletes every cache of repo, so that none keeps the text of a removed commit.
func RemoveCaches(repo *git.Repo) error { return os.RemoveAll(getCacheDirectory(repo)) }

// Load returns the content, or nil if it is missing or invalid.
func (c *Cache) Load() []byte { return c.file.Load() }

// GetSize returns the size of the file, or 0 if it is missing.
func (c *Cache) GetSize() int64 {
	if info, err := os.Stat(c.file.Path); err == nil {
		return info.Size()
	}
	return 0
}

// Replace sets the content.
func (c *Cache) Replace(content []byte) { c.write(c.file.Replace, content) }

// Append extends the content that c last loaded or wrote.
func (c *Cache) Append(content []byte) { c.write(c.file.Append, content) }

// Remove deletes the file.
func (c *Cache) Remove() { _ = os.Remove(c.file.Path) }

func (c *Cache) write(writeFile func([]byte) error, content []byte) {
	if c.repo.MakeDir(filepath.Dir(c.file.Path)) == nil && writeFile(content) == nil {
		_ = c.repo.ApplySharedPermissions(c.file.Path)
	}
}
