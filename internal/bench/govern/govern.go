// Package govern is the benchmark of git nova-govern.
package govern

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"gitnova/internal/bench/harness"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/keys"
)

const (
	program      = "git-nova-govern"
	policyText   = `{"version":"infinity.policy.v1","policy_id":"bench","effects_requiring_approval":["write"]}`
	proposalText = `{"version":"infinity.proposal.v1","proposal_id":"p","actor":{"kind":"agent","id":"bench"},"action":"inspect",` +
		`"target":"orchard","effect":"read","risk":"low","requires_human_approval":false,"policy_version":"bench","payload":{}}`
)

type suite struct {
	*harness.Bench
	key *keys.Private
}

// Suite prints the table of the goals, and that of the other verbs.
func Suite(b *harness.Bench) error {
	key, err := keys.Generate(filepath.Join(b.Dir, "key"), filepath.Join(b.Dir, "key.pub"))
	if err := errors.Join(err,
		os.WriteFile(filepath.Join(b.Dir, "policy.json"), []byte(policyText), 0o600),
		os.WriteFile(filepath.Join(b.Dir, "proposal.json"), []byte(proposalText), 0o600)); err != nil {
		return err
	}
	s := suite{b, key}
	b.PrintTableHeader("work", "nova-govern", "baseline", "ours / baseline", "goal")
	for _, part := range []func() error{s.timeVerify, s.timeEvaluate, s.measureMemory, s.timeProxy, s.timeVerbs} {
		if err := part(); err != nil {
			return err
		}
	}
	return nil
}

// runParallel calls work n times in total, from the given number of goroutines.
func runParallel(goroutines, n int, work func(i int) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	failures := make([]error, goroutines)
	for g := range goroutines {
		group.Go(func() {
			for i := int(next.Add(1)); i <= n && failures[g] == nil; i = int(next.Add(1)) {
				failures[g] = work(i - 1)
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// makeLog writes a log of allow decisions with its anchor, and returns the flags
// that name both files. A signed log has an outcome for each decision. An
// unsigned log has none, which maximizes the memory that verification needs.
func (s suite) makeLog(name string, entries int, signed bool) (flags string, err error) {
	policy, policyErr := kernel.ParsePolicy([]byte(policyText))
	proposal, proposalErr := kernel.ParseProposal([]byte(proposalText))
	if err := errors.Join(policyErr, proposalErr); err != nil {
		return "", err
	}
	config := chain.Config{Path: filepath.Join(s.Dir, name), AnchorPath: filepath.Join(s.Dir, name+".anchor")}
	if signed {
		config.Key, entries = s.key, entries/2
	}
	local := gate.Local{Policy: policy, Log: chain.NewLog(config)}
	defer local.Log.Close()
	return " --log " + name + " --anchor " + name + ".anchor", runParallel(512, entries, func(int) error {
		result, err := local.Decide(s.Context, gate.Submission{Proposal: proposal})
		if err == nil && signed {
			digest := chain.DigestPrefix + strings.Repeat("5", 64)
			outcome := chain.Outcome{DecisionID: result.Receipt.ID, Status: chain.Completed, RequestSHA256: digest, ResponseSHA256: digest}
			_, err = local.RecordOutcome(s.Context, gate.OutcomeReport{Outcome: outcome})
		}
		return err
	})
}

// newPassingCandidate runs a verb that must exit 0.
func (s suite) newPassingCandidate(words string) harness.Candidate {
	return harness.Candidate{Run: func() error { return harness.Run(s.Command(s.Dir, program, strings.Fields(words)...)) }}
}

func (s suite) compare(work, goal string, ours, baseline harness.Candidate) error {
	times, err := s.MeasureMedians(ours, baseline)
	if err == nil {
		s.PrintRow(work, harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]), fmt.Sprintf("%.2fx", float64(times[0])/float64(times[1])), goal)
	}
	return err
}

func (s suite) timeVerify() error {
	const entries = 2000
	flags, logErr := s.makeLog("verified", entries, true)
	public, private, err := ed25519.GenerateKey(nil)
	if err := errors.Join(logErr, err); err != nil {
		return err
	}
	var messages, signatures [2 * entries][]byte
	for i := range messages {
		messages[i] = fmt.Appendf(nil, "%0182d", i) // as long as what an entry's signature covers
		signatures[i] = ed25519.Sign(private, messages[i])
	}
	bare := harness.Candidate{Run: func() error {
		return runParallel(runtime.GOMAXPROCS(0), len(messages), func(i int) error {
			return ed25519.VerifyWithOptions(public, messages[i], signatures[i], &ed25519.Options{})
		})
	}}
	return s.compare("verify-log, 2,000 signed entries and anchors; crypto/ed25519 on all cores", "at most 1.5x",
		s.newPassingCandidate("verify-log --trusted-keys key.pub --require-signatures"+flags), bare)
}

func (s suite) timeEvaluate() error {
	flags, err := s.makeLog("appended", 10_000, true)
	if err != nil {
		return err
	}
	return s.compare("evaluate on 10,000 signed, anchored entries; sha256sum of the log", "at most 10x",
		s.newPassingCandidate("evaluate --proposal proposal.json --policy policy.json --sign-key key"+flags), s.NewProcessCandidate(s.Dir, "sha256sum", "appended"))
}

func (s suite) measureMemory() error {
	if s.Quick {
		return nil
	}
	flags, err := s.makeLog("million", 1_000_000, false)
	if err != nil {
		return err
	}
	peak, err := s.MeasurePeakMegabytes(s.Dir, program, strings.Fields("verify-log"+flags)...)
	if err != nil {
		return err
	}
	s.PrintRow("verify-log, 1,000,000 open allows and anchors: peak memory", fmt.Sprintf("%.0f MB", peak), "", "", "under 200 MB")
	return s.remove("million", "million.anchor")
}
