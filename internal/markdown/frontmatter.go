package markdown

import (
	"bytes"
	"strings"
)

// FrontMatter is the YAML block at the start of a file, without its --- delimiters.
type FrontMatter string

// ReadFrontMatter returns the front matter of the raw file content data, or "".
func ReadFrontMatter(data []byte) FrontMatter {
	block, _ := cutFrontMatter(decodeSource(data))
	return FrontMatter(block)
}

// Field returns the first non-empty value of key, at any indentation, without quotes
// or a comment. It parses each line separately, because handwritten front matter
// is often not valid YAML.
func (f FrontMatter) Field(key string) string {
	for line := range strings.Lines(string(f)) {
		name, value, ok := strings.Cut(line, ":")
		if !ok || !strings.EqualFold(parseScalar(name), key) {
			continue
		}
		if value = parseScalar(value); value != "" {
			return value
		}
	}
	return ""
}

// ReadPageFrontMatter returns the front matter that a site generator reads: YAML or TOML,
// with its opening delimiter, so that an empty block differs from none.
func ReadPageFrontMatter(data []byte) FrontMatter {
	if !bytes.ContainsAny(data[:min(len(data), len("\ufeff-"))], "-+") {
		return "" // avoids decoding the file
	}
	text := decodeSource(data)
	first, rest, _ := bytes.Cut(text, []byte{'\n'})
	delimiter := string(bytes.TrimRight(first, " \t"))
	if delimiter != "---" && delimiter != "+++" {
		return ""
	}
	length := len(first) + 1
	for line := range bytes.Lines(rest) {
		if string(bytes.TrimRight(line, " \t\n")) == delimiter {
			return FrontMatter(text[:length])
		}
		length += len(line)
	}
	return ""
}

// ListValues returns the value of the top-level YAML or TOML key, or the items of its list.
func (f FrontMatter) ListValues(key string) (values []string) {
	inValue := false
	for line := range strings.Lines(string(f)) {
		if separator := strings.IndexAny(line, ":="); separator > 0 && strings.EqualFold(strings.TrimRight(line[:separator], " "), key) {
			line, inValue = line[separator+1:], true
		} else if inValue && !strings.ContainsAny(line[:1], " \t\n-#\"'") || line[0] == '[' {
			break // the next key, or a TOML table
		} else if !inValue {
			continue
		}
		line = strings.TrimPrefix(strings.TrimSpace(line), "- ")
		for item := range strings.SplitSeq(strings.Trim(line, "[]"), ",") {
			if item = parseScalar(item); item != "" {
				values = append(values, item)
			}
		}
	}
	return values
}

// GetValue returns the first result of ListValues, or "".
func (f FrontMatter) GetValue(key string) string {
	if values := f.ListValues(key); len(values) > 0 {
		return values[0]
	}
	return ""
}

func parseScalar(written string) string {
	value := strings.TrimSpace(written)
	if value != "" && (value[0] == '"' || value[0] == '\'') {
		if end := strings.LastIndexByte(value, value[0]); end > 0 {
			if rest := strings.TrimSpace(value[end+1:]); rest == "" || rest[0] == '#' {
				return value[1:end]
			}
		}
	}
	value, _, _ = strings.Cut(" "+value, " #")
	return strings.TrimSpace(value)
}

// cutFrontMatter splits text after its front matter. A delimited block that does not
// start with a key is Markdown, because a file may start with a thematic break.
func cutFrontMatter(text []byte) (block, body []byte) {
	first, rest, _ := bytes.Cut(text, []byte{'\n'})
	if string(bytes.TrimRight(first, " \t")) != "---" {
		return nil, text
	}
	length, hasKey := 0, false
	for line := range bytes.Lines(rest) {
		switch content := bytes.TrimRight(line, " \t\n"); {
		case string(content) == "---" || string(content) == "...":
			if !hasKey {
				return nil, text
			}
			return rest[:length], rest[length+len(line):]
		case hasKey || len(content) == 0:
		case bytes.HasPrefix(bytes.TrimSpace(content), []byte{'#'}):
		case startsWithKey(content):
			hasKey = true
		default:
			return nil, text
		}
		length += len(line)
	}
	return nil, text
}

func startsWithKey(line []byte) bool {
	key, value, ok := bytes.Cut(line, []byte{':'})
	return ok && len(key) > 0 && !bytes.ContainsAny(key, "[]<>*`") && !bytes.HasPrefix(value, []byte("//"))
}
