// Package novaconfig reads .novaconfig, the tracked settings of a repository,
// in git-config syntax. Each tool checks the keys of its own sections.
package novaconfig

import (
	"errors"
	"io/fs"

	"gitnova/internal/git/config"
	"gitnova/internal/git/snapshot"
)

// FileName is the path of the file relative to the repository root.
const FileName = ".novaconfig"

const maxBytes = 1 << 20

// Read returns the settings in a snapshot, or nil if it has no such file. It
// ignores includes, because a tracked file must not depend on files outside its commit.
func Read(files *snapshot.Snapshot) (config.Config, error) {
	text, err := files.ReadFile(FileName, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return config.Parse(text, FileName)
}
