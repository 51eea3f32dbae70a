package memory

import (
	"bytes"
	"strings"
)

// getTitle returns the text that names the file: its base name, the title, name,
// aliases and tags of its front matter, and a heading on its first line after that.
func (f *file) getTitle() []byte {
	title, body := []byte(getStem(f.path)+"\n"), f.text
	if bytes.HasPrefix(body, []byte("---")) && f.frontMatter() != "" {
		isTitleField := false
		for line := range strings.Lines(string(f.frontMatter())) {
			// A line without a key continues a list or a long value.
			if key, value, hasKey := strings.Cut(line, ":"); hasKey && !strings.HasPrefix(strings.TrimSpace(key), "-") {
				isTitleField, line = isTitleKey(key), value
			}
			if isTitleField {
				title = append(title, line...)
			}
		}
		_, body, _ = bytes.Cut(body, []byte(f.frontMatter()))
		_, body, _ = bytes.Cut(body, []byte{'\n'})
	}
	if line, _, _ := bytes.Cut(bytes.TrimSpace(body), []byte{'\n'}); bytes.HasPrefix(line, []byte{'#'}) {
		title = append(title, line...)
	}
	return title
}

func isTitleKey(key string) bool {
	switch strings.ToLower(strings.TrimSpace(key)) {
	case "title", "name", "alias", "aliases", "tag", "tags":
		return true
	}
	return false
}
