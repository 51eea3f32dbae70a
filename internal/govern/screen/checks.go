package screen

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
)

// checkTimeout is how long a request waits for a check before it uses the previous result.
const checkTimeout = 1500 * time.Millisecond

// checkInputs is everything on which a check's result depends.
type checkInputs struct {
	// fingerprints are those of the log, the anchor and the keys.
	fingerprints [3]chain.Fingerprint
	// The newest published receipt id, according to the status file and to the repository.
	statusHead, fetchedHead string
}

// A check is one verification of the log.
type check struct {
	checkInputs
	// seenHead is the newest receipt id of the last check that found no problem.
	seenHead           string
	startTime, endTime time.Time
	done               chan struct{}

	report *chain.Report
	err    error
	// missingHeads is the set of the three heads above that the log lacks. A log
	// that was rolled back and has grown again verifies, but lacks them.
	missingHeads map[string]bool
	// statusPosition is the position of statusHead in the log, or 0.
	statusPosition int
	attested       approval.Attested
}

// isHealthy reports whether the log verified and still has every entry seen before.
func (c *check) isHealthy() bool {
	return c.err == nil && c.report.OK() && c.report.FirstUnhashed == 0 && len(c.missingHeads) == 0
}

// checks verifies the log only when an input has changed, one check at a time.
type checks struct {
	mu                sync.Mutex
	running, finished *check
	seenHead          string
}

// getLatestCheck returns the newest finished check, or nil, and whether its inputs
// are unchanged since it started.
func (s *Screen) getLatestCheck(statusHead, fetchedHead string) (latest *check, current bool) {
	inputs := checkInputs{statusHead: statusHead, fetchedHead: fetchedHead}
	for i, path := range []string{s.LogPath, s.AnchorPath, s.KeysPath} {
		inputs.fingerprints[i], _ = chain.ReadFingerprint(path) // the check itself reports a missing file
	}
	if running := s.beginCheck(inputs); running != nil {
		select {
		case <-running.done:
		case <-time.After(time.Until(running.startTime.Add(checkTimeout))):
		}
	}
	latest = s.getFinishedCheck()
	return latest, latest != nil && latest.checkInputs == inputs
}

func (s *Screen) getFinishedCheck() *check {
	s.checks.mu.Lock()
	defer s.checks.mu.Unlock()
	return s.checks.finished
}

func (s *Screen) beginCheck(inputs checkInputs) *check {
	s.checks.mu.Lock()
	defer s.checks.mu.Unlock()
	last := s.checks.finished
	if s.checks.running != nil || last != nil && (last.checkInputs == inputs && last.err == nil || last.isInCooldown()) {
		return s.checks.running
	}
	c := &check{checkInputs: inputs, seenHead: s.checks.seenHead, startTime: time.Now(), done: make(chan struct{})}
	s.checks.running = c
	go func() {
		defer close(c.done)
		c.report, c.err = s.verifyLog(context.Background(), s.openLocalSnapshot)
		c.err = cmp.Or(c.err, c.indexLog(s.LogPath))
		c.endTime = time.Now()
		s.checks.mu.Lock()
		defer s.checks.mu.Unlock()
		if s.checks.running, s.checks.finished = nil, c; c.isHealthy() {
			s.checks.seenHead = c.report.Head
		}
	}()
	return c
}

// indexLog sets missingHeads, statusPosition and attested.
func (c *check) indexLog(logPath string) error {
	c.attested, c.missingHeads = approval.Attested{}, map[string]bool{c.seenHead: true, c.statusHead: true, c.fetchedHead: true}
	delete(c.missingHeads, "")
	return chain.WalkLines(context.Background(), logPath, func(position int, line []byte) {
		c.attested.AddLine(position, line)
		for head := range c.missingHeads {
			if !bytes.Contains(line, []byte(head)) {
				continue
			}
			if entry, err := chain.ParseEntry(line); err == nil && entry.ID == head {
				if delete(c.missingHeads, head); head == c.statusHead {
					c.statusPosition = position
				}
			}
		}
	})
}

// isInCooldown limits the share of CPU time spent on a long, frequently written log.
func (c *check) isInCooldown() bool {
	duration := c.endTime.Sub(c.startTime)
	return duration > checkTimeout && time.Since(c.endTime) < 3*duration
}

// verifyLog verifies the snapshot that openSnapshot returns for the log's path.
func (s *Screen) verifyLog(ctx context.Context, openSnapshot func(context.Context, string) (*chain.Snapshot, error)) (*chain.Report, error) {
	trust, err := s.LoadTrust()
	if err != nil {
		return nil, err
	}
	snapshot, err := openSnapshot(ctx, s.LogPath)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return chain.Verify(ctx, snapshot.Log, snapshot.Anchor, trust)
}

func (s *Screen) openLocalSnapshot(ctx context.Context, logPath string) (*chain.Snapshot, error) {
	return chain.OpenSnapshot(ctx, logPath, s.AnchorPath)
}
