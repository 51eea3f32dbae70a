package gitbus

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
	"gitnova/internal/git/snapshot"
)

// refuseTrackedCode is refuseCode for the files that the index has in dir.
func refuseTrackedCode(dir string) error {
	dir, location, err := locateDirectory(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (location == nil || location.WorkTree == "") {
		return nil
	} else if err != nil {
		return err
	}
	repo, err := location.Open()
	if err != nil {
		return err
	}
	defer repo.Close()
	files, err := snapshot.FromIndex(repo)
	if err != nil {
		return err
	}
	relative, _ := repo.RelativePath(dir)
	return refuseCode(files, relative)
}

// refuseCode returns a *Refused if dir is not a bus, and has more than a README, a
// licence and dotfiles. A bus there would put every note in the project's history.
func refuseCode(files *snapshot.Snapshot, dir string) error {
	entries, err := files.List(dir)
	if errors.Is(err, fs.ErrNotExist) || slices.ContainsFunc(entries, func(entry git.Entry) bool { return entry.Path == format.RosterFile }) {
		return nil
	}
	for _, entry := range entries {
		if !isBoilerplate(entry) {
			return &Refused{Code: CodeCodeRepository, Reason: fmt.Sprintf("this repository tracks %.100q, and a bus here would commit every note beside it", entry.Path)}
		}
	}
	return err
}

func isBoilerplate(entry git.Entry) bool {
	name := strings.ToLower(entry.Name())
	return slices.ContainsFunc([]string{".", "readme", "license", "licence", "unlicense", "copying"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
