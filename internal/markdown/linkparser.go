package markdown

import (
	"sort"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// linkParser runs goldmark's link parser with a linkContext and a labelReader. It also
// limits the open brackets to maxDepth, because goldmark visits all of them for each link.
type linkParser struct{ parser.InlineParser }

func (l linkParser) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	links := &parent.(*inlinePass).links
	links.reader = labelReader{block, parent.(*inlinePass).Source()}
	if block.Peek() != ']' {
		if links.openCount == maxDepth {
			return nil
		}
		node := l.InlineParser.Parse(parent, &links.reader, links)
		if node != nil {
			links.openCount++
		}
		return node
	}
	node := l.InlineParser.Parse(parent, &links.reader, links)
	links.openCount = max(0, links.openCount-1)
	destination := text.NewSingleLineValueFromIndex(text.NewIndex(links.found.Start, links.found.End), block.Decoder())
	if link, ok := node.(*ast.Link); ok && link.Reference != nil {
		link.Destination = destination
	} else if image, ok := node.(*ast.Image); ok && image.Reference != nil {
		image.Destination = destination
	}
	return node
}

func (l linkParser) CloseBlock(parent ast.Node, block text.Reader, _ parser.Context) {
	l.InlineParser.(parser.CloseBlocker).CloseBlock(parent, block, &parent.(*inlinePass).links)
}

// A linkContext holds the link parser's state, and resolves its references.
type linkContext struct {
	parser.Context
	definitions map[string]Span
	// found is the destination of the last label that was resolved.
	found Span
	// openCount is the number of unmatched opening brackets.
	openCount int
	values    []any
	reader    labelReader
}

func (c *linkContext) Get(key parser.ContextKey) any        { return c.values[key] }
func (c *linkContext) Set(key parser.ContextKey, value any) { c.values[key] = value }

// emptyDefinition stands for every definition, because goldmark copies a destination for each use.
var emptyDefinition = parser.NewLinkDefinition(nil, nil, nil)

func (c *linkContext) LinkDefinition(label string) (definition parser.LinkDefinition, found bool) {
	c.found, found = c.definitions[label]
	return emptyDefinition, found
}

// A labelReader finds a label's lines by binary search. Goldmark's own reader
// scans the whole paragraph for each label.
type labelReader struct {
	text.Reader
	lines []text.Segment
}

func (r *labelReader) ValueBetween(start, stop int) text.MultiLineValue {
	// maxLabelSpan is well above CommonMark's 999 characters, since a span includes container markers.
	const maxLabelSpan = 4096
	if stop-start > maxLabelSpan {
		return text.MultiLineValue{}
	}
	var label text.ValueBuilder
	label.Decoder(r.Decoder())
	for _, line := range r.lines[sort.Search(len(r.lines), func(i int) bool { return r.lines[i].Stop > start }):] {
		if line.Start >= stop {
			break
		}
		label.AddIndex(text.NewIndex(max(start, line.Start), min(stop, line.Stop)))
	}
	return label.BuildMultiLine()
}
