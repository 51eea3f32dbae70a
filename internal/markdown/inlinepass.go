package markdown

import (
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// An inlinePass parses the inline content of a document's blocks, one block at a time.
// It is also the node to which goldmark appends that content, so that it can visit and
// release the nodes of a long block before the block ends.
type inlinePass struct {
	ast.Paragraph
	*blockList
	context parser.Context
	options []parser.ParseOption
	links   linkContext
	// enter visits the nodes of the current block.
	enter func(ast.Node) bool
	// nodeCount is the number of nodes appended since the link parser's state was reset.
	nodeCount int
}

var inlinePassKey = parser.NewContextKey()

// parseDocument runs the block pass on source, and returns the inline pass for its blocks.
func parseDocument(source []byte, syntax Syntax) *inlinePass {
	p := &inlinePass{}
	p.Init(p)
	p.blockList, p.context = parseBlocks(source, syntax)
	p.options = []parser.ParseOption{parser.WithContext(p.context)}
	p.links = linkContext{Context: p.context, definitions: p.definitions, values: make([]any, parser.ContextKeyMax+1)}
	return p
}

var (
	getLinkParser     = sync.OnceValue(func() parser.Parser { return newInlineParser() })
	getEmphasisParser = sync.OnceValue(func() parser.Parser { return newInlineParser(util.Prioritized(parser.NewEmphasisParser(), 500)) })
)

func newInlineParser(extra ...util.PrioritizedValue[parser.InlineParser]) parser.Parser {
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(util.Prioritized[parser.BlockParser](blockInjector{}, 0)),
		parser.WithInlineParsers(append(extra,
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized[parser.InlineParser](linkParser{parser.NewLinkParser()}, 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewRawHTMLParser(), 400),
		)...),
		parser.WithExtensions(extension.NewFootnoteParser()),
	)
}

// walkInlines calls enter on each inline node of b, in order, and descends where it returns
// true. Positions are relative to b.source, except that the destination of a reference link
// is relative to the document. Without parsesEmphasis, emphasis markers are text.
func (p *inlinePass) walkInlines(b block, parsesEmphasis bool, enter func(ast.Node) bool) {
	// Goldmark's parsers cache positions in the context, which are invalid in another source.
	for key := range parser.ContextKeyMax + 1 {
		if _, isFootnotes := p.context.Get(key).(extension.Footnotes); !isFootnotes {
			p.context.Set(key, nil)
		}
	}
	p.context.Set(inlinePassKey, p)
	p.enter, p.links.openCount = enter, 0
	p.SetSource(b.appendLines(p.Source()[:0]))
	if parsesEmphasis {
		getEmphasisParser().Parse(b.source, p.options...)
	} else {
		getLinkParser().Parse(b.source, p.options...)
	}
	p.flushChildren()
}

// AppendChild first flushes the existing children, if there are many and no open
// bracket or emphasis marker can change them.
func (p *inlinePass) AppendChild(node ast.Node) {
	const maxNodes = 256
	if p.nodeCount++; p.nodeCount > maxNodes && p.links.openCount == 0 && p.context.LastDelimiter() == nil {
		p.flushChildren()
		clear(p.links.values) // goldmark allocates brackets from an array that keeps doubling
		p.nodeCount = 0
	}
	p.Paragraph.AppendChild(node)
}

func (p *inlinePass) flushChildren() {
	walk(p, p.enter)
	p.RemoveChildren()
}

// blockInjector opens the inlinePass as the only block of the source.
type blockInjector struct{ triggerOnAnyByte }

func (blockInjector) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	seekLine(reader, len(reader.Source()))
	return pc.Get(inlinePassKey).(*inlinePass), parser.NoChildren
}

func (blockInjector) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Close
}

func (blockInjector) Close(ast.Node, text.Reader, parser.Context) {}

// walk calls enter on each node below top, in document order, and descends
// where it returns true. It does not recurse, since emphasis nests without limit.
func walk(top ast.Node, enter func(ast.Node) bool) {
	for node := top.FirstChild(); node != nil; {
		if enter(node) && node.HasChildren() {
			node = node.FirstChild()
			continue
		}
		for node.NextSibling() == nil {
			if node = node.Parent(); node == top {
				return
			}
		}
		node = node.NextSibling()
	}
}
