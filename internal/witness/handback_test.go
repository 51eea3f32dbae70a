package witness

import (
	"context"
	"errors"
	"strings"
	"testing"

	"gitnova/internal/safefile"
)

func TestDispatchOutcomes(t *testing.T) {
	const (
		call        = `"tool_name":"Agent","tool_use_id":"t"`
		response    = `"PostToolUse",` + call + `,"tool_response":`
		launch      = response + `{"status":"async_launched","agentId":"a"}`
		syncReturn  = response + `{"status":"completed","agentId":"a","content":"See the handback."}`
		remote      = response + `{"status":"remote_launched","taskId":"a","sessionUrl":"https://example.com/s"}`
		handback    = `"PostToolUse","tool_name":"SubagentHandback","agent_id":"a","tool_input":{"message":"REPORT"}`
		emptyStop   = `"SubagentStop","agent_id":"a"`
		closingStop = emptyStop + `,"last_assistant_message":"Done."`
		failure     = `"PostToolUseFailure",` + call + `,"error":"quota"`
	)
	for name, test := range map[string]struct {
		events                     []string
		outcome, reply, correction string
	}{
		"handback":               {[]string{launch, handback, emptyStop}, outcomeFound, "REPORT", ""},
		"handback without stop":  {[]string{launch, handback}, outcomeFound, "REPORT", ""},
		"handback before launch": {[]string{handback, closingStop, launch}, outcomeFound, "REPORT", ""},
		"repeated events":        {[]string{launch, handback, handback, closingStop, closingStop, emptyStop}, outcomeFound, "REPORT", ""},
		"synchronous handback":   {[]string{handback, closingStop, syncReturn}, outcomeFound, "REPORT", ""},
		"second handback": {
			[]string{launch, handback, emptyStop, strings.Replace(handback, "REPORT", "SECOND", 1), closingStop}, outcomeFound, "REPORT", "SECOND",
		},
		"resumed without handback": {[]string{launch, handback, emptyStop, closingStop}, outcomeFound, "REPORT", "Done."},
		"rejected handback": {
			[]string{launch, handback + `,"tool_response":{"success":false}`, emptyStop}, outcomeEmpty, "the subagent came back and said nothing", "",
		},
		"report in response": {
			[]string{response + `{"handback":"send","handbackReport":{"text":"REPORT"},"content":"See the handback."}`}, outcomeFound, "REPORT", "",
		},
		"withheld report": {
			[]string{response + `{"handback":"withheld","content":"No report."}`}, outcomeNoReport, "the harness delivered no report: No report.", "",
		},
		"failure":   {[]string{failure, failure}, outcomeNoReport, "the call ended in an error: quota", ""},
		"interrupt": {[]string{failure + `,"is_interrupt":true`}, outcomeNoReport, "the call was interrupted: quota", ""},
		"denial":    {[]string{`"PermissionDenied",` + call + `,"reason":"policy"`}, outcomeNoReport, "the call was denied: policy", ""},
		"remote launch": {
			[]string{remote}, outcomeNoReport, "this dispatch ran in a remote session (https://example.com/s), and no hook received its result", "",
		},
		"remote launch with stop": {[]string{remote, closingStop}, outcomeFound, "Done.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, t)
			p.sendEvents(t, `"PreToolUse",`+call)
			p.sendEvents(t, test.events...)
			p.sendEvents(t, `"SessionEnd"`)
			run, journal := p.readRun()
			var corrections []string
			for _, correction := range run.Corrections {
				_, text, _ := strings.CutLast(correction.Text, ": ")
				corrections = append(corrections, text)
			}
			if task := run.Tasks[0]; run.Findings.Len() > 0 || task.Outcome != test.outcome || task.Reply != test.reply ||
				strings.Join(corrections, "\n") != test.correction {
				t.Errorf("expected outcome %q, reply %q and correction %q in:\n%s", test.outcome, test.reply, test.correction, journal)
			}
		})
	}
}

func TestSessionEndHasItsOwnLockTimeout(t *testing.T) {
	p := newProject(t, t)
	p.sendEvents(t, `"SessionStart"`)
	unlock, err := safefile.Lock(t.Context(), p.getPath(".state/s/lock"), privateFileMode, lockTimeout)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	// The cause identifies the timer that expired first.
	ctx, cancel := context.WithTimeout(t.Context(), lockTimeout-sessionEndLockTimeout)
	defer cancel()
	err = Recorder{Root: p.root, Origin: OriginHooks}.Record(ctx, []byte(`{"session_id":"s","hook_event_name":"SessionEnd"}`))
	if !errors.Is(err, safefile.ErrLockHeld) {
		t.Errorf("actual %v, expected ErrLockHeld", err)
	}
}
