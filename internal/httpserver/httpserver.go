// Package httpserver runs local HTTP servers: listening, graceful shutdown, and
// the Host, origin and token checks that protect them from web pages.
package httpserver

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
)

// shutdownTimeout is how long requests in progress may run after shutdown begins.
const shutdownTimeout = 20 * time.Second

// ErrNotLoopback means that an address is reachable from other machines.
var ErrNotLoopback = errors.New("not a loopback address")

// Listen binds address. With loopbackOnly, it returns ErrNotLoopback instead of binding any other address.
func Listen(address string, loopbackOnly bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if loopbackOnly && !resolved.IP.IsLoopback() {
		return nil, ErrNotLoopback
	}
	return net.ListenTCP("tcp", resolved)
}

// Serve handles requests until ctx is done, and returns after every handler has returned.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	var running sync.RWMutex
	server := &http.Server{
		ReadHeaderTimeout: 15 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			running.RLock()
			defer running.RUnlock()
			handler.ServeHTTP(w, r)
		}),
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	var err error
	select {
	case err = <-serveErr:
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		_ = server.Close() // cancels the remaining requests' contexts
	}
	running.Lock()
	defer running.Unlock()
	return err
}

// IsLoopbackHost reports whether a Host header is "localhost" or a loopback IP
// address. No DNS record can supply those, so this check prevents DNS rebinding.
func IsLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// HasLocalHostHeader reports whether the Host header is a loopback host with the
// port on which the request arrived.
func HasLocalHostHeader(r *http.Request) bool {
	_, port, err := net.SplitHostPort(fmt.Sprint(r.Context().Value(http.LocalAddrContextKey)))
	return err == nil && IsLoopbackHost(r.Host) && strings.HasSuffix(r.Host, ":"+port)
}

var crossOriginProtection http.CrossOriginProtection

// IsSameOrigin reports whether r comes from the server's own page, the browser's
// address bar or a client that is not a browser. Unlike http.CrossOriginProtection
// alone, it also rejects a cross-origin GET from a script, which sends Origin.
// Following a link sends no Origin and is allowed.
func IsSameOrigin(r *http.Request) bool {
	if r.Header.Get("Origin") != "" {
		r = &http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}
	}
	return crossOriginProtection.Check(r) == nil
}

// HasBearerToken reports whether the Authorization header carries token.
func HasBearerToken(r *http.Request, token string) bool {
	scheme, candidate, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && IsSameSecret(strings.TrimSpace(candidate), token)
}

// IsSameSecret compares in constant time. Hashing first hides the length of secret.
func IsSameSecret(candidate, secret string) bool {
	a, b := sha256.Sum256([]byte(candidate)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
