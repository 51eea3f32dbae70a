package proxy

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"net/http"

	"gitnova/internal/govern/chain"
	"gitnova/internal/jsonutil"
)

// The routes of infinity-core's node API. Those that end in a slash take a trace id.
const (
	routeNodeStatus = "/node/status"
	routeNodeTrace  = "/node/trace/"
	routeNodeSubmit = "/node/submit"
	routeNodeReplay = "/node/replay/"
	routeNodeTool   = "/node/tool"
)

// readSubmission converts the payload of a node submission to a chat.
func (r *request) readSubmission() error {
	payload, err := parseObject(r.body.Get("payload"))
	if err != nil {
		return errors.New("payload must be an object with messages or prompt")
	}
	r.body = payload
	if err := r.inspectMembers(); err != nil {
		return err
	}
	if isEnabled(r.body.Get("stream")) {
		return errors.New(routeNodeSubmit + " does not stream; use " + routeChat)
	}
	if getMember(r.body, "messages") != nil {
		return r.readMessages()
	}
	return r.readPrompt()
}

type nodeResult[T any] struct {
	Decision string       `json:"decision"`
	TraceID  string       `json:"trace_id"`
	Result   T            `json:"result"`
	Receipt  *chain.Entry `json:"receipt"`
	Receipts []string     `json:"receipts"`
}

func encodeNodeResult[T any](c *call, result T) jsontext.Value {
	return encode(nodeResult[T]{"allowed", c.result.Receipt.ID, result, c.result.Receipt, c.buildProvenance().Chain})
}

func (c *call) encodeSubmitResult(upstreamReply *reply) jsontext.Value {
	return encodeNodeResult(c, jsontext.Value(jsonutil.NewBuilder(nil).String("output", upstreamReply.choices[0].extractText()).
		String("completion_id", string(jsonutil.Unquote(upstreamReply.body.Get("id")))).End()))
}

func (s *Server) serveNodeStatus(w http.ResponseWriter, r *http.Request) *Error {
	status, err := s.Gate.GetStatus(r.Context())
	if err != nil {
		return newKernelError(http.StatusServiceUnavailable, "the kernel is unavailable", err)
	}
	respond(w, http.StatusOK, encode(status))
	return nil
}

func (s *Server) findTrace(r *http.Request, traceID string) (chain.Trace, *Error) {
	trace, err := s.Gate.FindTrace(r.Context(), traceID)
	if err != nil {
		return trace, newKernelError(http.StatusServiceUnavailable, "the kernel is unavailable", err)
	} else if trace.Receipt == nil {
		return trace, &Error{Code: "NOT_FOUND", Message: "the log has no decision with this receipt id", status: http.StatusNotFound}
	}
	return trace, nil
}

func (s *Server) serveNodeTrace(w http.ResponseWriter, r *http.Request, traceID string) *Error {
	trace, failure := s.findTrace(r, traceID)
	if failure == nil {
		respond(w, http.StatusOK, jsonutil.NewBuilder(nil).String("trace_id", traceID).
			Raw("receipt", encode(trace.Receipt)).Raw("outcome", encode(trace.Outcome)).End())
	}
	return failure
}

// serveNodeReplay repeats a submission as a new governed call. The client resends
// the request, because no text is stored.
func (s *Server) serveNodeReplay(w http.ResponseWriter, r *http.Request, traceID string) *Error {
	clientRequest, failure := readRequest(w, r, routeNodeSubmit)
	if failure != nil {
		return failure
	}
	trace, failure := s.findTrace(r, traceID)
	if failure != nil {
		return failure
	}
	original := cmp.Or(trace.Outcome, &chain.Entry{})
	if original.RequestSHA256 == nil || *original.RequestSHA256 != chain.DigestPrefix+clientRequest.summary.SHA256 {
		return &Error{Code: "REQUEST_MISMATCH", Message: "the request's hash is not the request_sha256 of this trace's outcome", status: http.StatusConflict}
	}
	c, failure := s.admit(r.Context(), clientRequest)
	if failure != nil {
		return failure
	}
	upstreamReply, failure := c.complete(r.Context())
	if failure != nil {
		return failure
	}
	digest := c.output.formatDigest()
	respond(w, http.StatusOK, jsonutil.NewBuilder(nil).String("trace_id", traceID).String("replay_trace_id", c.result.Receipt.ID).
		String("replayed_output", upstreamReply.choices[0].extractText()).
		Nullable("original_response_sha256", original.ResponseSHA256).String("replayed_response_sha256", digest).
		Raw("deterministic", encode(original.ResponseSHA256 != nil && *original.ResponseSHA256 == digest)).End())
	return nil
}
