package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"time"

	"gitnova/internal/git"
	"gitnova/internal/git/subprocess"
)

const (
	// closeTimeout is how long a service may take to exit after the exchange.
	closeTimeout = 10 * time.Second
	// minIndexTimeout bounds the indexing of a fetched pack, whose deltas may expand without limit.
	minIndexTimeout = 10 * time.Minute
)

var (
	// ErrTimeout means that a session exceeded its timeout.
	ErrTimeout = errors.New("timed out")
	// ErrDenied means that authentication or authorization failed, so a retry cannot succeed.
	ErrDenied = errors.New("access denied")
	// ErrUnavailable means that the server was still overloaded or failing after all retries.
	ErrUnavailable = errors.New("the server is not available")
	// ErrOverloaded is an ErrUnavailable that is due to a rate limit or to load, and so is
	// independent of the request.
	ErrOverloaded = fmt.Errorf("%w", ErrUnavailable)

	errConnectionClosed = errors.New("the connection closed early")
	errTooLarge         = errors.New("the request exceeds the server's size limit")
	// errForbidden is a denial that did not involve a prompt or a credential helper.
	errForbidden = fmt.Errorf("%w", ErrDenied)
)

// An Error is a failure to communicate with a remote, or a push that it rejected.
type Error struct {
	Remote  string
	Service Service
	Err     error
	// Transcript is the output of the remote, its hooks and the transport.
	Transcript string
	// Declined reports that the remote's hook, rules or size limit rejected the push.
	Declined bool
	// PackBytes is the size of the pack of a failed push.
	PackBytes int
}

func (e *Error) Error() string {
	verb := "fetch from"
	if e.Service == ReceivePack {
		verb = "push to"
	}
	return fmt.Sprintf("cannot %s %s: %v", verb, e.Remote, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// A Session reads the remote's refs, and then performs one fetch or one push. It retries
// transient failures. The sessions of a process share their HTTP and ssh connections.
type Session struct {
	remote  *Remote
	service Service
	// ctx is parentCtx with the session's timeout.
	parentCtx, ctx context.Context
	cancel         func()
	conn           connection
	// capabilities and refs are nil until they are known.
	capabilities capabilities
	refs         map[string]git.ID
	// isOptimistic reports that the request relies on cached capabilities or on a tip that
	// this session did not list. After a failure, hasFailed rules out both.
	isOptimistic, hasFailed bool
	isPushInFlight          bool
	// messages is the human-readable output of the service.
	messages subprocess.Transcript
	secrets  secrets
}

// Dial starts a service, and returns without waiting for its advertisement.
func (r *Remote) Dial(ctx context.Context, service Service) (*Session, error) {
	s := &Session{remote: r, service: service, parentCtx: ctx}
	s.startTimeout()
	_, login := cutLogin(r.url)
	s.secrets.addLogin(login)
	var err error
	if s.conn, err = r.connect(s.ctx, service, &s.secrets); err != nil {
		return nil, s.wrapError(err)
	}
	return s, nil
}

func (s *Session) startTimeout() {
	s.ctx, s.cancel = context.WithTimeoutCause(s.parentCtx, s.remote.timeout, fmt.Errorf("%w after %v", ErrTimeout, s.remote.timeout))
}

// startIndexTimeout replaces the timeout of the connection once the pack has arrived.
// Otherwise a large fetch would be discarded after its download, in every attempt.
func (s *Session) startIndexTimeout() {
	timeout, cancelConnection := max(minIndexTimeout, s.remote.timeout), s.cancel
	ctx, cancel := context.WithTimeoutCause(s.parentCtx, timeout, fmt.Errorf("indexing the pack %w after %v", ErrTimeout, timeout))
	s.ctx, s.cancel = ctx, func() {
		cancelConnection()
		cancel()
	}
}

func (s *Session) isHTTP() bool {
	protocol := getProtocol(s.remote.url)
	return protocol == "http" || protocol == "https"
}

// Close ends the session. It is idempotent.
func (s *Session) Close() {
	if s.capabilities == nil {
		s.cancel() // do not wait for a connection that was never used
	}
	_, _ = io.WriteString(&s.messages, s.closeConnection())
	s.cancel()
}

// closeConnection closes the connection, and returns its transcript.
func (s *Session) closeConnection() string {
	conn := s.conn
	if s.conn = nil; conn == nil {
		return ""
	}
	defer time.AfterFunc(closeTimeout, s.cancel).Stop()
	return conn.close()
}

func (s *Session) wrapError(err error) *Error {
	if s.ctx.Err() != nil {
		if errors.Is(err, ErrUnavailable) {
			err = fmt.Errorf("%w while waiting to retry: %w", context.Cause(s.ctx), err)
		} else {
			err = context.Cause(s.ctx)
		}
	} else if isConnectionClosed(err) {
		err = errConnectionClosed
	}
	_, _ = io.WriteString(&s.messages, s.closeConnection())
	s.cancel()
	return &Error{
		Remote: s.remote.displayName, Service: s.service,
		Err:        &redactedError{text: s.secrets.redact(err.Error()), cause: err},
		Transcript: s.secrets.redact(strings.ReplaceAll(s.messages.String(), "\r\n", "\n")),
	}
}

func isConnectionClosed(err error) bool {
	return slices.ContainsFunc([]error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET, syscall.EPIPE},
		func(target error) bool { return errors.Is(err, target) })
}
