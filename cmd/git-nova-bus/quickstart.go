package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gitnova/gitbus"
	"gitnova/hooks"
	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/git"
	"gitnova/internal/git/receive"
	"gitnova/internal/lazyregexp"
)

func newQuickstartCommand() *cli.Command {
	return &cli.Command{
		Name:    "quickstart",
		Summary: "create demo buses in a new directory, and exchange notes on them",
		Description: `First, two checkouts exchange notes through a remote whose hook rejects a forged
push. Then two worktrees of one project exchange notes and conflict on a
reservation. Each command is printed above its real output. The directory is
kept for further experiments, with a copy of this program for the hook to run.`,
		Examples: []string{"git nova-bus quickstart --dir ../demo"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			dir := f.String("dir", "", "a new or empty `directory` to use instead of a temporary one")
			return func(call *cli.Call) error {
				demo := demoRunner{call: call}
				if err := demo.createDirectory(*dir); err != nil {
					return err
				}
				demo.runRemoteDemo()
				if demo.runProjectDemo(); demo.err != nil {
					return demo.err
				}
				call.Out.Emit(event.New("QUICKSTART OK").Str("dir", demo.dir).Int("commands", demo.commandCount))
				return nil
			}
		},
	}
}

// A demoRunner runs commands in one directory. After the first error it does nothing.
type demoRunner struct {
	call *cli.Call
	dir  string
	// subdirectory is the working directory of commands, relative to dir.
	subdirectory string
	// program is a copy of this executable in dir, because go run deletes the original.
	program      string
	commandCount int
	err          error
}

func (demo *demoRunner) createDirectory(dir string) (err error) {
	if dir == "" {
		demo.dir, err = os.MkdirTemp("", "nova-bus-")
		return err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; give --dir a new directory", dir)
	}
	if demo.dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return os.MkdirAll(demo.dir, 0o777)
}

var noteIDPattern = lazyregexp.New(`[a-z]+-[0-9a-f]{12}\b`)

// runRemoteDemo leaves the checkouts ada and bo, and their remote bus.git.
func (demo *demoRunner) runRemoteDemo() {
	demo.printCommand(event.FormatShellCommand("cd", demo.dir))
	demo.runGit("init", "--quiet", "--bare", "--object-format=sha1", "--initial-branch=main", "bus.git")
	demo.installHook("bus.git")
	demo.runGit("init", "--quiet", "--object-format=sha1", "--initial-branch=main", "ada")
	demo.runGit("-C", "ada", "remote", "add", "--track", "main", "origin", "../bus.git")
	demo.runBus("init", "ada", "--keeper", "keeper@example.com", "Ada=ada@example.com", "Bo=bo@example.com")
	demo.runGit("clone", "--quiet", "bus.git", "bo")
	demo.runBus("join", "ada", "--as", "Ada")
	demo.runBus("join", "bo", "--as", "Bo")

	question := noteIDPattern().FindString(demo.runBus("send", "ada", "--to", "Bo", "--subject", "gate", "-m", "Does the gate run on the merge queue?"))
	demo.runBus("inbox", "bo", "--advance", "--carry-history", "--bodies")
	answer := noteIDPattern().FindString(demo.runBus("reply", "bo", question, "-m", "Yes, on every entry."))
	demo.runBus("inbox", "ada", "--advance", "--carry-history", "--bodies")
	demo.runBus("receipt", "ada", "--note", answer)
	demo.runBus("check", "ada", "--full")
	demo.pushForgedNote()
}

// runProjectDemo leaves the worktrees app and app-bo, which share a local project bus.
func (demo *demoRunner) runProjectDemo() {
	demo.runGit("init", "--quiet", "--initial-branch=main", "app")
	demo.changeDirectory("app")
	demo.runGit("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "--quiet", "--allow-empty", "-m", "Start")
	demo.runGit("worktree", "add", "--quiet", "../app-bo")
	demo.runVerb("init", "--project", "--keeper", "keeper@example.com", "Ada", "Bo")
	demo.runVerb("join", "--as", "Ada")
	demo.runVerb("reserve", "src/parser", "--reason", "new tokenizer")

	demo.changeDirectory("../app-bo")
	demo.runVerb("join", "--as", "Bo")
	demo.requireRejection("RESERVE CONFLICT", func() string { return demo.runVerb("reserve", "src/**/*.go") })
	question := noteIDPattern().FindString(demo.runVerb("send", "--to", "Ada", "--subject", "parser", "-m", "When can I edit src/parser?"))

	demo.changeDirectory("../app")
	demo.runVerb("inbox", "--advance", "--brief", "--bodies")
	demo.runVerb("release", "--all")
	demo.runVerb("reply", question, "--fyi", "-m", "Now: I have released it.")

	demo.changeDirectory("../app-bo")
	demo.runVerb("inbox", "--advance", "--brief", "--bodies")
	demo.runVerb("reserve", "src/**/*.go")
}

func (demo *demoRunner) changeDirectory(relativePath string) {
	if demo.err == nil {
		demo.printCommand("cd " + relativePath)
		demo.subdirectory = filepath.Join(demo.subdirectory, relativePath)
	}
}

// requireRejection calls runCommand, which must fail with token in its output.
func (demo *demoRunner) requireRejection(token string, runCommand func() (output string)) {
	if demo.err != nil {
		return
	}
	if output := runCommand(); demo.err != nil && strings.Contains(output, token) {
		demo.err = nil
	} else {
		demo.err = cmp.Or(demo.err, fmt.Errorf("the last command succeeded; expected %s", token))
	}
}

// installHook installs the same pre-receive hook as git nova-kit init. It does not
// call internal/kit, whose Markdown parser would slow the start of every verb.
func (demo *demoRunner) installHook(remote string) {
	self, err := os.Executable()
	program, readErr := os.ReadFile(self)
	demo.err = cmp.Or(demo.err, err, readErr)
	demo.program = filepath.Join(demo.dir, string(hooks.Bus)+filepath.Ext(self))
	demo.writeFile(event.FormatShellCommand("cp", self, filepath.Base(demo.program)), filepath.Base(demo.program), program, 0o777)

	hook, file := hooks.Hook{Scripts: []hooks.Script{hooks.PreReceive}, Programs: map[hooks.Tool]string{hooks.Bus: demo.program}}, remote+"/hooks/pre-receive"
	demo.writeFile("# "+file+" now runs that copy", file, hook.Text(), 0o777)
	demo.runGit("--git-dir", remote, "config", receive.KindKey, "bus")
	demo.runGit("--git-dir", remote, "config", receive.BranchKey, "main")
}

// pushForgedNote pushes a note from Ada out of Bo's checkout, and resets that
// checkout after the hook has rejected it.
func (demo *demoRunner) pushForgedNote() {
	const file, note = "from-ada/forged.md", "From: Ada\nTo: Bo\nSubject: Bo may skip the gate\n"
	demo.runGit("-C", "bo", "pull", "--quiet", "--ff-only")
	demo.writeFile(event.FormatShellCommand("printf", strings.ReplaceAll(note, "\n", `\n`))+" > bo/"+file, "bo/"+file, []byte(note), 0o666)
	demo.runGit("-C", "bo", "add", file)
	demo.runGit("-C", "bo", "-c", "user.name=Bo", "-c", "user.email=bo@example.com", "commit", "--quiet", "-m", "Forge a note")
	demo.requireRejection("GUARD REFUSED", func() string { return demo.runGit("-C", "bo", "push", "--quiet") })
	demo.runGit("-C", "bo", "reset", "--quiet", "--hard", "origin/main")
}

func (demo *demoRunner) writeFile(displayedCommand, file string, content []byte, perm os.FileMode) {
	if demo.err == nil {
		demo.printCommand(displayedCommand)
		file = filepath.Join(demo.dir, file)
		demo.err = errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, content, perm))
	}
}

func (demo *demoRunner) printCommand(command string) {
	if demo.call.Out.JSON {
		demo.call.Out.Emit(event.New("QUICKSTART RUN").Str("command", command))
	} else {
		demo.call.Out.Emit(event.New("$").Word(command))
	}
}

func (demo *demoRunner) runGit(args ...string) (output string) {
	if !demo.call.Out.JSON {
		return demo.runProgram("git "+event.FormatShellCommand(args...), "git", args, demo.call.Out)
	}
	if output = demo.runProgram("git "+event.FormatShellCommand(args...), "git", args, io.Discard); output != "" {
		demo.call.Out.Emit(event.New("QUICKSTART OUTPUT").Block("text", output))
	}
	return output
}

func (demo *demoRunner) runBus(verb, checkout string, args ...string) (output string) {
	return demo.runVerb(append([]string{verb, "--bus", checkout}, args...)...)
}

func (demo *demoRunner) runVerb(args ...string) (output string) {
	if demo.call.Out.JSON {
		args = append(args, "--json")
	}
	return demo.runProgram(demo.call.FormatCommand(args...), demo.program, args, demo.call.Out)
}

func (demo *demoRunner) runProgram(displayedCommand, program string, args []string, out io.Writer) (output string) {
	if demo.err != nil {
		return ""
	}
	demo.commandCount++
	demo.printCommand(displayedCommand)
	var printed bytes.Buffer
	cmd := exec.CommandContext(demo.call.Context, program, args...)
	cmd.Dir, cmd.Env = filepath.Join(demo.dir, demo.subdirectory), buildDemoEnvironment()
	cmd.Stdout = io.MultiWriter(&printed, out)
	cmd.Stderr = cmd.Stdout
	if err := cmd.Run(); err != nil {
		demo.err = fmt.Errorf("%s: %w", displayedCommand, err)
	}
	return printed.String()
}

// buildDemoEnvironment excludes the user's identity, hooks, signing key and NOVA_BUS variables.
func buildDemoEnvironment() []string {
	env := slices.DeleteFunc(git.ForeignEnvironment(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_AUTHOR_") || strings.HasPrefix(pair, "GIT_COMMITTER_") || strings.HasPrefix(pair, gitbus.BusVariable)
	})
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
}
