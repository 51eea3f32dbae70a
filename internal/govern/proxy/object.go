package proxy

import (
	"encoding/json/jsontext"
	"encoding/json/v2"

	"gitnova/internal/jsonutil"
)

// lenient accepts an unpaired surrogate, which clients produce when they
// truncate text inside an emoji.
var lenient = jsontext.AllowInvalidUTF8(true)

// parseObject rejects duplicate keys at any depth. The values alias text.
func parseObject(text []byte) (jsonutil.Object, error) { return jsonutil.ParseObject(text, lenient) }

// getMember returns nil for a member that is absent or null.
func getMember(object jsonutil.Object, name string) jsontext.Value {
	if value := object.Get(name); value.Kind() != 'n' {
		return value
	}
	return nil
}

// encode marshals a value of this package's types, which cannot fail.
func encode[T any](value T) jsontext.Value {
	text, _ := json.Marshal(value, lenient)
	return text
}

// extractTextParts returns the text of a message's content: a string or a list of parts.
func extractTextParts(content jsontext.Value) []string {
	var text string
	if json.Unmarshal(content, &text, lenient) == nil {
		return []string{text}
	}
	var parts []struct {
		Text string `json:"text"`
	}
	_ = json.Unmarshal(content, &parts, lenient) // the upstream validates non-text content
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
	}
	return texts
}
