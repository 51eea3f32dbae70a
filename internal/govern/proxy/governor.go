// Package proxy is an OpenAI-compatible API that gets a decision from a gate
// before each model call, and records the outcome after it.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
)

// maxBodyBytes bounds a request, a reply, and one event of a stream.
const maxBodyBytes = 32 << 20

// A Governor calls Upstream when Gate allows it.
type Governor struct {
	Gate     gate.Gate
	Upstream *Upstream
	// Actor is the actor id in its proposals.
	Actor string
	// FormatApproveCommand returns the shell command that approves a request. location may be nil.
	FormatApproveCommand func(hash string, location *approval.Location) string
}

// A call is a request that the kernel has allowed.
type call struct {
	*Governor
	request   *request
	result    *gate.Result
	output    outputHash
	outcomeID string
}

// admit asks the gate for a decision. It is the only constructor of a call, so no request bypasses the gate.
func (g *Governor) admit(ctx context.Context, r *request) (*call, *Error) {
	var result *gate.Result
	submission, err := r.buildSubmission(g.Actor, g.Upstream.FormatTarget())
	if err == nil {
		result, err = g.Gate.Decide(ctx, submission)
	}
	rejection := &Error{status: http.StatusForbidden, Receipt: new((*string)(nil))}
	if err != nil {
		rejection.Code, rejection.Message, rejection.Cause = "KERNEL_UNAVAILABLE", "the call is denied because the kernel is unavailable", err
		return nil, rejection
	}
	*rejection.Receipt = &result.Receipt.ID
	switch decision := result.Decision; {
	case decision.Verdict == kernel.Allow:
		return &call{Governor: g, request: r, result: result, output: outputHash{}}, nil
	case result.HumanDenial != "":
		rejection.Code, rejection.Message = "KERNEL_DENIED_BY_HUMAN", result.HumanDenial
	case decision.Verdict != kernel.Await:
		rejection.Code, rejection.Message = "KERNEL_DENIED", "the kernel denied the call: "+strings.Join(decision.ReasonCodes, ", ")
	default:
		rejection.Code, rejection.Message = "KERNEL_AWAITING_APPROVAL", "a person must approve this request; then send it again"
		rejection.ProposalHash, rejection.ApproveWith = decision.ProposalHash, g.FormatApproveCommand(decision.ProposalHash, result.PendingIn)
		if result.NoApprovals {
			rejection.Message = "this request requires approval, but no approvals file is configured (--approvals)"
		} else {
			rejection.Cause = g.Gate.HoldText(ctx, decision.ProposalHash, r.text)
		}
	}
	if len(r.hostedTools) > 0 && result.HumanDenial == "" {
		rejection.Message += " (tools that run on the host make the call a high-risk write: " + strings.Join(truncateList(r.hostedTools), ", ") + ")"
	}
	return nil, rejection
}

// recordOutcome logs the outcome, even if the client has disconnected. It returns
// the error for the client: failure, unless the outcome could not be logged.
func (c *call) recordOutcome(ctx context.Context, failure *Error) *Error {
	outcome := chain.Outcome{DecisionID: c.result.Receipt.ID, Status: chain.Failed, RequestSHA256: chain.DigestPrefix + c.request.summary.SHA256}
	if failure == nil {
		outcome.Status, outcome.ResponseSHA256 = chain.Completed, c.output.formatDigest()
	}
	isApprovedFailure := failure != nil && c.result.Decision.Approval.Required
	report := gate.OutcomeReport{Outcome: outcome, IsRejected: isApprovedFailure && failure.isRejected}
	result, err := c.Gate.RecordOutcome(context.WithoutCancel(ctx), report)
	if err != nil {
		return &Error{
			Code: "KERNEL_OUTCOME_NOT_RECORDED", Message: "the model was called, but the outcome could not be recorded",
			Cause: err, status: http.StatusInternalServerError, header: http.Header{shouldRetryHeader: {"false"}},
		}
	}
	c.outcomeID = result.Outcome.ID
	if !isApprovedFailure || report.IsRejected && result.RefundError == "" {
		return failure
	}
	if report.IsRejected {
		failure.Message += " (the call consumed one use of its approval, because the refund failed)"
		failure.Cause = errors.Join(failure.Cause, errors.New("refund: "+result.RefundError))
	}
	// An SDK's automatic retry would need a new approval, and hide this error behind a 403.
	failure.header.Set(shouldRetryHeader, "false")
	return failure
}

// complete makes a non-streaming call. It returns the reply only after the
// outcome is logged.
func (c *call) complete(ctx context.Context) (*reply, *Error) {
	upstreamReply, failure := c.fetchReply(ctx)
	if failure = c.recordOutcome(ctx, failure); failure != nil {
		return nil, failure
	}
	return upstreamReply, nil
}

func (c *call) fetchReply(ctx context.Context) (*reply, *Error) {
	body, failure := c.Upstream.send(ctx, c.request)
	if failure != nil {
		return nil, failure
	}
	defer body.close()
	text, err := io.ReadAll(io.LimitReader(body, maxBodyBytes+1))
	if len(text) > maxBodyBytes {
		err = fmt.Errorf("the upstream's reply is over the limit of %d bytes", maxBodyBytes)
	}
	if err != nil {
		return nil, newUpstreamError(err)
	}
	if len(text) == 0 {
		return nil, newEmptyReplyError()
	}
	upstreamReply, failure := c.Upstream.parseReply(text)
	if failure != nil {
		return nil, failure
	}
	if c.request.summary.Route == routeResponses {
		return upstreamReply, c.finishResponse(upstreamReply.body, false)
	}
	if len(upstreamReply.choices) == 0 {
		return nil, newEmptyReplyError()
	}
	c.output.addChoices(upstreamReply.choices)
	return upstreamReply, nil
}

// Provenance identifies a call's log entries. It is added to each reply.
type Provenance struct {
	Decision string `json:"decision"`
	Kernel   struct {
		Verdict       string  `json:"verdict"`
		ReceiptID     string  `json:"receipt_id"`
		RequestSHA256 string  `json:"request_sha256"`
		OutcomeID     string  `json:"outcome_receipt_id,omitempty"`
		ApprovalID    *string `json:"approval_id,omitempty"`
		ApprovedBy    string  `json:"approved_by,omitempty"`
	} `json:"ick"`
	Receipt *chain.Entry `json:"receipt"`
	// Chain is the ids of the call's allow and outcome.
	Chain []string `json:"chain"`
	// ReceiptVerified is the result of chain.Evaluation.IsConsistent.
	ReceiptVerified bool `json:"receipt_verified"`
}

func (c *call) buildProvenance() Provenance {
	p := Provenance{Decision: "EXECUTED", Receipt: c.result.Receipt, Chain: []string{c.result.Receipt.ID}, ReceiptVerified: c.result.IsConsistent()}
	if c.outcomeID != "" {
		p.Chain = append(p.Chain, c.outcomeID)
	}
	k := &p.Kernel
	k.Verdict, k.ReceiptID, k.OutcomeID = c.result.Decision.Verdict, c.result.Receipt.ID, c.outcomeID
	k.RequestSHA256 = chain.DigestPrefix + c.request.summary.SHA256
	k.ApprovalID, k.ApprovedBy = c.result.Decision.Approval.ID, c.result.ApprovedBy
	return p
}

// A ChatResult is the reply to one prompt.
type ChatResult struct {
	Text string `json:"text"`
	Provenance
}

// Chat makes one governed call.
func (g *Governor) Chat(ctx context.Context, prompt string) (*ChatResult, *Error) {
	r, err := parseRequest(routePrompt, encode(map[string]string{"prompt": prompt}))
	if err != nil {
		return nil, &Error{Code: "INVALID_REQUEST", Message: err.Error(), Cause: err}
	}
	r.caller = "git nova-govern chat"
	c, failure := g.admit(ctx, r)
	if failure != nil {
		return nil, failure
	}
	upstreamReply, failure := c.complete(ctx)
	if failure != nil {
		return nil, failure
	}
	return c.buildChatResult(upstreamReply), nil
}

func (c *call) buildChatResult(upstreamReply *reply) *ChatResult {
	return &ChatResult{upstreamReply.choices[0].extractText(), c.buildProvenance()}
}
