package proxy

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"net/http"

	"gitnova/internal/event"
	"gitnova/internal/jsonutil"
)

const shouldRetryHeader = "X-Should-Retry"

// An Error is the JSON error object that a client receives.
type Error struct {
	Code         string   `json:"code"`
	Message      string   `json:"message"`
	Receipt      **string `json:"kernel_receipt,omitzero"`
	ProposalHash string   `json:"proposal_hash,omitempty"`
	ApproveWith  string   `json:"approve_with,omitempty"`

	// Cause is for the operator's log and contains no message text. It is nil for
	// a denial or an invalid request.
	Cause  error `json:"-"`
	status int
	header http.Header
	// upstreamFields are the upstream's code, type and param, which replace the proxy's.
	upstreamFields jsonutil.Object
	// isRejected is set if the upstream did not run the model.
	isRejected bool
}

func (e *Error) encode() jsontext.Value {
	object, _ := parseObject(encode(e))
	for _, member := range e.upstreamFields {
		object = object.With(string(member.Name), member.Value)
	}
	return object.Encode()
}

func newUpstreamError(cause error) *Error {
	return &Error{Code: "EXTERNAL_REQUEST_FAILED", Message: cause.Error(), Cause: cause, status: http.StatusInternalServerError, header: http.Header{}}
}

func newRequestError(status int, problem string) *Error {
	return &Error{Code: "INVALID_REQUEST", Message: problem, status: status}
}

func newKernelError(status int, message string, cause error) *Error {
	return &Error{Code: "KERNEL_UNAVAILABLE", Message: message, Cause: cause, status: status}
}

func newEmptyReplyError() *Error {
	failure := newUpstreamError(errors.New("the upstream's reply has no output"))
	failure.Code = "PROVIDER_EMPTY_RESPONSE"
	return failure
}

func newEarlyEndError() *Error {
	return newUpstreamError(errors.New("the upstream's stream ended early"))
}

// newReportedError converts an error object in a reply whose HTTP status is 200.
func (u *Upstream) newReportedError(errorValue jsontext.Value) *Error {
	failure := newUpstreamError(errors.New("the upstream reported an error"))
	u.copyErrorFields(failure, errorValue, true)
	return failure
}

func (u *Upstream) newStatusError(body *idleTimeoutBody) *Error {
	status := body.response.StatusCode
	failure := newUpstreamError(fmt.Errorf("the upstream returned status %d", status))
	if status >= http.StatusBadRequest { // a client would follow a redirect
		failure.status = status
	}
	failure.isRejected = status/100 == 4 && status != http.StatusRequestTimeout || status == http.StatusServiceUnavailable
	for _, name := range []string{"Retry-After", "Retry-After-Ms", shouldRetryHeader, "X-Request-Id"} {
		if value := body.response.Header.Get(name); value != "" {
			failure.header.Set(name, value)
		}
	}
	text, _ := io.ReadAll(io.LimitReader(body, 64<<10))
	if reply, err := parseObject(text); err == nil {
		if errorValue := getMember(reply, "error"); errorValue != nil {
			text = errorValue
		}
		// The message of a 401 or 403 may quote part of the API key.
		u.copyErrorFields(failure, text, status != http.StatusUnauthorized && status != http.StatusForbidden)
	}
	return failure
}

// copyErrorFields copies the upstream's error, an object or a string. It may quote
// the request, so it is sent to the client and never logged.
func (u *Upstream) copyErrorFields(failure *Error, errorValue jsontext.Value, includeMessage bool) {
	if u.key != "" {
		errorValue = bytes.ReplaceAll(errorValue, []byte(u.key), []byte("***"))
	}
	message := errorValue
	if object, err := parseObject(errorValue); err == nil {
		message = object.Get("message")
		for _, name := range []string{"code", "type", "param"} {
			if value := getMember(object, name); value != nil {
				failure.upstreamFields = failure.upstreamFields.With(name, value.Clone())
			}
		}
	}
	if includeMessage && message.IsValid(lenient) && message.Kind() == '"' {
		failure.Message += ": " + event.Truncate(string(jsonutil.Unquote(message)))
	}
}
