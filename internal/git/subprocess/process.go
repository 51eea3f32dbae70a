// Package subprocess runs the programs in a user's git configuration, such as ssh,
// a credential helper or a signer. A process and its descendants are terminated when
// its context ends, and it cannot prompt unless a user is on the terminal.
package subprocess

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// exitGracePeriod is how long a process has to exit after SIGTERM, and how long its
// children may keep its pipes open after it has exited.
const exitGracePeriod = time.Second

// A Process is a command that is ready to start.
type Process struct {
	*exec.Cmd
	// killSurvivors kills the processes that ignored SIGTERM.
	killSurvivors func()
}

// NewDetached returns a process that has no controlling terminal.
func NewDetached(ctx context.Context, directory string, env, argv []string) Process {
	return newProcess(ctx, directory, env, argv, false)
}

// NewInteractive returns a process that may prompt if IsOnTerminal is true.
func NewInteractive(ctx context.Context, directory string, env, argv []string) Process {
	if IsOnTerminal() {
		return newProcess(ctx, directory, env, argv, true)
	}
	return NewDetached(ctx, directory, append(env, getNoPromptEnvironment()...), argv)
}

func newProcess(ctx context.Context, directory string, env, argv []string, isInteractive bool) Process {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = directory, env, exitGracePeriod
	return Process{Cmd: cmd, killSurvivors: configureCancel(cmd, isInteractive)}
}

// Run starts the program and waits for it.
func (p Process) Run() error {
	if err := p.Start(); err != nil {
		return err
	}
	return p.Wait()
}

// Wait waits for the process. A daemon that it leaves holding its pipes is not an error.
func (p Process) Wait() error {
	defer p.killSurvivors()
	if err := p.Cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil
}

// BuildShellCommand returns the argv that runs the shell command line. Elements that
// the caller appends are passed as arguments, and never parsed by the shell.
func BuildShellCommand(line string) []string { return []string{"sh", "-c", line + ` "$@"`, line} }

// getNoPromptEnvironment returns the variables that stop ssh, git and Git Credential Manager
// from prompting on a terminal or in a window, and gpg from passing a terminal to its
// agent. An askpass program that is configured for git, or forced for ssh, stays
// enabled, because scripts use it to supply credentials.
func getNoPromptEnvironment() []string {
	settings := []string{"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "GPG_TTY="}
	if os.Getenv("SSH_ASKPASS_REQUIRE") != "force" {
		settings = append(settings, "SSH_ASKPASS_REQUIRE=never", "SSH_ASKPASS=")
	}
	return settings
}
