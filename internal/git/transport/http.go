package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"gitnova/internal/git/subprocess"
)

const (
	maxRedirects = 20
	refsPath     = "/info/refs"
)

// An httpConnection uses git's smart HTTP protocol: a GET for the ref advertisement,
// and a POST for the request.
type httpConnection struct {
	ctx     context.Context
	remote  *Remote
	service Service
	secrets *secrets
	// configuredURL is the address before any redirect, and configuredLogin its credentials.
	configuredURL   *url.URL
	configuredLogin *url.Userinfo

	// The following fields apply to base, which a redirect changes.
	base         *url.URL
	settings     httpSettings
	transport    *http.Transport
	transportKey string
	// proxyLogin is nil unless the proxy URL has a user name.
	login, proxyLogin *credential

	body     io.ReadCloser
	messages subprocess.Transcript
}

func (r *Remote) connectHTTP(ctx context.Context, service Service, secretList *secrets) (connection, error) {
	configuredURL, login, err := parseURL(r.url)
	if err != nil {
		return nil, err
	}
	secretList.add(configuredURL.RawQuery)
	return &httpConnection{ctx: ctx, remote: r, service: service, secrets: secretList, configuredURL: configuredURL, configuredLogin: login}, nil
}

// setBaseURL sets the repository URL to base. A password or header is sent to another
// site only if it was configured or stored for that site.
func (w *httpConnection) setBaseURL(base *url.URL) (err error) {
	w.closeBody()
	isConfiguredSite := isSameSite(w.configuredURL, base)
	var urlLogin *url.Userinfo
	if isConfiguredSite {
		urlLogin = w.configuredLogin
	}
	w.base, w.settings = base, selectHTTPSettings(w.remote.repo.Config, base, urlLogin.Username(), isConfiguredSite)
	w.login = w.newCredential(base, urlLogin)
	w.transport, err = w.findTransport()
	return err
}

// isSameSite reports whether to has the origin of from, or is its upgrade to https.
func isSameSite(from, to *url.URL) bool {
	return strings.EqualFold(from.Hostname(), to.Hostname()) &&
		(from.Scheme == to.Scheme && getPort(from) == getPort(to) || getPort(from) == "80" && getPort(to) == "443" && to.Scheme == "https")
}

func (w *httpConnection) readAdvertisement() (io.Reader, error) {
	base := w.configuredURL
	for range maxRedirects {
		if err := w.setBaseURL(base); err != nil {
			return nil, err
		}
		target := base.JoinPath(refsPath)
		target.RawQuery = strings.TrimPrefix(base.RawQuery+"&service="+w.service.getProgramName(), "&")
		response, err := w.sendAuthenticated(target, nil) //nolint:bodyclose // closeBody closes it
		if err != nil {
			return nil, err
		}
		next, err := response.Location()
		if err != nil || response.StatusCode/100 != 3 {
			return w.checkResponse(response, "advertisement")
		}
		if base, err = w.resolveRedirect(next); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the server redirects more than %d times", maxRedirects)
}

// resolveRedirect returns the repository URL for next, the Location of a redirected GET.
func (w *httpConnection) resolveRedirect(next *url.URL) (*url.URL, error) {
	next.User, next.RawQuery, next.Fragment = nil, "", ""
	address, toRefs := strings.CutSuffix(next.String(), refsPath)
	switch {
	case !w.settings.Bool("http.followRedirects", true):
		return nil, fmt.Errorf("the server redirects to %s, and http.followRedirects is false", address)
	case next.Scheme != "https" && next.Scheme != w.base.Scheme || !w.remote.isProtocolAllowed(next.Scheme):
		return nil, fmt.Errorf("the server redirects from %s to %s, which is not allowed", w.base.Scheme, address)
	case !toRefs:
		return nil, fmt.Errorf("the server redirects to %s, which is not a git repository", address)
	}
	base, _, err := parseURL(address)
	return base, err
}

func (w *httpConnection) sendRequest(request []byte, _ bool) (io.Reader, error) {
	if w.transport == nil { // the session skipped the advertisement
		if err := w.setBaseURL(w.configuredURL); err != nil {
			return nil, err
		}
	}
	response, err := w.sendAuthenticated(w.base.JoinPath(w.service.getProgramName()), request) //nolint:bodyclose // closeBody closes it
	if err != nil {
		return nil, err
	}
	return w.checkResponse(response, "result")
}

// sendAuthenticated sends a request, and repeats it with credentials after a 401 response.
func (w *httpConnection) sendAuthenticated(target *url.URL, body []byte) (*http.Response, error) {
	for {
		response, err := w.roundTrip(target, body)
		if err != nil {
			return nil, err
		}
		if w.proxyLogin != nil && response.StatusCode != http.StatusProxyAuthRequired {
			w.proxyLogin.approve()
		}
		if response.StatusCode != http.StatusUnauthorized {
			if response.StatusCode == http.StatusOK {
				w.login.approve()
			}
			return response, nil
		}
		if w.settings.hasAuthorizationHeader() { // the header would replace any password
			err = fmt.Errorf("%w: %s did not accept the Authorization in http.extraHeader", ErrDenied, target.Host)
		} else {
			err = w.login.tryNext(response.Header.Values("WWW-Authenticate"))
		}
		if err != nil {
			w.captureErrorBody(response)
			return nil, err
		}
	}
}

func (w *httpConnection) roundTrip(target *url.URL, body []byte) (*http.Response, error) {
	w.closeBody()
	request, err := http.NewRequestWithContext(w.ctx, http.MethodGet, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errInvalidURL
	}
	// Some hosts use the smart protocol only if the user agent starts with "git/".
	request.Header.Set("User-Agent", w.settings.getValue("GIT_HTTP_USER_AGENT", "http.userAgent", "git/2.0 (git-nova)"))
	request.Header.Set("Pragma", "no-cache")
	if w.remote.requestsVersion2(w.service) {
		request.Header.Set("Git-Protocol", version2Parameter)
	}
	if body != nil {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", w.formatMediaType("request"))
		request.Header.Set("Accept", w.formatMediaType("result"))
	}
	if login := w.login.current; login != nil {
		request.Header.Set("Authorization", "Basic "+encodeBasicAuth(login))
	}
	if err := w.settings.addHeaders(request, w.secrets); err != nil {
		return nil, err
	}
	response, err := w.transport.RoundTrip(request)
	if err != nil {
		w.discardTransport()
		return nil, addTLSHint(err)
	}
	w.body = response.Body
	return response, nil
}

func (w *httpConnection) formatMediaType(part string) string {
	return "application/x-" + w.service.getProgramName() + "-" + part
}

func getMediaType(response *http.Response) string {
	mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return mediaType
}

// checkResponse returns the body of response if it has the media type of part.
func (w *httpConnection) checkResponse(response *http.Response, part string) (io.Reader, error) {
	if response.StatusCode == http.StatusOK && getMediaType(response) == w.formatMediaType(part) {
		return response.Body, nil
	} else if response.StatusCode == http.StatusOK {
		return nil, errors.New("the response is not in git's smart HTTP protocol; check the address, and any proxy or login page in front of the server")
	}
	w.captureErrorBody(response)
	status := fmt.Sprintf("HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	switch response.StatusCode {
	case http.StatusForbidden:
		if response.Header.Get("Retry-After") != "" { // some hosts signal a rate limit this way
			return nil, w.settings.newUnavailableError(response, status)
		}
		return nil, fmt.Errorf("%w: %s", errForbidden, status)
	case http.StatusProxyAuthRequired:
		return nil, fmt.Errorf("%w: %s", ErrDenied, status)
	case http.StatusRequestEntityTooLarge:
		return nil, fmt.Errorf("%w: %s", errTooLarge, status)
	case http.StatusNotFound:
		return nil, fmt.Errorf("no such repository, or this account has no access to it: %s", status)
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return nil, w.settings.newUnavailableError(response, status)
	}
	if response.StatusCode/100 == 5 && response.StatusCode != http.StatusNotImplemented && response.StatusCode != http.StatusHTTPVersionNotSupported {
		return nil, w.settings.newUnavailableError(response, status)
	}
	return nil, errors.New("the server responded with " + status)
}

// captureErrorBody adds a plain-text error body to the transcript.
func (w *httpConnection) captureErrorBody(response *http.Response) {
	if getMediaType(response) == "text/plain" {
		_, _ = io.CopyN(&w.messages, response.Body, subprocess.MaxTranscriptBytes)
	}
}

func (w *httpConnection) closeBody() {
	if w.body != nil {
		_, _ = io.CopyN(io.Discard, w.body, subprocess.MaxTranscriptBytes) // a connection is reused only after its body is drained
		_ = w.body.Close()
		w.body = nil
	}
}

func (w *httpConnection) close() string {
	w.closeBody()
	return w.messages.String()
}
