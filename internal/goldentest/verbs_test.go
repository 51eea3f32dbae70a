package goldentest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

var (
	verbsSectionPattern = regexp.MustCompile(`(?m)^verbs:\n((?:.+\n)+)`)
	verbPattern         = regexp.MustCompile(`(?m)^  (\S+)`)
	flagPattern         = regexp.MustCompile(`(?m)^  (?:(-\w), |    )(--[\w-]+)`)
)

// helpPage describes a tool or a verb, such as "git-nova-fuse lift quarantine".
type helpPage struct {
	command string
	flags   []string
}

// listHelpPages returns the page of program's verbPath and of every verb below it.
func listHelpPages(t *testing.T, program string, verbPath ...string) []helpPage {
	t.Helper()
	text := scripttest.MustExec(t, "", program, append([]string{"help"}, verbPath...)...)
	page := helpPage{command: strings.Join(append([]string{program}, verbPath...), " ")}
	for _, match := range flagPattern.FindAllStringSubmatch(text, -1) {
		page.flags = append(page.flags, strings.TrimSuffix(match[2]+"/"+match[1], "/"))
	}
	slices.Sort(page.flags)
	pages := []helpPage{page}
	for _, match := range verbPattern.FindAllStringSubmatch(verbsSectionPattern.FindString(text), -1) {
		pages = append(pages, listHelpPages(t, program, slices.Concat(verbPath, match[1:])...)...)
	}
	return pages
}

// TestVerbs requires a recorded command for each verb in a tool's help, and
// compares the names of each verb's flags with testdata/golden/TOOL.flags.
func TestVerbs(t *testing.T) {
	for _, tool := range listTools() { // not parallel: -update rewrites the transcripts
		t.Run(tool, func(t *testing.T) {
			var lines []string
			for _, path := range listFiles(filepath.Join(goldenDirectory, tool+"*.txt")) {
				lines = append(lines, parseTranscript(t, path)...)
			}
			pages := listHelpPages(t, "git-nova-"+tool)
			if len(pages) == 1 {
				t.Errorf("found no verbs in the help of git-nova-%s", tool)
			}
			var flagList strings.Builder
			for _, page := range pages {
				recorded := regexp.MustCompile(`^\$ (.* )?` + regexp.QuoteMeta(page.command) + `( |$)`)
				if !slices.ContainsFunc(lines, recorded.MatchString) {
					t.Errorf("testdata/golden/%s*.txt has no recorded command for %q", tool, page.command)
				}
				fmt.Fprintln(&flagList, page.command+":", strings.Join(page.flags, " "))
			}
			assertGolden(t, filepath.Join(goldenDirectory, tool+".flags"), flagList.String())
		})
	}
}
