package search

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/event"
	"gitnova/internal/git/snapshot"
	"gitnova/internal/scripttest"
)

func pickOne(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func createRandomTree(t *testing.T, random *rand.Rand) (string, *Searcher) {
	directory := t.TempDir()
	contents := map[string]string{".git/HEAD": "", ".gitignore": "build/\n*.log\n", "src/.ignore": "!kept.log\n", "src/empty.go": "", "src/data.bin": "foo\x00bar\nfoo\n"}
	for name := range strings.FieldsSeq("a.go b.py .hidden.go src/c.go src/d.txt src/e.log src/kept.log src/deep/f.py src/.cache/g.go build/h.go") {
		for range random.IntN(14) {
			for range random.IntN(5) {
				contents[name] += pickOne(random, "foo", "Foo", "bar", "foobar", " ", " ", "_", "12", "a.b", "(x)", "é", "*", "+", "{", "\t", "a|b", `\`, "-")
			}
			contents[name] += pickOne(random, "\n", "\n", "\n", "\r\n")
		}
		contents[name] += pickOne(random, "", "bar")
	}
	for name, text := range contents {
		path := filepath.Join(directory, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	files, err := snapshot.FromDirectory(directory)
	if err != nil {
		t.Fatal(err)
	}
	return directory, NewSearcher(files, func(e snapshot.Entry) ([]byte, error) { return files.Read(e, 1<<20) }, func(string, []byte) []int { return nil })
}

func generateStage(random *rand.Rand, program string, isFirst bool) []string {
	flags := "-n -i -w -x -v -o -F -H -c -l -m2 -A1 -B2 -C1 -b -in --files-without-match --no-filename"
	if program == "grep" {
		flags += " -E -E -E -I -A0 --include=*.go --exclude=*.py --exclude-dir=deep"
	} else {
		flags += " -S -N -u -uu --hidden -tgo -Tpy -g*.go -g!deep --glob=src/** --iglob=*.PY --max-depth=2 --max-filesize=60 --count-matches"
	}
	words := []string{program}
	for range random.IntN(4) {
		words = append(words, pickOne(random, strings.Fields(flags)...))
	}
	for range 1 + random.IntN(5)/4 {
		pattern := ""
		for range 1 + random.IntN(3) {
			pattern += pickOne(random, "foo", "foo", "bar", "Foo", "o", "a", " ", "é", ".", "^", "$", "o*", "o+", `o\+`, "r?", `\.`, "[a-f]", "[^o ]", `[\.]`, "[[:digit:]]", "[[:alpha:]]",
				`\w`, `\W`, `\s`, `\bfoo`, `bar\b`, "(foo|bar)", `\(foo\|bar\)`, "foo|12", "o{2}", `o\{1,2\}`, "(x)", `\(x\)`, "*", "{", `\d`, `\\`)
		}
		words = append(words, "-e", pattern)
	}
	if !isFirst {
		return words
	}
	operands := pickOne(random, ". ", "src", "src/", "./src a.go", "src/c.go", "a.go b.py", "build", "absent")
	if program == "grep" {
		words = append(words, "-r", "--exclude-dir=.git")
	}
	return append(words, strings.Fields(operands)...)
}

// runPrograms returns the output of the real pipeline.
func runPrograms(directory string, pipeline [][]string) (output []byte, err error) {
	for _, words := range pipeline {
		command := exec.Command(words[0], words[1:]...)
		command.Dir, command.Stdin, command.Env = directory, strings.NewReader(string(output)), []string{"LC_ALL=C.UTF-8"}
		if output, err = command.Output(); err != nil && command.ProcessState.ExitCode() != 1 {
			return nil, err
		}
	}
	return output, nil
}

func TestOutputEqualsRealPrograms(t *testing.T) {
	for program, versionText := range map[string]string{"grep": "GNU grep", "rg": "ripgrep"} {
		t.Run(program, func(t *testing.T) {
			if version, _ := exec.Command(scripttest.RequireProgram(t, program), "--version").Output(); !strings.Contains(string(version), versionText) {
				t.Skip(program, "is not", versionText)
			}
			random := rand.New(rand.NewPCG(1, 2))
			directory, searcher := createRandomTree(t, random)
			commandCount, comparedCount := 600, 0
			if testing.Short() {
				commandCount = 150
			}
			for range commandCount {
				pipeline := [][]string{generateStage(random, program, true)}
				text := event.FormatShellCommand(pipeline[0]...)
				// The order of files is unspecified, so only a single file feeds a random second stage.
				if slices.Contains(pipeline[0], "src/c.go") {
					pipeline = append(pipeline, generateStage(random, program, false))
					text += " | " + event.FormatShellCommand(pipeline[1]...)
				}
				command, err := Parse(text)
				var actual []byte
				if err == nil {
					actual, err = searcher.Run(t.Context(), command)
				}
				if err != nil {
					continue
				}
				expected, err := runPrograms(directory, pipeline)
				comparedCount++
				if err != nil {
					t.Errorf("%s: got a count, but the program failed: %v", text, err)
				} else if !slices.Equal(slices.Sorted(strings.Lines(string(actual))), slices.Sorted(strings.Lines(string(expected)))) {
					t.Errorf("%s:\ngot      %.300q\nexpected %.300q", text, actual, expected)
				}
			}
			if comparedCount < commandCount/2 {
				t.Errorf("only %d of %d commands were supported", comparedCount, commandCount)
			}
		})
	}
}

func TestPatternsMatchAsInEachProgram(t *testing.T) {
	for _, test := range []struct {
		command, line string
		expected      bool
	}{
		{`grep -E 'a{02}'`, "aa", true},
		{`rg 'a{00,01}b'`, "b", true},
		{`grep '\s'`, "a\u00a0b", false},
		{`grep '[[:blank:]]'`, "a\u202fb", false},
		{`grep '\S'`, "\u00a0", true},
		{`rg '\s'`, "a\u00a0b", true},
		{`grep -w क`, "का", false},
		{`rg -w क`, "का", false},
		{`grep -F '{a,b}' --include={`, "{a,b}", true},
	} {
		command, err := Parse(test.command)
		if err != nil {
			t.Fatal(err)
		}
		if actual, err := command.stages[0].matcher.matchLine(t.Context(), []byte(test.line)); actual != test.expected || err != nil {
			t.Errorf("%s on %q returned %v and %v, expected %v", test.command, test.line, actual, err, test.expected)
		}
	}
}

func TestUnsupportedSyntaxIsAnError(t *testing.T) {
	for _, text := range []string{`grep -P a`, `grep '\(a\)\1'`, `grep -E '(?i)a'`, `grep '\d'`, `rg '(?=a)'`, `rg -U a`, `rg '[a&&b]'`, `grep -E 'a)(b'`, `grep -z a`, `grep -r`, `grep -r a --include=*.{ts,tsx}`, `rg a -g v{1..3}`} {
		if _, err := Parse(text); err == nil || errors.Is(err, ErrUnsafe) {
			t.Errorf("Parse(%q) returned %v, expected an error other than ErrUnsafe", text, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text, expectedPattern := range map[string]string{`grep -rn "\bEnqueue" src`: `\bEnqueue`, `rg -e'a|b'\ c | grep -v x`: "a|b c", `grep -E -- "-\"[[:alpha:]]{2,}"`: `-"[[:alpha:]]{2,}`, `grep '\<a\>'`: `\<a\>`} {
		if command, err := Parse(text); err != nil || command.stages[0].patterns[0] != expectedPattern {
			f.Fatal(fmt.Errorf("Parse(%q) did not return the pattern %q: %w", text, expectedPattern, err))
		}
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if command, err := Parse(text); err == nil && len(command.stages) == 0 {
			t.Error("Parse accepted a command without stages")
		}
	})
}
