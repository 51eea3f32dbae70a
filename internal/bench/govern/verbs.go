package govern

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gitnova/internal/bench/harness"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/chain"
	"gitnova/internal/jsonutil"
)

// A verb is one row of the table.
type verb struct {
	work string
	harness.Candidate
}

// timeVerbs measures the verbs without a baseline, on inputs of size n and 10n.
func (s suite) timeVerbs() error {
	n := 2000
	if s.Quick {
		n = 200
	}
	host := httptest.NewServer(http.NotFoundHandler()) // chat requires an upstream but does not call it here
	defer host.Close()
	small, smallErr := s.prepareVerbs(n, host.URL)
	large, largeErr := s.prepareVerbs(10*n, host.URL)
	if err := errors.Join(smallErr, largeErr); err != nil {
		return err
	}
	s.PrintTableHeader("work", fmt.Sprint("n = ", n), fmt.Sprint("n = ", 10*n), "growth")
	for i := range small {
		times, err := s.MeasureMedians(small[i].Candidate, large[i].Candidate)
		if err != nil {
			return fmt.Errorf("%s: %w", small[i].work, err)
		}
		s.PrintRow(small[i].work, harness.FormatMilliseconds(times[0]), harness.FormatMilliseconds(times[1]), fmt.Sprintf("%.1fx", float64(times[1])/float64(times[0])))
	}
	return nil
}

// prepareVerbs writes inputs of size n to a new directory. Each verb depends on
// the files that the verbs before it wrote.
func (s suite) prepareVerbs(n int, host string) ([]verb, error) {
	bench := *s.Bench
	bench.Dir = filepath.Join(s.Dir, fmt.Sprint("verbs-", n))
	s.Bench = &bench
	if err := s.writeInputs(n); err != nil {
		return nil, err
	}
	log, err := s.makeLog("log", n, true)
	if err != nil {
		return nil, err
	}
	const approvalFlags = " --approvals approvals --state ."
	var allowed chain.Evaluation
	evaluate := func() error {
		output, err := s.Command(s.Dir, program, strings.Fields("evaluate --proposal ../proposal.json --policy ../policy.json --sign-key ../key"+log)...).Output()
		return errors.Join(err, jsonutil.DecodeObject(output, &allowed))
	}
	recordOutcome := func() error {
		return s.newPassingCandidate("record-outcome --status completed --sign-key ../key --decision-receipt " + allowed.Receipt.ID + log).Run()
	}
	removeDecisions := func() error { return s.remove("approvals", "approvals.denials") }
	resetAnchorRepository := func() error {
		return errors.Join(s.remove("anchors.git", "cache"), harness.Run(s.Command(s.Dir, "git", "init", "-q", "--bare", "anchors.git")))
	}
	after := func(prepare func() error, words string) harness.Candidate {
		return harness.Candidate{Prepare: prepare, Run: s.newPassingCandidate(words).Run}
	}
	publish := "anchor publish --repo anchors.git --cache cache" + log
	return []verb{
		{"proposal-hash, n keys in the payload", s.newPassingCandidate("proposal-hash --proposal large.json")},
		{"replay, n keys in the payload", s.newPassingCandidate("replay --fixture fixture.json")},
		{"approvals, n requests", s.newPassingCandidate("approvals" + approvalFlags)},
		{"approve, n requests", after(removeDecisions, "approve --yes --by bench "+requestHash(0)+approvalFlags)},
		{"deny, n requests", after(removeDecisions, "deny --yes --by bench "+requestHash(0)+approvalFlags)},
		{"chat that must wait, n requests", s.NewProcessCandidate(s.Dir, program,
			strings.Fields("chat fruit --provider external --model m --policy careful.json --log waits --upstream "+host+approvalFlags)...)},
		{"record-outcome, n signed entries", harness.Candidate{Prepare: evaluate, Run: recordOutcome}},
		{"repair, n signed entries", s.newPassingCandidate("repair" + log)},
		{"anchor begin, n signed entries", after(func() error { return s.remove("begun") }, "anchor begin --log log --anchor begun --sign-key ../key")},
		{"anchor publish, the first n records", after(resetAnchorRepository, publish)},
		{"anchor publish, one record after n", after(evaluate, publish)},
		{"anchor verify, n records", s.newPassingCandidate("anchor verify --log log --repo anchors.git")},
	}, nil
}

func requestHash(i int) string { return fmt.Sprintf("%s%064x", canonicaljson.HashPrefix, i) }

func (s suite) writeInputs(n int) error {
	var pending strings.Builder
	members := make([]string, n)
	for i := range n {
		members[i] = fmt.Sprintf(`"tree-%d":{"pears":%d}`, n-i, i)
		fmt.Fprintf(&pending, `{"proposal_hash":%q,"requested_at":%d,"actor":"bench","action":"chat_completion","target":"external:m","effect":"read",`+
			`"risk":"low","payload":{"messages":2,"message_chars":22,"request_sha256":"%064x","route":"/v1/chat/completions"}}`+"\n", requestHash(i), time.Now().Unix(), i)
	}
	proposal := strings.Replace(proposalText, "{}", "{"+strings.Join(members, ",")+"}", 1)
	err := os.Mkdir(s.Dir, 0o700)
	for name, text := range map[string]string{
		"large.json":    proposal,
		"fixture.json":  `{"proposal":` + proposal + `,"policy":` + policyText + `,"expected":{"verdict":"allow"}}`,
		"careful.json":  strings.Replace(policyText, "write", "read", 1),
		"pending.jsonl": pending.String(),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.Dir, name), []byte(text), 0o600))
	}
	return err
}

func (s suite) remove(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.Dir, name)))
	}
	return err
}
