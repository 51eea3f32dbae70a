package transport

import (
	"cmp"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gitnova/internal/git/config"
)

const (
	idleConnectionTimeout = 90 * time.Second
	// pingInterval is how long an HTTP/2 connection may be silent before it is checked.
	pingInterval = 15 * time.Second
)

// httpTransports maps an origin and its settings to the *http.Transport whose
// connections the sessions of this process share. Credentials belong to each request.
var httpTransports sync.Map

// findTransport returns the shared transport for w.base and w.settings.
func (w *httpConnection) findTransport() (*http.Transport, error) {
	proxy, err := w.selectProxy()
	if err != nil {
		return nil, err
	}
	tlsVariables := slices.DeleteFunc(os.Environ(), func(pair string) bool { return !strings.HasPrefix(pair, "GIT_SSL_") })
	w.transportKey = fmt.Sprintf("%s://%s %v %q %#v %q", w.base.Scheme, w.base.Host, proxy, w.remote.repo.GetBaseDirectory(), w.settings, tlsVariables)
	if shared, exists := httpTransports.Load(w.transportKey); exists {
		return shared.(*http.Transport), nil
	}
	transport := &http.Transport{
		Proxy: http.ProxyURL(proxy), ForceAttemptHTTP2: w.settings.Get("http.version") != "HTTP/1.1",
		IdleConnTimeout: idleConnectionTimeout, HTTP2: &http.HTTP2Config{SendPingTimeout: pingInterval},
	}
	if w.base.Scheme == "https" {
		if transport.TLSClientConfig, err = w.newTLSConfig(); err != nil {
			return nil, err
		}
	}
	shared, _ := httpTransports.LoadOrStore(w.transportKey, transport)
	return shared.(*http.Transport), nil
}

// discardTransport makes the next session connect again and reload the certificate files.
func (w *httpConnection) discardTransport() {
	httpTransports.CompareAndDelete(w.transportKey, w.transport)
	w.transport.CloseIdleConnections()
}

// selectProxy chooses the proxy as git and curl do. http.ProxyFromEnvironment ignores
// all_proxy, and uses no proxy for a loopback host.
func (w *httpConnection) selectProxy() (*url.URL, error) {
	address := os.Getenv("http_proxy")
	if w.base.Scheme == "https" {
		address = cmp.Or(os.Getenv("https_proxy"), os.Getenv("HTTPS_PROXY"))
	}
	address = cmp.Or(address, os.Getenv("all_proxy"), os.Getenv("ALL_PROXY"))
	if setting, set := w.remote.repo.Config.Lookup("remote." + w.remote.name + ".proxy"); set {
		address = setting.Value
	} else if setting, set := w.settings.Lookup("http.proxy"); set {
		address = setting.Value
	}
	if address == "" || matchesNoProxy(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")), w.base.Hostname()) {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	proxy, login, err := parseURL(address)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		return nil, errors.New("the proxy setting is not an http, https or socks5 address")
	}
	if proxy.Port() == "" && proxy.Scheme != "https" {
		proxy.Host = net.JoinHostPort(proxy.Hostname(), "1080")
	}
	if login != nil {
		w.proxyLogin = w.newCredential(proxy, login)
		if w.proxyLogin.current == nil {
			err = w.proxyLogin.fillFromHelper(nil)
		}
		proxy.User = w.proxyLogin.current
	}
	return proxy, err
}

// matchesNoProxy reports whether a no_proxy list contains host, its domain or its network.
func matchesNoProxy(list, host string) bool {
	ip, _ := netip.ParseAddr(host)
	entries := strings.FieldsFunc(strings.ToLower(list), func(r rune) bool { return r == ',' || r == ' ' })
	return list == "*" || slices.ContainsFunc(entries, func(entry string) bool {
		network, _ := netip.ParsePrefix(entry)
		return network.Contains(ip) || strings.HasSuffix("."+strings.ToLower(host), "."+strings.Trim(entry, "."))
	})
}

func (w *httpConnection) newTLSConfig() (*tls.Config, error) {
	_, unverified := os.LookupEnv("GIT_SSL_NO_VERIFY")
	c := &tls.Config{InsecureSkipVerify: unverified || !w.settings.Bool("http.sslVerify", true)}
	if w.settings.getValue("GIT_SSL_VERSION", "http.sslVersion", "") == "tlsv1.3" {
		c.MinVersion = tls.VersionTLS13
	}
	var err error
	if !c.InsecureSkipVerify {
		if c.RootCAs, err = w.loadRootCAs(); err != nil {
			return nil, err
		}
	}
	if certificate := w.getFilePath("GIT_SSL_CERT", "http.sslCert"); certificate != "" {
		pair, err := tls.LoadX509KeyPair(certificate, cmp.Or(w.getFilePath("GIT_SSL_KEY", "http.sslKey"), certificate))
		if err != nil {
			return nil, fmt.Errorf("http.sslCert and http.sslKey must be PEM files without a passphrase: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	c.VerifyConnection, err = w.newPinVerifier()
	return c, err
}

// getFilePath returns the absolute path in a setting, or "".
func (w *httpConnection) getFilePath(variable, key string) string {
	path := config.ExpandPath(w.settings.getValue(variable, key, ""))
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.remote.repo.GetBaseDirectory(), path)
}

// loadRootCAs returns the configured CA certificates, or nil for the system's.
func (w *httpConnection) loadRootCAs() (*x509.CertPool, error) {
	bundle, directory := w.getFilePath("GIT_SSL_CAINFO", "http.sslCAInfo"), w.getFilePath("GIT_SSL_CAPATH", "http.sslCAPath")
	if bundle == "" && directory == "" {
		return nil, nil
	}
	pool := x509.NewCertPool()
	if bundle != "" {
		text, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("http.sslCAInfo or GIT_SSL_CAINFO: %w", err)
		} else if !pool.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("http.sslCAInfo or GIT_SSL_CAINFO: %s contains no PEM certificate", bundle)
		}
	} else if system, err := x509.SystemCertPool(); err == nil {
		pool = system
	}
	entries, _ := os.ReadDir(directory) // unreadable certificates are not trusted
	for _, entry := range entries {
		text, _ := os.ReadFile(filepath.Join(directory, entry.Name()))
		pool.AppendCertsFromPEM(text)
	}
	return pool, nil
}

// newPinVerifier returns the check for http.pinnedPubkey, a list of hashes or a key file.
func (w *httpConnection) newPinVerifier() (func(tls.ConnectionState) error, error) {
	formatPin := func(key []byte) string {
		sum := sha256.Sum256(key)
		return "sha256//" + base64.StdEncoding.EncodeToString(sum[:])
	}
	pins := w.settings.Get("http.pinnedPubkey")
	if pins == "" {
		return nil, nil
	} else if !strings.HasPrefix(pins, "sha256//") {
		key, err := os.ReadFile(w.getFilePath("", "http.pinnedPubkey"))
		if err != nil {
			return nil, fmt.Errorf("http.pinnedPubkey: %w", err)
		}
		if block, _ := pem.Decode(key); block != nil {
			key = block.Bytes
		}
		pins = formatPin(key)
	}
	return func(state tls.ConnectionState) error {
		if !slices.Contains(strings.Split(pins, ";"), formatPin(state.PeerCertificates[0].RawSubjectPublicKeyInfo)) {
			return errors.New("the server's public key does not match http.pinnedPubkey")
		}
		return nil
	}, nil
}

func addTLSHint(err error) error {
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return fmt.Errorf("%w; set http.sslCAInfo to the CA certificate", err)
	}
	return err
}
