package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// An Upstream is a client of the model API.
type Upstream struct {
	provider, model, key string
	// baseURL ends in a slash, and query is empty or starts with "?".
	baseURL, query string
	// idleTimeout is the longest time without data from the upstream.
	idleTimeout time.Duration
	transport   *http.Transport
}

// NewUpstream validates address, the base URL that ends in /v1. It opens no connection.
func NewUpstream(provider, address, model, key string, idleTimeout time.Duration) (*Upstream, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || base.User != nil {
		return nil, errors.New("the upstream must be an http or https URL with no user or password, such as http://127.0.0.1:11434/v1")
	}
	base.Path = strings.TrimSuffix(strings.TrimSuffix(base.Path, "/"), "/chat/completions")
	if base.Path == "" {
		base.Path = "/v1"
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: 256, IdleConnTimeout: 30 * time.Second, ForceAttemptHTTP2: true}
	var query string
	if base.RawQuery != "" {
		query = "?" + base.RawQuery
	}
	base.RawQuery, base.Fragment, base.ForceQuery = "", "", false
	return &Upstream{provider: provider, model: model, key: key, baseURL: base.JoinPath("/").String(), query: query, idleTimeout: idleTimeout, transport: transport}, nil
}

// FormatTarget returns "provider:model", the target of the proposals.
func (u *Upstream) FormatTarget() string { return u.provider + ":" + u.model }

// send neither retries nor follows redirects, because one allow permits one request.
func (u *Upstream) send(ctx context.Context, r *request) (*idleTimeoutBody, *Error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &idleTimeoutBody{ctx: ctx, cancel: cancel, idleTimeout: u.idleTimeout}
	body.timer = time.AfterFunc(u.idleTimeout, func() { cancel(fmt.Errorf("the upstream sent nothing for %s", u.idleTimeout)) })
	// Without a connection, the request was not sent. The transport gets a second
	// connection only if the first one did not deliver the request.
	var isConnected atomic.Bool
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { isConnected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) },
	}
	out, err := http.NewRequestWithContext(httptrace.WithClientTrace(ctx, trace), http.MethodPost, u.baseURL+r.path+u.query,
		bytes.NewReader(r.body.With("model", encode(u.model)).Encode()))
	if err == nil {
		out.Header.Set("Content-Type", "application/json")
		out.Header.Set("User-Agent", "git-nova-govern")
		if u.key != "" {
			out.Header.Set("Authorization", "Bearer "+u.key)
		}
		body.response, err = u.transport.RoundTrip(out) //nolint:bodyclose // idleTimeoutBody.close does
	}
	if err != nil {
		defer body.close()
		failure := newUpstreamError(cmp.Or(context.Cause(ctx), err))
		failure.isRejected = !isConnected.Load()
		return nil, failure
	}
	if body.response.StatusCode/100 != 2 {
		defer body.close()
		return nil, u.newStatusError(body)
	}
	return body, nil
}

// An idleTimeoutBody cancels the request when no data arrives for idleTimeout.
type idleTimeoutBody struct {
	ctx         context.Context
	cancel      context.CancelCauseFunc
	response    *http.Response
	timer       *time.Timer
	idleTimeout time.Duration
}

func (b *idleTimeoutBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.idleTimeout)
	n, err := b.response.Body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(b.ctx), err)
	}
	return n, err
}

func (b *idleTimeoutBody) close() {
	b.timer.Stop()
	if b.response != nil {
		_ = b.response.Body.Close()
	}
	b.cancel(nil)
}
