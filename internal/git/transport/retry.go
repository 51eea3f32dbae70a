package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	defaultMaxRetries = 6
	initialBackoff    = 200 * time.Millisecond
	maxBackoffShift   = 6
	// defaultMaxRetryTime is git's default for http.maxRetryTime.
	defaultMaxRetryTime = 300 * time.Second
	// maxRetryAfterJitter spreads the clients that received the same Retry-After.
	maxRetryAfterJitter = 3 * time.Second
	// loadSheddingMessage is GitLab's reply under load. It arrives with HTTP 200, or on
	// the stderr of ssh.
	loadSheddingMessage = "unable to handle this request due to load"
)

// An unavailableError is a response that asks the client to retry.
type unavailableError struct {
	// kind is ErrUnavailable or ErrOverloaded.
	kind   error
	reason string
	// delay is the requested time until the retry, or 0 for exponential backoff.
	delay      time.Duration
	maxRetries int
}

func (e *unavailableError) Error() string { return e.kind.Error() + ": " + e.reason }
func (e *unavailableError) Unwrap() error { return e.kind }

// newUnavailableError applies Retry-After to response, and to a 429 response also
// http.retryAfter and http.maxRetries.
func (s httpSettings) newUnavailableError(response *http.Response, status string) error {
	failure := &unavailableError{kind: ErrUnavailable, reason: status, maxRetries: defaultMaxRetries}
	delay, hasHeader := parseRetryAfter(response.Header, time.Now())
	if hasHeader || response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		failure.kind = ErrOverloaded
	}
	if response.StatusCode == http.StatusTooManyRequests {
		failure.maxRetries = s.getCount("GIT_HTTP_MAX_RETRIES", "http.maxRetries", defaultMaxRetries)
		if !hasHeader {
			delay = time.Duration(s.getCount("GIT_HTTP_RETRY_AFTER", "http.retryAfter", 0)) * time.Second
		}
	}
	maxDelay := time.Duration(s.getCount("GIT_HTTP_MAX_RETRY_TIME", "http.maxRetryTime", int(defaultMaxRetryTime.Seconds()))) * time.Second
	if failure.delay = delay; delay > maxDelay {
		failure.maxRetries = 0
		failure.reason += fmt.Sprintf(", and the retry delay of %v exceeds http.maxRetryTime (%v)", delay.Round(time.Second), maxDelay)
	}
	return failure
}

// getCount returns the non-negative integer in the environment variable, or else in
// the setting key, or else fallback.
func (s httpSettings) getCount(variable, key string, fallback int) int {
	count, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		count = s.Int(key, fallback)
	}
	return min(max(count, 0), math.MaxInt32)
}

// parseRetryAfter accepts seconds or an HTTP date. A date is relative to the response's
// Date, if any, because the two clocks may differ.
func parseRetryAfter(header http.Header, now time.Time) (delay time.Duration, isValid bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	retryTime, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	if serverTime, err := http.ParseTime(header.Get("Date")); err == nil {
		now = serverTime
	}
	return max(retryTime.Sub(now), 0), true
}

// runWithRetries calls exchange, and after each transient failure calls it again on a
// new connection. Any other failure ends the session.
func (s *Session) runWithRetries(exchange func() error) error {
	for retryCount := 0; ; {
		err := exchange()
		if err == nil {
			return nil
		}
		_, _ = io.WriteString(&s.messages, s.closeConnection())
		failure := s.classifyFailure(err)
		if s.isOptimistic && failure == nil && s.ctx.Err() == nil {
			s.saveCapabilities(nil)
		}
		switch {
		case failure != nil:
			if retryCount >= failure.maxRetries || !s.waitForRetry(failure.delay, retryCount) {
				if errors.Is(failure, ErrOverloaded) {
					err = failure
				}
				return s.wrapError(err)
			}
			retryCount++
		case !s.isOptimistic || s.ctx.Err() != nil || errors.Is(err, ErrDenied) && !errors.Is(err, errForbidden):
			return s.wrapError(err)
		}
		// The retry starts from the advertisement, and assumes nothing.
		s.hasFailed, s.isOptimistic, s.isPushInFlight = true, false, false
		s.capabilities, s.refs, s.messages = nil, nil, nil
		if s.conn, err = s.remote.connect(s.ctx, s.service, &s.secrets); err != nil {
			return s.wrapError(err)
		}
	}
}

// classifyFailure returns how to retry after err, or nil if err is not transient.
func (s *Session) classifyFailure(err error) *unavailableError {
	if failure, isUnavailable := errors.AsType[*unavailableError](err); isUnavailable {
		return failure
	}
	output := s.messages.String()
	switch {
	case strings.Contains(err.Error()+output, loadSheddingMessage):
		return &unavailableError{kind: ErrOverloaded, reason: err.Error(), maxRetries: defaultMaxRetries}
	case s.isPushInFlight:
		// The caller decides, because a server may also drop a pack that is too large.
		return nil
	case isConnectionClosed(err) && (s.isHTTP() || isSSHConnectionDropped(output)):
	case strings.Contains(err.Error(), "not our ref") && !s.isOptimistic:
		// The fetch reached a replica that is behind the one that listed the refs.
	default:
		return nil
	}
	return &unavailableError{kind: ErrUnavailable, reason: err.Error(), maxRetries: defaultMaxRetries}
}

// waitForRetry returns false if the session ends first. A delay that the server or the
// user requested does not count against the session's timeout.
func (s *Session) waitForRetry(delay time.Duration, retryCount int) bool {
	if delay == 0 {
		return SleepWithJitter(s.ctx, initialBackoff<<min(retryCount, maxBackoffShift))
	}
	if !sleep(s.parentCtx, delay+rand.N(min(delay/4, maxRetryAfterJitter)+1)) {
		return false
	}
	s.cancel()
	s.startTimeout()
	return true
}

// SleepWithJitter sleeps for a random duration below window, which desynchronizes
// concurrent callers. It returns false if ctx ends first.
func SleepWithJitter(ctx context.Context, window time.Duration) bool {
	return sleep(ctx, rand.N(window))
}

func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
