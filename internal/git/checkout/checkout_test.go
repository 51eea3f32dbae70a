package checkout

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gitnova/internal/git"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

// newRepository returns a repository in which main is checked out, and the branch
// next is one commit ahead.
func newRepository(t *testing.T) *git.Repo {
	directory := t.TempDir()
	scripttest.MustShell(t, directory, `git init -q --template= && echo old >a && git add a && git commit -qm old &&
		git switch -qc next && echo new >a && echo new >b && git add a b && git commit -qm new && git switch -q main`)
	repo := scripttest.Must(git.Open(directory))
	t.Cleanup(repo.Close)
	return repo
}

// The script reproduces the files that the first release leaves when it is killed
// during an update, so their names and content must not change here.
func TestOpenResumesInterruptedUpdateOfFirstRelease(t *testing.T) {
	repo := newRepository(t)
	scripttest.MustShell(t, repo.WorkTree, `mkdir -p .git/nova/locks && echo new >a && cd .git &&
		echo "main $(git rev-parse main) $(git rev-parse next)" >nova/owed &&
		git rev-parse next >nova/locks/refs%2Fheads%2Fmain && ln nova/locks/refs%2Fheads%2Fmain refs/heads/main.lock &&
		touch nova/locks/index && ln nova/locks/index index.lock`)
	scripttest.Must(Open(t.Context(), repo)).Close()

	if actual, expected := scripttest.Must(repo.ReadRef("HEAD")), scripttest.Must(repo.ReadRef("refs/heads/next")); actual != expected {
		t.Errorf("HEAD is %s, expected %s", actual, expected)
	}
	if output := scripttest.MustShell(t, repo.WorkTree, `git status --porcelain; find .git/nova .git/*.lock .git/refs -name '*.lock' -o -path '*/nova/*' -type f`); output != ".git/nova-bus.lock" {
		t.Errorf("expected a clean working tree and no journal or git lock files:\n%s", output)
	}
}

// The killed process left the temporary file, which completing the update does not reuse.
func TestOpenRemovesTemporaryFileOfInterruptedUpdate(t *testing.T) {
	repo := newRepository(t)
	scripttest.MustShell(t, repo.WorkTree, `echo edited >a && printf ne >`+temporaryName+` && mkdir .git/nova &&
		echo "main $(git rev-parse main) $(git rev-parse next)" >.git/nova/owed`)
	scripttest.Must(Open(t.Context(), repo)).Close()
	if output := scripttest.MustShell(t, repo.WorkTree, `cat a b; git status --porcelain`); output != "edited\nnew\n M a" {
		t.Errorf("expected only the user's edit:\n%s", output)
	}
}

func TestOpenKeepsLockOfAnotherProcess(t *testing.T) {
	repo := newRepository(t)
	scripttest.MustShell(t, repo.GitDir, `mkdir -p nova/locks && touch nova/locks/index index.lock`)
	scripttest.Must(Open(t.Context(), repo)).Close()
	if _, err := os.Stat(filepath.Join(repo.GitDir, "index.lock")); err != nil {
		t.Errorf("a lock that is not linked to a marker was removed: %v", err)
	}
}

func TestUpdateFailsIfBranchMoved(t *testing.T) {
	repo := newRepository(t)
	c := scripttest.Must(Open(t.Context(), repo))
	defer c.Close()
	apply := scripttest.Must(c.PlanUpdate("main", scripttest.Must(c.LoadBranch("main")), scripttest.Must(repo.ReadRef("refs/heads/next")), "test"))
	scripttest.MustShell(t, repo.WorkTree, `git update-ref refs/heads/main "$(git commit-tree -p main -m user 'main^{tree}')"`)
	err := apply()
	if _, isBranchError := errors.AsType[*BranchError](err); !isBranchError || !errors.Is(err, gitdir.ErrRefChanged) {
		t.Errorf("error %v, expected a BranchError that wraps ErrRefChanged", err)
	}
	if output := scripttest.MustShell(t, repo.WorkTree, `git log -1 --format=%s; git status --porcelain`); output != "user" {
		t.Errorf("expected the user's commit and a clean working tree:\n%s", output)
	}
}

// The files span several batches and directories. In the second case a link fails, because
// its name was taken after the update was planned.
func TestUpdateWritesManyNewFiles(t *testing.T) {
	for _, interference := range []string{"true", "echo late >d0/f150"} {
		repo := newRepository(t)
		scripttest.MustShell(t, repo.WorkTree, `mkdir d0 && { printf 'commit refs/heads/many\ncommitter A <a@example.com> 1 +0000\ndata 0\nfrom refs/heads/next\n'
			for i in $(seq 300); do printf 'M 100%d inline d%d/f%d\ndata %d\n%d\n' $((644 + i % 2 * 111)) $((i % 3)) $i ${#i} $i; done
			} | git -c fastimport.unpackLimit=0 fast-import --quiet`)
		c := scripttest.Must(Open(t.Context(), repo))
		apply := scripttest.Must(c.PlanUpdate("main", scripttest.Must(c.LoadBranch("main")), scripttest.Must(repo.ReadRef("refs/heads/many")), "test"))
		scripttest.MustShell(t, repo.WorkTree, interference)
		err := apply()
		if c.Close(); err != nil {
			t.Fatal(err)
		}
		// diff-files does not refresh the index, so it also reports wrong stat data.
		if output := scripttest.MustShell(t, repo.WorkTree, `git diff-files --name-only; git status --porcelain; cat d0/f150`); output != "150" {
			t.Errorf("after %q, expected a clean working tree:\n%s", interference, output)
		}
	}
}
