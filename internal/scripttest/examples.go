package scripttest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// RunHelpExamples runs the examples in the help of a tool and of each of its verbs.
// The lines of each page run in order in one shell, in a new directory, after the
// shell script setup. Each must exit 0, unless it ends with a comment such as "# exits 1".
func RunHelpExamples(t *testing.T, tool, setup string) {
	t.Helper()
	runVerbExamples(t, tool, setup, nil)
}

func runVerbExamples(t *testing.T, tool, setup string, verbs []string) {
	t.Helper()
	page := MustExec(t, "", "git", append([]string{tool, "help"}, verbs...)...)
	examples := getHelpSection(page, "examples:")
	if len(examples) == 0 {
		t.Errorf("the help of %s %s has no examples", tool, verbs)
	}
	runCommands(t, setup, examples)
	for _, line := range getHelpSection(page, "verbs:") {
		if verb := strings.Fields(line)[0]; verb != "help" && verb != "version" {
			runVerbExamples(t, tool, setup, append(verbs[:len(verbs):len(verbs)], verb))
		}
	}
}

func getHelpSection(page, heading string) []string {
	_, rest, found := strings.Cut(page, "\n"+heading+"\n")
	if !found {
		return nil
	}
	section, _, _ := strings.Cut(rest, "\n\n")
	return strings.Split(section, "\n")
}

var (
	consoleBlock    = regexp.MustCompile("(?ms)^```console\n(.*?)^```$")
	prompt          = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	exitCodeComment = regexp.MustCompile(`\s# exits (\d+)$`)
	// volatile matches the text that differs between runs: times, hashes and durations.
	volatile = regexp.MustCompile(`\d{4}-\d\d-\d\d(T[\d:.]+Z)?|\w{3} \w{3} +\d+ [\d:]{8} UTC \d{4}|\b[0-9a-f]{12,}\b|\b[\d.]+(ns|µs|ms|s)\b`)
)

// RunTranscripts runs the console blocks of a page, such as "docs/nova-bus.md", in
// one shell, in a new directory, after the shell script setup. The output of each
// "$ " command must match the page, except for times and hashes; "..." matches
// any text. Exit codes are checked as in RunHelpExamples.
func RunTranscripts(t *testing.T, page, setup string) {
	t.Helper()
	var commands, expected []string
	for _, block := range consoleBlock.FindAllStringSubmatch(MustReadFile(t, Root(), page), -1) {
		for _, match := range prompt.FindAllStringSubmatch(block[1], -1) {
			commands = append(commands, match[1])
		}
		expected = append(expected, prompt.Split(block[1], -1)[1:]...)
	}
	if len(commands) == 0 {
		t.Fatalf("%s has no console block", page)
	}
	for i, actual := range runCommands(t, setup, commands) {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(normalizeOutput(expected[i])), `\.\.\.`, ".*")
		if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(normalizeOutput(actual)) {
			t.Errorf("%s: $ %s\nactual:\n%s\nexpected:\n%s", page, commands[i], actual, expected[i])
		}
	}
}

func normalizeOutput(output string) string {
	return volatile.ReplaceAllString(strings.TrimSpace(output), "_")
}

// runCommands runs setup and commands in one shell, checks the exit code of each
// command, and returns the output of each.
func runCommands(t testing.TB, setup string, commands []string) (outputs []string) {
	t.Helper()
	const separator = "\x1e"
	var script strings.Builder
	fmt.Fprintf(&script, "export TESTDATA='%s'\nset -e\n{\n:\n%s\n} >/dev/null\nset +e\nprintf '%s'\n", filepath.Join(Root(), "testdata"), setup, separator)
	for _, command := range commands {
		fmt.Fprintf(&script, "%s\nprintf '%s%%s%[2]s' $?\n", command, separator)
	}
	combined, _ := Exec(t, t.TempDir(), "sh", "-c", script.String())
	fields := strings.Split(combined, separator)[1:]
	if len(fields) != 2*len(commands)+1 {
		t.Fatalf("the shell exited before the last command:\n%s", combined)
	}
	for i, command := range commands {
		output, actualCode, expectedCode := fields[2*i], fields[2*i+1], "0"
		if match := exitCodeComment.FindStringSubmatch(command); match != nil {
			expectedCode = match[1]
		}
		if actualCode != expectedCode {
			t.Errorf("%s: exit code %s, expected %s; if that is intended, end the line with \"# exits %[2]s\"\n%[4]s", command, actualCode, expectedCode, output)
		}
		outputs = append(outputs, output)
	}
	return outputs
}
