package proxy

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"gitnova/internal/httpserver"
	"gitnova/internal/jsonutil"
)

const (
	readTimeout  = 2 * time.Minute
	writeTimeout = time.Minute
)

// A Server is the HTTP API. It has no route that approves a request.
type Server struct {
	Governor
	// APIKey may be empty only on a loopback address.
	APIKey string
	// OnError is called for each Error that has a Cause.
	OnError func(*Error)

	// readinessMu limits the unauthenticated /ready to one check of the log at a time.
	readinessMu sync.Mutex
}

// Listen binds address. Without an APIKey, any address but loopback is httpserver.ErrNotLoopback.
func (s *Server) Listen(address string) (net.Listener, error) {
	return httpserver.Listen(address, s.APIKey == "")
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if failure := s.route(w, r); failure != nil {
		s.reportError(failure)
		maps.Copy(w.Header(), failure.header)
		respond(w, failure.status, jsonutil.NewBuilder(nil).Raw("error", failure.encode()).End())
	}
}

func (s *Server) reportError(failure *Error) {
	if failure != nil && failure.Cause != nil {
		s.OnError(failure)
	}
}

func respond(w http.ResponseWriter, status int, body []byte) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout))
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (s *Server) route(w http.ResponseWriter, r *http.Request) *Error {
	path := r.URL.Path
	if path != "/health" && path != "/ready" {
		if failure := s.authorize(r); failure != nil {
			return failure
		}
	}
	var traceID string
	for _, prefix := range []string{routeNodeTrace, routeNodeReplay} {
		if id, found := strings.CutPrefix(path, prefix); found {
			path, traceID = prefix, id
		}
	}
	method, serve := http.MethodGet, func() *Error { return s.serveCall(w, r) }
	serveConstant := func(body []byte) func() *Error {
		return func() *Error { respond(w, http.StatusOK, body); return nil }
	}
	switch path {
	case routeChat, routeCompletions, routePrompt, routeResponses, routeNodeSubmit, routeNodeTool:
		method = http.MethodPost
	case routeNodeReplay:
		method, serve = http.MethodPost, func() *Error { return s.serveNodeReplay(w, r, traceID) }
	case routeNodeTrace:
		serve = func() *Error { return s.serveNodeTrace(w, r, traceID) }
	case routeNodeStatus:
		serve = func() *Error { return s.serveNodeStatus(w, r) }
	case "/ready":
		serve = func() *Error { return s.serveReadiness(w, r) }
	case "/health":
		serve = serveConstant([]byte(okStatus))
	case "/v1/models":
		serve = serveConstant(jsonutil.NewBuilder(nil).String("object", "list").Raw("data", encode([]jsontext.Value{s.describeModel()})).End())
	case "/v1/models/" + s.Upstream.model:
		serve = serveConstant(s.describeModel())
	default:
		return &Error{Code: "NOT_FOUND", Message: "no such route", status: http.StatusNotFound}
	}
	if r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet) {
		return rejectMethod(w, method)
	}
	return serve()
}

const okStatus = `{"status":"ok"}`

func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) *Error {
	s.readinessMu.Lock()
	_, err := s.Gate.GetStatus(r.Context())
	s.readinessMu.Unlock()
	if err != nil { // without a Cause, so that polling does not fill the operator's log
		return newKernelError(http.StatusServiceUnavailable, "the signer is down, or the log accepts no entry", nil)
	}
	respond(w, http.StatusOK, []byte(okStatus))
	return nil
}

func (s *Server) describeModel() jsontext.Value {
	return jsonutil.NewBuilder(nil).String("id", s.Upstream.model).String("object", "model").
		Raw("created", encode(0)).String("owned_by", s.Upstream.provider).End()
}

func rejectMethod(w http.ResponseWriter, allowed string) *Error {
	w.Header().Set("Allow", allowed)
	return newRequestError(http.StatusMethodNotAllowed, "this route requires the method "+allowed)
}

func (s *Server) authorize(r *http.Request) *Error {
	problem := "send the API key as a Bearer token, or in X-API-Key"
	if s.APIKey == "" {
		// Without a key, any web page in the user's browser could use the upstream's key.
		if httpserver.IsLoopbackHost(r.Host) && httpserver.IsSameOrigin(r) {
			return nil
		}
		problem = "without an API key, requests must have a loopback Host and must not be cross-origin"
	} else if httpserver.HasBearerToken(r, s.APIKey) || httpserver.IsSameSecret(strings.TrimSpace(r.Header.Get("X-Api-Key")), s.APIKey) {
		return nil
	}
	return &Error{Code: "UNAUTHORIZED", Message: problem, status: http.StatusUnauthorized}
}

func readRequest(w http.ResponseWriter, r *http.Request, route string) (*request, *Error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(readTimeout))
	var body bytes.Buffer
	body.Grow(int(min(max(r.ContentLength, 0), 1<<20)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, newRequestError(http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is over the limit of %d bytes", maxBodyBytes))
	}
	var clientRequest *request
	if err == nil {
		_ = control.SetReadDeadline(time.Time{})
		clientRequest, err = parseRequest(route, body.Bytes())
	}
	if err != nil {
		return nil, newRequestError(http.StatusBadRequest, "invalid request body: "+err.Error())
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	clientRequest.caller = strings.TrimSpace(fmt.Sprintf("%s %.100s", host, strings.ToValidUTF8(r.UserAgent(), "?")))
	return clientRequest, nil
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request) *Error {
	clientRequest, failure := readRequest(w, r, r.URL.Path)
	if failure != nil {
		return failure
	}
	c, failure := s.admit(r.Context(), clientRequest)
	if failure != nil {
		return failure
	}
	if clientRequest.stream {
		failure, responded := c.stream(r.Context(), w)
		if responded {
			s.reportError(failure)
			return nil
		}
		return failure
	}
	upstreamReply, failure := c.complete(r.Context())
	switch {
	case failure != nil:
	case clientRequest.summary.Route == routePrompt:
		respond(w, http.StatusOK, encode(c.buildChatResult(upstreamReply)))
	case clientRequest.summary.Route == routeNodeSubmit:
		respond(w, http.StatusOK, c.encodeSubmitResult(upstreamReply))
	case clientRequest.summary.Route == routeNodeTool:
		respond(w, http.StatusOK, c.encodeToolResult(upstreamReply))
	default:
		respond(w, http.StatusOK, upstreamReply.convertForClient(clientRequest).With("nova", encode(c.buildProvenance())).Encode())
	}
	return failure
}
