package gitdir_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/scripttest"
)

// commitLog commits content as the file "log", and returns the ID of its blob.
func commitLog(t *testing.T, gitDir string, content []byte) git.ID {
	t.Helper()
	repo := scripttest.Must(git.Init(gitDir, "main", true))
	defer repo.Close()
	writer := scripttest.Must(gitdir.Open(t.Context(), repo))
	defer writer.Close()
	file, author := repo.StageFile(content), git.Person{Name: "a", Email: "a@example.com", When: time.Now()}
	commit := &git.Commit{Tree: scripttest.Must(repo.EditTree(git.ID{}, git.Edits{"log": file})), Author: author, Committer: author}
	if parent := scripttest.Must(repo.ReadRef("HEAD")); !parent.IsZero() {
		commit.Parents = []git.ID{parent}
	}
	scripttest.RequireNoError(t, repo.StageCommit(t.Context(), commit))
	scripttest.RequireNoError(t, writer.SetRef("refs/heads/main", commit.ID, "test"))
	return file.ID
}

func TestLargeObjectsAreRepackedBesideReaders(t *testing.T) {
	const fileBytes, commitCount = 2 << 20, 24
	gitDir := t.TempDir()
	scripttest.Must(git.Init(gitDir, "main", true)).Close()
	scripttest.MustExec(t, gitDir, "git", "config", "gc.autoDetach", "false")
	original := make([]byte, fileBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(original)
	firstID := commitLog(t, gitDir, original)

	var isDone atomic.Bool
	var reader sync.WaitGroup
	defer reader.Wait()
	defer isDone.Store(true)
	reader.Go(func() {
		for !isDone.Load() {
			repo := scripttest.Must(git.Init(gitDir, "main", true))
			content, err := repo.ReadBlob(firstID)
			repo.Close()
			if !bytes.Equal(content, original) {
				t.Errorf("read %d bytes, expected %d: %v", len(content), len(original), err)
				return
			}
		}
	})
	content := bytes.Clone(original)
	for index := 1; index < commitCount; index++ {
		content = fmt.Appendf(content, "line %d\n", index)
		commitLog(t, gitDir, content)
	}

	var totalBytes int64
	scripttest.RequireNoError(t, filepath.WalkDir(filepath.Join(gitDir, "objects"), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			totalBytes += scripttest.Must(entry.Info()).Size()
		}
		return err
	}))
	if totalBytes > 3*fileBytes {
		t.Errorf("%d versions of a file of %d bytes use %d bytes", commitCount, fileBytes, totalBytes)
	}
	scripttest.MustExec(t, gitDir, "git", "fsck", "--strict")
}
