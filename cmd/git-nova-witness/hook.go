package main

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/witness"
)

// The verbs in this file run as hooks, where a nonzero exit code can block the
// agent. Invalid flags exit 2; every other failure is a warning with exit code 0.

const rootUsage = "the project `directory` (default: $NULLIUS_WITNESS_ROOT, $CLAUDE_PROJECT_DIR, the payload's cwd, the current directory)"

func newRecordCommand() *cli.Command {
	return &cli.Command{
		Name:    "record",
		Summary: "record the hook payload on stdin in the session's journal",
		Description: `Writes .nullius/runs/SESSION.jsonl, if the project has a .nullius directory or
NULLIUS_WITNESS is 1. With NULLIUS_WITNESS_PROBE=1 it also saves the payload in
.nullius/probes. A failure is printed on stderr and as a {"systemMessage": ...}
object on stdout, which the harness shows to the user. The exit code is still 0.`,
		Examples: listRecordExamples(),
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			origin := flags.String("origin", "", "who sends the payloads, `hooks|self-reported` (default: $NULLIUS_WITNESS_ORIGIN, hooks)")
			root := flags.String("root", "", rootUsage)
			return func(c *cli.Call) error {
				if c.IsFlagSet("origin") {
					if err := witness.ValidateOrigin("--origin", *origin); err != nil {
						return err
					}
				}
				warnings := &warningList{call: c}
				recorder := witness.Recorder{
					Root:   *root,
					Origin: *origin,
					Note:   func(text string) { c.Out.Emit(newNoteEvent(text)) },
					Warn:   func(text string) { warnings.add(newNoteEvent(text)) },
				}
				return runHook(c, warnings, "nothing was recorded", func(payload []byte) error {
					return recorder.Record(c.Context, payload)
				})
			}
		},
	}
}

func newCheckCommand() *cli.Command {
	return &cli.Command{
		Name:    "check",
		Summary: "as a Stop hook, warn if the session's journal is invalid",
		Description: `Reads the hook payload on stdin and prints up to 10 findings, on stderr and as a
{"systemMessage": ...} object on stdout. It is silent when the journal is valid or
absent. It never blocks the agent: the exit code is 0.`,
		Examples: []string{`echo '{"hook_event_name":"Stop","session_id":"demo"}' | git nova-witness check`},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			root := flags.String("root", "", rootUsage)
			return func(c *cli.Call) error {
				warnings := &warningList{call: c}
				return runHook(c, warnings, "nothing was checked", func(payload []byte) error { return runCheck(c, warnings, *root, payload) })
			}
		},
	}
}

func runCheck(c *cli.Call, warnings *warningList, root string, payload []byte) error {
	check, err := witness.CheckSession(root, payload)
	if err != nil || check.FindingCount == 0 {
		return err
	}
	for _, finding := range check.Findings {
		warnings.add(newFindingEvent(check.Path, finding))
	}
	warnings.add(event.New("WITNESS NOTE").Int("findings", check.FindingCount).Str("origin", cmp.Or(check.Origin, "unknown")).
		Message("text", "this warning blocks nothing; for all findings, run: "+c.FormatCommand("validate", check.Path)).Stderr())
	return nil
}

// runHook passes the payload on stdin to handle, and reports an error from either
// step as a warning that starts with consequence.
func runHook(c *cli.Call, warnings *warningList, consequence string, handle func(payload []byte) error) error {
	if err := c.RequireNonEmpty("root"); err != nil {
		return err
	}
	payload, err := witness.ReadPayload(c.Stdin)
	if err == nil {
		err = handle(payload)
	}
	if errors.Is(err, witness.ErrNotSynced) {
		warnings.add(newNoteEvent(err.Error()))
	} else if err != nil {
		warnings.add(newNoteEvent(consequence + ": " + err.Error()))
	}
	warnings.writeSystemMessage()
	return nil
}

// newNoteEvent uses stderr, since the harness may give plain text on stdout to the agent.
func newNoteEvent(text string) *event.Event {
	return event.New("WITNESS NOTE").Message("text", text).Truncated().Stderr()
}

// A warningList collects the events that the user must see. When a hook exits 0,
// Claude Code sends its stderr only to the debug log.
type warningList struct {
	call  *cli.Call
	lines []string
}

func (w *warningList) add(warning *event.Event) {
	const maxLineSize = 900 // 11 lines fit the harness's limit of 10,000 characters
	w.call.Out.Emit(warning)
	w.lines = append(w.lines, event.CutToBytes(warning.String(), maxLineSize))
}

// writeSystemMessage prints the single JSON object that the harness reads from
// stdout. With --json, stdout already has the events.
func (w *warningList) writeSystemMessage() {
	if len(w.lines) == 0 || w.call.Out.JSON {
		return
	}
	message, _ := jsontext.AppendQuote(nil, strings.Join(w.lines, "\n")) // invalid UTF-8 is replaced
	_, _ = fmt.Fprintf(w.call.Out, "{\"systemMessage\":%s}\n", message)
}
