package witness

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"gitnova/internal/textfile"
)

// SizeLimit bounds one payload, and one line of a journal, in bytes.
const SizeLimit = 64 << 20

// The limits on recorded text, in UTF-16 code units.
const (
	maxFindingLength = 2000
	maxExcerptLength = 400
	maxTaskLength    = 200
)

// An Action is the kind of record that a payload produces.
type Action string

// The actions. An event that is not recorded has the empty Action.
const (
	Start    Action = "header"
	Dispatch Action = "dispatch"
	Launch   Action = "launch link"
	Return   Action = "synchronous report"
	Stop     Action = "report"
	Handback Action = "handback report"
	Fail     Action = "failure report"
	Mutate   Action = "mutation"
	End      Action = "session end"
)

// A Payload is the JSON object that the harness passes to a hook on stdin.
type Payload struct {
	Event, Tool string
	Action      Action

	fields, input, response object
}

// ReadPayload reads at most SizeLimit bytes from input. It does not decode them,
// because a probe stores the payload unchanged.
func ReadPayload(input io.Reader) ([]byte, error) {
	raw, err := io.ReadAll(io.LimitReader(input, SizeLimit+1))
	if len(raw) > SizeLimit {
		return nil, &textfile.TooLargeError{Name: "the payload", Limit: SizeLimit}
	}
	return raw, err
}

// ParsePayload parses raw and determines its Action.
func ParsePayload(raw []byte) (Payload, error) {
	fields, err := parseObject(textfile.Decode(raw))
	if err != nil {
		return Payload{}, fmt.Errorf("the payload cannot be read: %w", err)
	}
	p := Payload{Event: fields.getText("hook_event_name"), Tool: fields.getText("tool_name"), fields: fields}
	p.input = fields.get("tool_input").asObject()
	isSubagentCall := p.Tool == "Task" || p.Tool == "Agent"
	switch {
	case p.Event == "SessionStart":
		p.Action = Start
	case p.Event == "SessionEnd":
		p.Action = End
	case p.Event == "SubagentStop":
		p.Action = Stop
	case p.Event == "PreToolUse" && isSubagentCall:
		p.Action = Dispatch
	case p.Event == "PostToolUse" && isSubagentCall:
		p.Action, p.response = Return, fields.get("tool_response").asObject()
		if p.response.isTrue("isAsync") || p.response.getText("status") == "async_launched" || p.isRemoteLaunch() {
			p.Action = Launch
		}
	case (p.Event == "PostToolUseFailure" || p.Event == "PermissionDenied") && isSubagentCall:
		p.Action = Fail
	case p.Event == "PostToolUse" && p.Tool == handbackTool:
		if string(fields.get("tool_response").asObject().get("success")) != "false" {
			p.Action = Handback
		}
	case p.Event == "PostToolUse" && slices.Contains([]string{"Edit", "Write", "MultiEdit", "NotebookEdit"}, p.Tool):
		p.Action = Mutate
	}
	return p, nil
}

// FindMissingField returns the name of a required field that is missing, or "".
func (p Payload) FindMissingField() string {
	switch {
	case p.Event == "":
		return "hook_event_name"
	case p.Tool == "" && slices.Contains([]string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionDenied"}, p.Event):
		return "tool_name"
	case p.Action == Launch && p.getAgentID() == "" && !p.isRemoteLaunch():
		return "tool_response.agentId"
	case (p.Action == Stop || p.Action == Handback) && p.getAgentID() == "":
		return "agent_id"
	case p.Action == Handback && p.input.get("message") == nil:
		return "tool_input.message"
	case p.Action == Mutate && p.getEditedPath() == "":
		return "tool_input.file_path"
	}
	return ""
}

// getAgentID returns the id of the subagent that the event is about. In an Agent call's
// event, a top-level agent_id names the caller instead.
func (p Payload) getAgentID() string {
	if p.Action == Stop || p.Action == Handback {
		return p.fields.getText("agent_id", "agentId")
	}
	return p.response.getText("agentId", "agent_id", "taskId")
}

func (p Payload) isRemoteLaunch() bool { return p.response.getText("status") == "remote_launched" }

func (p Payload) getEditedPath() string { return p.input.getText("file_path", "notebook_path") }

// getCallKey returns the key that joins the events of one tool call. Without a
// tool_use_id it is a hash of the input, which is ambiguous: two calls may share it.
func (p Payload) getCallKey() (key string, ambiguous bool) {
	if id := p.fields.getText("tool_use_id"); id != "" {
		return id, false
	}
	input := jsontext.Value(slices.Clone(p.fields.get("tool_input")))
	if input.Canonicalize(lenientOptions...) != nil {
		input = jsontext.Value("null")
	}
	sum := sha256.Sum256(input)
	return "h" + formatShortHash(sum[:]), true
}

func formatShortHash(sum []byte) string { return hex.EncodeToString(sum[:8]) }

func (p Payload) getTask() string {
	if description := p.input.getText("description"); description != "" {
		return description
	}
	first, _, _ := strings.Cut(trimSpace(p.input.getText("prompt")), "\n")
	return truncateText(trimSpace(first), maxTaskLength)
}

// buildOutcome returns the report fields that describe the subagent's result.
func (p Payload) buildOutcome() object {
	report := object{}.withText("agent", p.fields.getText("agent_type"))
	reply := p.fields.get("last_assistant_message")
	if p.Action == Handback {
		reply = p.input.get("message")
	}
	if p.Action == Return || p.Action == Fail {
		report, reply = nil, p.fields.get("tool_response")
		if delivered := p.response.get("handbackReport").asObject().get("text"); delivered != nil {
			reply = delivered
		}
		if _, ambiguous := p.getCallKey(); ambiguous {
			report = report.withTrue("ambiguous")
		}
	}
	text := trimSpace(extractReplyText(reply))
	switch {
	case p.Action == Fail:
		return withStatement(report, outcomeNoReport, p.describeFailure())
	case p.response.getText("handback") == "withheld":
		return withStatement(report, outcomeNoReport, "the harness delivered no report: "+truncateText(text, maxExcerptLength))
	case p.response.isTrue("is_error") || p.response.isTrue("isError"):
		return withStatement(report, outcomeNoReport, "the call ended in an error: "+truncateText(text, maxExcerptLength))
	case p.Action == Return && (reply == nil || reply.kind() == 'n'):
		return withStatement(report, outcomeNoReport, "the call returned no response")
	case text == "":
		return withStatement(report, outcomeEmpty, "the subagent came back and said nothing")
	}
	finding := truncateText(text, maxFindingLength)
	report = report.withText("outcome", outcomeFound).with("findings", slices.Concat(value("["), quote(finding), value("]")))
	if finding != text {
		report = report.withTrue("truncated").with("response_chars", value(strconv.Itoa(countUTF16Units(text))))
	}
	return report
}

func (p Payload) describeFailure() string {
	statement := "the call ended in an error: "
	if p.Event == "PermissionDenied" {
		statement = "the call was denied: "
	} else if p.fields.isTrue("is_interrupt") {
		statement = "the call was interrupted: "
	}
	return statement + truncateText(cmp.Or(trimSpace(p.fields.getText("error", "reason")), "no reason given"), maxExcerptLength)
}

func withStatement(report object, outcome, statement string) object {
	return report.withText("outcome", outcome).withText("statement", statement)
}

func extractReplyText(reply value) string {
	switch reply.kind() {
	case '"':
		return reply.asString()
	case '[':
		var text []byte
		for item := range reply.iterateItems {
			if item.kind() == '{' {
				item = item.asObject().get("text")
			}
			if item.kind() == '"' {
				text = append(append(text, item.unquote()...), '\n')
			}
		}
		return strings.TrimSuffix(string(text), "\n")
	case '{':
		fields := reply.asObject()
		if content := fields.get("content"); content.kind() == '"' || content.kind() == '[' {
			return extractReplyText(content)
		}
		for _, name := range []string{"text", "output", "result", "error", "message"} {
			if v := fields.get(name); v.kind() == '"' {
				return v.asString()
			}
		}
		if len(fields) == 0 {
			return ""
		}
	case 0, 'n':
		return ""
	}
	compact := jsontext.Value(slices.Clone(reply))
	_ = compact.Compact(lenientOptions...) // the decoder has checked it
	return string(compact)
}

// truncateText limits text to units UTF-16 code units without splitting a
// character, and appends an ellipsis if it removed anything.
func truncateText(text string, units int) string {
	for i, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

func countUTF16Units(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// sanitizeFileName converts name to one safe path element, or returns fallback if nothing remains.
func sanitizeFileName(name, fallback string) string {
	const maxLength = 120
	var safe []byte
	for _, unit := range utf16.Encode([]rune(name)) {
		c := byte('-')
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' || unit == '.' || unit == '_' {
			c = byte(unit)
		}
		if len(safe) < maxLength && (len(safe) > 0 || c != '.' && c != '-') {
			safe = append(safe, c)
		}
	}
	if len(safe) == 0 {
		return fallback
	}
	return string(safe)
}
