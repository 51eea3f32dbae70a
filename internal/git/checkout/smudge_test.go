package checkout_test

import (
	"fmt"
	"testing"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/checkout"
	"gitnova/internal/scripttest"
)

func TestUpdateWritesManyDirectories(t *testing.T) {
	workTree := t.TempDir()
	repo := scripttest.Must(git.Init(workTree, "main", false))
	defer repo.Close()
	edits := git.Edits{"root.md": repo.StageFile([]byte("root"))}
	for index := range 200 {
		path := fmt.Sprintf("from-%d/%d/%d.md", index%5, index%3, index)
		edits[path] = repo.StageFile([]byte(path))
	}
	author := git.Person{Name: "a", Email: "a@example.com", When: time.Now()}
	commit := &git.Commit{Tree: scripttest.Must(repo.EditTree(git.ID{}, edits)), Author: author, Committer: author}
	scripttest.RequireNoError(t, repo.StageCommit(t.Context(), commit))
	locked := scripttest.Must(checkout.Open(t.Context(), repo))
	defer locked.Close()
	scripttest.RequireNoError(t, scripttest.Must(locked.PlanUpdate("main", git.ID{}, commit.ID, "test"))())

	// Rebuilding the index discards its stat data, so that git compares the contents.
	if status := scripttest.MustShell(t, workTree, "git status --short && rm .git/index && git reset -q && git status --short"); status != "" {
		t.Errorf("the working tree differs from the commit:\n%s", status)
	}
}
