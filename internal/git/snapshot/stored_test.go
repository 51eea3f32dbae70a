package snapshot

import (
	"errors"
	"io/fs"
	"testing"

	"gitnova/internal/git"
	"gitnova/internal/git/odb"
	"gitnova/internal/scripttest"
)

func TestLookupInTreeAgreesBeforeAndAfterListing(t *testing.T) {
	repo := scripttest.Must(git.Init(t.TempDir(), "main", true))
	defer repo.Close()
	file := repo.StageFile([]byte("text"))
	unreadable := git.File{Mode: git.Dir, ID: odb.Hash(odb.Tree, []byte("not stored"))}
	tree := scripttest.Must(repo.EditTree(git.ID{}, git.Edits{"a/b/c": file, "a/b.md": file, "a/lost": unreadable}))
	for path, expectedErr := range map[string]error{
		"a/b/c": nil, "a/b.md": nil, "a/b/d": fs.ErrNotExist, "a/b.md/c": fs.ErrNotExist, "a/": fs.ErrNotExist,
		"x/y/z": fs.ErrNotExist, "a//b.md": fs.ErrNotExist, "/a": fs.ErrNotExist, "a/lost/c": git.ErrMissing,
	} {
		files := FromTree(repo, tree)
		for attempt := range maxScans + 2 {
			entry, err := files.Lookup(path)
			if !errors.Is(err, expectedErr) || err == nil && entry != (Entry{Path: path, File: file}) {
				t.Errorf("lookup %d of %q returned %v, %v; expected the error %v", attempt, path, entry, err, expectedErr)
			}
		}
	}
}
