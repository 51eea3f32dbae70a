package validate

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/receive"
)

type files = testbus.Files

const deleted = testbus.Deleted

var (
	formatNote      = testbus.Note
	formatIndexLine = testbus.IndexLine
)

func formatReceipt(target string) string { return "2026-10-07T00:00:00Z " + target + "\n" }

func formatKeepers(names ...string) (text string) {
	for _, name := range names {
		text += "[bus]\n\tkeeper = " + name + "@example.com\n"
	}
	return text
}

// replaceAll applies pairs of old and new strings to text.
func replaceAll(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

// newValidBus returns a bus without keepers. INDEX lists from-bo/1.md and omits from-bo/2.md.
func newValidBus() files {
	return files{
		"participants.json": testbus.Roster,
		"from-ada/1.md":     formatNote("ada", 1, "To: Bo Quill"),
		"from-ada/RECEIPTS": formatReceipt("bo-000000000001") + formatReceipt("from-bo/2.md"),
		"from-bo/1.md":      formatNote("bo", 1),
		"from-bo/2.md":      formatNote("bo", 2),
		"from-bo/INDEX":     formatIndexLine("bo", 1, "Cy"),
	}
}

// A testCommit is one commit of a linear push.
type testCommit struct {
	author string
	files  files
}

// A pushCase pushes commits on top of newValidBus with the files of existing.
type pushCase struct {
	existing files
	commits  []testCommit
	// expected has a pattern for the start of each finding, in order.
	expected []string
	// serverConfig is the server's git config, and account the value of each environment variable.
	serverConfig, account string
}

// newPushCase returns a case with one commit.
func newPushCase(existing files, author string, changed files, expected ...string) pushCase {
	return pushCase{existing: existing, commits: []testCommit{{author, changed}}, expected: expected}
}

func runPushCases(t *testing.T, cases map[string]pushCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := testbus.NewRepo(t)
			var err error
			if repo.Config, err = config.Parse([]byte(c.serverConfig), "config"); err != nil {
				t.Fatal(err)
			}
			oldTip := repo.Commit("ada", "existing", c.existing, repo.Commit("ada", "root", newValidBus()).ID).ID
			newTip := oldTip
			for _, commit := range c.commits {
				newTip = repo.Commit(commit.author, "change", commit.files, newTip).ID
			}
			assertPush(t, repo, oldTip, newTip, c.account, c.expected...)
		})
	}
}

func assertPush(t *testing.T, repo *testbus.Repo, oldTip, newTip git.ID, account string, expected ...string) {
	t.Helper()
	report, err := validatePush(t.Context(), repo.Repo, receive.Update{Ref: "main", Old: oldTip, New: newTip}, func(string) string { return account })
	if err != nil {
		t.Fatal(err)
	}
	assertFindings(t, report.Findings, expected)
}

// assertFindings matches each finding, as "[warning ]location[:line]: reason", with its pattern.
func assertFindings(t *testing.T, findings []format.Finding, expected []string) {
	t.Helper()
	var actual []string
	matches := len(findings) == len(expected)
	for i, finding := range findings {
		text := strings.TrimSuffix(fmt.Sprintf("%s:%d", finding.Location, finding.Line), ":0") + ": " + finding.Reason
		if finding.Warning {
			text = "warning " + text
		}
		actual, matches = append(actual, text), matches && regexp.MustCompile("^"+expected[i]).MatchString(text)
	}
	if !matches {
		t.Errorf("findings:\n%s\nexpected:\n%s", strings.Join(actual, "\n"), strings.Join(expected, "\n"))
	}
}
