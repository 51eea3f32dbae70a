package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gitnova/internal/bustest/loopback"
)

// A faultyServer serves bus.git over HTTP, and records its requests.
type faultyServer struct {
	url, directory string
	mutex          sync.Mutex
	requests       []string
	clients        map[string]bool
}

// startFaultyServer calls injectFault before each request, which it serves only if
// injectFault returns false.
func startFaultyServer(t *testing.T, injectFault func(w http.ResponseWriter, r *http.Request, backend http.Handler) bool) *faultyServer {
	root := newRoot(t)
	backend := loopback.NewGitHandler(root)
	s := &faultyServer{directory: filepath.Join(root, "bus.git"), clients: map[string]bool{}}
	s.url = startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		s.requests, s.clients[r.RemoteAddr] = append(s.requests, r.Method), true
		s.mutex.Unlock()
		if injectFault == nil || !injectFault(w, r, backend) {
			backend.ServeHTTP(w, r)
		}
	})).URL + "/bus.git"
	return s
}

// assertRequests compares the methods of the requests since the last call.
func (s *faultyServer) assertRequests(t *testing.T, expected string) {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if actual := strings.Join(s.requests, " "); actual != expected {
		t.Errorf("requests: actual %q, expected %q", actual, expected)
	}
	s.requests = nil
}

func encodePacket(payload string) string { return fmt.Sprintf("%04x%s", len(payload)+4, payload) }

func writeLoadShedding(w http.ResponseWriter, r *http.Request) {
	const message = "GitLab is currently unable to handle this request due to load.\n"
	mediaType, body := filepath.Base(r.URL.Path)+"-result", encodePacket("ERR "+message)
	if r.Method == http.MethodGet {
		mediaType = r.URL.Query().Get("service") + "-advertisement"
	} else if strings.HasSuffix(r.URL.Path, "receive-pack") {
		body = encodePacket("\x02"+message) + encodePacket("\x01"+encodePacket("unpack server is busy\n")+flushPacket) + flushPacket
	}
	w.Header().Set("Content-Type", "application/x-"+mediaType)
	_, _ = io.WriteString(w, body)
}

func TestEveryRequestIsRetried(t *testing.T) {
	t.Parallel()
	for name, writeFailure := range map[string]http.HandlerFunc{
		"429":           func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
		"500":           func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"load shedding": writeLoadShedding,
	} {
		// The requests are the advertisement and the push, then the advertisement, ls-refs and fetch.
		for failingIndex := range int64(5) {
			t.Run(fmt.Sprint(name, " at ", failingIndex), func(t *testing.T) {
				t.Parallel()
				var requestCount atomic.Int64
				server := startFaultyServer(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
					isFailing := requestCount.Add(1) == failingIndex+1
					if isFailing {
						writeFailure(w, r)
					}
					return isFailing
				})
				requireNoError(t, pushNewFile(t, newRepo(t), server.url, "one"))
				tip := fetchMain(t, openRemote(t, newRepo(t), server.url, false), FetchRequest{})
				if expected := runGit(t, server.directory, "rev-parse", mainRef); tip.String() != expected || requestCount.Load() <= 5 {
					t.Errorf("fetched %s in %d requests, expected %s and a retry", tip, requestCount.Load(), expected)
				}
			})
		}
	}
}

func TestAppliedPushIsNotRepeated(t *testing.T) {
	t.Parallel()
	server := startFaultyServer(t, func(w http.ResponseWriter, r *http.Request, backend http.Handler) bool {
		if r.Method == http.MethodPost {
			backend.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		}
		return r.Method == http.MethodPost
	})
	requireNoError(t, pushNewFile(t, newRepo(t), server.url, "one"))
	server.assertRequests(t, "GET POST GET")
}

func startRateLimitedServer(t *testing.T, retryAfter string, failureCount int64) *faultyServer {
	var requestCount atomic.Int64
	return startFaultyServer(t, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) bool {
		if requestCount.Add(1) > failureCount {
			return false
		}
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
}

func TestRetryAfterIsExcludedFromTimeout(t *testing.T) {
	t.Parallel()
	remote := openRemote(t, newRepo(t), startRateLimitedServer(t, "3", 1).url, false)
	remote.timeout = 3 * time.Second
	startTime := time.Now()
	_, _, err := dialAndReadTip(t, remote, ReceivePack)
	if requireNoError(t, err); time.Since(startTime) < remote.timeout {
		t.Errorf("retried after %v, expected at least 3s", time.Since(startTime))
	}
}

func TestRetryAfterEndsWithContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	session, err := openRemote(t, newRepo(t), startRateLimitedServer(t, "200", 1).url, false).Dial(ctx, UploadPack)
	requireNoError(t, err)
	if _, err = session.ReadTip(mainRef); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("actual %v, expected context.DeadlineExceeded", err)
	}
}

func TestRetrySettings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		retryAfter        string
		settings          []string
		failure, requests string
	}{
		{"", []string{"http.maxRetries", "0"}, "HTTP 429", "GET"},
		{"", []string{"http.maxRetries", "2"}, "HTTP 429", "GET GET GET"},
		{"301", nil, "5m1s exceeds http.maxRetryTime (5m0s)", "GET"},
		{"", []string{"http.retryAfter", "9", "http.maxRetryTime", "8"}, "9s exceeds http.maxRetryTime (8s)", "GET"},
		{"0", []string{"http.retryAfter", "9", "http.maxRetryTime", "8", "http.maxRetries", "1"}, "HTTP 429", "GET GET"},
	} {
		server := startRateLimitedServer(t, c.retryAfter, 100)
		_, err := readRemoteTip(t, newRepo(t, c.settings...), server.url)
		if assertErrorContains(t, err, c.failure); !errors.Is(err, ErrOverloaded) {
			t.Errorf("%v is not ErrOverloaded", err)
		}
		server.assertRequests(t, c.requests)
	}
}

func TestParseRetryAfter(t *testing.T) {
	const serverTime = "Fri, 08 Jan 2027 10:00:00 GMT"
	for value, expected := range map[string]time.Duration{
		"7": 7 * time.Second, "Fri, 08 Jan 2027 10:00:30 GMT": 30 * time.Second, "Fri, 08 Jan 2027 09:00:00 GMT": 0,
		"99999999999999999999": (1<<32 - 1) * time.Second, "": 0, "-1": 0, "soon": 0,
	} {
		actual, isValid := parseRetryAfter(http.Header{"Retry-After": {value}, "Date": {serverTime}}, time.Time{})
		if actual != expected || isValid == slices.Contains([]string{"", "-1", "soon"}, value) {
			t.Errorf("%q: actual %v and valid=%t, expected %v", value, actual, isValid, expected)
		}
	}
}
