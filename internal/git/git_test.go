package git_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/index"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func openRepository(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo := scripttest.Must(git.Open(dir))
	t.Cleanup(repo.Close)
	return repo
}

const createHistoryScript = `git init -q .
mkdir -p a/b a-b; seq 2000 >a/b/long; echo x >a.md; echo y >a-b/y; echo z >'a/sp ace é'; ln -s a.md link
echo '#!/bin/sh' >run; chmod +x run
for i in 1 2 3 4; do echo $i >>a/b/long; git add -A; git commit -qm $i; done
git tag -a -m tag v1 HEAD~1`

func formatTree(t *testing.T, s *snapshot.Snapshot) string {
	t.Helper()
	var lines []string
	err := s.Walk("", func(e snapshot.Entry) error {
		if e.Mode == git.Dir {
			return nil
		}
		if e.Path == "run" && e.ID.IsZero() { // a directory snapshot has no executable bit
			e.Mode = git.Executable
		}
		data := scripttest.Must(s.Read(e, 1<<20))
		if size := scripttest.Must(s.Size(e)); size != int64(len(data)) || scripttest.Must(s.Lookup(e.Path)).Path != e.Path {
			t.Errorf("%s: size %d, read %d", e.Path, size, len(data))
		}
		lines = append(lines, fmt.Sprintf("%o blob %s\t%s", e.Mode, git.HashBlob(data), e.Path))
		return nil
	})
	if _, missing := s.Lookup("A.md"); err != nil || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("Walk: %v; Lookup with different letter case: %v", err, missing)
	}
	return strings.Join(lines, "\n")
}

func TestSnapshotsAgreeWithGit(t *testing.T) {
	for name, step := range map[string]string{
		"loose":       "",
		"packed":      "git gc -q",
		"ref deltas":  "git -c repack.useDeltaBaseOffset=false repack -adfq",
		"maintenance": "git maintenance run --task=loose-objects; git prune-packed",
		"index v4":    "git update-index --index-version 4",
		"alternates":  "mv .git/objects ../moved; mkdir -p .git/objects/info; echo ../../../moved >.git/objects/info/alternates",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "r")
			scripttest.MustShell(t, filepath.Dir(dir), "mkdir r; cd r; "+createHistoryScript+"\n"+step)
			repo := openRepository(t, filepath.Join(dir, "a", "b"))
			for revision, s := range map[string]*snapshot.Snapshot{
				"HEAD": scripttest.Must(snapshot.FromIndex(repo)), "main": scripttest.Must(snapshot.FromDirectory(dir)),
				"HEAD~3": scripttest.Must(snapshot.FromCommit(repo, scripttest.Must(repo.Resolve("v1~2")))),
			} {
				if actual, expected := formatTree(t, s), scripttest.MustShell(t, dir, "git -c core.quotePath=false ls-tree -r "+revision); actual != expected {
					t.Errorf("%s:\n%s\nwant\n%s", revision, actual, expected)
				}
			}
			if file := scripttest.Must(os.ReadFile(repo.IndexFile)); !strings.HasPrefix(string(file), strings.TrimRight(string(trimChecksum(scripttest.Must(index.Read(repo.IndexFile)).Encode())), "\x00")) {
				t.Error("the index does not encode to git's bytes")
			}
		})
	}
}

func trimChecksum(file []byte) []byte { return file[:len(file)-20] }

func TestMissingObjectIsNotErrNotExist(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, createHistoryScript+"\nrm -f .git/objects/$(git rev-parse HEAD:a | sed 's|..|&/|')")
	repo := openRepository(t, dir)
	head := scripttest.Must(repo.Resolve("HEAD"))
	if _, err := scripttest.Must(snapshot.FromCommit(repo, head)).Lookup("a/b/long"); !errors.Is(err, git.ErrMissing) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("lookup: %v", err)
	}
	if _, err := repo.Diff(git.ID{}, scripttest.Must(repo.ReadTreeID(head))); !errors.Is(err, git.ErrMissing) {
		t.Errorf("diff: %v", err)
	}
}

func TestReadsFollowAConcurrentGC(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, createHistoryScript)
	repo := openRepository(t, dir)
	scripttest.Must(repo.Resolve("HEAD"))
	expected := scripttest.MustShell(t, dir, "git gc -q --prune=now; git rev-parse HEAD~3")
	if actual := scripttest.Must(repo.Resolve("HEAD~3")); actual.String() != expected {
		t.Errorf("actual %s", actual)
	}
}

func TestRevisionsAgreeWithGit(t *testing.T) {
	dir := t.TempDir()
	short := scripttest.MustShell(t, dir, createHistoryScript+"\ngit checkout -q HEAD~3; git checkout -q main; git rev-parse --short HEAD^")
	repo := openRepository(t, dir)
	for _, revision := range []string{"HEAD", "@", "main^", "main~2^1", "v1", "v1^{}", "refs/heads/main^0", "HEAD@{2}", "@{1}", "@@{1}", "main@{1}~1", short} {
		if actual, expected := scripttest.Must(repo.Resolve(revision)), scripttest.MustShell(t, dir, "git rev-parse '"+revision+"^{commit}'"); actual.String() != expected {
			t.Errorf("%s is %s, expected %s", revision, actual, expected)
		}
	}
	for _, revision := range []string{"", "nope", "HEAD~9", "HEAD^2", "config", "../HEAD", "HEAD^{tree}", strings.Repeat("a", 40)} {
		if _, err := repo.Resolve(revision); !errors.Is(err, git.ErrNoCommit) {
			t.Errorf("%q: %v", revision, err)
		}
	}
}

func TestUnknownFormatsAreRejected(t *testing.T) {
	for expected, script := range map[string]string{
		"expected sha1 or sha256":    "git init -q .; printf '[extensions]\nobjectFormat = blake3\n' >>.git/config",
		"expected files or reftable": "git init -q .; printf '[extensions]\nrefStorage = sqlite\n' >>.git/config",
	} {
		dir := t.TempDir()
		scripttest.MustShell(t, dir, script)
		repo, err := git.Open(dir)
		if err == nil {
			_, err = snapshot.FromIndex(repo)
			repo.Close()
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("expected %s, actual %v", expected, err)
		}
	}
}

func TestConfigAgreesWithGit(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CONFIG_PARAMETERS", `'Old.Style=a=b' 'new.Sub.key'='it'\''s' 'new.bare'=`)
	t.Setenv("GIT_CONFIG_COUNT", "1")
	t.Setenv("GIT_CONFIG_KEY_0", "Env.key")
	t.Setenv("GIT_CONFIG_VALUE_0", "v")
	scripttest.MustShell(t, dir, `git init -q .; printf '\357\273\277[in]\r\nkey = 1\r\n' >.git/more; cat >>.git/config <<'END'
[a.B] c = d ; comment
[Sec "Sub \"q\""]
	bare
	Empty =
	quoted = " a # b " c\
  d \t\\ # comment
[include]
	path = more
	path = missing
[includeIf "gitdir:**/.git"]
	path = more
[includeIf "gitdir:/elsewhere/"]
	path = more
[includeIf "onbranch:ma*"]
	path = more
[includeIf "hasconfig:remote.*.url:https://example.com/**"]
	path = more
[remote "origin"]
	url = https://example.com/a/b
END`)
	var actual strings.Builder
	for _, s := range openRepository(t, dir).Config {
		if actual.WriteString(s.Key); !s.Bare {
			actual.WriteString("=" + s.Value)
		}
		actual.WriteString("\n")
	}
	if expected := scripttest.MustShell(t, dir, "git config --list"); strings.TrimSpace(actual.String()) != expected {
		t.Errorf("actual\n%s\nwant\n%s", &actual, expected)
	}
}

func TestGitDirConditionsFollowSymlinksAsInGit(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, `mkdir real data; ln -s real home; ln -s data linked; git init -q real/work/r; git init -q data/r; mkdir data/r/sub
ln -s ../data real/away; n=0
for pattern in '~/work/' ./work/ '~/away/' "$PWD/linked/" "$PWD/data/" "$PWD/home/"; do
	n=$((n+1)); git config -f real/$n test.matched "$pattern"; git config -f real/settings "includeIf.gitdir:$pattern.path" $n
done`)
	t.Setenv("HOME", filepath.Join(dir, "home"))
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(dir, "home", "settings"))
	for _, path := range []string{"real/work/r", "home/work/r", "real/away/r", "linked/r", "linked/r/sub", "data/r"} {
		t.Chdir(filepath.Join(dir, path))
		actual := strings.Join(openRepository(t, ".").Config.GetAll("test.matched"), "\n")
		if expected := scripttest.MustShell(t, "", "git config --get-all test.matched"); actual != expected {
			t.Errorf("in %s: actual %q, git has %q", path, actual, expected)
		}
	}
}

func TestWorkTreeVariableOverridesConfig(t *testing.T) {
	dir := scripttest.Must(filepath.EvalSymlinks(t.TempDir()))
	scripttest.MustShell(t, dir, "git init -q --bare bare; git init -q moved; git -C moved config core.worktree /")
	t.Chdir(dir)
	t.Setenv("GIT_WORK_TREE", ".")
	for _, gitDir := range []string{"bare", "moved/.git"} {
		t.Setenv("GIT_DIR", gitDir)
		if actual := openRepository(t, ".").WorkTree; actual != dir {
			t.Errorf("%s: the working tree is %q", gitDir, actual)
		}
	}
}

func TestDanglingGitFileStopsDiscovery(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, "git init -q .; mkdir lost; echo 'gitdir: gone' >lost/.git")
	if _, err := git.Open(filepath.Join(dir, "lost")); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("actual %v", err)
	}
}

// The random histories have merges and equal commit times, as a busy bus does.
func TestEditsAndHistoryAgreeWithGit(t *testing.T) {
	dir := t.TempDir()
	repo := scripttest.Must(git.Init(dir, "main", true))
	defer repo.Close()
	random := rand.New(rand.NewPCG(1, 2))
	paths := []string{"a.md", "a/x", "a/y/z", "a-b", "a0", "b/c"}
	var commits []*git.Commit
	for i := range 40 {
		when := git.Person{Name: "T", Email: "t@example.com", When: time.Unix(int64(1e9+i/8), 0)}
		c := &git.Commit{Author: when, Committer: when, Message: fmt.Sprintln(i)}
		for range min(i, 1+random.IntN(5)/3) {
			if parent := commits[max(0, i-1-random.IntN(4))]; !slices.Contains(c.Parents, parent.ID) {
				c.Parents, c.Tree = append(c.Parents, parent.ID), parent.Tree
			}
		}
		c.Tree = scripttest.Must(repo.EditTree(c.Tree, git.Edits{
			paths[random.IntN(len(paths))]: {},
			paths[random.IntN(len(paths))]: repo.StageFile([]byte(c.Message)),
		}))
		if err := repo.StageCommit(t.Context(), c); err != nil {
			t.Fatal(err)
		}
		commits = append(commits, c)
	}
	if err := repo.Objects.Flush(); err != nil {
		t.Fatal(err)
	}
	scripttest.MustShell(t, dir, "git fsck --strict 2>&1")
	for range 40 {
		left, right := commits[random.IntN(40)], commits[random.IntN(40)]
		var actual []string
		d := scripttest.Must(repo.FindDivergence(left.ID, right.ID))
		for mark, side := range map[string][]*git.Commit{"<": d.Left, ">": d.Right} {
			for _, c := range side {
				actual = append(actual, mark+c.ID.String())
			}
		}
		for _, change := range scripttest.Must(repo.Diff(left.Tree, right.Tree)) {
			actual = append(actual, change.Path)
		}
		expected := strings.Fields(scripttest.MustShell(t, dir, fmt.Sprintf("git rev-list --left-right %s...%s; git diff --no-renames --name-only %[1]s %[2]s", left.ID, right.ID)))
		if slices.Sort(actual); !slices.Equal(actual, slices.Sorted(slices.Values(expected))) {
			t.Fatalf("actual %v\nwant %v", actual, expected)
		}
	}
}

func TestCheckPath(t *testing.T) {
	for _, path := range []string{"../x", "a//b", "/a", ".git/config", "a/.GIT/x", "git~1/x", ".git ./x", ".g\u200cit/x", `a\..\b`, ".git::$INDEX_ALLOCATION/x"} {
		if git.CheckPath(path) == nil {
			t.Errorf("CheckPath accepted %q", path)
		}
	}
	if err := git.CheckPath("from-a/.gitattributes é.md"); err != nil {
		t.Error(err)
	}
}
