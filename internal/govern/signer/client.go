package signer

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync"
	"time"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/gate"
	"gitnova/internal/jsonutil"
)

const (
	maxReplyBytes = 4 << 20
	replyTimeout  = 30 * time.Second
)

type reply[T any] struct {
	OK     bool   `json:"ok"`
	Result *T     `json:"result"`
	Error  string `json:"error"`
	// KeepAlive confirms that the signer will read another request.
	KeepAlive bool `json:"keep_alive"`
}

// A Client implements gate.Gate by calling the signer at Socket.
type Client struct {
	Socket string

	mu   sync.Mutex
	idle []*connection
}

// Decide implements gate.Gate. It rejects a result for another proposal or with inconsistent hashes.
func (c *Client) Decide(ctx context.Context, submission gate.Submission) (*gate.Result, error) {
	text, err := json.Marshal(submission.Proposal)
	if err != nil {
		return nil, err
	}
	result, err := call[gate.Result](ctx, c, request{Op: "decide", Proposal: text, Alternative: submission.Alternative, Details: submission.Details}, nil)
	id := result.Decision.ProposalID
	isExpectedID := id == submission.Proposal.ID || submission.Alternative != nil && id == submission.Alternative.ID
	if err == nil && (!isExpectedID || !result.IsConsistent()) {
		err = errors.New("signer: the receipt in the response does not match the request")
	}
	return &result, err
}

// RecordOutcome implements gate.Gate.
func (c *Client) RecordOutcome(ctx context.Context, report gate.OutcomeReport) (gate.OutcomeResult, error) {
	result, err := call[gate.OutcomeResult](ctx, c, request{Op: "record_outcome", OutcomeReport: &report}, nil)
	if err == nil && result.Outcome.ID == "" {
		err = errors.New("signer: the response has no receipt id")
	}
	return result, err
}

// HoldText implements gate.Gate.
func (c *Client) HoldText(ctx context.Context, proposalHash string, text []byte) error {
	_, err := call[struct{}](ctx, c, request{Op: "hold_text", ID: proposalHash, TextBytes: len(text)}, text)
	return err
}

// GetStatus implements gate.Gate.
func (c *Client) GetStatus(ctx context.Context) (gate.Status, error) {
	return call[gate.Status](ctx, c, request{Op: "status"}, nil)
}

// FindTrace implements gate.Gate.
func (c *Client) FindTrace(ctx context.Context, receiptID string) (chain.Trace, error) {
	return call[chain.Trace](ctx, c, request{Op: "trace", ID: receiptID}, nil)
}

func call[T any](ctx context.Context, c *Client, r request, body []byte) (result T, err error) {
	response, err := exchange[T](ctx, c, r, body)
	if err == nil && !response.OK {
		err = fmt.Errorf("request rejected: %s", response.Error)
	}
	if err == nil && response.Result == nil {
		err = errors.New("the response has no result")
	}
	if err != nil {
		return result, fmt.Errorf("signer: %w", err)
	}
	return *response.Result, nil
}

func exchange[T any](ctx context.Context, c *Client, r request, body []byte) (response reply[T], err error) {
	r.KeepAlive = true
	line, err := canonicaljson.MarshalLine(r)
	if err != nil {
		return response, err
	}
	conn, writeErr, err := c.send(ctx, append(line, body...))
	if err != nil {
		return response, err
	}
	// Wait for the response even if ctx is canceled, so that the caller can record an
	// outcome for an allow, and after writeErr, because a rejected uid gets a response.
	text, err := readLine(conn.reader, maxReplyBytes)
	if err == nil {
		err = jsonutil.DecodeObject(text, &response)
	}
	if err == nil && response.OK && response.KeepAlive {
		c.release(conn)
	} else {
		_ = conn.Close()
	}
	if errors.Is(err, errNoRequest) {
		err = errors.New("connection closed without a response")
	}
	if err != nil && writeErr != nil {
		err = writeErr
	}
	return response, err
}
