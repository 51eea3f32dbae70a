package governtest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"gitnova/internal/scripttest"
)

// An Upstream is a mock model API. Keywords in the request body select its behavior.
type Upstream struct {
	*httptest.Server
	// A request that contains "hold" sends on Arrived and then waits for Release.
	Arrived, Release chan struct{}

	mu       sync.Mutex
	calls    []UpstreamCall
	scripted []scriptedReply
}

// An UpstreamCall is a request that the mock received.
type UpstreamCall struct{ Path, Authorization, Body string }

// NewUpstream starts a mock that stops when the test ends.
func NewUpstream(t *testing.T) *Upstream {
	u := &Upstream{Arrived: make(chan struct{}, 1), Release: make(chan struct{})}
	u.Server = httptest.NewServer(u)
	t.Cleanup(u.Close)
	return u
}

// ListCalls returns the requests received so far.
func (u *Upstream) ListCalls() []UpstreamCall {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.calls
}

// GetLastCall returns the newest request.
func (u *Upstream) GetLastCall() UpstreamCall { return u.ListCalls()[len(u.ListCalls())-1] }

type scriptedReply struct {
	status int
	body   string
}

// EnqueueReply sets the reply to one later request. A body with "data:" is sent as an event stream.
func (u *Upstream) EnqueueReply(status int, body string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.scripted = append(u.scripted, scriptedReply{status, body})
}

func (u *Upstream) serveScripted(w http.ResponseWriter) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.scripted) == 0 {
		return false
	}
	reply := u.scripted[0]
	u.scripted = u.scripted[1:]
	if w.Header().Set("Content-Type", "application/json"); strings.Contains(reply.body, "data:") {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.WriteHeader(reply.status)
	fmt.Fprint(w, reply.body)
	return true
}

func (u *Upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(scripttest.Must(io.ReadAll(r.Body)))
	u.mu.Lock()
	u.calls = append(u.calls, UpstreamCall{r.URL.Path, r.Header.Get("Authorization"), body})
	u.mu.Unlock()
	bodyContains := func(word string) bool { return strings.Contains(body, word) }
	pause := func() {
		if bodyContains("hold") {
			u.Arrived <- struct{}{}
		}
		if bodyContains("hold") || bodyContains("stall") {
			select {
			case <-u.Release:
			case <-r.Context().Done():
			}
		}
	}
	for _, status := range []int{307, 401, 429, 500} {
		if bodyContains(fmt.Sprint("status ", status)) {
			w.Header().Set("Retry-After", "7")
			w.Header().Set("Location", "/v1/chat/completions")
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"error":{"message":"no pears for %s"}}`, r.Header.Get("Authorization"))
			return
		}
	}
	if u.serveScripted(w) {
		return
	}
	if !bodyContains(`"stream":true`) {
		pause()
		choices := `{"index":0,"message":{"role":"assistant","content":"A pear."},"finish_reason":"stop"}`
		if bodyContains("nothing") {
			choices = ""
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"id":"c1","object":"chat.completion","created":1,"model":"m","choices":[%s],"usage":{"total_tokens":3}}`, choices)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(rest string) {
		fmt.Fprintf(w, `data: {"id":"c1","object":"chat.completion.chunk","choices":[{"index":0,%s}]}`+"\n\n", rest)
		_ = http.NewResponseController(w).Flush()
	}
	chunk(`"delta":{"content":"A "}`)
	pause()
	if bodyContains("cut") {
		panic(http.ErrAbortHandler)
	} else if bodyContains("end early") {
		return
	}
	chunk(`"delta":{"content":"pear."},"finish_reason":"stop"`)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
