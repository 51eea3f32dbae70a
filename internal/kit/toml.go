package kit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"gitnova/internal/textfile"
)

// maxStructuredBytes limits a TOML file, because the decoder's time is quadratic in the
// number of keys, and a manager's configuration, which is parsed again after each edit.
const maxStructuredBytes = 128 << 10

var errStructuredFileTooLarge = &textfile.TooLargeError{Name: "the file", Limit: maxStructuredBytes}

func decodeTOML[T any](text string, target *T) error {
	if len(text) > maxStructuredBytes {
		return errStructuredFileTooLarge
	}
	return toml.Unmarshal([]byte(text), target)
}

// convertTOMLValue returns a decoded value as a node without positions. Node.Encode
// writes indented YAML text, whose size is quadratic in the depth of a dotted key.
func convertTOMLValue(value any) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(value)) {
			node.Content = append(node.Content, convertTOMLValue(key), convertTOMLValue(value[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range value {
			node.Content = append(node.Content, convertTOMLValue(item))
		}
	default:
		node.Value = fmt.Sprint(value)
	}
	return node
}
