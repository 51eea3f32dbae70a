package gate

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/scripttest"
)

func TestRefundConditions(t *testing.T) {
	policy := scripttest.Must(kernel.ParsePolicy([]byte(`{"version":"infinity.policy.v1","policy_id":"p"}`)))
	submission := Submission{Proposal: kernel.Proposal{Version: kernel.ProposalVersion, Effect: "read", Risk: "low", RequiresHumanApproval: true}}
	for name, test := range map[string]struct {
		status, expectedError                              string
		isRejected, isRestarted, isStateBroken, isRefunded bool
	}{
		"rejected":        {status: chain.Failed, isRejected: true, isRefunded: true},
		"other failure":   {status: chain.Failed},
		"completed":       {status: chain.Completed, isRejected: true, expectedError: "requires the status failed"},
		"restart":         {status: chain.Failed, isRejected: true, isRestarted: true, expectedError: "restarted"},
		"unwritable file": {status: chain.Failed, isRejected: true, isStateBroken: true, expectedError: "not a directory"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store := &approval.Store{Path: filepath.Join(dir, "approvals"), StateDir: dir, PendingTTL: time.Hour}
			g := &Local{Policy: policy, Log: chain.NewLog(chain.Config{Path: filepath.Join(dir, "log")}), Approvals: store}
			defer g.Log.Close()
			decide := func() *Result { return scripttest.Must(g.Decide(t.Context(), submission)) }
			scripttest.Must(store.Approve(t.Context(), decide().Decision.ProposalHash, "operator", time.Hour, 1))
			report := OutcomeReport{chain.Outcome{DecisionID: decide().Receipt.ID, Status: test.status}, test.isRejected}
			if test.isRestarted {
				g = &Local{Policy: policy, Log: g.Log, Approvals: store}
			}
			if test.isStateBroken {
				store.StateDir = filepath.Join(store.Path, "state")
			}
			result := scripttest.Must(g.RecordOutcome(t.Context(), report))
			store.StateDir = dir
			if (result.RefundError == "") != (test.expectedError == "") || !strings.Contains(result.RefundError, test.expectedError) {
				t.Errorf("the refund error is %q; expected %q", result.RefundError, test.expectedError)
			}
			_, usedPath := approval.GetStatePaths(dir)
			if uses := string(scripttest.Must(os.ReadFile(usedPath))); strings.Contains(uses, result.Outcome.ID) != test.isRefunded {
				t.Errorf("the use records are %s; expected a refund: %t", uses, test.isRefunded)
			}

			report.Status, report.IsRejected = chain.Failed, true
			if _, err := g.RecordOutcome(t.Context(), report); !errors.Is(err, chain.ErrNoOpenAllow) {
				t.Errorf("a second report returned %v; expected ErrNoOpenAllow", err)
			}
			for index, isAllowExpected := range []bool{test.isRefunded, false} {
				if verdict := decide().Decision.Verdict; (verdict == kernel.Allow) != isAllowExpected {
					t.Errorf("later call %d has the verdict %s; expected an allow: %t", index, verdict, isAllowExpected)
				}
			}
		})
	}
}
