package busweb

import (
	"html/template"
	"io"
	"net/url"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
)

// A body that exceeds one of these limits is shown as plain text.
const (
	// maxMarkdownBytes bounds the constructs that take quadratic time to parse.
	maxMarkdownBytes = 64 << 10
	// maxTableCellCount bounds the empty cells with which the parser pads short rows.
	maxTableCellCount = 100_000
	// maxHTMLBytes bounds reference links, each of which repeats its destination.
	maxHTMLBytes = 1 << 20
)

var (
	markdownParser   = parser.New(parser.WithExtensions(extension.NewGFMParser()))
	markdownRenderer = html.New(html.WithHardWraps(), html.WithExtensions(
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), // the policy blocks style attributes
		extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(),
	), html.WithNodeRendererDecorators(map[ast.NodeKind]html.NodeRendererDecorator{
		ast.KindRawHTML: useUntrustedRenderer, ast.KindHTMLBlock: useUntrustedRenderer,
		ast.KindLink: useUntrustedRenderer, ast.KindAutoLink: useUntrustedRenderer, ast.KindImage: useUntrustedRenderer,
	}))
)

// renderMarkdown converts an untrusted body to HTML that runs and loads nothing.
func renderMarkdown(body string) template.HTML {
	var out limitedBuilder
	source := []byte(body)
	if len(source) > maxMarkdownBytes || estimateMaxCellCount(body) > maxTableCellCount || markdownRenderer.Render(&out, source, markdownParser.Parse(source)) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(body) + "</pre>")
	}
	return template.HTML(out.text.String())
}

// estimateMaxCellCount returns an upper bound of the table cells in body. A table ends at an empty line.
func estimateMaxCellCount(body string) (cellCount int) {
	columnCount := 0
	for line := range strings.Lines(body) {
		if line == "\n" {
			columnCount = 0
		}
		columnCount = max(columnCount, strings.Count(line, "|")+1)
		cellCount += columnCount
	}
	return cellCount
}

// A limitedBuilder rejects a write beyond maxHTMLBytes.
type limitedBuilder struct{ text strings.Builder }

func (b *limitedBuilder) Write(data []byte) (int, error) {
	if b.text.Len()+len(data) > maxHTMLBytes {
		return 0, io.ErrShortWrite
	}
	return b.text.Write(data)
}

func useUntrustedRenderer(html.NodeRenderer) html.NodeRenderer {
	return html.NodeRendererFunc(renderUntrustedNode)
}

// renderUntrustedNode shows raw HTML as text, and an image as a link.
func renderUntrustedNode(w io.Writer, source []byte, node ast.Node, isEntering bool, _ renderer.Context) (ast.WalkStatus, error) {
	var opening, closing string
	switch node := node.(type) {
	case *ast.RawHTML:
		opening = escapeValue(node.Value.WriteTo, source)
	case *ast.HTMLBlock:
		opening, closing = "<pre>"+escapeValue(node.Value.WriteTo, source), "</pre>"
	case *ast.Link:
		opening, closing = formatAnchor(node.Destination.Value(source))
	case *ast.AutoLink:
		opening, closing = formatAnchor(node.Destination.Value(source))
		opening += escapeValue(node.Label.WriteTo, source)
	case *ast.Image:
		opening, closing = formatAnchor(node.Destination.Value(source))
		opening, closing = opening+"[image: ", "]"+closing
	}
	if !isEntering {
		opening = closing
	}
	_, err := io.WriteString(w, opening)
	return ast.WalkContinue, err
}

func escapeValue[Count int | int64](writeValue func(io.Writer, []byte) (Count, error), source []byte) string {
	var text strings.Builder
	_, _ = writeValue(&text, source) // a Builder does not fail
	return template.HTMLEscapeString(text.String())
}

// formatAnchor returns the tags around a link's text. Only a web or mail address becomes a link.
func formatAnchor(destination string) (opening, closing string) {
	escaped := template.HTMLEscapeString(destination)
	if parsed, err := url.Parse(destination); err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http" || parsed.Scheme == "mailto") {
		return `<a href="` + escaped + `" target="_blank" rel="noopener noreferrer">`, "</a>"
	}
	return `<span class="inert" title="` + escaped + `">`, "</span>"
}
