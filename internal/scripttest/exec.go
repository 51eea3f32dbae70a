package scripttest

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

// Exec runs a program in dir and returns its combined stdout and stderr, and its
// exit code, which is -1 if it failed to start or was killed.
func Exec(t testing.TB, dir, program string, args ...string) (output string, code int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), getExitCode(err)
}

// MustExec is Exec for a program that must exit 0. It trims the output.
func MustExec(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	output, code := Exec(t, dir, program, args...)
	if code != 0 {
		t.Fatalf("%s %s: exit code %d\n%s", program, strings.Join(args, " "), code, output)
	}
	return strings.TrimSpace(output)
}

func getExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}
