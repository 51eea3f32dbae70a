package gitbus

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/rebase"
	"gitnova/internal/git/checkout"
	"gitnova/internal/git/clienthook"
	"gitnova/internal/git/gitdir"
	"gitnova/internal/git/publish"
	"gitnova/internal/git/transport"
	"gitnova/internal/safefile"
)

// A Code identifies the cause of an error. Compare codes, not messages: the
// wording of a message may change in any release.
type Code string

// The codes of an invalid request or draft.
const (
	CodeMissingValue       Code = "missing_value"                     // Field is empty, and Join has not recorded it
	CodeInvalidValue            = Code(format.CodeInvalidValue)       // a value is malformed or out of range
	CodeUnknownParticipant      = Code(format.CodeUnknownParticipant) // the roster does not have the name
	CodeNoLane                  = Code(format.CodeNoLane)             // the participant cannot send
	CodeUnknownNote             = Code(format.CodeUnknownNote)        // no note has the id or path
	CodeUnknownCommit      Code = "unknown_commit"                    // no rejected commit has the name
	CodeInvalidDraft       Code = "invalid_draft"                     // the header or the body is invalid
	CodeMissingSender      Code = "missing_sender"                    // neither From nor As names the sender
	CodeCredential         Code = "credential"                        // the draft contains a private key or a token
)

// The codes of a bus, checkout or remote whose state prevents an operation.
const (
	CodeNoRepository     Code = "no_repository"                // the directory is not in a repository
	CodeInvalidSettings  Code = "invalid_settings"             // git config has an invalid nova.bus value
	CodeNoUpstream       Code = "no_upstream"                  // Join cannot determine the remote or the branch
	CodeInvalidBus            = Code(format.CodeInvalidBus)    // a file of the bus has the wrong type or content
	CodeInvalidCursor         = Code(format.CodeInvalidCursor) // CURSOR or OPEN is unusable until a full read replaces it
	CodeInvalidIndex          = Code(format.CodeInvalidIndex)  // an INDEX is malformed or disagrees with its notes
	CodeAlreadyExists    Code = "already_exists"               // Init found a roster
	CodeLocked           Code = "locked"                       // another process holds a lock on the checkout
	CodeUncommitted      Code = "uncommitted"                  // the lane or the roster has uncommitted changes
	CodeWrongBranch      Code = "wrong_branch"                 // the branch of the route is not checked out
	CodeForeignCommit    Code = "foreign_commit"               // another program created an unpushed commit
	CodeFiltered         Code = "filtered"                     // a git filter applies to a file of the bus
	CodeConflict         Code = "conflict"                     // a commit cannot be rebased onto the remote tip
	CodeHookRejected     Code = "hook_rejected"                // a local hook rejected the commit
	CodeRejected         Code = "rejected"                     // the commit was moved to a rejected ref
	CodeUnpushed         Code = "unpushed"                     // the push failed, and the commit is on the local branch
	CodeUndelivered      Code = "undelivered"                  // rejected commits remain after a sync
	CodeTransport        Code = "transport"                    // the connection to the remote failed
	CodeNoRemoteBranch   Code = "no_remote_branch"             // the remote does not have the branch
	CodeHistoryRewritten Code = "history_rewritten"            // commits were removed from the remote
)

// A Field identifies the input of a request that an error refers to. A front end
// translates it to its own name for that input.
type Field string

// The fields of the writing operations.
const (
	FieldAs                Field = format.FieldAs
	FieldReceiptMaxWords   Field = "receipt_max_words"
	FieldRemote            Field = "remote"
	FieldBranch            Field = "branch"
	FieldAttempts          Field = "attempts"
	FieldConnectionTimeout Field = "connection_timeout"
	FieldSlug              Field = "slug"
	FieldNote              Field = "note"
	FieldKeeper            Field = "keeper"
)

// A RequestError reports that an operation could not run with the given request.
// Several can be combined by [errors.Join].
type RequestError struct {
	Code Code
	// Field is empty if no single field caused the error.
	Field  Field
	Reason string
}

func (e *RequestError) Error() string { return joinNonEmpty(string(e.Field), e.Reason) }

func newRequestError(code Code, field Field, reasonFormat string, args ...any) error {
	return &RequestError{Code: code, Field: field, Reason: fmt.Sprintf(reasonFormat, args...)}
}

// Refused reports that the state of the checkout or the remote stopped an
// operation before it changed anything.
type Refused struct {
	Code Code
	// Field is empty if no single field caused the error.
	Field  Field
	Reason string
	// Transcript is the output of the remote or the transport.
	Transcript string
}

func (e *Refused) Error() string { return joinNonEmpty(string(e.Field), e.Reason) }

// A Fault is one problem and its location.
type Fault struct {
	// Place is a path or a name. It is empty for the draft that is being sent.
	Place, Reason string
	Code          Code
	// Field is empty if no single field caused the problem.
	Field Field
}

// Failed lists the problems of a draft or a request, or reports why a commit did
// not reach the remote.
type Failed struct {
	Faults []Fault
	// Transcript is the output of the remote, a hook or the transport.
	Transcript string
}

func (e *Failed) Error() string {
	lines := make([]string, len(e.Faults))
	for i, finding := range e.Faults {
		lines[i] = joinNonEmpty(finding.Place, joinNonEmpty(string(finding.Field), finding.Reason))
	}
	return strings.Join(lines, "\n")
}

// newFailed returns a *Failed, or nil if there are no findings.
func newFailed(findings ...Fault) error {
	if len(findings) == 0 {
		return nil
	}
	return &Failed{Faults: findings}
}

func joinNonEmpty(prefix, text string) string {
	if prefix == "" {
		return text
	}
	return prefix + ": " + text
}

func convertRequestProblems(internal []format.Problem) []Fault {
	var findings []Fault
	for _, finding := range internal {
		findings = append(findings, Fault{Place: finding.Location, Reason: finding.Reason, Code: cmp.Or(Code(finding.Code), CodeInvalidValue), Field: Field(finding.Field)})
	}
	return findings
}

// convertError converts an error of an internal package to a public error type,
// and returns any other error unchanged. location becomes the Place of a commit
// that could not be published.
func convertError(err error, location string) error {
	if err == nil {
		return nil
	} else if failed, ok := errors.AsType[*format.Failed](err); ok {
		return &Failed{Faults: convertRequestProblems(failed.Problems)}
	} else if refused, ok := errors.AsType[*format.Refused](err); ok {
		return &Refused{Code: cmp.Or(Code(refused.Code), CodeInvalidBus), Field: Field(refused.Field), Reason: refused.Reason}
	} else if invalid, ok := errors.AsType[*format.RequestError](err); ok {
		return &RequestError{Code: Code(invalid.Code), Field: Field(invalid.Field), Reason: invalid.Reason}
	} else if format.IsErrorType[*format.NoLaneError](err) {
		return &RequestError{Code: CodeNoLane, Reason: err.Error()}
	}
	return convertGitError(err, location)
}

func convertGitError(err error, location string) error {
	transcript := ""
	if failure, ok := errors.AsType[*transport.Error](err); ok {
		transcript = failure.Transcript
	} else if rejection, ok := errors.AsType[*clienthook.RejectedError](err); ok {
		transcript = rejection.Output
	}
	fail := func(code Code, suffix string) error {
		return &Failed{Faults: []Fault{{Place: location, Reason: err.Error() + suffix, Code: code}}, Transcript: transcript}
	}
	refuse := func(code Code) error { return &Refused{Code: code, Reason: err.Error(), Transcript: transcript} }
	switch {
	case format.IsErrorType[*publish.UnpushedError](err):
		return fail(CodeUnpushed, "; the commit is kept in this checkout")
	case format.IsErrorType[*publish.RejectedError](err):
		return fail(CodeRejected, "")
	case format.IsErrorType[*checkout.DirtyError](err):
		return fail(CodeUncommitted, "")
	case format.IsErrorType[*checkout.BranchError](err):
		return fail(CodeWrongBranch, "")
	case format.IsErrorType[*rebase.ConflictError](err):
		return fail(CodeConflict, "")
	case format.IsErrorType[*clienthook.RejectedError](err):
		return fail(CodeHookRejected, "; nothing was committed")
	case errors.Is(err, safefile.ErrLockHeld):
		return &Refused{Code: CodeLocked, Reason: "timed out waiting for a lock on the bus, which another process holds; try again when it has finished"}
	case errors.Is(err, gitdir.ErrGitLocked):
		return refuse(CodeLocked)
	case errors.Is(err, publish.ErrRewritten):
		return refuse(CodeHistoryRewritten)
	case errors.Is(err, publish.ErrNoBranch):
		return refuse(CodeNoRemoteBranch)
	case format.IsErrorType[*publish.ForeignCommitError](err):
		return refuse(CodeForeignCommit)
	case format.IsErrorType[*transport.Error](err):
		return refuse(CodeTransport)
	}
	return err
}
