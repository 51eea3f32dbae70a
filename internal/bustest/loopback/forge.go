package loopback

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// ForgeOptions describe the latency and the limits of a simulated hosted forge.
type ForgeOptions struct {
	// RoundTripTime delays each request. A new connection costs two more, for TCP and TLS.
	RoundTripTime time.Duration
	// PushTime is the delay between receiving a push and updating the ref.
	PushTime time.Duration
	// PushesPerMinute, if positive, is the limit past which a push gets status 429.
	PushesPerMinute int
}

// A Forge serves repositories over smart HTTP with the latency of a hosted forge.
type Forge struct {
	*httptest.Server
	// PushCount counts push requests, rejected ones included. RequestCount counts all requests.
	PushCount, RequestCount atomic.Int64

	options   ForgeOptions
	backend   http.Handler
	lock      sync.Mutex
	pushTimes []time.Time
}

type handshakeKey struct{}

// StartForge serves the repositories in root until Close.
func StartForge(root string, options ForgeOptions) *Forge {
	f := &Forge{options: options, backend: NewGitHandler(root)}
	f.Server = httptest.NewUnstartedServer(http.HandlerFunc(f.serveRequest))
	f.Config.ErrorLog = NewDiscardLogger()
	f.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, handshakeKey{}, new(sync.Once))
	}
	f.Start()
	return f
}

func (f *Forge) serveRequest(w http.ResponseWriter, r *http.Request) {
	f.RequestCount.Add(1)
	r.Context().Value(handshakeKey{}).(*sync.Once).Do(func() { time.Sleep(2 * f.options.RoundTripTime) })
	time.Sleep(f.options.RoundTripTime / 2)
	response := httptest.NewRecorder()
	// Before a large push, git sends a probe that contains only a flush packet.
	if !strings.HasSuffix(r.URL.Path, "/git-receive-pack") || r.ContentLength == int64(len("0000")) {
		f.backend.ServeHTTP(response, r)
	} else if delay := f.reservePush(); delay > 0 {
		response.Header().Set("Retry-After", fmt.Sprint(int(delay.Seconds())+1))
		http.Error(response, "rate limit exceeded", http.StatusTooManyRequests)
	} else {
		time.Sleep(f.options.PushTime)
		f.backend.ServeHTTP(response, r)
	}
	time.Sleep(f.options.RoundTripTime / 2)
	for name, values := range response.Header() {
		w.Header()[name] = values
	}
	w.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(w) // the client may have disconnected
}

// reservePush counts a push. Past the limit, it returns the time until one is allowed.
func (f *Forge) reservePush() time.Duration {
	f.PushCount.Add(1)
	f.lock.Lock()
	defer f.lock.Unlock()
	f.pushTimes = slices.DeleteFunc(f.pushTimes, func(at time.Time) bool { return time.Since(at) >= time.Minute })
	if limit := f.options.PushesPerMinute; limit > 0 && len(f.pushTimes) >= limit {
		return time.Minute - time.Since(f.pushTimes[0])
	}
	f.pushTimes = append(f.pushTimes, time.Now())
	return 0
}
