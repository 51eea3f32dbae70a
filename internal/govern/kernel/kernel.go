// Package kernel evaluates a proposal against a policy. It uses no clock, file
// or network, so the same inputs always produce the same decision.
package kernel

import (
	"slices"
	"strconv"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/jsonutil"
)

// The versions of the kernel's contracts.
const (
	ProposalVersion = "infinity.proposal.v1"
	policyVersion   = "infinity.policy.v1"
	decisionVersion = "infinity.decision.v1"
)

// The verdicts.
const (
	Allow = "allow"
	Deny  = "deny"
	Await = "await_human_approval"
)

// ReasonApproved is the reason code of an allow that required an approval.
const ReasonApproved = "ALLOWED"

var (
	forbiddenEffects = []string{"deploy", "authority_change", "audit_delete"}
	effects          = append([]string{"read", "write"}, forbiddenEffects...)
	risks            = []string{"low", "medium", "high", "critical"}
)

// A Decision is the result of Evaluate.
type Decision struct {
	Version      string   `json:"version"`
	ProposalID   string   `json:"proposal_id"`
	Verdict      string   `json:"verdict"`
	ReasonCodes  []string `json:"reason_codes"`
	PolicyHash   string   `json:"policy_hash"`
	ProposalHash string   `json:"proposal_hash"`
	Approval     struct {
		Required bool    `json:"required"`
		ID       *string `json:"approval_id"`
	} `json:"approval"`
	InvariantsChecked []string `json:"invariants_checked"`
	// Hash covers the fields above.
	Hash string `json:"decision_hash,omitempty"`
}

// Evaluate decides on a proposal. The caller must have validated the ids in approvals.
func Evaluate(proposal Proposal, policy *Policy, approvals []string) (Decision, error) {
	d := Decision{
		Version: decisionVersion, ProposalID: proposal.ID, PolicyHash: policy.hash,
		InvariantsChecked: []string{"no_authority_self_mutation", "kernel_is_sole_verdict_authority"},
	}
	var err error
	if d.ProposalHash, err = proposal.ComputeHash(); err != nil {
		return Decision{}, err
	}
	reason := findDenialReason(proposal, policy)
	switch {
	case reason != "":
		d.Verdict = Deny
	case ExplainApprovalRequirement(proposal, policy) == "":
		d.Verdict, reason = Allow, "SAFE_READ"
	case proposal.ApprovalID != nil && slices.Contains(approvals, *proposal.ApprovalID):
		d.Verdict, reason = Allow, ReasonApproved
		d.Approval.Required, d.Approval.ID = true, proposal.ApprovalID
	default:
		d.Verdict, reason = Await, "APPROVAL_REQUIRED"
		d.Approval.Required = true
	}
	d.ReasonCodes = []string{reason}
	d.Hash = d.computeHash()
	return d, nil
}

// computeHash equals canonicaljson.Hash of d without its Hash, without reflection or sorting.
// The keys must stay in sorted order.
func (d Decision) computeHash() string {
	approval := jsonutil.NewBuilder(nil).Nullable("approval_id", d.Approval.ID).Raw("required", strconv.AppendBool(nil, d.Approval.Required))
	return canonicaljson.HashText(jsonutil.NewBuilder(make([]byte, 0, 512)).Raw("approval", approval.End()).
		Strings("invariants_checked", d.InvariantsChecked).String("policy_hash", d.PolicyHash).String("proposal_hash", d.ProposalHash).
		String("proposal_id", d.ProposalID).Strings("reason_codes", d.ReasonCodes).String("verdict", d.Verdict).String("version", d.Version).End())
}

// findDenialReason returns the first applicable reason code, or "". The order is specified.
func findDenialReason(proposal Proposal, policy *Policy) string {
	switch {
	case proposal.Version != ProposalVersion:
		return "UNKNOWN_PROPOSAL_VERSION"
	case policy.Version != policyVersion:
		return "UNKNOWN_POLICY_VERSION"
	case proposal.PolicyID != policy.ID:
		return "POLICY_MISMATCH"
	case proposal.selectsVerdict():
		return "VERDICT_SELECTION_FORBIDDEN"
	case !slices.Contains(effects, proposal.Effect):
		return "UNKNOWN_EFFECT"
	case !slices.Contains(risks, proposal.Risk):
		return "UNKNOWN_RISK"
	case slices.Contains(forbiddenEffects, proposal.Effect):
		return "FORBIDDEN_EFFECT"
	case slices.Contains(policy.DeniedEffects, proposal.Effect):
		return "POLICY_DENIED_EFFECT"
	}
	return ""
}

// ExplainApprovalRequirement returns why the proposal needs approval, or "" if it does not.
func ExplainApprovalRequirement(proposal Proposal, policy *Policy) string {
	switch {
	case proposal.RequiresHumanApproval:
		return "the proposal requests approval"
	case slices.Contains(policy.EffectsRequiringApproval, proposal.Effect):
		return "policy " + policy.ID + " requires approval for the effect " + proposal.Effect
	case slices.Contains(policy.RisksRequiringApproval, proposal.Risk):
		return "policy " + policy.ID + " requires approval for the risk " + proposal.Risk
	}
	return ""
}

// ConvertToDenial returns the decision with the verdict Deny, for a reason outside the policy.
func (d Decision) ConvertToDenial(reasonCode string) Decision {
	d.Verdict, d.ReasonCodes = Deny, []string{reasonCode}
	d.Hash = d.computeHash()
	return d
}
