// Package harness answers the hooks of coding agents' harnesses from the state of a bus.
//
// An answer reaches the model as a prompt, so it contains counts and roster names,
// and never the text of a note or a reservation.
package harness

import (
	"fmt"
	"strings"
	"time"

	"gitnova/internal/jsonutil"
)

// An Event is a point in a session, independent of a harness's name for it.
type Event int

// The events.
const (
	SessionStart Event = iota
	Prompt
	AfterTool
	BeforeEdit
	Stop
	eventCount
)

// The names of the harnesses.
const (
	Claude = "claude"
	Codex  = "codex"
	Gemini = "gemini"
	Cursor = "cursor"
)

// WakeTimeout is the time after which a harness ends a waker.
const WakeTimeout = 7 * 24 * time.Hour

// A Harness is the hook protocol of one agent program.
type Harness struct {
	Name string
	// EventNames holds the harness's name for each Event, or "" if it cannot answer that event.
	EventNames [eventCount]string
	// EditMatcher matches the names of the tools that can change a file.
	EditMatcher string
	// WakeEvents start a waker. It is empty if the harness cannot start a turn.
	WakeEvents []Event
}

var claudeEventNames = [eventCount]string{"SessionStart", "UserPromptSubmit", "PostToolUse", "PreToolUse", "Stop"}

// All lists the supported harnesses.
var All = []Harness{
	{Claude, claudeEventNames, "Write|Edit|MultiEdit|NotebookEdit", []Event{SessionStart, Stop}},
	{Codex, claudeEventNames, "apply_patch|Bash", []Event{Stop}},
	{Gemini, [eventCount]string{"SessionStart", "BeforeAgent", "AfterTool", "BeforeTool", "AfterAgent"}, "write_file|replace", nil},
	{Cursor, [eventCount]string{"sessionStart", "", "postToolUse", "preToolUse", "stop"}, "Write|Delete", nil},
}

// Find returns the harness with the given name, ignoring case and surrounding spaces.
func Find(name string) (*Harness, error) {
	for i := range All {
		if strings.EqualFold(All[i].Name, strings.TrimSpace(name)) {
			return &All[i], nil
		}
	}
	return nil, fmt.Errorf("invalid --harness %.100q: expected claude, codex, gemini or cursor", name)
}

// formatAnswer returns the JSON with which text adds context, denies an edit or blocks a stop, depending on event.
func (h *Harness) formatAnswer(event Event, text string) []byte {
	answer := jsonutil.NewBuilder(nil)
	details := jsonutil.NewBuilder(nil).String("hookEventName", h.EventNames[event])
	switch {
	case h.Name == Cursor && event == BeforeEdit:
		answer = answer.String("permission", "deny").String("agent_message", text)
	case h.Name == Cursor && event == Stop:
		answer = answer.String("followup_message", text)
	case h.Name == Cursor:
		answer = answer.String("additional_context", text)
	case h.Name == Gemini && (event == BeforeEdit || event == Stop):
		answer = answer.String("decision", "deny").String("reason", text)
	case event == Stop:
		answer = answer.String("decision", "block").String("reason", text)
	case event == BeforeEdit:
		answer = answer.Raw("hookSpecificOutput", details.String("permissionDecision", "deny").String("permissionDecisionReason", text).End())
	default:
		answer = answer.Raw("hookSpecificOutput", details.String("additionalContext", text).End())
	}
	return append(answer.End(), '\n')
}

// A Response is what a hook prints. The zero value lets the agent continue.
type Response struct {
	Stdout []byte
	Stderr string
	// IsWake requires exit code 2, on which Claude Code starts a turn with Stderr.
	IsWake bool
}

// formatWarning returns a response that shows err to the user, and not to the model.
func (h *Harness) formatWarning(err error) Response {
	text := fmt.Sprintf("%s%.500s", messagePrefix, err)
	if h.Name == Cursor {
		return Response{Stderr: text + "\n"}
	}
	return Response{Stdout: append(jsonutil.NewBuilder(nil).String("systemMessage", text).End(), '\n')}
}
