//go:build unix

package subprocess

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// IsOnTerminal reports whether a standard stream is a terminal on which this process
// is in the foreground. A process that only inherited a controlling terminal, as an
// agent's commands do, has no user to answer a prompt.
func IsOnTerminal() bool {
	ownGroup, _ := unix.Getpgid(0)
	return slices.ContainsFunc([]int{unix.Stdin, unix.Stdout, unix.Stderr}, func(stream int) bool {
		foreground, err := unix.IoctlGetInt(stream, unix.TIOCGPGRP)
		return err == nil && foreground == ownGroup
	})
}

// configureCancel makes cancellation terminate cmd and its descendants. It sends
// SIGTERM first, so that git removes its lock files and ssh restores the terminal.
//
// A non-interactive command gets its own session, which has no terminal and is
// signaled as a group. An interactive one must stay in this process group to prompt.
func configureCancel(cmd *exec.Cmd, isInteractive bool) (killSurvivors func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !isInteractive}
	var targets []int
	signal := func(signal syscall.Signal) {
		for _, target := range targets {
			_ = syscall.Kill(target, signal) // it may have exited
		}
	}
	cmd.Cancel = func() error {
		if targets = []int{-cmd.Process.Pid}; isInteractive {
			targets = listProcessTree(cmd.Process.Pid)
		}
		signal(syscall.SIGTERM)
		return nil
	}
	return func() { signal(syscall.SIGKILL) }
}

// listProcessTree returns root and its descendants. It uses ps, the only portable
// method. If ps fails, the descendants exit when their pipes close.
func listProcessTree(root int) []int {
	ctx, cancel := context.WithTimeout(context.Background(), 5*exitGracePeriod)
	defer cancel()
	table, _ := exec.CommandContext(ctx, "ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
	children := map[int][]int{}
	for line := range strings.Lines(string(table)) {
		var pid, parent int
		if _, err := fmt.Sscan(line, &pid, &parent); err == nil && pid != root {
			children[parent] = append(children[parent], pid)
		}
	}
	pids := []int{root}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}
