package markdown

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// The tests in this file compare the two passes with goldmark's own syntax tree.

var referenceParser = parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewFootnoteParser()))

// formatInline describes a node of source. Reference links have their destinations in document.
func formatInline(node ast.Node, source, document []byte) string {
	switch node := node.(type) {
	case *ast.Text:
		return node.Value.Value(source)
	case *ast.Link:
		if node.Reference != nil {
			source = document
		}
		return "<link " + node.Destination.Str(source) + ">"
	}
	return "<" + node.Kind().String() + ">"
}

// compareWithGoldmark verifies the blocks, the inline nodes and the links of source.
func compareWithGoldmark(t *testing.T, source []byte) {
	t.Helper()
	var expected, actual strings.Builder
	var destinations []string
	addBlock := func(kind blockKind, node ast.BlockNode) {
		if lines := node.Source(); len(lines) > 0 || kind == headingBlock {
			fmt.Fprint(&expected, "\nblock ", kind, " ")
		}
	}
	walk(referenceParser.Parse(source), func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Paragraph:
			addBlock(paragraphBlock, node)
		case *ast.Heading:
			addBlock(headingBlock, node)
		case *gfm.TableCell:
			addBlock(cellBlock, node)
		case *ast.HTMLBlock:
			fmt.Fprintf(&expected, "\nhtml %q", node.Value.Bytes(source))
		case ast.InlineNode:
			expected.WriteString(formatInline(node, source, source))
			if link, ok := node.(*ast.Link); ok {
				destinations = append(destinations, link.Destination.Value(source))
			} else if image, ok := node.(*ast.Image); ok {
				destinations = append(destinations, image.Destination.Value(source))
			}
		}
		return node.Kind() != ast.KindImage && !isSplitTableHeader(node, source)
	})
	inlines := parseDocument(source, 0)
	for b := range inlines.iterateBlocks() {
		if b.kind == htmlBlock {
			fmt.Fprintf(&actual, "\nhtml %q", b.getContent())
		} else if b.kind != codeBlock {
			fmt.Fprint(&actual, "\nblock ", b.kind, " ")
			inlines.walkInlines(b, true, func(node ast.Node) bool {
				actual.WriteString(formatInline(node, b.source, source))
				return node.Kind() != ast.KindImage
			})
		}
	}
	if actual.String() != expected.String() {
		start := 0
		for start < min(actual.Len(), expected.Len()) && actual.String()[start] == expected.String()[start] {
			start++
		}
		t.Fatalf("%.200q: from byte %d, got %.200q, expected %.200q", source, start, actual.String()[start:], expected.String()[start:])
	}
	links := slices.Collect(Scan(append([]byte("\n"), source...)).Links.All()) // the empty line prevents front matter
	for _, destination := range destinations {
		if isLocal(destination) && !slices.ContainsFunc(links, func(link Link) bool { return link.Destination == destination }) {
			t.Fatalf("%.300q: Scan missed %q", source, destination)
		}
	}
	for _, link := range links {
		if link.Kind == MarkdownLink && !slices.Contains(destinations, link.Destination) {
			t.Fatalf("%.300q: Scan found %q, which is not a link", source, link.Destination)
		}
	}
	if len(links) > 0 && !MayLink(source) {
		t.Fatalf("%.300q: MayLink missed %+v", source, links)
	}
}

var randomTokens = []string{
	"\n", "\n", "\n", "\n", "\n\n", "\n\n", "a", "b ", "é", " ", "  ", "    ", "\t", "> ", "- ", "1. ", "# ", "===", "---", "```", "~~~", "`", "*", "_",
	"[", "]", "![", "(", ")", "[r]", "[s]", "[r]: r.md", "[R]: s.md", "[s]: https://x.test", "[x](x.md)", "[w](https://x.test)", "](y.md)", "[^1]", "[^1]: ",
	"\n[r]: t.md\n", "\n[s]: u.md\n", "\n## h\n", "#", "]: ", "[]", "][r]", "`c`", "{", ": ", "\n```\n", "\n```go\nc\n```\n", "\n- a", "\n2. a", "\n* a\n",
	"|", "|a|b|\n|-|-|\n", "<a href=h.md>", "<div>", "<h2>", "</h2>", "<!--", "-->", "<pre>", "\\", "&amp;", "'", `"`,
}

func TestRandomDocumentsAgreeWithGoldmark(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var source []byte
		for range 1 + random.IntN(30) {
			source = append(source, randomTokens[random.IntN(len(randomTokens))]...)
		}
		compareWithGoldmark(t, source)
	}
}

func TestLongBlocksAgreeWithGoldmark(t *testing.T) {
	for _, c := range []struct{ start, unit string }{
		{"", "> - # [a](a.md)\n"}, {"", "> a\n> =\n"}, {"", "*a [b][r]* `c` ![[d](d.md)](e.png) <!-- f\n"}, {"[", "[a](a.md) "}, {"", "[q]: q.md\n"},
		{"", "> a\n[b](b.md)\n"}, {"- [a](a.md)\n", "  b\nc\n"},
		{"a | b\n-|-\n", "`c | [d](d.md) `\n"}, {"> text\n> |a|\n> |-|\n", "> |[b]|[c](c.md)|\n"}, {"|a|b|\n|-|\n", "|`c|[d](d.md)`|\n"},
	} {
		compareWithGoldmark(t, []byte(c.start+strings.Repeat(c.unit, 2*maxTableLines+10)+"\n[r]: r.md"))
	}
	for _, end := range []string{"> ===", "> |-|\n> |[b](b.md)|"} {
		for lineCount := 2*keptLineCount - 1; lineCount <= 2*keptLineCount+1; lineCount++ {
			compareWithGoldmark(t, []byte(strings.Repeat("> a\n", lineCount)+end))
		}
	}
}
