package busevent

import (
	"cmp"
	"errors"
	"slices"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

// An ExitClass is the result of a request. Its value is the CLI's exit code.
type ExitClass int

// The exit classes.
const (
	Passed ExitClass = iota
	Failed
	CouldNotRun
)

// A ReportedError replaces an error whose events have been emitted.
type ReportedError struct {
	Class ExitClass
	Err   error
}

func (e *ReportedError) Error() string { return e.Err.Error() }
func (e *ReportedError) Unwrap() error { return e.Err }

// ClassifyError returns the exit class of an error from gitbus or from this package.
func ClassifyError(err error) ExitClass {
	if reported, ok := errors.AsType[*ReportedError](err); ok {
		return reported.Class
	}
	_, isRefused := errors.AsType[*gitbus.Refused](err)
	_, isFailed := errors.AsType[*gitbus.Failed](err)
	switch {
	case err == nil:
		return Passed
	case isRefused || isFailed:
		return Failed
	}
	return CouldNotRun
}

// EmitError emits a *gitbus.Refused or a *gitbus.Failed under token, and returns a
// *ReportedError. It returns any other error with hints added, for the front end
// to report as a request that could not run.
func (e Emitter) EmitError(token string, err error) error { return e.emitError(token, "", err) }

// emitError uses defaultLocation for a problem that has no Place.
func (e Emitter) emitError(token, defaultLocation string, err error) error {
	if _, isReported := errors.AsType[*ReportedError](err); isReported {
		return err
	} else if refused, ok := errors.AsType[*gitbus.Refused](err); ok {
		e.Sink.Emit(e.addReason(event.New(token+" REFUSED"), refused.Code, refused.Field, refused.Reason).Block("transcript", refused.Transcript))
	} else if failed, ok := errors.AsType[*gitbus.Failed](err); ok {
		for _, problem := range failed.Faults {
			failure := event.New(token+" FAIL").Arg("place", cmp.Or(problem.Place, defaultLocation))
			e.Sink.Emit(e.addReason(failure, problem.Code, problem.Field, problem.Reason).Block("transcript", failed.Transcript))
		}
	} else {
		return e.AddHints(err)
	}
	return &ReportedError{Class: Failed, Err: err}
}

// AddHints replaces each *gitbus.RequestError in err, which may be a joined error,
// with one whose message has the front end's field name and remedy.
func (e Emitter) AddHints(err error) error {
	invalid, ok := errors.AsType[*gitbus.RequestError](err)
	if !ok {
		return err
	}
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		hinted := slices.Clone(joined.Unwrap())
		for i, each := range hinted {
			hinted[i] = e.AddHints(each)
		}
		return errors.Join(hinted...)
	}
	return errors.New(e.formatReason(invalid.Code, invalid.Field, invalid.Reason))
}

// addReason adds the message of an error to target. The text form truncates reason
// but not the remedy after it; the JSON form is complete.
func (e Emitter) addReason(target *event.Event, code gitbus.Code, field gitbus.Field, reason string) *event.Event {
	return target.Colon().Word(e.formatReason(code, field, event.Truncate(reason))).Str("reason", e.formatReason(code, field, reason)).JSONOnly()
}

func (e Emitter) formatReason(code gitbus.Code, field gitbus.Field, reason string) string {
	if field != "" {
		reason = e.Hinter.FormatField(field) + ": " + reason
	}
	return appendRemedy(reason, e.Hinter.FormatRemedy(code))
}

func appendRemedy(reason, remedy string) string {
	if remedy == "" {
		return reason
	}
	return reason + "; " + remedy
}
