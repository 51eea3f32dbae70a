package project

import (
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
)

// compareHooks times the hooks that have nothing to report beside git-nova-bus version.
func (s *suite) compareHooks() error {
	for _, noteCount := range []int{100, s.selectSize(100_000, 1000)} {
		remote := s.Path(s.generateName("remote.git"))
		if err := bus.Generate(s.Bench, remote, bus.Shape{Notes: noteCount, Lanes: 8}); err != nil {
			return err
		}
		agents, err := s.createProject(remote, 0, 2)
		if err != nil {
			return err
		}
		if err := errors.Join(agents[1].Run("reserve", "src/*.go"), s.unsetRemote(agents[0])); err != nil {
			return err
		}
		for _, event := range []string{"PostToolUse", "PreToolUse"} {
			runHook := func() error { return s.runHook(agents[0], event) }
			work := fmt.Sprintf("%s hook with nothing to report, %d notes, beside version", event, noteCount)
			if err := s.Compare(work, harness.Candidate{Run: runHook}, s.NewProcessCandidate(agents[0].Dir, "git-nova-bus", "version")); err != nil {
				return err
			}
		}
	}
	return nil
}

// unsetRemote makes the project's bus local, so that no background fetch competes with the timed process.
func (s *suite) unsetRemote(agent bus.Checkout) error {
	return harness.Run(s.Command(agent.Dir, "sh", "-c", `git config --file "$(git rev-parse --git-common-dir)/nova-bus.git/config" --unset nova.bus.remote`))
}

func (s *suite) runHook(agent bus.Checkout, event string) error {
	command := s.Command(agent.Dir, "git-nova-bus", "hook", "--harness", "claude")
	command.Env = append(command.Environ(), "XDG_CACHE_HOME="+agent.Dir+"-cache")
	command.Stdin = strings.NewReader(`{"hook_event_name":"` + event + `","session_id":"1","tool_input":{"file_path":"free.go"}}`)
	return harness.Run(command)
}
