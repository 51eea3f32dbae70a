// Package signer serves a gate on a Unix socket, so that the calling account has
// no access to the policy, the key or the log.
package signer

import (
	"bufio"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/preview"
	"gitnova/internal/govern/unixsocket"
	"gitnova/internal/jsonutil"
)

const (
	maxRequestBytes = 1 << 20
	maxApprovalIDs  = 8
	// RequestTimeout is how long a caller may take to send its request.
	RequestTimeout = 15 * time.Second
)

type request struct {
	Op          string            `json:"op"`
	Proposal    jsontext.Value    `json:"proposal,omitempty"`
	ApprovalIDs []string          `json:"approval_ids,omitempty"`
	Alternative *kernel.Proposal  `json:"alternative,omitempty"`
	Details     *approval.Details `json:"details,omitempty"`
	// ID is the receipt id of "trace", or the proposal hash of "hold_text".
	ID string `json:"id,omitempty"`
	// TextBytes is the length of the text that follows the line of "hold_text".
	TextBytes int `json:"text_bytes,omitzero"`
	// KeepAlive asks the signer to read another request after a successful reply.
	KeepAlive bool `json:"keep_alive,omitzero"`
	*gate.OutcomeReport
}

type infoResult struct {
	PolicyID string `json:"policy_id"`
}

// A Server handles one request on each connection, unless the request sets keep_alive.
type Server struct {
	Gate *gate.Local
	// AllowedUIDs, if not empty, lists the uids that may connect besides the server's own.
	AllowedUIDs []int
	Timeout     time.Duration
	// OnError is called for each failed request.
	OnError func(error)
}

// Serve returns after ctx is done and the requests in progress are complete.
func (s *Server) Serve(ctx context.Context, listener *net.UnixListener) {
	unixsocket.Serve(ctx, listener, func(conn *net.UnixConn) { s.handleConnection(ctx, conn) }, s.OnError)
}

func (s *Server) handleConnection(ctx context.Context, conn *net.UnixConn) {
	if err := s.checkPeer(conn); err != nil {
		s.respond(conn, nil, false, err)
		return
	}
	defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
	reader := bufio.NewReader(conn)
	for isReused := false; ; isReused = true {
		if _ = conn.SetReadDeadline(time.Now().Add(s.Timeout)); ctx.Err() != nil {
			return
		}
		text, err := readLine(reader, maxRequestBytes)
		if isReused && err != nil && len(text) == 0 {
			return // an idle connection was closed or timed out
		}
		var r request
		if err == nil {
			if err = jsonutil.DecodeObject(text, &r); err != nil {
				err = fmt.Errorf("request: %w", err)
			}
		}
		var result jsontext.Value
		if err == nil {
			result, err = s.dispatch(context.WithoutCancel(ctx), r, reader)
		}
		if s.respond(conn, result, r.KeepAlive, err); err != nil || !r.KeepAlive {
			return
		}
	}
}

func (s *Server) respond(conn *net.UnixConn, result jsontext.Value, keepAlive bool, err error) {
	// A Builder copies result without validating it a second time.
	line := jsonutil.NewBuilder(make([]byte, 0, len(result)+64)).Raw("ok", strconv.AppendBool(nil, err == nil))
	if err != nil {
		if line = line.String("error", err.Error()); !errors.Is(err, errNoRequest) {
			s.OnError(err)
		}
	} else if line = line.Raw("result", result); keepAlive {
		line = line.Raw("keep_alive", []byte("true"))
	}
	_ = conn.SetWriteDeadline(time.Now().Add(s.Timeout))
	_, _ = conn.Write(append(line.End(), '\n')) // a client treats a missing response as a denial
}

var errNoRequest = errors.New("no request was sent")

func (s *Server) checkPeer(conn *net.UnixConn) error {
	if len(s.AllowedUIDs) == 0 {
		return nil
	}
	uid, err := unixsocket.GetPeerUID(conn)
	if err == nil && uid != os.Geteuid() && !slices.Contains(s.AllowedUIDs, uid) {
		err = fmt.Errorf("uid %d may not use this signer", uid)
	}
	return err
}

func readLine(r *bufio.Reader, limit int) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull) && len(line) <= limit; {
		var fragment []byte
		fragment, err = r.ReadSlice('\n')
		line = append(line, fragment...)
	}
	switch {
	case len(line) > limit:
		return line, fmt.Errorf("the message is over the limit of %d bytes", limit)
	case errors.Is(err, io.EOF) && len(line) == 0:
		return nil, errNoRequest
	case errors.Is(err, io.EOF):
		return line, nil
	}
	return line, err
}

func marshalResult[T any](result T, err error) (jsontext.Value, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

// dispatch runs one operation. body is the input that follows the request's line.
func (s *Server) dispatch(ctx context.Context, r request, body io.Reader) (jsontext.Value, error) {
	switch r.Op {
	case "info":
		return json.Marshal(infoResult{s.Gate.Policy.ID})
	case "evaluate", "decide":
		return marshalResult(s.evaluateRequest(ctx, r))
	case "status":
		return marshalResult(s.Gate.GetStatus(ctx))
	case "trace":
		return marshalResult(s.Gate.FindTrace(ctx, r.ID))
	case "hold_text":
		if r.TextBytes < 1 || r.TextBytes > preview.MaxTextBytes || !canonicaljson.IsDigest(r.ID, canonicaljson.HashPrefix) {
			return nil, fmt.Errorf("hold_text requires a proposal hash as id, and text_bytes from 1 to %d", preview.MaxTextBytes)
		}
		text := make([]byte, r.TextBytes)
		if _, err := io.ReadFull(body, text); err != nil {
			return nil, err
		}
		return marshalResult(struct{}{}, s.Gate.HoldText(ctx, r.ID, text))
	case "record_outcome":
		if r.OutcomeReport == nil {
			return nil, errors.New("record_outcome requires decision_receipt and status")
		}
		return marshalResult(s.Gate.RecordOutcome(ctx, *r.OutcomeReport))
	}
	return nil, fmt.Errorf("unknown op %.40q", r.Op)
}

func (s *Server) evaluateRequest(ctx context.Context, r request) (*gate.Result, error) {
	proposal, err := kernel.ParseProposal(r.Proposal)
	if err != nil {
		return nil, fmt.Errorf("proposal: %w", err)
	}
	if r.Op == "decide" {
		return s.Gate.Decide(ctx, gate.Submission{Proposal: proposal, Alternative: r.Alternative, Details: r.Details})
	}
	if len(r.ApprovalIDs) > maxApprovalIDs || slices.ContainsFunc(r.ApprovalIDs, func(id string) bool { return id == "" || utf8.RuneCountInString(id) > 200 }) {
		return nil, fmt.Errorf("approval_ids takes at most %d ids of 1 to 200 characters", maxApprovalIDs)
	}
	return s.Gate.Evaluate(ctx, proposal, r.ApprovalIDs)
}
