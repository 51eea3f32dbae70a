package proxy

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"strings"

	"gitnova/internal/jsonutil"
)

// A reply is a complete upstream response, or one chunk of a stream.
type reply struct {
	body    jsonutil.Object
	choices []choice
}

type choice struct {
	Index        int             `json:"index"`
	Text         string          `json:"text"`
	Message      jsontext.Value  `json:"message"`
	Delta        jsontext.Value  `json:"delta"`
	Logprobs     jsontext.Value  `json:"logprobs"`
	Error        *jsontext.Value `json:"error"`
	FinishReason *string         `json:"finish_reason"`
}

func (c *choice) extractText() string {
	for _, value := range []jsontext.Value{c.Message, c.Delta} {
		if message, _ := parseObject(value); message.Get("content") != nil {
			return strings.Join(extractTextParts(message.Get("content")), "")
		}
	}
	return c.Text
}

func (u *Upstream) parseReply(text []byte) (*reply, *Error) {
	body, err := parseObject(text)
	r := &reply{body: body}
	if choices := getMember(body, "choices"); choices != nil {
		err = json.Unmarshal(choices, &r.choices, lenient)
	}
	if err != nil {
		return nil, newUpstreamError(errors.New("the upstream's reply is not a completion in JSON"))
	}
	if errorValue := getMember(body, "error"); errorValue != nil {
		return nil, u.newReportedError(errorValue)
	}
	for _, c := range r.choices {
		if c.Error != nil {
			return nil, u.newReportedError(*c.Error)
		} else if c.FinishReason != nil && *c.FinishReason == "error" {
			return nil, u.newReportedError(nil)
		}
	}
	return r, nil
}

type textChoice struct {
	Text         string         `json:"text"`
	Index        int            `json:"index"`
	Logprobs     jsontext.Value `json:"logprobs"`
	FinishReason *string        `json:"finish_reason"`
}

// convertForClient converts the reply to the format of the route that the client called.
func (r *reply) convertForClient(clientRequest *request) jsonutil.Object {
	if !clientRequest.asCompletion {
		return r.body
	}
	choices := make([]textChoice, len(r.choices))
	for i, c := range r.choices {
		choices[i] = textChoice{Text: c.extractText(), Index: c.Index, FinishReason: c.FinishReason}
	}
	return r.body.With("object", encode("text_completion")).With("choices", encode(choices))
}
