package rebase

import (
	"gitnova/gitbus/internal/format"
	"gitnova/internal/git"
)

// StageBlob stages content as a blob. Empty content returns the zero File, which
// deletes the path: the bus stores an empty list as no file.
func StageBlob(repo *git.Repo, content []byte) git.File {
	if len(content) == 0 {
		return git.File{}
	}
	return repo.StageFile(content)
}

// ReadFileAt returns the content of path in tree, or nil if it is missing. Anything
// but a regular file is a *[ConflictError].
func (r Rules) ReadFileAt(tree git.ID, path string) ([]byte, error) {
	file, err := r.Repo.FindFile(tree, path)
	if err != nil {
		return nil, err
	} else if file.Exists() && !file.Mode.IsFile() {
		return nil, &ConflictError{path}
	}
	return r.readBlob(file)
}

func (r Rules) readBlob(file git.File) ([]byte, error) {
	if !file.Exists() {
		return nil, nil
	}
	return r.Repo.ReadBlobLimited(file.ID, format.MaxStateBytes)
}
