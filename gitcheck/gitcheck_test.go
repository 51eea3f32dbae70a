package gitcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gitnova/internal/git"
	"gitnova/internal/git/odb"
	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func TestCorruptCacheDoesNotChangeFindings(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, `git init -q
		printf '# A\n[b](b.md#b) [c](b.md#c) [l](x#L1) [m](x#L3)\n' > a.md; echo '# B' > b.md; echo '#!' > x; git add .`)
	run := func() []Finding {
		report, err := Gate(t.Context(), GateOptions{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		return report.Findings
	}
	expected, file := run(), filepath.Join(dir, ".git", "nova", "check-cache")
	good, err := os.ReadFile(file)
	if err != nil || len(expected) != 3 {
		t.Fatalf("%v, %+v", err, expected)
	}
	for offset := range good {
		flipped := slices.Clone(good)
		flipped[offset] ^= 1
		for _, damaged := range [][]byte{flipped, good[:offset]} {
			if err := errors.Join(os.Remove(file), os.WriteFile(file, damaged, 0o600)); err != nil {
				t.Fatal(err)
			}
			if actual := run(); !reflect.DeepEqual(actual, expected) {
				t.Fatalf("corruption at byte %d: findings = %+v", offset, actual)
			}
		}
	}
	scripttest.MustShell(t, dir, "rm -rf .git/objects/??")
	if actual := run(); !reflect.DeepEqual(actual, expected) {
		t.Errorf("with the rewritten cache and no objects: findings = %+v", actual)
	}
}

// The gate checks only part of the base. Its findings must still equal the
// difference between full checks of the two trees.
func TestGateReportsOnlyNewFindings(t *testing.T) {
	repo, err := git.Init(t.TempDir(), "main", true)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	server := newTree(t.Context(), repo, newSummaryCache(repo), repo.GitDir)
	names := []string{"a.md", "b.md", "c.md"}
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"# x", "# y", "[l](b.md#x)", "[l](c.md#y)", "[l](#x-1)", "[l](d.md)", "[l](e.png)"}), 0, 5)
	draw := func(r *rapid.T) (*tree, map[string]int) {
		var entries []byte
		for _, name := range append(names, "e.png")[:rapid.IntRange(3, 4).Draw(r, "files")] {
			id := repo.Objects.Stage(odb.Blob, []byte(strings.Join(lines.Draw(r, name), "\n\n")))
			entries = append(fmt.Appendf(entries, "100644 %s\x00", name), id[:]...)
		}
		commit := fmt.Sprintf("tree %s\nauthor a <a> 0 +0000\ncommitter a <a> 0 +0000\n\n", repo.Objects.Stage(odb.Tree, entries))
		version, err := server.openCommit(repo.Objects.Stage(odb.Commit, []byte(commit)))
		if err != nil {
			r.Fatal(err)
		}
		return version, countFindings(r, version, nil)
	}
	rapid.Check(t, func(r *rapid.T) {
		base, before := draw(r)
		next, expected := draw(r)
		for link := range expected {
			if expected[link] -= before[link]; expected[link] <= 0 {
				delete(expected, link)
			}
		}
		if actual := countFindings(r, next, base); !reflect.DeepEqual(actual, expected) {
			r.Fatalf("got %v, expected %v", actual, expected)
		}
	})
}

func countFindings(r *rapid.T, next, base *tree) map[string]int {
	report, err := runGate(next, base, true)
	if err != nil {
		r.Fatal(err)
	}
	counts := map[string]int{}
	for _, f := range report.Findings {
		counts[f.File+" "+f.Target]++
	}
	return counts
}

func TestLinksInDeepTree(t *testing.T) {
	dir, deep := t.TempDir(), strings.Repeat("d/", 1500)
	scripttest.MustShell(t, dir, fmt.Sprintf(`git init -q
		add() { git update-index --add --cacheinfo "100644,$(git hash-object -w --stdin),$1"; }
		echo '[down](%[1]sb.md#b) [far](%[1]s%[1]sb.md)' | add a.md
		printf '# B\n[up](%[2]sa.md) [out](../%[2]sa.md)' | add %[1]sb.md`, deep, strings.Repeat("../", 1500)))
	report, err := Links(t.Context(), LinksOptions{Dir: dir})
	if err != nil || report.Links != 4 || len(report.Findings) != 2 || report.Findings[1].Reason != "escapes the tree" {
		t.Errorf("%v, %d links, %d findings", err, report.Links, len(report.Findings))
	}
}

func TestOversizedFileIsReported(t *testing.T) {
	dir := t.TempDir()
	scripttest.MustShell(t, dir, "echo '[a](big.md#a)' > a.md; : > big.md")
	if err := os.Truncate(filepath.Join(dir, "big.md"), maxTextBytes+1); err != nil {
		t.Fatal(err)
	}
	report, err := Links(t.Context(), LinksOptions{Dir: dir})
	if err != nil || len(report.Findings) != 2 {
		t.Fatalf("%v, %+v", err, report)
	}
	for _, f := range report.Findings {
		if !strings.Contains(f.Reason, "over the limit") {
			t.Error(f.Reason)
		}
	}
}

func TestCanceledCheckReturnsError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	self := filepath.Join(scripttest.Root(), "testdata", "self")
	if _, err := Links(ctx, LinksOptions{Dir: self, Source: Worktree()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestUnstagedPathsMatchGitStatus(t *testing.T) {
	dir := t.TempDir()
	expected := scripttest.MustShell(t, dir, `git init -q; mkdir -p d/e build; printf '*.log\n!keep.log\nbuild/\n' > .gitignore; echo /x > d/.gitignore
		for f in same edited touched gone mode d/e/f; do echo $f > $f; done
		echo built > build/tracked; git add .; git add -f build/tracked; git commit -qm first
		echo more >> edited; touch -t 200001010000 touched; rm gone; chmod +x mode; echo more >> build/tracked
		echo private > .git/info/exclude; touch a.log keep.log build/out d/x d/e/x private later; git add -N later
		git status --porcelain -uall | cut -c4- | LC_ALL=C sort`)
	report, err := NoCode(t.Context(), NoCodeOptions{Dir: dir})
	if actual := strings.Join(report.Unjudged, "\n"); err != nil || actual != expected {
		t.Errorf("%v; got:\n%s\nexpected:\n%s", err, actual, expected)
	}
}
