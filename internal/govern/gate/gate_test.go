package gate

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
)

// The default state directory is relative, so each working directory has its own.
func TestUseLimitSpansStateDirectories(t *testing.T) {
	policy, err := kernel.ParsePolicy([]byte(`{"version":"infinity.policy.v1","policy_id":"p"}`))
	if err != nil {
		t.Fatal(err)
	}
	proposal := kernel.Proposal{Version: kernel.ProposalVersion, PolicyID: "p", Effect: "read", Risk: "low", RequiresHumanApproval: true}
	hash, _ := proposal.ComputeRequestHash()
	dir := t.TempDir()
	approvals := filepath.Join(dir, "approvals")
	if err := os.WriteFile(approvals, []byte(`{"approval_id":"a","proposal_hash":"`+hash+`","expires_at":1e12,"uses":2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	log := chain.NewLog(chain.Config{Path: filepath.Join(dir, "log")})
	defer log.Close()
	var group sync.WaitGroup
	var allowed atomic.Int32
	for range 16 {
		g := &Local{Policy: policy, Log: log, Approvals: &approval.Store{Path: approvals, StateDir: t.TempDir(), PendingTTL: time.Hour}}
		group.Go(func() {
			if result, err := g.Decide(t.Context(), Submission{Proposal: proposal}); err != nil {
				t.Error(err)
			} else if result.Decision.Verdict == kernel.Allow {
				allowed.Add(1)
			}
		})
	}
	group.Wait()
	if allowed.Load() != 2 {
		t.Errorf("two uses allowed %d calls", allowed.Load())
	}
}

func TestEvaluateLogsDenial(t *testing.T) {
	policy, err := kernel.ParsePolicy([]byte(`{"version":"infinity.policy.v1","policy_id":"p"}`))
	if err != nil {
		t.Fatal(err)
	}
	proposal := kernel.Proposal{Version: kernel.ProposalVersion, PolicyID: "p", Effect: "read", Risk: "low", RequiresHumanApproval: true}
	hash, _ := proposal.ComputeRequestHash()
	for denials, expectedCode := range map[string]string{
		`{"proposal_hash":"` + hash + `","denied_by":"operator"}`: reasonDeniedByHuman, "corrupt": reasonDenialsUnreadable, "": "APPROVAL_REQUIRED",
	} {
		dir := t.TempDir()
		store := &approval.Store{Path: filepath.Join(dir, "approvals"), StateDir: dir, PendingTTL: time.Hour}
		if err := os.WriteFile(approval.GetDenialsPath(store.Path), []byte(denials), 0o600); err != nil {
			t.Fatal(err)
		}
		log := chain.NewLog(chain.Config{Path: filepath.Join(dir, "log")})
		t.Cleanup(log.Close)
		result, err := (&Local{Policy: policy, Log: log, Approvals: store}).Evaluate(t.Context(), proposal, nil)
		if err != nil {
			t.Fatal(err)
		}
		if actualCode := result.Receipt.ReasonCodes[0]; actualCode != expectedCode || !result.IsConsistent() {
			t.Errorf("denials %q: the receipt has the code %s; expected a consistent receipt with %s", denials, actualCode, expectedCode)
		}
	}
}
