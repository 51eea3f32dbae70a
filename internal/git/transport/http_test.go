package transport

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gitnova/internal/bustest/loopback"
)

const password = "s3cret/w^rd"

func startHTTPServer(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// startTLSServer also returns the path of the server's CA certificate.
func startTLSServer(t *testing.T, handler http.Handler, clients tls.ClientAuthType) (*httptest.Server, string) {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.TLS = true, &tls.Config{ClientAuth: clients}
	server.Config.ErrorLog = loopback.NewDiscardLogger()
	server.StartTLS()
	t.Cleanup(server.Close)
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	requireNoError(t, loopback.WriteCACertificate(server, caFile))
	return server, caFile
}

func newAuthenticatedHandler(t *testing.T) http.Handler {
	return loopback.WithPassword("ada", password, loopback.NewGitHandler(newRoot(t)))
}

// newCredentialHelper returns a credential.helper value that supplies secret, and a
// function that returns the actions with which it was called.
func newCredentialHelper(t *testing.T, secret string) (setting string, getActions func() string) {
	record := filepath.Join(t.TempDir(), "asked")
	return `!f() { printf '%s ' "$1" >>'` + record + `'; echo username=ada; echo 'password=` + secret + `'; }; f`, func() string {
		actions, _ := os.ReadFile(record)
		return strings.TrimSpace(string(actions))
	}
}

func TestCredentialHelperIsQueriedOnceAndNotified(t *testing.T) {
	server, caFile := startTLSServer(t, newAuthenticatedHandler(t), tls.NoClientCert)
	validHelper, getActions := newCredentialHelper(t, password)
	assertPushAndFetch(t, server.URL+"/bus.git", "http.sslCAInfo", caFile, "credential."+server.URL+".helper", validHelper)
	if actual := getActions(); actual != "get store get store" { // once for each of the two repositories
		t.Errorf("credential helper actions: %q", actual)
	}

	invalidHelper, getActions := newCredentialHelper(t, "stale-token")
	_, err := readRemoteTip(t, newRepo(t, "http.sslCAInfo", caFile, "credential.helper", invalidHelper), server.URL+"/bus.git")
	assertErrorContains(t, err, "not accepted: Basic ***")
	if actual := getActions(); actual != "get erase" || !errors.Is(err, ErrDenied) {
		t.Errorf("credential helper actions: %q, and the error is %v", actual, err)
	}
}

func TestUnusablePasswordIsNeitherSentNorErased(t *testing.T) {
	startChallengeServer := func(challenges ...string) string {
		return startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Www-Authenticate"] = challenges
			w.WriteHeader(http.StatusUnauthorized)
		})).URL + "/bus.git"
	}
	for _, c := range []struct{ address, header, failure, getActions string }{
		{startChallengeServer(`Digest realm="basic", nonce="1"`, "NTLM"), "", "requires Digest authentication", ""},
		{startChallengeServer("Basic"), "authorization: Bearer expired", "the Authorization in http.extraHeader", ""},
		{startChallengeServer("NTLM", `Negotiate, basic realm="bus"`), "X-Team: bus", "did not accept the user name", "get erase"},
	} {
		setting, getActions := newCredentialHelper(t, password)
		_, err := readRemoteTip(t, newRepo(t, "credential.helper", setting, "http.extraHeader", c.header), c.address)
		if assertErrorContains(t, err, c.failure); getActions() != c.getActions || !errors.Is(err, ErrDenied) {
			t.Errorf("%v: credential helper actions: %q", err, getActions())
		}
	}
}

func TestUsernameIsSentOnlyAfterChallenge(t *testing.T) {
	backend := loopback.NewGitHandler(newRoot(t))
	public := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("a public repository was sent a login")
		}
		backend.ServeHTTP(w, r)
	})
	setting, _ := newCredentialHelper(t, password)
	for _, handler := range []http.Handler{public, loopback.WithPassword("ada", "", backend), loopback.WithPassword("ada", password, backend)} {
		_, err := readRemoteTip(t, newRepo(t, "credential.helper", setting), strings.Replace(startHTTPServer(t, handler).URL, "//", "//ada@", 1)+"/bus.git")
		requireNoError(t, err)
	}
}

func TestAuthenticatedPushUsesOneConnection(t *testing.T) {
	handler := newAuthenticatedHandler(t)
	var clients sync.Map
	server := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if first, _ := clients.LoadOrStore("first", r.RemoteAddr); first != r.RemoteAddr {
			t.Errorf("%s %s came on a new connection", r.Method, r.URL)
		}
		handler.ServeHTTP(w, r)
	}))
	setting, _ := newCredentialHelper(t, password)
	requireNoError(t, pushNewFile(t, newRepo(t, "credential.helper", setting), server.URL+"/bus.git", "one"))
}

func TestAuthenticationOnPOSTOnly(t *testing.T) {
	backend := loopback.NewGitHandler(newRoot(t))
	routes := http.NewServeMux()
	routes.Handle("/", backend)
	routes.Handle("POST /bus.git/git-receive-pack", loopback.WithPassword("ada", password, backend))
	setting, _ := newCredentialHelper(t, password)
	assertPushAndFetch(t, startHTTPServer(t, routes).URL+"/bus.git/", "credential.helper", setting)
}

func TestPasswordFromURLHeaderAndNetrc(t *testing.T) {
	server := startHTTPServer(t, newAuthenticatedHandler(t))
	address, home := server.URL+"/bus.git", t.TempDir()
	_, err := readRemoteTip(t, newRepo(t), strings.Replace(address, "//", "//ada:s3cret%2Fw^rd@", 1))
	requireNoError(t, err)

	header := "Authorization: Basic " + encodeBasicAuth(url.UserPassword("ada", password))
	_, err = readRemoteTip(t, newRepo(t, "http.extraHeader", "Authorization: old", "http.extraHeader", "", "http."+server.URL+"/.extraHeader", header), address)
	requireNoError(t, err)

	t.Setenv("HOME", home)
	requireNoError(t, os.WriteFile(filepath.Join(home, ".netrc"), []byte("machine 127.0.0.1\n login ada\n password "+password+"\n"), 0o600))
	_, err = readRemoteTip(t, newRepo(t), address)
	requireNoError(t, err)
}

func TestErrorsRedactCredentials(t *testing.T) {
	host := strings.TrimPrefix(startHTTPServer(t, newAuthenticatedHandler(t)).URL, "http://")
	encoded := encodeBasicAuth(url.UserPassword("ada", "hunter2"))
	for _, c := range []struct{ address, key, value, expected string }{
		{address: "http://ada:hunter2@" + host + "/bus.git", expected: "did not accept"},
		{address: "http://hunter2@" + host + "/bus.git", expected: "requires a password"},
		{address: "http://ada:hunter2/x@" + host + "/bus.git", expected: "not a valid URL"},
		{address: "https://ada:hunter2@" + host + "/bus.git", expected: "TLS"},
		{address: "http://" + host + "/bus.git?key=hunter2", expected: "requires a password"},
		{"http://" + host + "/bus.git", "http.extraHeader", "Authorization: Bearer hunter2hunter2", "Bearer ***"},
		{"http://" + host + "/bus.git", "http.extraHeader", "Authorization hunter2", "Name: value"},
		{"http://" + host + "/bus.git", "http.proxy", "ftp://ada:hunter2@" + host, "proxy setting"},
		{"ssh://ada:hunter2@host/bus.git", "core.sshCommand", "echo >&2", "ada:***@host"},
	} {
		var settings []string
		if c.key != "" {
			settings = []string{c.key, c.value}
		}
		_, err := readRemoteTip(t, newRepo(t, settings...), c.address)
		if assertErrorContains(t, err, c.expected); strings.Contains(formatError(err), "hunter2") || strings.Contains(formatError(err), encoded) {
			t.Errorf("%s shows in: %s", c.address, formatError(err))
		}
	}
}

func newRedirectHandler(base string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, base+strings.TrimPrefix(r.RequestURI, "/old"), http.StatusMovedPermanently)
	})
}

func TestSameSiteRedirectKeepsCredentials(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/", newAuthenticatedHandler(t))
	routes.Handle("GET /old/", newRedirectHandler(""))
	address := strings.Replace(startHTTPServer(t, routes).URL, "//", "//"+url.UserPassword("ada", password).String()+"@", 1) + "/old/bus.git"
	assertPushAndFetch(t, address)
	_, err := readRemoteTip(t, newRepo(t, "http.followRedirects", "false"), address)
	assertErrorContains(t, err, "http.followRedirects is false")
}

func TestCrossSiteRedirectDropsCredentials(t *testing.T) {
	backend := loopback.NewGitHandler(newRoot(t))
	other := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" || !slices.Equal(r.Header["X-Token"], []string{"for-other"}) {
			t.Errorf("%s %s came with %v", r.Method, r.URL, r.Header)
		}
		backend.ServeHTTP(w, r)
	}))
	first := startHTTPServer(t, loopback.WithPassword("ada", password, newRedirectHandler(other.URL)))
	setting, _ := newCredentialHelper(t, password)
	headers := []string{"http.extraHeader", "X-Token: any", "http." + first.URL + ".extraHeader", "X-Token: for-first", "http." + other.URL + ".extraHeader", "X-Token: for-other"}
	assertPushAndFetch(t, first.URL+"/bus.git", append(headers, "credential.helper", setting)...)
	_, err := readRemoteTip(t, newRepo(t, headers...), strings.Replace(first.URL, "//", "//"+url.UserPassword("ada", password).String()+"@", 1)+"/bus.git")
	requireNoError(t, err)
}

func TestNonRepositoryResponses(t *testing.T) {
	plain := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Sign in") }))
	for expected, handler := range map[string]http.Handler{
		"smart HTTP":                   plain.Config.Handler,
		"no such repository":           http.NotFoundHandler(),
		"redirects more than":          newRedirectHandler(""),
		"from https to http":           newRedirectHandler(plain.URL),
		"/login, which is not a git r": http.RedirectHandler("/login?state=1", http.StatusFound),
	} {
		server, caFile := startTLSServer(t, handler, tls.NoClientCert)
		_, err := readRemoteTip(t, newRepo(t, "http.sslCAInfo", caFile), server.URL+"/bus.git")
		assertErrorContains(t, err, expected)
	}
}

func TestUnavailableServerIsRetried(t *testing.T) {
	backend := loopback.NewGitHandler(newRoot(t))
	var requests atomic.Int64
	server := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			panic(http.ErrAbortHandler)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	_, err := readRemoteTip(t, newRepo(t), server.URL+"/bus.git")
	requireNoError(t, err)
}

func TestTLSSettings(t *testing.T) {
	server, caFile := startTLSServer(t, loopback.NewGitHandler(newRoot(t)), tls.NoClientCert)
	sum := sha256.Sum256(server.Certificate().RawSubjectPublicKeyInfo)
	for _, c := range []struct {
		settings []string
		failure  string
	}{
		{nil, "http.sslCAInfo"},
		{[]string{"http.sslCAPath", filepath.Dir(caFile)}, ""},
		{[]string{"http.sslVerify", "false"}, ""},
		{[]string{"http.https://example.com.sslVerify", "false"}, "unknown authority"},
		{[]string{"http.sslCAInfo", ".git/config"}, "contains no PEM certificate"},
		{[]string{"http.sslCAInfo", caFile, "http.pinnedPubkey", "sha256//other;sha256//" + base64.StdEncoding.EncodeToString(sum[:])}, ""},
		{[]string{"http.sslVerify", "false", "http.pinnedPubkey", "sha256//other"}, "http.pinnedPubkey"},
	} {
		if _, err := readRemoteTip(t, newRepo(t, c.settings...), server.URL+"/bus.git"); c.failure == "" {
			requireNoError(t, err)
		} else {
			assertErrorContains(t, err, c.failure)
		}
	}
	t.Setenv("GIT_SSL_CAINFO", caFile)
	_, err := readRemoteTip(t, newRepo(t, "http.sslCAInfo", "overridden"), server.URL+"/bus.git")
	requireNoError(t, err)
}

func TestClientCertificate(t *testing.T) {
	server, caFile := startTLSServer(t, loopback.NewGitHandler(newRoot(t)), tls.RequireAnyClientCert)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	requireNoError(t, err)
	directory := newRepo(t, "http.sslCAInfo", caFile, "http.sslCert", caFile, "http.sslKey", "key.pem")
	requireNoError(t, os.WriteFile(filepath.Join(directory, "key.pem"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	_, err = readRemoteTip(t, directory, server.URL+"/bus.git")
	requireNoError(t, err)
}

func TestProxySettings(t *testing.T) {
	server, caFile := startTLSServer(t, loopback.NewGitHandler(newRoot(t)), tls.NoClientCert)
	var tunnels atomic.Int64
	proxy := startHTTPServer(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "Basic "+encodeBasicAuth(url.UserPassword("ada", password)) {
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		upstream, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			return
		}
		defer upstream.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	})).Listener.Addr().String()
	setting, getActions := newCredentialHelper(t, password)
	assertTunnelCount := func(expectedCount int64, settings ...string) {
		t.Helper()
		_, err := readRemoteTip(t, newRepo(t, append(settings, "http.sslCAInfo", caFile, "remote.origin.url", server.URL+"/bus.git")...), "origin")
		if requireNoError(t, err); tunnels.Swap(0) != expectedCount {
			t.Errorf("%v: expected %d tunnels", settings, expectedCount)
		}
	}
	if assertTunnelCount(1, "http.proxy", "ada@"+proxy, "credential.helper", setting); getActions() != "get store" {
		t.Errorf("credential helper actions: %q", getActions())
	}
	t.Setenv("https_proxy", "http://"+url.UserPassword("ada", password).String()+"@"+proxy)
	assertTunnelCount(1)
	assertTunnelCount(0, "remote.origin.proxy", "")
	t.Setenv("no_proxy", "127.0.0.1")
	assertTunnelCount(0)
}
