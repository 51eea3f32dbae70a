package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

	"gitnova/internal/lazyregexp"
)

// FindWikiLinks returns the target of each [[target]] in the raw file content data,
// without its #heading or |label. It skips code and HTML comments, and includes
// front matter.
func FindWikiLinks(data []byte) []string {
	var targets []string
	visitWikiLinks(data, func(link Link) {
		target, _, _ := strings.Cut(link.Destination, "#")
		if target = strings.TrimSpace(target); target != "" {
			targets = append(targets, target)
		}
	})
	return targets
}

// visitWikiLinks visits each wikilink in data, with its #heading and without its |label.
func visitWikiLinks(data []byte, visit func(Link)) {
	if data = decodeSource(data); !bytes.Contains(data, []byte("[[")) {
		return
	}
	file, prose := document{source: data, firstLine: 1}, eraseCode(data)
	for end := 0; ; {
		start := end + bytes.Index(prose[end:], []byte("[["))
		if start < end {
			return
		}
		end = start + 2 + bytes.IndexAny(prose[start+2:], "[]\n\x00")
		if end < start+2 || !bytes.HasPrefix(prose[end:], []byte("]]")) {
			end = start + 1
			continue
		}
		// A backslash before the brackets makes them text, and a parenthesis after them
		// makes an ordinary link, as in [[1]](notes.md).
		if bytes.HasSuffix(data[:start], []byte{'\\'}) || bytes.HasPrefix(data[end:], []byte("]](")) {
			continue
		}
		content := bytes.TrimLeft(data[start+2:end], " \t")
		target, _, _ := bytes.Cut(content, []byte{'|'})
		if written := string(bytes.TrimSpace(bytes.TrimSuffix(target, []byte{'\\'}))); written != "" {
			line, column := file.getPosition(end - len(content))
			visit(Link{Line: line, Column: column, Kind: WikiLink, Written: written, Destination: written})
		}
	}
}

// eraseCode returns a copy of the decoded file content data in which code and comments are zeroed.
func eraseCode(data []byte) []byte {
	prose := bytes.Clone(data)
	_, body := cutFrontMatter(data)
	inlines := parseDocument(body, 0)
	for b := range inlines.iterateBlocks() {
		target := prose[len(data)-len(body)+b.start:][:len(b.source)]
		eraseSpans := func(spans []text.Index) {
			for _, span := range spans {
				clear(target[span.Start:span.Stop])
			}
		}
		switch {
		case !bytes.Contains(b.source, []byte("[[")):
		case b.kind == codeBlock:
			clear(target)
		case b.kind == htmlBlock:
			for _, hidden := range htmlCodePattern().FindAll(target, -1) {
				clear(hidden)
			}
		case bytes.ContainsAny(b.source, "`<"):
			codeStart := -1
			inlines.walkInlines(b, false, func(node ast.Node) bool {
				switch node := node.(type) {
				case *ast.CodeSpan:
					eraseSpans(node.Value.Indices())
				case *ast.RawHTML:
					if tag := node.Value.Bytes(b.source); bytes.HasPrefix(tag, []byte("<code")) {
						codeStart = node.Value.Indices()[0].Start
					} else if codeStart >= 0 && bytes.HasPrefix(tag, []byte("</code")) {
						clear(target[codeStart:node.Value.Indices()[0].Start])
						codeStart = -1
					}
					eraseSpans(node.Value.Indices())
				}
				return true
			})
		}
	}
	return prose
}

var htmlCodePattern = lazyregexp.New(`(?is)<!--.*?(?:-->|$)|<(?:pre|code|script|style)\b.*?(?:</(?:pre|code|script|style)>|$)`)
