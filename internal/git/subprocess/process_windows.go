package subprocess

import (
	"os"
	"os/exec"
	"slices"
	"strconv"

	"golang.org/x/sys/windows"
)

// IsOnTerminal reports whether a standard stream is a console.
func IsOnTerminal() bool {
	return slices.ContainsFunc([]*os.File{os.Stdin, os.Stdout, os.Stderr}, func(stream *os.File) bool {
		var mode uint32
		return windows.GetConsoleMode(windows.Handle(stream.Fd()), &mode) == nil
	})
}

// configureCancel makes cancellation terminate cmd and its descendants, and detaches
// a non-interactive command from the console.
func configureCancel(cmd *exec.Cmd, isInteractive bool) (killSurvivors func()) {
	if !isInteractive {
		cmd.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}
}
