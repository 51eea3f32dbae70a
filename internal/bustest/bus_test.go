// Package bustest tests the git-nova-bus binary against real servers, with injected
// failures and under load.
package bustest

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

const busProgram = "git-nova-bus"

// innerRunVariable is set when a test re-executes its own binary, after the tool was built.
const innerRunVariable = "NOVA_TEST_INNER_RUN"

func TestMain(m *testing.M) {
	if os.Getenv(innerRunVariable) != "" {
		os.Exit(m.Run())
	}
	loopback.UnsetUserEnvironment()
	scripttest.Main(m, "nova-bus")
}

func runGit(t *testing.T, directory string, args ...string) string {
	t.Helper()
	return scripttest.MustExec(t, directory, "git", args...)
}

// scaled returns short under -short, and full otherwise.
func selectCount(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// A bus is a bare remote repository named bus.git.
type bus struct {
	t         *testing.T
	directory string
}

func newBus(t *testing.T, names ...string) *bus { return newBusIn(t, t.TempDir(), names...) }

func newBusIn(t *testing.T, root string, names ...string) *bus {
	b, seedDirectory := &bus{t: t, directory: filepath.Join(root, "bus.git")}, t.TempDir()
	var participants []string
	for _, name := range names {
		participants = append(participants, fmt.Sprintf(`{"name": %q, "lane": "from-%s", "git_name": %[1]q, "git_email": "%[2]s@example.com"}`, name, strings.ToLower(name)))
	}
	scripttest.RequireNoError(t, os.WriteFile(filepath.Join(seedDirectory, "participants.json"), []byte(`{"participants": [`+strings.Join(participants, ",\n")+"]}\n"), 0o666))
	runGit(t, seedDirectory, "init", "-q", "--template=")
	runGit(t, seedDirectory, "add", ".")
	runGit(t, seedDirectory, "commit", "-qm", "Start the bus")
	runGit(t, seedDirectory, "clone", "-q", "--bare", "--template=", ".", b.directory)
	return b
}

func (b *bus) setPreReceiveHook(script string) {
	scripttest.RequireNoError(b.t, os.MkdirAll(filepath.Join(b.directory, "hooks"), 0o777))
	scripttest.RequireNoError(b.t, os.WriteFile(filepath.Join(b.directory, "hooks", "pre-receive"), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

// readTip is safe to call during a push.
func (b *bus) readTip() string {
	id, _ := os.ReadFile(filepath.Join(b.directory, "refs", "heads", "main"))
	return string(id)
}

// assertNotes checks that the remote is valid and has exactly one note for each subject.
func (b *bus) assertNotes(subjects ...string) {
	b.t.Helper()
	found, _ := scripttest.Exec(b.t, b.directory, "git", "grep", "-h", "^Subject: ", "main", "--", "from-*/*.md")
	actual := strings.Fields(strings.ReplaceAll(found, "Subject: ", ""))
	slices.Sort(actual)
	if expected := slices.Sorted(slices.Values(subjects)); !slices.Equal(actual, expected) {
		b.t.Fatalf("the remote has the notes\n%v, expected\n%v", actual, expected)
	}
	if index, _ := scripttest.Exec(b.t, b.directory, "git", "grep", "-h", "", "main", "--", "from-*/INDEX"); strings.Count(index, "\n") != len(subjects) {
		b.t.Fatalf("expected %d INDEX lines, actual:\n%s", len(subjects), index)
	}
	runGit(b.t, b.directory, "fsck", "--strict")
	scripttest.MustExec(b.t, b.directory, busProgram, "check", "--full", "--rev", "main")
}

// A checkout is one participant's clone.
type checkout struct {
	t         *testing.T
	directory string
}

// join clones the bus, and applies settings, which alternate keys and values.
func (b *bus) join(name string, settings ...string) *checkout {
	return b.joinIn(b.t.TempDir(), name, settings...)
}

func (b *bus) joinIn(directory, name string, settings ...string) *checkout {
	c := &checkout{t: b.t, directory: directory}
	runGit(b.t, directory, "clone", "-q", "--template=", b.directory, ".")
	c.mustRun("join", "--as", name, "--receipt-max-words", "5")
	c.setConfig(settings...)
	return c
}

func (c *checkout) setConfig(settings ...string) {
	for pair := range slices.Chunk(settings, 2) {
		runGit(c.t, c.directory, "config", pair[0], pair[1])
	}
}

func (c *checkout) newCommand(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), busProgram, args...)
	cmd.Dir = c.directory
	return cmd
}

func (c *checkout) run(args ...string) (output string, code int) {
	return scripttest.Exec(c.t, c.directory, busProgram, args...)
}

func (c *checkout) mustRun(args ...string) string {
	c.t.Helper()
	return scripttest.MustExec(c.t, c.directory, busProgram, args...)
}

// mustFail runs a verb, and requires exit code 1 and substring in its output.
func (c *checkout) mustFail(substring string, args ...string) string {
	c.t.Helper()
	output, code := c.run(args...)
	if code != 1 || !strings.Contains(output, substring) {
		c.t.Fatalf("exit code %d, expected 1 and %q:\n%s", code, substring, output)
	}
	return output
}

// buildSendArgs returns the arguments of a send. subject must be one word.
func buildSendArgs(to, subject string, more ...string) []string {
	return append([]string{"send", "--to", to, "--subject", subject, "-m", "Is " + subject + " ready?"}, more...)
}

var sentLine = regexp.MustCompile(`SEND OK id=(\S+) .* pushed=true`)

// send returns the note's id.
func (c *checkout) send(to, subject string) string {
	c.t.Helper()
	output := c.mustRun(buildSendArgs(to, subject)...)
	sent := sentLine.FindStringSubmatch(output)
	if sent == nil {
		c.t.Fatalf("the note was not pushed:\n%s", output)
	}
	return sent[1]
}

// assertCleanCheckout checks that the checkout passes fsck, and is clean, unlocked and fully pushed.
func (c *checkout) assertCleanCheckout() {
	c.t.Helper()
	runGit(c.t, c.directory, "fsck", "--strict")
	if status := runGit(c.t, c.directory, "--no-optional-locks", "status", "--porcelain", "--branch", "--ignored"); status != "## main...origin/main" {
		c.t.Fatalf("git status:\n%s", status)
	}
	scripttest.RequireNoError(c.t, filepath.WalkDir(filepath.Join(c.directory, ".git"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".lock") && entry.Name() != "nova-bus.lock" {
			return fmt.Errorf("stale lock file %s", path)
		}
		return err
	}))
}

func assertContains(t *testing.T, output, substring string) {
	t.Helper()
	if !strings.Contains(output, substring) {
		t.Fatalf("expected %q in:\n%s", substring, output)
	}
}
