package main

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gitnova/internal/scripttest"
)

// TestClaimVerdicts runs each archive of testdata/claims, whose README describes the format.
func TestClaimVerdicts(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(scripttest.Root(), "testdata", "claims", "*.txtar"))
	if len(paths) == 0 {
		t.Fatal("testdata/claims has no archives")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			directory := commitClaimArchive(t, archive)
			var args string
			var expected []string
			for line := range strings.Lines(string(archive.Comment)) {
				switch directive, value, _ := strings.Cut(strings.TrimSpace(line), ":"); directive {
				case "# args":
					args, expected = value, nil
				case "# expect":
					expected = append(expected, strings.TrimSpace(value))
				case "# exit":
					for _, source := range []string{"", "--worktree", "--rev HEAD"} {
						output, code := scripttest.Exec(t, directory, "sh", "-c", "git-nova-check claims --json "+source+args)
						if !slices.Equal(parseVerdicts(t, output), expected) || strconv.Itoa(code) != strings.TrimSpace(value) {
							t.Errorf("claims %s%s exited %d with:\n%s\nexpected exit code%s with %q", source, args, code, output, value, expected)
						}
					}
				}
			}
		})
	}
}

func commitClaimArchive(t *testing.T, archive *txtar.Archive) string {
	directory, baseID := t.TempDir(), ""
	for _, isBase := range []bool{true, false} {
		scripttest.MustExec(t, directory, "sh", "-c", "git init -q && git rm -rq --ignore-unmatch .")
		for _, file := range archive.Files {
			if name, hasPrefix := strings.CutPrefix(file.Name, "base/"); hasPrefix == isBase {
				path := filepath.Join(directory, name)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				}
				scripttest.MustWriteFile(t, path, strings.ReplaceAll(string(file.Data), "${BASE}", baseID))
			}
		}
		baseID = scripttest.MustExec(t, directory, "sh", "-c", "git add -A && git commit -qm files --allow-empty && git rev-parse --short=7 HEAD")
	}
	return directory
}

func parseVerdicts(t *testing.T, output string) (verdicts []string) {
	for line := range strings.Lines(output) {
		var e struct {
			Event, Verdict, Path string
			Line                 int
		}
		if err := json.Unmarshal([]byte(line), &e, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatalf("%v: %s", err, line)
		} else if e.Event == "CLAIM" {
			verdicts = append(verdicts, fmt.Sprintf("%s:%d %s", e.Path, e.Line, e.Verdict))
		}
	}
	return verdicts
}
