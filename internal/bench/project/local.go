package project

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"time"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bench/harness"
)

// compareLocalQueue compares a bus without a remote with avivsinai/agent-message-queue.
func (s *suite) compareLocalQueue() error {
	if _, err := exec.LookPath("amq"); errors.Is(err, exec.ErrNotFound) {
		s.PrintRow("Local bus: skipped, because amq is not on PATH", "", "", "")
		return nil
	}
	agents, err := s.createProject("", 0, 2)
	if err != nil {
		return err
	}
	runQueue := func(args ...string) error {
		return harness.Run(s.Command(s.Dir, "amq", append(args, "--root", s.Path("queue"))...))
	}
	sendToQueue := func() error {
		return runQueue("send", "--me", "line1", "--to", "line0", "--subject", "timing", "--body", fmt.Sprint("Note ", rand.Uint64(), "."))
	}
	drainQueue := func() error { return runQueue("drain", "--me", "line0") }
	advance := func() error { return agents[0].Run("inbox", "--advance") }
	if err := runQueue("init", "--agents", "line0,line1"); err != nil {
		return err
	}
	// The reads go first, so that each has exactly one new note.
	if err := s.Compare("Local bus: inbox --advance, beside amq drain",
		harness.Candidate{Prepare: agents[1].Send, Run: advance}, harness.Candidate{Prepare: sendToQueue, Run: drainQueue}); err != nil {
		return err
	}
	return s.Compare("Local bus: send, beside amq send", harness.Candidate{Run: agents[1].Send}, harness.Candidate{Run: sendToQueue})
}

func (s *suite) measureWakeLatency() error {
	agents, err := s.createProject("", 0, 2)
	if err != nil {
		return err
	}
	latencies := make([]time.Duration, s.Runs)
	for index := range latencies {
		if latencies[index], err = s.measureOneWake(agents[0], agents[1]); err != nil {
			return err
		}
	}
	s.PrintRow("From the start of a send to a waiting reader's listing",
		harness.FormatMilliseconds(harness.Median(latencies))+", at most "+harness.FormatMilliseconds(slices.Max(latencies)), "", "")
	return nil
}

func (s *suite) measureOneWake(reader, sender bus.Checkout) (latency time.Duration, err error) {
	wait := s.Command(reader.Dir, "git-nova-bus", "wait", "--advance", "--timeout", "30s")
	stdout, err := wait.StdoutPipe()
	if err == nil {
		err = wait.Start()
	}
	if err != nil {
		return 0, err
	}
	// The delay varies, so that the send is not in phase with a periodic check.
	time.Sleep(100*time.Millisecond + rand.N(250*time.Millisecond))
	startedAt, sendResult := time.Now(), make(chan error)
	go func() { sendResult <- sender.Send() }()
	lines := bufio.NewScanner(stdout)
	for latency == 0 && lines.Scan() {
		if strings.Contains(lines.Text(), " id=line1-") {
			latency = time.Since(startedAt)
		}
	}
	_, err = io.Copy(io.Discard, stdout)
	if err = errors.Join(err, <-sendResult, wait.Wait()); err == nil && latency == 0 {
		err = errors.New("wait ended without listing the note")
	}
	return latency, err
}

// createPair returns two agents of a project, and a checkout, of the same synthetic
// bus. Each side has its own remote on the same disk.
func (s *suite) createPair(noteCount int) (agents []bus.Checkout, clone bus.Checkout, err error) {
	projectRemote, cloneRemote := s.Path(s.generateName("remote.git")), s.Path(s.generateName("remote.git"))
	if err = bus.Generate(s.Bench, projectRemote, bus.Shape{Notes: noteCount, Lanes: 8}); err == nil {
		err = harness.Run(s.Command("", "git", "clone", "-q", "--bare", projectRemote, cloneRemote))
	}
	if err == nil {
		agents, err = s.createProject(projectRemote, 0, 2)
	}
	if err == nil {
		clone, err = bus.Clone(s.Bench, cloneRemote, s.generateName("clone"), 0)
	}
	return agents, clone, errors.Join(err, harness.Run(s.Command("", "sync")))
}

func (s *suite) compareLargeBus() error {
	noteCount := s.selectSize(100_000, 2_000)
	agents, clone, err := s.createPair(noteCount)
	if err != nil {
		return err
	}
	baseline := "a checkout"
	if clone.Program = s.PreviousBus; clone.Program != "" {
		baseline += " of the previous release"
	}
	commitLocally := func() error {
		return agents[0].Run("send", "--no-push", "--to", "Line1", "--subject", "timing", "-m", fmt.Sprint("Note ", rand.Uint64(), "."))
	}
	work := fmt.Sprintf("%d notes: project bus, beside a send from %s: send", noteCount, baseline)
	return errors.Join(
		s.Compare(work, harness.Candidate{Run: agents[0].Send}, harness.Candidate{Run: clone.Send}),
		s.Compare(work+" --no-push", harness.Candidate{Run: commitLocally}, harness.Candidate{Run: clone.Send}),
	)
}

func (s *suite) compareInbox() error {
	noteCount := s.selectSize(10_000, 100)
	agents, clone, err := s.createPair(noteCount)
	if err != nil {
		return err
	}
	for _, reader := range []bus.Checkout{agents[0], clone} {
		if err := errors.Join(reader.Run("inbox", "--advance", "--legacy-now"), reader.Run("send", "--as", "Line1", "--to", "Line0", "--subject", "timing", "-m", "One note.")); err != nil {
			return err
		}
	}
	baseline := harness.Candidate{Run: bus.Baseline{Checkout: clone}.Inbox}
	work := fmt.Sprintf("%d notes: inbox with one new note, ", noteCount)
	return errors.Join(
		s.Compare(work+"project bus", harness.Candidate{Run: func() error { return agents[0].Run("inbox") }}, baseline),
		s.Compare(work+"checkout", harness.Candidate{Run: func() error { return clone.Run("inbox") }}, baseline),
	)
}
