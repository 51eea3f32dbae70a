package busevent

import (
	"errors"
	"strings"

	"gitnova/gitbus"
	"gitnova/internal/event"
)

var errValidationFailed = &ReportedError{Class: Failed, Err: errors.New("validation failed")}

// EmitCheck emits the result of Bus.Check. It returns EmitError's result, or a
// *ReportedError if the report has failures.
func (e Emitter) EmitCheck(report *gitbus.Report, err error, formatCutoffCommand CutoffHinter) error {
	if report == nil {
		return e.EmitError("BUS", err)
	}
	e.Sink.Emit(newScopeEvent("BUS", report.Scope))
	e.emitCutoffWarning(report.SwitchDay, report.Reader, formatCutoffCommand)
	for _, rebuilt := range report.Rebuilt {
		e.Sink.Emit(event.New("BUS INDEX").Str("lane", rebuilt.Lane).Int("notes", rebuilt.Notes))
	}
	listing := e.newListing("BUS")
	for _, finding := range report.Findings {
		findingEvent := e.addFindingFields(event.New("BUS "+getSeverity(finding)), finding)
		if finding.Commit != "" {
			findingEvent.Paren("commit", abbreviateCommit(finding.Commit))
		}
		listing.Emit(strings.ToLower(getSeverity(finding)), findingEvent)
	}
	listing.Close()

	failureCount, summary := report.Failures(), event.New("BUS OK")
	if failureCount > 0 {
		summary = event.New("BUS TOTAL").Stderr()
	}
	summary.Int("notes", report.Notes).Int("lanes", report.Lanes).Int("receipts", report.Receipts).
		Int("participants", report.Participants).Int("warn", len(report.Findings)-failureCount)
	if failureCount > 0 {
		summary.Int("fail", failureCount)
	}
	if e.Sink.Emit(summary); err == nil && failureCount > 0 {
		return errValidationFailed
	}
	return e.EmitError("BUS", err)
}

// EmitPreReceive emits the result of gitbus.PreReceive. The push must be rejected unless it returns nil.
func (e Emitter) EmitPreReceive(reports []gitbus.PushReport, err error) error {
	for _, report := range reports {
		if e.emitPushReport(&report); report.Failures() > 0 {
			err = errValidationFailed
		}
	}
	return err
}

func (e Emitter) emitPushReport(report *gitbus.PushReport) {
	for _, finding := range report.Findings {
		e.Sink.Emit(e.addFindingFields(event.New("GUARD "+getSeverity(finding)).Str("commit", abbreviateCommit(finding.Commit)), finding))
	}
	var methods []string
	if report.ByPusher {
		methods = append(methods, "pusher")
	}
	if report.BySignature {
		methods = append(methods, "signature")
	}
	if methods == nil {
		methods = []string{"claimed"}
		e.Sink.Emit(event.New("GUARD NOTE").Arg("text", "commit authors are not authenticated; set nova.bus.pusherEnv or add allowed_signers"))
	}
	token, failureCount := "GUARD OK", report.Failures()
	if failureCount > 0 {
		token = "GUARD REFUSED"
	}
	summary := event.New(token).Str("ref", report.Ref).Int("commits", report.Commits).
		Str("authors", strings.Join(methods, ",")).Int("warn", len(report.Findings)-failureCount)
	if failureCount > 0 {
		advice := "nothing was pushed"
		if report.Commits > 0 {
			advice += "; amend or rebase the listed commits, because each commit is validated separately"
		}
		summary.Int("fail", failureCount).Message("advice", advice)
	}
	e.Sink.Emit(summary)
}

func getSeverity(finding gitbus.Finding) string {
	if finding.Warning {
		return "WARN"
	}
	return "FAIL"
}

func (e Emitter) addFindingFields(target *event.Event, finding gitbus.Finding) *event.Event {
	return target.Location(finding.Place, finding.Line).Message("reason", appendRemedy(finding.Reason, e.Hinter.FormatRemedy(finding.Code))).Truncated()
}

func abbreviateCommit(id string) string { return id[:12] }
