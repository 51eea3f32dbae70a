package kit

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"gitnova/internal/textfile"
)

// A managerConfig is a hook manager's configuration in YAML, JSON, JSONC or TOML. It
// adds and removes elements of a top-level list, and keeps every other byte, which an
// encoder would not. After the first error, which planWrite reports, edits have no effect.
type managerConfig struct {
	file worktreeFile
	// text is the current content, without a BOM.
	text string
	// root is the top-level mapping, or nil if there is none. It has no positions for TOML.
	root *yaml.Node
	err  error
}

// A listElement is an element of the top-level list key.
type listElement struct {
	key string
	// blockLines is the element in YAML's block style, without the "- ".
	blockLines []string
	// flowText is the element in JSON, which is also YAML's flow style and, for a string, TOML.
	flowText string
}

func parseManagerConfig(f worktreeFile) *managerConfig {
	c := &managerConfig{file: f, err: f.err}
	if strings.Contains(f.raw, "\x00") {
		c.err = errors.New("it is not UTF-8")
	}
	c.replaceText(textfile.TrimBOMString(f.raw))
	return c
}

func (c *managerConfig) isTOML() bool { return path.Ext(c.file.name) == ".toml" }
func (c *managerConfig) isJSON() bool { return strings.HasPrefix(path.Ext(c.file.name), ".json") }

func (c *managerConfig) replaceText(text string) {
	if c.err != nil {
		return
	}
	switch c.text = text; {
	case len(text) > maxStructuredBytes:
		c.err = errStructuredFileTooLarge
	case c.isTOML():
		var tables map[string]any
		c.err = decodeTOML(text, &tables)
		c.root = convertTOMLValue(tables)
	case c.isJSON():
		c.root, c.err = parseYAMLMapping(maskJSONC(text))
	default:
		c.root, c.err = parseYAMLMapping(text)
	}
}

var jsoncTokenPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//.*|/\*(?s:.*?)\*/|\t`)

// maskJSONC overwrites what JSONC allows and YAML does not: comments, tabs, and
// escaped surrogates. Each character keeps its line and column.
func maskJSONC(text string) string {
	return jsoncTokenPattern.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' {
			return strings.ReplaceAll(strings.ReplaceAll(token, `\ud`, `\u0`), `\uD`, `\u0`)
		}
		return strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return ' '
		}, token)
	})
}

func (c *managerConfig) findValue(key string) *yaml.Node {
	_, value := findYAMLEntry(c.root, key)
	return value
}

// containsText reports whether a string below the top-level key contains text.
func (c *managerConfig) containsText(key, text string) bool {
	return containsYAMLNode(c.findValue(key), func(node *yaml.Node) bool { return strings.Contains(node.Value, text) })
}

// addElement makes element the first of its list, which it creates if necessary.
func (c *managerConfig) addElement(element listElement) {
	if c.err != nil {
		return
	}
	key, list := findYAMLEntry(c.root, element.key)
	expectedCount := 1
	switch {
	case list != nil && list.Kind == yaml.SequenceNode:
		expectedCount += len(list.Content)
	case list != nil && list.Tag != "!!null":
		c.err = fmt.Errorf("%q is not a list", element.key)
	}
	switch {
	case c.isTOML() && list == nil:
		// A top-level key must precede the first table.
		c.replaceText(element.formatTOMLLine() + c.file.getLineEnding() + c.text)
	case c.isTOML():
		if match := regexp.MustCompile(`(?m)^[ \t]*["']?` + element.key + `["']?[ \t]*=[ \t]*\[`).FindStringIndex(c.text); match != nil {
			c.insertFlowText(match[1], element.flowText, expectedCount > 1)
		}
	case list != nil && list.Style&yaml.FlowStyle != 0:
		c.insertFlowText(c.findContentOffset(list), element.flowText, expectedCount > 1)
	case list == nil && c.root != nil && c.root.Style&yaml.FlowStyle != 0:
		c.insertFlowText(c.findContentOffset(c.root), element.formatMember(), len(c.root.Content) > 0)
	case !c.isJSON():
		c.insertBlockLines(key, list, element)
	}
	if list := c.findValue(element.key); c.err != nil || list == nil || len(list.Content) != expectedCount {
		c.err = fmt.Errorf("cannot add to its %q list (%w); add this element: %s", element.key, cmp.Or(c.err, errors.ErrUnsupported), element.flowText)
	}
}

func (e listElement) formatMember() string { return strconv.Quote(e.key) + ": [" + e.flowText + "]" }
func (e listElement) formatTOMLLine() string {
	return e.key + " = [" + e.flowText + "]" + hookLineMarker
}

// findContentOffset returns the byte offset after the opening bracket of a flow collection.
func (c *managerConfig) findContentOffset(collection *yaml.Node) (offset int) {
	for range collection.Line - 1 {
		offset += strings.IndexByte(c.text[offset:], '\n') + 1
	}
	for range collection.Column - 1 {
		_, size := utf8.DecodeRuneInString(c.text[offset:])
		offset += size
	}
	return offset + strings.IndexAny(c.text[offset:], "[{") + 1 // an anchor may come first
}

// insertFlowText inserts text after an opening bracket, with the indentation of the next sibling.
func (c *managerConfig) insertFlowText(offset int, text string, hasSibling bool) {
	rest := c.text[offset:]
	if hasSibling {
		text = rest[:len(rest)-len(strings.TrimLeft(rest, " \t\r\n"))] + text + ","
	}
	c.replaceText(c.text[:offset] + text + rest)
}

// insertBlockLines inserts element below key or, if that is nil, a new list above the
// first top-level key. It ends each new line with hookLineMarker.
func (c *managerConfig) insertBlockLines(key, list *yaml.Node, element listElement) {
	lines := slices.Collect(strings.Lines(c.text))
	lineIndex, keyIndentation, newLines := len(lines), "", []string(nil)
	if c.root != nil && len(c.root.Content) > 0 {
		lineIndex, keyIndentation = c.root.Content[0].Line-1, strings.Repeat(" ", c.root.Content[0].Column-1)
	}
	if key != nil {
		lineIndex = key.Line
	} else {
		newLines = []string{keyIndentation + element.key + ":"}
	}
	lineIndex = min(lineIndex, len(lines))
	prefix := keyIndentation + "  - "
	if list != nil && len(list.Content) > 0 {
		if i := slices.IndexFunc(lines[lineIndex:], func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "-") }); i >= 0 {
			indentation, _, _ := strings.Cut(lines[lineIndex+i], "-")
			prefix = indentation + "- "
		}
	}
	for _, line := range element.blockLines {
		newLines, prefix = append(newLines, prefix+line), strings.Repeat(" ", len(prefix))
	}
	before, newline := strings.Join(lines[:lineIndex], ""), c.file.getLineEnding()
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += newline
	}
	c.replaceText(before + strings.Join(append(newLines, ""), hookLineMarker+newline) + strings.Join(lines[lineIndex:], ""))
}

var flowTokenPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\w+|\S`)

// buildFlowPattern returns a regular expression that matches the JSON text after a
// formatter has changed its white space or added trailing commas.
func buildFlowPattern(text string) string {
	tokens := flowTokenPattern.FindAllString(text, -1)
	for i, token := range tokens {
		if tokens[i] = regexp.QuoteMeta(token); token == "]" || token == "}" {
			tokens[i] = `,?\s*` + tokens[i]
		}
	}
	return strings.Join(tokens, `\s*`)
}

// removeElements reverts addElement for each of elements, which must be all that the kit may have added.
func (c *managerConfig) removeElements(elements ...listElement) {
	text := c.text
	if c.isTOML() {
		text = strings.Replace(text, elements[0].formatTOMLLine()+c.file.getLineEnding(), "", 1)
	} else {
		text = removeMarkedYAML(text)
	}
	for _, element := range elements {
		for _, pattern := range []string{buildFlowPattern(element.formatMember()), buildFlowPattern(element.flowText)} {
			for _, format := range []string{`[ \t]*(\r?\n\s*)?%s\s*,`, `,\s*%s`, `%s`} {
				text = regexp.MustCompile(fmt.Sprintf(format, pattern)).ReplaceAllString(text, "")
			}
		}
	}
	c.replaceText(text)
}

func (c *managerConfig) planWrite(reason string) Step {
	if c.err != nil {
		return newBlockedStep(c.file.name, c.err)
	}
	original := textfile.TrimBOMString(c.file.raw)
	if c.text == original {
		return c.file.newStep(ActionUnchanged, reason)
	}
	return c.file.planWrite(strings.TrimSuffix(c.file.raw, original)+c.text, reason)
}
