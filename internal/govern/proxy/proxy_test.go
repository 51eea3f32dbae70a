package proxy

import (
	"slices"
	"strings"
	"testing"
)

func TestHashCoversWholeRequest(t *testing.T) {
	const base = `{"messages":[{"role":"user","content":" Café 🍐 "}],"seed":9007199254740993}`
	summaryOf := func(text string) summary {
		r, err := parseRequest(routeChat, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		return r.summary
	}
	first := summaryOf(base)
	if reordered := summaryOf(`{ "seed": 9007199254740993, "messages": [{"content":" Café 🍐 ", "role":"user"}] }`); reordered != first || first.Chars != 6 {
		t.Errorf("%+v and %+v", first, reordered)
	}
	for _, change := range [][2]string{{"user", "system"}, {" Café", "Café"}, {"993", "992"}, {`"seed"`, `"tools":[],"seed"`}, {`"seed"`, `"stream":true,"seed"`}, {"🍐", `\ud83c`}} {
		if summaryOf(strings.Replace(base, change[0], change[1], 1)).SHA256 == first.SHA256 {
			t.Errorf("%v does not change the hash", change)
		}
	}
}

func TestEvents(t *testing.T) {
	var actual []string
	err := readEvents(strings.NewReader(": ping\n\n\nevent: x\r\ndata:a\r\ndata:b\r\n\r\ndata: [DONE]"), func(_, data []byte) bool {
		actual = append(actual, string(data))
		return true
	})
	if err != nil || !slices.Equal(actual, []string{"", "a\nb", "[DONE]"}) {
		t.Errorf("%q, %v", actual, err)
	}
}

func FuzzRequest(f *testing.F) {
	for route, seed := range map[string]string{
		routeChat:        `{"prompt":["a"],"echo":false, "messages" : [{"content":[{"text":"b"}]}]}`,
		routeCompletions: `{"prompt":"a","stream":true}`,
		routePrompt:      `{"prompt":"a"}`,
		routeResponses:   `{"input":[{"content":"a"}],"tools":[{"type":"mcp"}]}`,
		routeNodeSubmit:  `{"payload":{"prompt":"a"}}`,
		routeNodeTool:    `{"intent":"wire","goal":"a"}`,
	} {
		if _, err := parseRequest(route, []byte(seed)); err != nil {
			f.Fatalf("the seed for %s is rejected: %v", route, err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, route := range []string{routeChat, routeCompletions, routePrompt, routeResponses, routeNodeSubmit, routeNodeTool} {
			if r, err := parseRequest(route, []byte(text)); err == nil && !r.body.Encode().IsValid(lenient) {
				t.Fatalf("%q became %q", text, r.body.Encode())
			}
		}
	})
}

func FuzzEvents(f *testing.F) {
	const seed = ": ping\n\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\r\n\r\ndata: [DONE]"
	eventCount := 0
	if err := readEvents(strings.NewReader(seed), func(_, _ []byte) bool { eventCount++; return true }); err != nil || eventCount != 3 {
		f.Fatalf("the seed has %d events, expected 3: %v", eventCount, err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		_ = readEvents(strings.NewReader(text), func(raw, data []byte) bool {
			if !strings.HasSuffix(string(raw), "\n\n") || len(data) > len(raw) {
				t.Fatalf("%q has the data %q", raw, data)
			}
			_, _ = new(Upstream).parseReply(data)
			return true
		})
	})
}

func TestHostedToolsAreDetected(t *testing.T) {
	for members, expected := range map[string]string{
		`"tools":[{"type":"function","function":{"name":"f"}},{"type":"custom","name":"c"},{"type":"shell","environment":{"type":"local"}}]`: "",
		`"tools":[{"type":"code_interpreter"},{"TYPE":"new_kind"},{"google_search":{}}]`:                                                     "code_interpreter,new_kind,untyped tool",
		`"tools":[{"type":"namespace","tools":[{"type":"shell"}]}]`:                                                                          "shell",
		`"Web_Search_Options":{},"plugins":[],"tools":null`:                                                                                  "web_search_options",
	} {
		r, err := parseRequest(routeChat, []byte(`{"messages":[{}],`+members+"}"))
		if err != nil || strings.Join(r.hostedTools, ",") != expected {
			t.Errorf("%s: %+v, %v; expected %q", members, r, err, expected)
		}
	}
	for _, members := range []string{`"models":["x"]`, `"Fallbacks":["x"]`, `"model_id":"x"`, `"Tools":[]`, `"tools":[{"type":"function","Type":"mcp"}]`} {
		for route, body := range map[string]string{routeResponses: "{" + members + "}", routeNodeSubmit: `{"payload":{"prompt":"a",` + members + "}}"} {
			if _, err := parseRequest(route, []byte(body)); err == nil {
				t.Errorf("%s accepted %s", route, body)
			}
		}
	}
}

func TestResponseHashCoversAllOutput(t *testing.T) {
	hashChunks := func(chunks ...string) string {
		output := outputHash{}
		for _, choices := range chunks {
			r, failure := new(Upstream).parseReply([]byte(`{"choices":[` + choices + "]}"))
			if failure != nil {
				t.Fatal(failure.Message)
			}
			output.addChoices(r.choices)
		}
		return output.formatDigest()
	}
	seen := map[string]string{}
	for _, template := range []string{
		`{"message":{"content":"X"}}`, `{"message":{"refusal":"X"}}`, `{"message":{"audio":{"data":"X"}}}`, `{"message":{"reasoning":"X"}}`,
		`{"message":{"function_call":{"name":"X"}}}`, `{"message":{"function_call":{"arguments":"X"}}}`,
		`{"message":{"tool_calls":[{"custom":{"input":"X"}}]}}`, `{"message":{"annotations":[{"url":"X"}]}}`,
		`{"message":{"content":"a"}},{"index":1,"message":{"content":"X"}}`,
	} {
		for _, value := range []string{"a", "b"} {
			choices := strings.ReplaceAll(template, "X", value)
			if other, found := seen[hashChunks(choices)]; found {
				t.Errorf("%s and %s have the same hash", choices, other)
			}
			seen[hashChunks(choices)] = choices
		}
	}
	whole := hashChunks(`{"message":{"role":"assistant","content":null,"tool_calls":[{"id":"1","function":{"name":"f","arguments":"ab"}},{"function":{"arguments":"c"}}]}}`)
	streamed := hashChunks(`{"delta":{"content":"","tool_calls":[{"index":0,"id":"2","function":{"name":"f","arguments":"a"}}]}}`,
		`{"delta":{"tool_calls":[{"index":1,"function":{"arguments":"c"}}]}}`, `{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"b"}}]}}`)
	if whole != streamed {
		t.Errorf("the complete reply has the hash %s, and its stream %s", whole, streamed)
	}
}

func TestRequestComplexityIsLimited(t *testing.T) {
	text := `{"messages":[{"content":"a"}],"tools":[` + strings.Repeat("{},", maxRequestItemCount) + "{}]}"
	if _, err := parseRequest(routeChat, []byte(text)); err == nil || !strings.Contains(err.Error(), "limit of 500000 keys and values") {
		t.Errorf("actual error %v, expected the limit of keys and values", err)
	}
}

// Stored approvals are bound to the proposal id, so it must never change.
func TestProposalIDIsStable(t *testing.T) {
	r, err := parseRequest(routeChat, []byte(`{"messages":[{"role":"user","content":"Café"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	const expected = "nova-d21e070e25cada85e1aa62d59bb40700"
	if p, err := r.buildProposal("actor", "external:<é\"\u2028>", "read", "low"); err != nil || p.ID != expected {
		t.Errorf("the id is %s, error %v; expected %s", p.ID, err, expected)
	}
}
