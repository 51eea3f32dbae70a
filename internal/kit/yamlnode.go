package kit

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// parseYAMLMapping returns the top-level mapping of text, or nil if text has only comments.
func parseYAMLMapping(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return nil, err
	} else if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("its top level is not a mapping")
	}
	return document.Content[0], nil
}

// findYAMLEntry returns the nodes of the key name and of its value, or nil.
func findYAMLEntry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

func containsYAMLNode(node *yaml.Node, matches func(*yaml.Node) bool) bool {
	return node != nil && (matches(node) || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return containsYAMLNode(child, matches) }))
}

func containsYAMLEntry(root *yaml.Node, name, expected string) bool {
	return containsYAMLNode(root, func(node *yaml.Node) bool {
		_, value := findYAMLEntry(node, name)
		return value != nil && expected != "" && value.Value == expected
	})
}

// removeMarkedYAML removes the lines that end with hookLineMarker, except for a key or
// a list element below which the user has since added lines.
func removeMarkedYAML(text string) string {
	var kept []string
	nextDepth := 0
	for _, line := range slices.Backward(slices.Collect(strings.Lines(text))) {
		// An element of a list may have the indentation of the list's key.
		content, depth := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " "))
		entry, isMarked := strings.CutSuffix(content, hookLineMarker)
		isElement := strings.HasPrefix(entry, "- ")
		if isElement {
			depth++
		}
		if isMarked && (nextDepth <= depth || !strings.HasSuffix(entry, ":") && !isElement) {
			continue
		}
		if kept = append(kept, line); content != "" && content[0] != '#' {
			nextDepth = depth
		}
	}
	slices.Reverse(kept)
	return strings.Join(kept, "")
}
