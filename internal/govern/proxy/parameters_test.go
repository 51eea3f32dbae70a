package proxy

import (
	"strings"
	"testing"
)

func TestUnknownParameterIsHighRiskWrite(t *testing.T) {
	for members, expectedEffect := range map[string]string{
		`"enable_code_interpreter":true`:                                 "write",
		`"moderation":{"model":"other"}`:                                 "write",
		`"access_programs":{}`:                                           "write",
		`"image":{"context_compression":"auto"},"background_options":{}`: "read",
		`"disable_search":false`:                                         "write",
		`"temperature":0,"top_k":4,"models":[],"other":null`:             "read",
	} {
		for route, template := range map[string]string{
			routeChat: `{"messages":[{}],X}`, routeCompletions: `{"prompt":"a",X}`, routePrompt: `{"prompt":"a","tenant_id":"t",X}`,
			routeResponses: `{"input":"a",X}`, routeNodeSubmit: `{"task_id":"t","payload":{"prompt":"a",X}}`,
		} {
			r, err := parseRequest(route, []byte(strings.Replace(template, "X", members, 1)))
			if err != nil {
				t.Fatal(err)
			}
			if submission, err := r.buildSubmission("actor", "target"); err != nil || submission.Proposal.Effect != expectedEffect {
				t.Errorf("%s with %s: effect %q, %v; expected %q", route, members, submission.Proposal.Effect, err, expectedEffect)
			}
		}
	}
}

func TestNestedHostedToolsAreDetected(t *testing.T) {
	for body, expected := range map[string]string{
		`{"messages":[{}],"tools":[{"type":"function","googleSearch":{}}]}`:                                                      "function",
		`{"messages":[{"role":"system","tools":[{"type":"web_search"}]}]}`:                                                       "web_search",
		`{"messages":[{"tools":null}],"tools":[{"type":"function","name":"f","description":"d","parameters":{},"strict":true}]}`: "",
	} {
		r, err := parseRequest(routeChat, []byte(body))
		if err != nil || strings.Join(r.hostedTools, ",") != expected {
			t.Errorf("%s: %+v, %v; expected %q", body, r, err, expected)
		}
	}
}
