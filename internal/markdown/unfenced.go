package markdown

import (
	"bytes"
	"iter"
	"strings"

	"github.com/yuin/goldmark/v2/util"
)

// IterateUnfencedLines yields the trimmed, non-empty lines of the raw file content data that
// are outside fenced code. It reads lines as a preprocessor does, without parsing containers.
// The lines may share memory with data.
func IterateUnfencedLines(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		fence := ""
		for line := range strings.Lines(util.BytesToReadOnlyString(unwrapMDXBlocks(decodeSource(data)))) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			info := strings.TrimLeft(line, line[:1])
			switch marker := line[:len(line)-len(info)]; {
			case fence != "":
				if info == "" && strings.HasPrefix(marker, fence) {
					fence = ""
				}
			case strings.HasPrefix(marker, "~~~"), strings.HasPrefix(marker, "```") && !strings.Contains(info, "`"):
				fence = marker
			case !yield(line):
				return
			}
		}
	}
}

// unwrapMDXBlocks returns source with spaces for the fences of each mdx-code-block, whose
// content Docusaurus renders. A block inside another fence is an example, and is kept.
func unwrapMDXBlocks(source []byte) []byte {
	const language = "mdx-code-block"
	if !bytes.Contains(source, []byte(language)) {
		return source
	}
	source = bytes.Clone(source)
	var fence []byte
	isUnwrapped := false
	for line := range bytes.Lines(source) {
		line = bytes.TrimSpace(line)
		info := bytes.TrimLeft(line, "`")
		switch marker := line[:len(line)-len(info)]; {
		case fence == nil && len(marker) >= len("```"):
			fence, isUnwrapped = bytes.Clone(marker), string(info) == language
		case fence != nil && len(info) == 0 && bytes.HasPrefix(marker, fence):
			fence = nil
		default:
			continue
		}
		if isUnwrapped {
			copy(line, bytes.Repeat([]byte{' '}, len(line)))
		}
	}
	return source
}
