package checkout

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

func TestIgnoreMatcherAgreesWithGit(t *testing.T) {
	repo := newRepository(t)
	scripttest.MustShell(t, repo.WorkTree, `mkdir -p build/sub docs/deep/build keep/x logs .git/info
		printf '%s\r\n' '# comment' 'build/' '!build/kept' '*.log  ' '!important.log' '/top' 'docs/**/*.tmp' 'keep/**' '!keep/y' '{c,d}' '\#hash' 'v[0-9]' '\{e\}' >.gitignore
		printf '%s\n' '!*.log' '/local' 'deep/z' >docs/.gitignore; echo 'excluded' >.git/info/exclude
		touch build/kept build/sub/f docs/deep/build/f x.log important.log logs/y.log docs/z.log top docs/top docs/a.tmp docs/deep/b.tmp c.tmp \
			keep/x/f keep/y c '{c,d}' '{e}' '#hash' v1 vx local docs/local docs/deep/local docs/deep/z docs/excluded logs/build`)
	ignored := strings.Fields(scripttest.MustShell(t, repo.WorkTree, `git ls-files --others --ignored --exclude-standard`))
	isIgnored := NewIgnoreMatcher(repo)
	for path := range strings.FieldsSeq(scripttest.MustShell(t, repo.WorkTree, `git ls-files --others`)) {
		if actual, expected := isIgnored(path, false), slices.Contains(ignored, path); actual != expected {
			t.Errorf("%s: ignored is %t, expected %t", path, actual, expected)
		}
	}
}

func TestRandomIgnorePatternsAgreeWithGit(t *testing.T) {
	repo := newRepository(t)
	tokens := []string{"a", "a", "b", "B", "1", "/", "/", "*", "*", "**", "/**", "**/", "?", "[ab]", "[!a]", "[^b]", "[a-c]", "[]a]", "[a-]", "[[:digit:]]", "[![:alpha:]]",
		"[", "]", "-", "{", "}", ",", "!", `\`, " ", "\t"}
	names := []string{"a", "b", "B", "ab", "a1", "1", "]", "-", "{", "a,b", "!a", "a ", "a\t", `a\`, "a/a", "a/b", "a/ab", "b/a/b", "a/b/a/1"}
	// Contrary to its documentation, git can let "**" cross directories after a literal prefix.
	prefixedStars := regexp.MustCompile(`[^/*]\*\*`)
	random := rand.New(rand.NewPCG(1, 2))
	patternsByDirectory := map[string]string{}
	var paths []string
	for i := range 250 {
		var pattern string
		for range 1 + random.IntN(4) {
			pattern += tokens[random.IntN(len(tokens))]
		}
		if prefixedStars.MatchString(pattern) {
			continue
		}
		directory := fmt.Sprint("d", i)
		patternsByDirectory[directory] = pattern
		scripttest.RequireNoError(t, os.Mkdir(filepath.Join(repo.WorkTree, directory), 0o777))
		scripttest.RequireNoError(t, os.WriteFile(filepath.Join(repo.WorkTree, directory, ".gitignore"), []byte(pattern+"\n"), 0o666))
		for _, name := range names {
			paths = append(paths, directory+"/"+name)
		}
	}
	output, err := repo.RunGit(t.Context(), git.Command{Args: []string{"check-ignore", "--no-index", "-z", "--stdin"}, Stdin: joinPaths(paths)})
	scripttest.RequireNoError(t, err)
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(output, "\x00") {
		ignored[path] = true
	}
	isIgnored := NewIgnoreMatcher(repo)
	for _, path := range paths {
		directory, name, _ := strings.Cut(path, "/")
		if actual := isIgnored(path, false); actual != ignored[path] {
			t.Errorf("pattern %q, path %q: ignored is %t, expected %t", patternsByDirectory[directory], name, actual, ignored[path])
		}
	}
}

func TestIgnoreMatcherFollowsIgnoreCase(t *testing.T) {
	directory := newRepository(t).WorkTree
	for _, expected := range []bool{false, true} {
		scripttest.MustShell(t, directory, fmt.Sprint("echo '*.log' >.gitignore; git config core.ignoreCase ", expected))
		repo := scripttest.Must(git.Open(directory))
		if actual := NewIgnoreMatcher(repo)("logs/A.LOG", false); actual != expected {
			t.Errorf("ignored is %t with core.ignoreCase=%t", actual, expected)
		}
		repo.Close()
	}
}
