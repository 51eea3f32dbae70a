// Package gate combines the kernel, the log and the approvals into the two calls
// that a governed program makes: request a decision, and record the outcome.
package gate

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/preview"
)

// The reason codes of denials that the gate adds to the kernel's.
const (
	reasonDeniedByHuman     = "DENIED_BY_HUMAN"
	reasonDenialsUnreadable = "DENIALS_UNREADABLE"
)

// A Gate is a Local or a client of the signer. Callers must treat an error as a denial.
type Gate interface {
	// Decide evaluates the proposal with the gate's policy and approvals. It
	// overrides the proposal's policy id and approval id.
	Decide(ctx context.Context, submission Submission) (*Result, error)
	// HoldText keeps a pending request's text in memory for the operator.
	HoldText(ctx context.Context, proposalHash string, text []byte) error
	// GetStatus fails if the gate could not log a decision now.
	GetStatus(ctx context.Context) (Status, error)
	// FindTrace returns a decision and its outcome from the log.
	FindTrace(ctx context.Context, receiptID string) (chain.Trace, error)
	// RecordOutcome logs the outcome of an allowed action.
	RecordOutcome(ctx context.Context, report OutcomeReport) (OutcomeResult, error)
}

// A Submission is a request for a decision.
type Submission struct {
	Proposal kernel.Proposal
	// Alternative, if not nil, describes another effect of the same action. It
	// replaces Proposal if its verdict is stricter.
	Alternative *kernel.Proposal
	Details     *approval.Details
}

// A Result is the final decision on a request, with its approval state.
type Result struct {
	chain.Evaluation
	ApprovedBy string `json:"approved_by,omitempty"`
	// HumanDenial is the reason why a request that needs approval is denied.
	HumanDenial string `json:"human_denial,omitempty"`
	// NoApprovals is set if the request awaits approval and the gate has no approvals file.
	NoApprovals bool `json:"no_approvals,omitzero"`
	// PendingIn is set if the request is now pending.
	PendingIn *approval.Location `json:"pending_in,omitempty"`
}

// Local is the in-process Gate.
type Local struct {
	Policy *kernel.Policy
	Log    *chain.Log
	// Approvals is nil if no approvals file is configured.
	Approvals *approval.Store
	// Texts is served to the operator by a long-running process.
	Texts preview.Cache

	mu sync.Mutex
	// openUses maps the receipt id of each approved allow without an outcome to its approval.
	openUses map[string]approval.Approval
}

// Decide implements Gate. It first logs the verdict without an approval, so an
// approved call produces two entries: an await and an allow.
func (g *Local) Decide(ctx context.Context, submission Submission) (*Result, error) {
	proposal := g.selectProposal(submission)
	result, err := g.evaluateAndLog(proposal, nil)
	if err != nil || result.Decision.Verdict != kernel.Await {
		return result, err
	}
	if result.NoApprovals = g.Approvals == nil; result.NoApprovals {
		return result, nil
	}
	request := g.newApprovalRequest(proposal, result.Decision.ProposalHash)
	request.Details = submission.Details
	for {
		usedApproval, err := g.Approvals.Claim(ctx, request, g.newUseCounter(proposal))
		if denied, ok := errors.AsType[*approval.DeniedError](err); ok {
			return g.logDenial(result.Decision, denied)
		} else if err != nil || usedApproval == nil {
			result.PendingIn = new(g.Approvals.GetLocation())
			return result, err
		}
		// A writer with another state directory may consume the last use first.
		// The next Claim then reads that use from the log.
		if allowed, err := g.evaluateAndLog(proposal, usedApproval); !errors.Is(err, chain.ErrApprovalExhausted) {
			return allowed, err
		}
	}
}

func (g *Local) selectProposal(submission Submission) kernel.Proposal {
	bind := func(proposal kernel.Proposal) kernel.Proposal {
		proposal.PolicyID, proposal.ApprovalID = g.Policy.ID, nil
		return proposal
	}
	getStrictness := func(proposal kernel.Proposal) int {
		decision, _ := kernel.Evaluate(bind(proposal), g.Policy, nil) // an error recurs if the proposal is selected
		return slices.Index([]string{kernel.Allow, kernel.Await, kernel.Deny, ""}, decision.Verdict)
	}
	if submission.Alternative != nil && getStrictness(*submission.Alternative) > getStrictness(submission.Proposal) {
		return bind(*submission.Alternative)
	}
	return bind(submission.Proposal)
}

// HoldText implements Gate.
func (g *Local) HoldText(_ context.Context, proposalHash string, text []byte) error {
	g.Texts.Put(proposalHash, text)
	return nil
}

// Evaluate evaluates a proposal with the caller's approvalIDs. Each must be usable
// for this request, and the one that allows it loses one use.
func (g *Local) Evaluate(ctx context.Context, proposal kernel.Proposal, approvalIDs []string) (*Result, error) {
	hash, err := proposal.ComputeRequestHash()
	if err != nil {
		return nil, err
	}
	decision, err := kernel.Evaluate(proposal, g.Policy, approvalIDs)
	var usedApproval *approval.Usable
	switch {
	case err != nil:
	case len(approvalIDs) > 0 && g.Approvals == nil:
		err = errors.New("the signer has no approvals file")
	case len(approvalIDs) > 0:
		usedApproval, err = g.Approvals.Redeem(ctx, hash, approvalIDs, decision.Approval.ID, g.newUseCounter(proposal))
	case decision.Verdict == kernel.Await && g.Approvals != nil:
		err = g.Approvals.AddPending(ctx, g.newApprovalRequest(proposal, hash))
		if denied, ok := errors.AsType[*approval.DeniedError](err); ok {
			return g.logDenial(decision, denied)
		}
	}
	if err != nil {
		return nil, err
	}
	return g.logDecision(decision, usedApproval)
}

// evaluateAndLog evaluates the proposal with usedApproval, which may be nil, and logs the decision.
func (g *Local) evaluateAndLog(proposal kernel.Proposal, usedApproval *approval.Usable) (*Result, error) {
	var approvalIDs []string
	if usedApproval != nil {
		proposal.ApprovalID, approvalIDs = &usedApproval.ID, []string{usedApproval.ID}
	}
	decision, err := kernel.Evaluate(proposal, g.Policy, approvalIDs)
	if err != nil {
		return nil, err
	}
	return g.logDecision(decision, usedApproval)
}

func (g *Local) logDecision(decision kernel.Decision, usedApproval *approval.Usable) (*Result, error) {
	if usedApproval == nil {
		return g.appendReceipt(decision, nil, 0)
	}
	result, err := g.appendReceipt(decision, usedApproval.Attest().FormatReasonCodes(), usedApproval.AllowLimit)
	if err != nil {
		return nil, err
	}
	result.ApprovedBy = usedApproval.By
	g.addOpenUse(result.Receipt.ID, usedApproval.Approval)
	return result, nil
}

func (g *Local) logDenial(awaiting kernel.Decision, denied *approval.DeniedError) (*Result, error) {
	reasonCode, attestation := reasonDenialsUnreadable, []string(nil)
	if denied.Denial != nil {
		reasonCode, attestation = reasonDeniedByHuman, denied.Denial.Attest().FormatReasonCodes()
	}
	result, err := g.appendReceipt(awaiting.ConvertToDenial(reasonCode), attestation, 0)
	if err == nil {
		result.HumanDenial = denied.Reason
	}
	return result, err
}

// appendReceipt logs decision. The receipt has extraCodes after the decision's reason code.
func (g *Local) appendReceipt(decision kernel.Decision, extraCodes []string, allowLimit int) (*Result, error) {
	evaluation, err := issueReceipt(decision, chain.FormatTimestamp(time.Now()), func(receipt *chain.Entry) error {
		receipt.ReasonCodes = slices.Concat(receipt.ReasonCodes, extraCodes)
		return g.Log.AppendApproved(receipt, allowLimit)
	})
	if err != nil {
		return nil, err
	}
	return &Result{Evaluation: evaluation}, nil
}

// newUseCounter counts an approval's uses in the log. Each use is an allow whose
// proposal hash covers the approval id.
func (g *Local) newUseCounter(proposal kernel.Proposal) approval.UseCounter {
	return func(id string) (int, error) {
		proposal.ApprovalID = &id
		hash, err := proposal.ComputeHash()
		if err != nil {
			return 0, err
		}
		return g.Log.CountApprovedAllows(hash)
	}
}

func (g *Local) newApprovalRequest(p kernel.Proposal, hash string) approval.Request {
	return approval.Request{
		Hash: hash, Actor: p.Actor.ID, Action: p.Action, Target: p.Target, Effect: p.Effect, Risk: p.Risk, Payload: p.Payload,
		ProposalID: p.ID, PolicyID: p.PolicyID, HeldBecause: kernel.ExplainApprovalRequirement(p, g.Policy),
	}
}
