package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-check") }

func TestScripts(t *testing.T) { scripttest.RunScripts(t, "check", nil) }

const setupCommittedRepository = `cp -R "$TESTDATA/self/." . && git init -q && git add . && git commit -qm start`

func TestHelpExamples(t *testing.T) {
	scripttest.RunHelpExamples(t, "nova-check", setupCommittedRepository)
}

func TestManual(t *testing.T) {
	scripttest.RunTranscripts(t, "docs/nova-check.md", setupCommittedRepository)
}

func TestManualConfigPassesGate(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(scripttest.Root(), "docs", "nova-check.md"))
	if err != nil {
		t.Fatal(err)
	}
	_, settings, _ := strings.Cut(string(page), "```ini\n")
	settings, _, _ = strings.Cut(settings, "```")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".novaconfig"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TESTDATA", filepath.Join(scripttest.Root(), "testdata"))
	actual := scripttest.MustExec(t, dir, "sh", "-c", setupCommittedRepository+" && git nova-check gate --rev HEAD")
	if !strings.HasPrefix(actual, "GATE OK checks=nocode,links,kernel,floors,corpus ") {
		t.Error(actual)
	}
}

// Each archive in testdata/links lists its broken lines. The disk, the index and
// the commit (read from the cache) must each report exactly those lines.
func TestLinkCases(t *testing.T) {
	cases, err := filepath.Glob(filepath.Join(scripttest.Root(), "testdata", "links", "*.txtar"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	finding := regexp.MustCompile(`(?m)^LINKS FAIL (.*?:\d+): `)
	for _, file := range cases {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			_, listed, _ := strings.Cut(string(archive.Comment), "# broken:")
			expected := strings.Fields(strings.TrimPrefix(listed, " none"))
			for _, script := range []string{
				"git-nova-check links --dir .",
				"git init -q && git add . && git-nova-check links",
				"git commit -qm case && git-nova-check links --rev HEAD",
			} {
				output, exitCode := scripttest.Exec(t, dir, "sh", "-c", script)
				var actual []string
				for _, match := range finding.FindAllStringSubmatch(output, -1) {
					actual = append(actual, match[1])
				}
				if !slices.Equal(actual, expected) || exitCode != min(1, len(expected)) {
					t.Errorf("%s: exit code %d, expected %q in:\n%s", script, exitCode, expected, output)
				}
			}
		})
	}
}
