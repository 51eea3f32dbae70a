package proxy

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/govern/approval"
	"gitnova/internal/jsonutil"
)

// maxListedNames bounds each list in a pending request's details.
const maxListedNames = 64

var (
	// interpretedKeys are the members that the proxy reads or sets.
	interpretedKeys = []string{"model", "stream", "messages", "prompt", "input", "tools", "background"}
	// routingKeys make OpenRouter, LiteLLM, Azure or SGLang use another model or host.
	routingKeys = []string{
		"models", "preset", "fallbacks", "context_window_fallbacks", "context_window_fallback_dict", "content_policy_fallbacks",
		"model_list", "user_config", "custom_llm_provider", "api_base", "base_url", "deployment_id", "engine", "lora_path", "extra_body",
		"model_id", "azure_endpoint", "aws_bedrock_runtime_endpoint",
	}
	// hostedToolKeys enable a tool that the host runs, without an element in "tools".
	hostedToolKeys = []string{
		"web_search_options", "plugins", "search_parameters", "search_settings", "enable_search", "compound_custom", "mcp_servers", "data_sources",
	}
	// clientToolTypes are run by the client. Every other type is assumed to run on the host.
	clientToolTypes = []string{"function", "custom", "local_shell", "apply_patch", "computer", "computer_use_preview"}
	// clientToolKeys describe a client's tool. Another key, such as googleSearch, may enable a host's tool.
	clientToolKeys = []string{
		"description", "parameters", "strict", "format", "output_schema", "defer_loading", "cache_control", "display_width", "display_height",
	}
	// enumeratedKeys have short string values that are not prompt text.
	enumeratedKeys = []string{"model", "tool_choice", "reasoning_effort", "verbosity", "service_tier", "truncation"}
)

// findKey compares without case, as servers written in Go do.
func findKey(keys []string, name string) (key string, found bool) {
	if i := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, name) }); i >= 0 {
		return keys[i], true
	}
	return "", false
}

func isEnabled(value jsontext.Value) bool {
	return value != nil && value.Kind() != 'n' && value.Kind() != 'f' && string(value) != "[]"
}

// inspectMembers rejects members that bypass the configured model, and lists the tools.
func (r *request) inspectMembers() error {
	for _, member := range r.body {
		name := string(member.Name)
		if key, found := findKey(interpretedKeys, name); found && key != name {
			return fmt.Errorf("write the key %q as %q", name, key)
		}
		if _, found := findKey(routingKeys, name); found && isEnabled(member.Value) {
			return fmt.Errorf("the parameter %q is not allowed: every call uses the configured model", name)
		}
		if key, found := findKey(hostedToolKeys, name); found && isEnabled(member.Value) {
			r.hostedTools = append(r.hostedTools, key)
		}
	}
	return r.inspectTools(getMember(r.body, "tools"))
}

type namedObject struct {
	Name string `json:"name"`
}

type toolDefinition struct {
	Type        string           `json:"type"`
	Name        string           `json:"name"`
	Function    namedObject      `json:"function"`
	Custom      namedObject      `json:"custom"`
	Execution   string           `json:"execution"`
	Environment jsontext.Value   `json:"environment"`
	Tools       []toolDefinition `json:"tools"`
	// OtherMembers has every member that is not a field above.
	OtherMembers map[string]jsontext.Value `json:",embed"`
}

func (r *request) inspectTools(value jsontext.Value) error {
	var tools []toolDefinition
	if value != nil && json.Unmarshal(value, &tools, lenient, json.MatchCaseInsensitiveNames(true)) != nil {
		return errors.New("tools must be an array of tool definitions without duplicate keys")
	}
	r.addTools(tools)
	return nil
}

func (r *request) addTools(tools []toolDefinition) {
	for _, tool := range tools {
		switch {
		case tool.Type == "namespace":
			r.addTools(tool.Tools)
		case tool.runsOnClient():
			r.clientTools = append(r.clientTools, cmp.Or(tool.Function.Name, tool.Custom.Name, tool.Name, tool.Type))
		default:
			r.hostedTools = append(r.hostedTools, cmp.Or(tool.Type, "untyped tool"))
		}
	}
}

func (t toolDefinition) runsOnClient() bool {
	for name, value := range t.OtherMembers {
		if value.Kind() != 'n' && !slices.Contains(clientToolKeys, name) {
			return false
		}
	}
	switch t.Type {
	case "":
		return t.Function.Name != ""
	case "tool_search":
		return t.Execution == "client"
	case "shell":
		environment, _ := parseObject(t.Environment)
		return string(environment.Get("type")) == `"local"`
	}
	return slices.Contains(clientToolTypes, t.Type)
}

// describe summarizes the request for the approver. The result is written to
// disk, so a value that could be prompt text is replaced by its size.
func (r *request) describe() *approval.Details {
	var parameters []string
	for _, member := range r.body {
		name, kind := string(member.Name), member.Value.Kind()
		switch {
		case slices.Contains([]string{"messages", "input", "prompt", "tools"}, name):
		case kind == '"' && slices.Contains(enumeratedKeys, name):
			parameters = append(parameters, name+"="+string(jsonutil.Unquote(member.Value)))
		case kind == '"' || kind == '{' || kind == '[':
			parameters = append(parameters, fmt.Sprintf("%s=(%d bytes)", name, len(member.Value)))
		default:
			parameters = append(parameters, name+"="+string(member.Value))
		}
	}
	return &approval.Details{
		Caller: r.caller, Bytes: len(r.text),
		Tools: truncateList(r.clientTools), HostedTools: truncateList(r.hostedTools), Parameters: truncateList(parameters),
	}
}

func truncateList(names []string) (listed []string) {
	for i, name := range names {
		if i == maxListedNames {
			return append(listed, fmt.Sprintf("and %d more", len(names)-i))
		}
		listed = append(listed, fmt.Sprintf("%.80s", name))
	}
	return listed
}
