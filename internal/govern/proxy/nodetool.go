package proxy

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"gitnova/internal/jsonutil"
)

// A toolIntent is a prompt template of /node/tool. Its first field is required.
type toolIntent struct {
	instructions string
	fields       []string
	resultKey    string
}

var toolIntents = map[string]toolIntent{
	"code": {
		"The user sends a JSON object. Apply its instruction to current_code, the content of file_path. Reply with only the complete updated file.",
		[]string{"instruction", "current_code", "file_path"}, "updated_code",
	},
	"wire": {
		"The user sends a JSON object. Write the code that connects its components to achieve its goal. Reply with only the code.",
		[]string{"goal", "components"}, "glue_code",
	},
	"explain": {
		"The user sends a JSON object with a patch, or with code_before and code_after. Explain what the change does and what it could break.",
		[]string{"patch", "code_before", "code_after"}, "analysis",
	},
}

var codeFencePattern = regexp.MustCompile("(?s)^\\s*```[^\n`]*\n(.*\n)```\\s*$")

// readToolIntent converts a tool request to a chat. The caller's values stay JSON
// in the user message, so they cannot be mistaken for the template.
func (r *request) readToolIntent() error {
	intent, found := toolIntents[string(jsonutil.Unquote(r.body.Get("intent")))]
	if !found {
		return errors.New("unknown-tool-intent: intent must be code, wire or explain")
	}
	for _, name := range intent.fields {
		if value := getMember(r.body, name); value != nil {
			r.toolInput = r.toolInput.With(name, value)
		}
	}
	if r.toolInput.Get(intent.fields[0]) == nil && r.toolInput.Get("code_after") == nil {
		return fmt.Errorf("this intent requires %q", intent.fields[0])
	}
	system, user := encode(intent.instructions), encode(string(r.toolInput.Encode()))
	r.countPrompts(system, user)
	r.intent, r.stream = intent, false
	r.body = jsonutil.Object{}.With("messages", slices.Concat([]byte(`[{"role":"system","content":`), system, []byte("},"), buildUserMessage(user)[1:]))
	return nil
}

func (c *call) encodeToolResult(upstreamReply *reply) jsontext.Value {
	resultKey, text := c.request.intent.resultKey, upstreamReply.choices[0].extractText()
	if match := codeFencePattern.FindStringSubmatch(text); match != nil && strings.HasSuffix(resultKey, "_code") {
		text = match[1]
	}
	result := jsonutil.NewBuilder(nil).String(resultKey, text)
	if resultKey == "updated_code" {
		path := strings.Join(strings.Fields(string(jsonutil.Unquote(c.request.toolInput.Get("file_path")))), " ")
		result = result.String("diff", string(diff.Diff("a/"+path, jsonutil.Unquote(c.request.toolInput.Get("current_code")), "b/"+path, []byte(text))))
	}
	return encodeNodeResult(c, jsontext.Value(result.End()))
}
