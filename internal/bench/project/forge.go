package project

import (
	"fmt"
	"time"

	"gitnova/internal/bench/bus"
	"gitnova/internal/bustest/loopback"
)

const notesPerWriter, initialNoteCount = 3, 100

// A writerLoad is a set of writers that send concurrently through a forge.
type writerLoad struct {
	writerCount int
	// projectCount is the number of projects that the writers are divided among. Zero
	// gives each writer a clone.
	projectCount    int
	pushesPerMinute int
	send            func(bus.Checkout) error
}

// A writerRun is the result of a writerLoad.
type writerRun struct {
	duration                               time.Duration
	sentCount, publishedCount, failedCount int
	pushCount                              int64
}

func (r writerRun) String() string {
	return fmt.Sprintf("%.1f s, %d pushes, %d of %d published, %d failed", r.duration.Seconds(), r.pushCount, r.publishedCount, r.sentCount, r.failedCount)
}

func (s *suite) runWriters(load writerLoad) (run writerRun, err error) {
	name := s.generateName("remote.git")
	if err := bus.Generate(s.Bench, s.Path(name), bus.Shape{Notes: initialNoteCount, Lanes: load.writerCount}); err != nil {
		return run, err
	}
	forge := loopback.StartForge(s.Dir, loopback.ForgeOptions{
		RoundTripTime: 50 * time.Millisecond, PushTime: 150 * time.Millisecond, PushesPerMinute: load.pushesPerMinute,
	})
	defer forge.Close()
	url := forge.URL + "/" + name
	var writers []bus.Checkout
	if load.projectCount == 0 {
		if writers, err = bus.CloneAll(s.Bench, url, load.writerCount); err != nil {
			return run, err
		}
	}
	for range load.projectCount {
		agents, err := s.createProject(url, len(writers), load.writerCount/load.projectCount)
		if err != nil {
			return run, err
		}
		writers = append(writers, agents...)
	}
	forge.PushCount.Store(0)
	run.duration, _, run.failedCount = bus.SendConcurrently(writers, notesPerWriter, load.send)
	noteCount, err := bus.CountNotes(s.Bench, s.Path(name))
	run.sentCount, run.publishedCount, run.pushCount = load.writerCount*notesPerWriter, noteCount-initialNoteCount, forge.PushCount.Load()
	return run, err
}

// compareWithBaseline prints a row for load beside as many baseline clones.
func (s *suite) compareWithBaseline(work string, load writerLoad) error {
	ours, err := s.runWriters(load)
	if err != nil {
		return err
	}
	baseline, isMeasured := s.baselineRuns[load.writerCount]
	if !isMeasured {
		send := func(c bus.Checkout) error { return bus.Baseline{Checkout: c}.Send() }
		if baseline, err = s.runWriters(writerLoad{writerCount: load.writerCount, send: send}); err != nil {
			return err
		}
		s.baselineRuns[load.writerCount] = baseline
	}
	s.PrintRow(fmt.Sprintf("%s, %d notes each", work, notesPerWriter), ours.String(), baseline.String(), fmt.Sprintf("%.2fx", float64(baseline.duration)/float64(ours.duration)))
	return nil
}

func (s *suite) compareProjects(projectCount int) error {
	writerCount := s.selectSize(32, 4)
	work := fmt.Sprintf("%d agents on %d machines", writerCount, projectCount)
	if projectCount == 1 {
		work = fmt.Sprintf("%d agents of one project", writerCount)
	}
	return s.compareWithBaseline(work, writerLoad{writerCount: writerCount, projectCount: projectCount, send: bus.Checkout.Send})
}

func (s *suite) compareClones() error {
	writerCounts := []int{8, 32}
	if s.Quick {
		writerCounts = []int{4}
	}
	for _, writerCount := range writerCounts {
		if err := s.compareWithBaseline(fmt.Sprint(writerCount, " separate clones"), writerLoad{writerCount: writerCount, send: bus.Checkout.Send}); err != nil {
			return err
		}
	}
	return nil
}

func (s *suite) measureRateLimit() error {
	run, err := s.runWriters(writerLoad{writerCount: 8, projectCount: 1, pushesPerMinute: 10, send: bus.Checkout.Send})
	if err == nil {
		s.PrintRow("8 agents of one project, at most 10 pushes a minute", run.String(), "", "")
	}
	return err
}
