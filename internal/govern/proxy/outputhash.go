package proxy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gitnova/internal/govern/chain"
	"gitnova/internal/jsonutil"
)

const (
	// textPath is the path of the first choice's text.
	textPath = "0/content"
	// Fields beyond these limits share one hash, which bounds memory and time.
	maxOutputPaths, maxPathBytes = 10_000, 256
)

// metadataKeys are random for each call, or repeated in each chunk of a stream.
var metadataKeys = []string{"id", "call_id", "index", "role", "type"}

// An outputHash hashes each output field separately by path, so that a stream's
// interleaved fragments give the same result as the equivalent complete reply.
type outputHash map[string]hash.Hash

func (h outputHash) write(path string, data []byte) {
	if len(data) == 0 {
		return
	}
	if h[path] == nil && (len(h) >= maxOutputPaths || len(path) > maxPathBytes) {
		path, data = "overflow", fmt.Appendf(nil, "%q%q", path, data)
	}
	if h[path] == nil {
		h[path] = sha256.New()
	}
	h[path].Write(data)
}

func (h outputHash) addValue(path string, value jsontext.Value) {
	switch kind := value.Kind(); {
	case value == nil || kind == 'n':
	case kind == '"':
		h.write(path, jsonutil.Unquote(value))
	case kind == '{' && len(path) <= maxPathBytes:
		object, _ := parseObject(value)
		h.addMembers(path, object)
	case kind == '[' && len(path) <= maxPathBytes:
		h.addElements(path, value)
	default:
		h.write(path+"#", value)
	}
}

func (h outputHash) addMembers(path string, object jsonutil.Object) {
	for _, member := range object {
		if name := string(member.Name); !slices.Contains(metadataKeys, name) {
			h.addValue(path+"/"+pathEscaper.Replace(name), member.Value)
		}
	}
}

func (h outputHash) addElements(path string, array jsontext.Value) {
	var elements []jsontext.Value
	_ = json.Unmarshal(array, &elements, lenient) // the reply was validated when it was parsed
	for position, element := range elements {
		object, _ := parseObject(element)
		switch partType := string(object.Get("type")); {
		case (partType == `"text"` || partType == `"output_text"`) && object.Get("text").Kind() == '"':
			h.addValue(path, object.Get("text"))
			h.addMembers(path, object.Without("text"))
		case object.Get("index").Kind() == '0':
			h.addMembers(path+"/"+string(object.Get("index")), object)
		case object != nil && strings.HasSuffix(path, "/tool_calls"): // only a stream numbers them
			h.addMembers(path+"/"+strconv.Itoa(position), object)
		default:
			_ = element.Compact(lenient, jsontext.ReorderRawObjects(true))
			h.write(path+"[]", append(element, '\n'))
		}
	}
}

var pathEscaper = strings.NewReplacer("~", "~0", "/", "~1", "#", "~2", "[", "~3")

func (h outputHash) addChoices(choices []choice) {
	for _, c := range choices {
		path := strconv.Itoa(c.Index)
		h.write(path+"/content", []byte(c.Text))
		h.addValue(path, c.Message)
		h.addValue(path, c.Delta)
		h.addValue(path+"/logprobs", c.Logprobs)
	}
}

// addOutputItem adds element number index of a response's output.
func (h outputHash) addOutputItem(index int, value jsontext.Value) {
	item, _ := parseObject(value)
	path := strconv.Itoa(index)
	if itemType := item.Get("type"); string(itemType) != `"message"` {
		h.addValue(path+"/type", itemType)
	}
	h.addMembers(path, item.Without("status"))
}

// formatDigest returns the SHA-256 of the text if the output is only text, and
// otherwise of every path and its digest.
func (h outputHash) formatDigest() string {
	sum := h[textPath]
	if sum == nil || len(h) > 1 {
		sum = sha256.New()
		for _, path := range slices.Sorted(maps.Keys(h)) {
			// 0xff occurs in no UTF-8 text, so no text has the same digest.
			fmt.Fprintf(sum, "\xff%s\xff%x", path, h[path].Sum(nil))
		}
	}
	return chain.DigestPrefix + hex.EncodeToString(sum.Sum(nil))
}
