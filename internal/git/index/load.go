package index

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"gitnova/internal/git"
)

// errIncomplete means that the index file does not list every path.
var errIncomplete = errors.New("the index is split or sparse")

// Load reads the index of repo at path, in any object format. It returns a split or
// sparse index as the equivalent full one, which git converts back on its next write.
func Load(repo *git.Repo, path string) (*Index, error) {
	names := nameCodec{size: repo.GetHashSize(), store: repo.Objects}
	x, err := readFile(path, names)
	if !errors.Is(err, errIncomplete) {
		return x, err
	}
	directory, err := os.MkdirTemp("", "nova-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(directory)
	info, statErr := os.Stat(path)
	content, readErr := os.ReadFile(path)
	if err := errors.Join(statErr, readErr); err != nil {
		return nil, err
	}
	copyPath := filepath.Join(directory, "index")
	if err := errors.Join(os.WriteFile(copyPath, content, 0o600), os.Chtimes(copyPath, info.ModTime(), info.ModTime())); err != nil {
		return nil, err
	}
	if _, err := repo.RunGit(context.Background(), git.Command{
		Config:    []string{"core.splitIndex=false", "index.sparse=false", "core.fsmonitor=", "core.hooksPath=" + os.DevNull},
		Args:      []string{"update-index", "--no-split-index", "--force-write-index"},
		IndexFile: copyPath,
	}); err != nil {
		return nil, err
	}
	if x, err = readFile(copyPath, names); err == nil {
		x.Written = info.ModTime()
	}
	return x, err
}
