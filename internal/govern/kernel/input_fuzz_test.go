package kernel

import (
	"encoding/json/v2"
	"testing"
)

// FuzzProposalHashSurvivesEncoding covers the path of a proposal through the signer's socket.
func FuzzProposalHashSurvivesEncoding(f *testing.F) {
	const fields = `{"version":"v","proposal_id":"p","actor":{"kind":"agent","id":"a"},"action":"a","target":"t","effect":"read","risk":"low","requires_human_approval":false,"policy_version":"p"`
	f.Add([]byte(fields + "}"))
	f.Add([]byte(fields + `,"payload":{"b":1.0,"verdic\u0074":[1e2,"é"]},"evidence_refs":["x"],"other":1}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = ParsePolicy(text) // it must not panic
		proposal, err := ParseProposal(text)
		if err != nil {
			return
		}
		expected, err := proposal.ComputeHash()
		if err != nil {
			return // the payload is at the depth limit, which the proposal around it exceeds
		}
		encoded, _ := json.Marshal(proposal)
		parsed, err := ParseProposal(encoded)
		if actual, _ := parsed.ComputeHash(); err != nil || actual != expected || parsed.selectsVerdict() != proposal.selectsVerdict() {
			t.Errorf("%s has the hash %s and the error %v, expected %s", encoded, actual, err, expected)
		}
	})
}
