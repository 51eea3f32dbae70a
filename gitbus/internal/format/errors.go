package format

import (
	"errors"
	"fmt"
	"strings"
)

// A Code identifies the cause of an error. Package gitbus converts the errors of
// this file to its public types, and documents each code.
type Code string

// The codes that the internal packages report.
const (
	CodeUnknownParticipant Code = "unknown_participant"
	CodeNoLane             Code = "no_lane"
	CodeUnknownNote        Code = "unknown_note"
	CodeInvalidBus         Code = "invalid_bus"
	CodeInvalidCursor      Code = "invalid_cursor"
	CodeInvalidValue       Code = "invalid_value"
)

// FieldAs is the request field that names the acting participant.
const FieldAs = "as"

// A RequestError reports an invalid value in a field of a request.
type RequestError struct {
	Code          Code
	Field, Reason string
}

func (e *RequestError) Error() string { return e.Reason }

// Refused reports that the state of the bus stopped an operation before it
// changed anything. An empty Code means CodeInvalidBus.
type Refused struct {
	Code          Code
	Field, Reason string
}

func (e *Refused) Error() string { return e.Reason }

// NewRefusedf returns a *Refused with the default code and a formatted reason.
func NewRefusedf(format string, args ...any) *Refused {
	return &Refused{Reason: fmt.Sprintf(format, args...)}
}

// A Problem is one problem and its location. An empty Code means CodeInvalidValue.
type Problem struct {
	Code  Code
	Field string
	// Location is a path or a name. It is empty for the draft that is being sent.
	Location, Reason string
}

// Failed lists the problems of a draft or a request.
type Failed struct{ Problems []Problem }

func (e *Failed) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = strings.TrimPrefix(problem.Location+": "+problem.Reason, ": ")
	}
	return strings.Join(lines, "\n")
}

// IsErrorType reports whether the tree of err contains an error of type E.
func IsErrorType[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}
