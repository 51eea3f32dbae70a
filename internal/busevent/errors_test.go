package busevent_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gitnova/gitbus"
	"gitnova/internal/busevent"
	"gitnova/internal/event"
)

// An argumentHinter stands for a front end that has no flags.
type argumentHinter struct{}

func (argumentHinter) FormatField(field gitbus.Field) string       { return "argument " + string(field) }
func (argumentHinter) FormatRejectedRemedy(gitbus.SetAside) string { return "" }
func (argumentHinter) FormatRemedy(code gitbus.Code) string {
	return map[gitbus.Code]string{gitbus.CodeMissingValue: "call join_bus"}[code]
}

func TestEmitErrorUsesHinterAndClassifies(t *testing.T) {
	missingAs := &gitbus.RequestError{Code: gitbus.CodeMissingValue, Field: gitbus.FieldAs, Reason: "empty"}
	longReason := strings.Repeat("x", 10000)
	for _, test := range []struct {
		name            string
		err             error
		expectedClass   busevent.ExitClass
		expectedEvents  []string
		expectedMessage string
	}{
		{name: "success", expectedClass: busevent.Passed},
		{name: "uncoded", err: errors.New("disk full"), expectedClass: busevent.CouldNotRun, expectedMessage: "disk full"},
		{name: "joined", err: errors.Join(missingAs, errors.New("other")), expectedClass: busevent.CouldNotRun,
			expectedMessage: "argument as: empty; call join_bus\nother"},
		{name: "refused", err: &gitbus.Refused{Code: gitbus.CodeMissingValue, Reason: longReason, Transcript: "output"}, expectedClass: busevent.Failed,
			expectedEvents: []string{"SEND REFUSED: " + event.Truncate(longReason) + "; call join_bus\n| output"}},
		{name: "failed", err: &gitbus.Failed{Faults: []gitbus.Fault{{Place: "a.md", Reason: "one"}, {Field: gitbus.FieldSlug, Reason: "two"}}},
			expectedClass: busevent.Failed, expectedEvents: []string{"SEND FAIL a.md: one", "SEND FAIL -: argument slug: two"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			recorder := &event.Recorder{}
			emitter := busevent.Emitter{Sink: recorder, Hinter: argumentHinter{}}
			err := emitter.EmitError("SEND", emitter.EmitError("SEND", test.err)) // the second call must emit nothing
			var actualEvents []string
			for _, emitted := range recorder.Events {
				actualEvents = append(actualEvents, emitted.String())
			}
			if !slices.Equal(actualEvents, test.expectedEvents) {
				t.Errorf("events are %q, expected %q", actualEvents, test.expectedEvents)
			}
			if actual := busevent.ClassifyError(err); actual != test.expectedClass {
				t.Errorf("class is %d, expected %d", actual, test.expectedClass)
			}
			if test.expectedMessage != "" && fmt.Sprint(err) != test.expectedMessage {
				t.Errorf("message is %q, expected %q", err, test.expectedMessage)
			}
		})
	}
}

func TestJSONReasonIsNotTruncated(t *testing.T) {
	recorder, reason := &event.Recorder{}, strings.Repeat("x", 10000)
	_ = busevent.Emitter{Sink: recorder, Hinter: argumentHinter{}}.EmitError("SEND", &gitbus.Refused{Reason: reason})
	expected := `{"event":"SEND REFUSED","reason":"` + reason + `"}`
	if actual := string(recorder.Events[0].AppendJSON(nil)); actual != expected {
		t.Errorf("the JSON form is %s, expected the complete reason", actual)
	}
}
