package proxy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/jsonutil"
)

// The routes that call a model.
const (
	routeChat        = "/v1/chat/completions"
	routeCompletions = "/v1/completions"
	routePrompt      = "/v1/chat"
	routeResponses   = "/v1/responses"
)

// maxRequestItemCount bounds the keys and values of a request. A long agent session has about 20,000.
const maxRequestItemCount = 500_000

// A request is a parsed client request.
type request struct {
	summary summary
	// body and path are sent to the upstream.
	body   jsonutil.Object
	path   string
	stream bool
	// asCompletion turns the upstream's chat reply into a text completion.
	asCompletion bool
	// text is the normalized body that summary.SHA256 covers.
	text []byte
	// caller is the client's address and self-reported name.
	caller                   string
	clientTools, hostedTools []string
	// intent and toolInput are set for routeNodeTool.
	intent    toolIntent
	toolInput jsonutil.Object
}

// A summary is the proposal's payload. Stored approvals and denials are bound to its hash, so its fields cannot change.
type summary struct {
	Messages int    `json:"messages"`
	Chars    int    `json:"message_chars"`
	SHA256   string `json:"request_sha256"`
	Route    string `json:"route"`
}

func parseRequest(route string, text []byte) (*request, error) {
	if err := jsonutil.CheckComplexity(text, maxRequestItemCount); err != nil {
		return nil, err
	}
	body, err := parseObject(text)
	if err != nil {
		return nil, err
	}
	r := &request{summary: summary{Route: route}, body: body, path: "chat/completions"}
	if stream := getMember(body, "stream"); stream != nil && json.Unmarshal(stream, &r.stream) != nil {
		return nil, errors.New("stream must be true or false")
	}
	if err := r.inspectMembers(); err != nil {
		return nil, err
	}
	switch route {
	case routeResponses:
		err = r.readResponsesInput()
	case routeNodeSubmit:
		r.stream, err = false, r.readSubmission()
	case routeNodeTool:
		err = r.readToolIntent()
	case routeChat:
		err = r.readMessages()
	case routeCompletions:
		err = r.readCompletion()
	default:
		err = r.readPrompt()
	}
	if err != nil {
		return nil, err
	}
	r.inspectUnknownParameters()
	// Only spacing and the order of keys are left out of the hash.
	normalized := jsontext.Value(text).Clone()
	err = normalized.Compact(jsontext.ReorderRawObjects(true))
	sum := sha256.Sum256(normalized)
	r.text, r.summary.SHA256 = normalized, hex.EncodeToString(sum[:])
	return r, err
}

func (r *request) readMessages() error {
	var messages []struct {
		Content jsontext.Value `json:"content"`
		Tools   jsontext.Value `json:"tools"`
	}
	if json.Unmarshal(getMember(r.body, "messages"), &messages, lenient) != nil || len(messages) == 0 {
		return errors.New("messages must be a non-empty array of objects")
	}
	r.summary.Messages = len(messages)
	for _, message := range messages {
		if err := r.inspectTools(message.Tools); err != nil {
			return err
		}
		parts := extractTextParts(message.Content)
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
		r.summary.Chars += utf8.RuneCountInString(strings.Join(parts, "\n"))
	}
	return nil
}

// readCompletion converts a plain prompt to a chat, which every upstream supports.
// A request with options that chat lacks goes to the upstream's completions route.
func (r *request) readCompletion() error {
	prompt := getMember(r.body, "prompt")
	prompts := []jsontext.Value{prompt}
	if prompt.Kind() != '"' && (json.Unmarshal(prompt, &prompts, lenient) != nil || len(prompts) == 0) {
		return errors.New("prompt must be a string or a non-empty array")
	}
	needsOwnRoute := len(prompts) > 1 || prompts[0].Kind() != '"'
	chat := r.body.Without("prompt")
	for _, name := range []string{"suffix", "echo", "best_of", "logprobs"} {
		value := string(getMember(r.body, name))
		isDefault := value == "" || value == "false" || name == "best_of" && value == "1"
		needsOwnRoute, chat = needsOwnRoute || !isDefault, chat.Without(name)
	}
	r.countPrompts(prompts...)
	if needsOwnRoute {
		r.path = "completions"
	} else {
		r.body, r.asCompletion = chat.With("messages", buildUserMessage(prompts[0])), true
	}
	return nil
}

func (r *request) readPrompt() error {
	prompt := getMember(r.body, "prompt")
	if prompt.Kind() != '"' || len(prompt) == len(`""`) {
		return errors.New("prompt must be a non-empty string")
	}
	if r.stream {
		return errors.New(routePrompt + " does not stream; use " + routeChat)
	}
	r.countPrompts(prompt)
	r.body = r.body.Without("prompt").Without("tenant_id").Without("capability").With("messages", buildUserMessage(prompt))
	return nil
}

func (r *request) countPrompts(prompts ...jsontext.Value) {
	r.summary.Messages = len(prompts)
	for _, prompt := range prompts {
		r.summary.Chars += utf8.RuneCountInString(strings.Join(extractTextParts(prompt), ""))
	}
}

func buildUserMessage(content jsontext.Value) jsontext.Value {
	return slices.Concat([]byte(`[{"role":"user","content":`), content, []byte("}]"))
}

// buildSubmission describes a model call as a low-risk read. With tools that run
// on the host it is also a high-risk write, and must satisfy the policy as both.
func (r *request) buildSubmission(actor, target string) (gate.Submission, error) {
	read, err := r.buildProposal(actor, target, "read", "low")
	submission := gate.Submission{Proposal: read, Details: r.describe()}
	if err == nil && len(r.hostedTools) > 0 {
		submission.Alternative = &read
		submission.Proposal, err = r.buildProposal(actor, target, "write", "high")
	}
	return submission, err
}

// buildProposal derives the proposal id from the content, so that a repeated
// request has the same hash and matches its approval.
func (r *request) buildProposal(actor, target, effect, risk string) (kernel.Proposal, error) {
	p := kernel.Proposal{
		Version: kernel.ProposalVersion, Actor: kernel.Actor{Kind: kernel.AgentKind, ID: actor},
		Action: "chat_completion", Target: target, Effect: effect, Risk: risk, Payload: encode(r.summary),
	}
	content, err := canonicaljson.Canonicalize(fmt.Appendf(nil, "[%s,%s,%s,%s,%s]",
		jsonutil.Quote(p.Action), jsonutil.Quote(target), jsonutil.Quote(effect), jsonutil.Quote(risk), []byte(p.Payload)))
	sum := sha256.Sum256(content)
	p.ID = "nova-" + hex.EncodeToString(sum[:16])
	return p, err
}
