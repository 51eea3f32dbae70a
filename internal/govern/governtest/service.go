package governtest

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"gitnova/internal/scripttest"
)

// A Service is a long-running nova-govern process.
type Service struct {
	t     *testing.T
	cmd   *exec.Cmd
	lines chan string
	// output is what WaitForLine has read so far.
	output strings.Builder
}

// NewCommand builds a command that runs in dir with the additional variables env.
func NewCommand(dir, commandLine string, env ...string) *exec.Cmd {
	cmd := exec.Command(Program, strings.Fields(commandLine)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	return cmd
}

// StartService starts cmd, and kills it when the test ends.
func StartService(t *testing.T, cmd *exec.Cmd) *Service {
	t.Helper()
	s := &Service{t: t, cmd: cmd, lines: make(chan string, 10_000)}
	pipe := scripttest.Must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(s.lines)
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			s.lines <- lines.Text()
		}
	}()
	t.Cleanup(s.Kill)
	return s
}

// WaitForLine returns the last capture group of the next line that matches
// pattern. An empty pattern waits for the end of the output.
func (s *Service) WaitForLine(pattern string) string {
	s.t.Helper()
	for timeout := time.After(Timeout); ; {
		select {
		case line, open := <-s.lines:
			if !open && pattern == "" {
				return ""
			} else if !open {
				s.t.Fatalf("the process exited without printing %s:\n%s", pattern, &s.output)
			}
			s.output.WriteString(line + "\n")
			if match := regexp.MustCompile(pattern).FindStringSubmatch(line); pattern != "" && match != nil {
				return match[len(match)-1]
			}
		case <-timeout:
			s.t.Fatalf("timed out waiting for %s:\n%s", pattern, &s.output)
		}
	}
}

// Stop sends SIGTERM, expects exit code 0, and returns the whole output.
func (s *Service) Stop() string {
	s.t.Helper()
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	s.WaitForLine("")
	if err := s.cmd.Wait(); err != nil {
		s.t.Errorf("%v:\n%s", err, &s.output)
	}
	return s.output.String()
}

// Kill ends the process with SIGKILL.
func (s *Service) Kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// StartProxy starts a proxy and returns it with its base URL, which ends in /v1.
func StartProxy(t *testing.T, dir string, upstream *Upstream, flags string, env ...string) (*Service, string) {
	t.Helper()
	if !strings.Contains(flags, "--model") {
		flags += " --model m"
	}
	s := StartService(t, NewCommand(dir, "proxy --listen 127.0.0.1:0 --upstream "+upstream.URL+" "+flags, env...))
	return s, s.WaitForLine(`^PROXY READY url=(\S+)`)
}
