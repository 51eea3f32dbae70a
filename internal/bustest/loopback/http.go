package loopback

import (
	"bytes"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
)

// NewDiscardLogger returns a logger for a server whose clients fail on purpose.
func NewDiscardLogger() *log.Logger { return log.New(io.Discard, "", 0) }

// NewGitHandler serves the repositories in root through git http-backend, without authentication.
func NewGitHandler(root string) http.Handler {
	git, _ := exec.LookPath("git") // without it every request fails
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Dir: root, Stderr: io.Discard, Logger: NewDiscardLogger(),
		Env:        []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=loopback"},
		InheritEnv: []string{"GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_GLOBAL", "GORACE"},
	}
	// Like nginx, buffer the request: http-backend 2.39 loops forever on a truncated one.
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			backend.ServeHTTP(w, r)
		}
	})
}

// WithPassword requires Basic authentication with user and password.
func WithPassword(user, password string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if actualUser, actualPassword, _ := r.BasicAuth(); actualUser == user && actualPassword == password {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="bus"`)
		// Echoing the header lets tests check that the client redacts it.
		http.Error(w, "not accepted: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
}

// WriteCACertificate saves the certificate that a TLS server's clients must trust.
func WriteCACertificate(server *httptest.Server, path string) error {
	return os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600)
}

// UnsetUserEnvironment clears the variables that would send a request through the
// machine's proxy, or override a test's CA certificate or askpass program.
func UnsetUserEnvironment() {
	for _, name := range []string{
		"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY",
		"GIT_SSL_CAINFO", "SSH_ASKPASS", "SSH_ASKPASS_REQUIRE",
	} {
		_ = os.Unsetenv(name)
	}
}
