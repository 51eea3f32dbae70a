// Package project times the project bus, locally and through a simulated forge.
package project

import (
	"fmt"
	"slices"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
	"gitnova/internal/bustest/loopback"
)

// Suite measures the rows that Bench.Rows selects, or all of them.
func Suite(b *harness.Bench) error {
	loopback.UnsetUserEnvironment()
	s := &suite{Bench: b, baselineRuns: map[int]writerRun{}}
	rows := []struct {
		name    string
		measure func() error
	}{
		{"agents", func() error { return s.compareProjects(1) }},
		{"machines", func() error { return s.compareProjects(4) }},
		{"clones", s.compareClones},
		{"rate-limit", s.measureRateLimit},
		{"local", s.compareLocalQueue},
		{"reserve", s.compareReservations},
		{"wake", s.measureWakeLatency},
		{"hook", s.compareHooks},
		{"large", s.compareLargeBus},
		{"inbox", s.compareInbox},
		{"mcp", s.compareMCPSend},
	}
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	if err := s.validateRows(names); err != nil {
		return err
	}
	b.PrintTableHeader("Work", "Ours", "Baseline", "Baseline / ours")
	for _, row := range rows {
		if len(b.Rows) == 0 || slices.Contains(b.Rows, row.name) {
			if err := row.measure(); err != nil {
				return fmt.Errorf("%s: %w", row.name, err)
			}
		}
	}
	return nil
}

type suite struct {
	*harness.Bench
	// baselineRuns holds the baseline's result for each number of writers, because a run takes a minute.
	baselineRuns map[int]writerRun
	pathCount    int
}

// validateRows returns an error if Bench.Rows has a name that is not in names.
func (s *suite) validateRows(names []string) error {
	for _, name := range s.Rows {
		if !slices.Contains(names, name) {
			return fmt.Errorf("unknown row %q; expected one of %v", name, names)
		}
	}
	return nil
}

// selectSize returns quick under -quick, and full otherwise.
func (s *suite) selectSize(full, quick int) int {
	if s.Quick {
		return quick
	}
	return full
}

// generateName returns a file name that the suite has not used.
func (s *suite) generateName(suffix string) string {
	s.pathCount++
	return fmt.Sprint(s.pathCount, "-", suffix)
}

// createProject creates a code repository with agentCount worktrees, which join as
// the participants from firstLine on. If remote is empty, it creates a local bus.
func (s *suite) createProject(remote string, firstLine, agentCount int) ([]bus.Checkout, error) {
	code := bus.Checkout{Bench: s.Bench, Dir: s.Path(s.generateName("code"))}
	commands := [][]string{
		{"git", "init", "-q", code.Dir},
		{"git", "-C", code.Dir, "config", "user.name", "Bench"},
		{"git", "-C", code.Dir, "config", "user.email", "line0@example.com"},
		{"git", "-C", code.Dir, "commit", "-q", "--allow-empty", "-m", "Start the project"},
	}
	route := []string{"--remote", remote, "--branch", "main"}
	if remote == "" {
		commands, route = append(commands, []string{"git", "-C", code.Dir, "nova-bus", "init", "--project"}), nil
	}
	agents := make([]bus.Checkout, agentCount)
	for index := range agents {
		agents[index] = bus.Checkout{Bench: s.Bench, Dir: fmt.Sprint(code.Dir, "-", index), Line: firstLine + index}
		commands = append(commands,
			[]string{"git", "-C", code.Dir, "worktree", "add", "-q", "--detach", agents[index].Dir},
			append([]string{"git", "-C", agents[index].Dir, "nova-bus", "join", "--as", fmt.Sprint("Line", firstLine+index), "--receipt-max-words", "40"}, route...))
		route = nil
	}
	for _, command := range commands {
		if err := harness.Run(s.Command("", command[0], command[1:]...)); err != nil {
			return nil, err
		}
	}
	return agents, nil
}
