package kernel

import (
	"strings"
	"testing"

	"gitnova/internal/govern/canonicaljson"
)

const (
	policyText   = `{"version":"infinity.policy.v1","policy_id":"p","effects_requiring_approval":["write"]}`
	proposalText = `{"version":"infinity.proposal.v1","proposal_id":"1","actor":{"kind":"agent","id":"a"},"action":"look",` +
		`"target":"t","effect":"read","risk":"low","requires_human_approval":false,"policy_version":"p","payload":{}}`
)

// The vectors test each reason code; this tests their precedence. Each step
// keeps the mutations of the earlier steps.
func TestReasonPrecedence(t *testing.T) {
	proposal, _ := ParseProposal([]byte(proposalText))
	proposal.ID = "<é\"\\/\x01\x7f\u2028🍐>"
	policy, _ := ParsePolicy([]byte(policyText))
	for _, step := range []struct {
		reason string
		mutate func()
	}{
		{"SAFE_READ", func() {}},
		{"APPROVAL_REQUIRED", func() { proposal.RequiresHumanApproval = true }},
		{"ALLOWED", func() { proposal.ApprovalID = new("given") }},
		{"POLICY_DENIED_EFFECT", func() { policy.DeniedEffects = []string{"read", "deploy"} }},
		{"FORBIDDEN_EFFECT", func() { proposal.Effect = "deploy" }},
		{"UNKNOWN_RISK", func() { proposal.Risk = "Low" }},
		{"UNKNOWN_EFFECT", func() { proposal.Effect = "Read" }},
		{"VERDICT_SELECTION_FORBIDDEN", func() { proposal.Payload = []byte(`{"\u0076erdict":null}`) }},
		{"POLICY_MISMATCH", func() { proposal.PolicyID = "q" }},
		{"UNKNOWN_POLICY_VERSION", func() { policy.Version = "v9" }},
		{"UNKNOWN_PROPOSAL_VERSION", func() { proposal.Version = "v9" }},
	} {
		step.mutate()
		d, err := Evaluate(proposal, policy, []string{"given"})
		if err != nil || d.ReasonCodes[0] != step.reason {
			t.Errorf("actual %v, %v; expected %s", d.ReasonCodes, err, step.reason)
		}
		actualHash := d.Hash
		d.Hash = ""
		if expectedHash, err := canonicaljson.Hash(d); err != nil || actualHash != expectedHash {
			t.Errorf("%s: the decision hash is %s; expected %s, error %v", step.reason, actualHash, expectedHash, err)
		}
	}
}

func TestInvalidInputIsRejected(t *testing.T) {
	for _, c := range []struct{ text, from, to, expected string }{
		{policyText, "effects_requiring", "effect_requiring", `unknown key "effect_requiring_approval"`},
		{policyText, "effects_requiring", "Effects_requiring", "unknown key"},
		{policyText, "write", "Write", `value "Write": expected one of read, write`},
		{policyText, "effects_requiring", "risks_requiring", "expected one of low, medium"},
		{policyText, `["write"]`, "null", "not null"},
		{policyText, `["write"]`, `"write"`, "must be an array"},
		{policyText, `]}`, `],"effects_requiring_approval":[]}`, "duplicate key"},
		{policyText, `"policy_id":"p",`, "", "missing required keys: policy_id"},
		{policyText, `]}`, `]}{}`, "invalid JSON"},
		{policyText, policyText, "null", "expected a JSON object"},
		{proposalText, "false", "null", "missing required keys: requires_human_approval"},
		{proposalText, "false", `"no"`, "must be true or false"},
		{proposalText, `,"id":"a"`, "", "missing required keys: actor.id"},
		{proposalText, `{}`, `{"a":{"b":1,"b":2}}`, `duplicate key "payload/a/b"`},
		{proposalText, `{}`, `{"n":100000000000000000000001}`, "does not fit in 64 bits"},
	} {
		text := []byte(strings.Replace(c.text, c.from, c.to, 1))
		_, err := ParseProposal(text)
		if c.text == policyText {
			_, err = ParsePolicy(text)
		}
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s: error %v, expected %q", text, err, c.expected)
		}
	}
}
