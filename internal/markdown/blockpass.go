package markdown

import (
	"bytes"
	"slices"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"gitnova/internal/varint"
)

// blockSyntax is the part of a Syntax that selects block parsers.
const blockSyntax = PythonMarkdown | MDX | AttributeLists | InlineHTML

// blockParsers maps a Syntax to its parser.Parser.
var blockParsers sync.Map

var blockPassKey = parser.NewContextKey()

// A blockPass moves each closed block from goldmark's tree to a blockList.
type blockPass struct {
	blockList
	syntax Syntax
	// lines is a buffer for readPlainParagraph.
	lines []text.Segment
}

// parseBlocks returns the leaf blocks and reference definitions of source, and a context that holds its footnotes.
func parseBlocks(source []byte, syntax Syntax) (*blockList, parser.Context) {
	stored, found := blockParsers.Load(syntax & blockSyntax)
	if !found {
		stored, _ = blockParsers.LoadOrStore(syntax&blockSyntax, newBlockParser(syntax&blockSyntax))
	}
	pass := &blockPass{syntax: syntax, source: source, encoded: make([]byte, 0, len(source)/32), definitions: map[string]Span{}, removedLines: map[int][]byte{}}
	context := parser.NewContext()
	context.Set(blockPassKey, pass)
	stored.(parser.Parser).Parse(source, parser.WithContext(context))
	return &pass.blockList, context
}

func getBlockPass(pc parser.Context) *blockPass { return pc.Get(blockPassKey).(*blockPass) }

// newBlockParser returns goldmark's block parsers with their default priorities, and our own.
func newBlockParser(syntax Syntax) parser.Parser {
	htmlBlocks := parser.NewHTMLBlockParser()
	if syntax != 0 {
		htmlBlocks = markdownInHTML{htmlBlocks, syntax}
	}
	parsers := []util.PrioritizedValue[parser.BlockParser]{
		util.Prioritized[parser.BlockParser](rootContainer{}, -1),
		util.Prioritized[parser.BlockParser](depthGuard{parser.NewParagraphParser()}, 0),
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(htmlBlocks, 900),
		util.Prioritized[parser.BlockParser](tableSplitter{parser.NewParagraphParser()}, 999),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	}
	if syntax&PythonMarkdown != 0 {
		parsers = append(parsers, util.Prioritized[parser.BlockParser](admonitionParser{}, 50))
	}
	if syntax&MDX != 0 {
		parsers = append(parsers, util.Prioritized[parser.BlockParser](indentationParser{}, 450))
	}
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(parsers...),
		parser.WithParagraphTransformers(
			util.Prioritized[parser.ParagraphTransformer](definitionReader{}, 100),
			util.Prioritized[parser.ParagraphTransformer](tableGuard{}, 150),
		),
		parser.WithExtensions(extension.NewTableParser(), extension.NewFootnoteParser()),
	)
}

// triggerOnAnyByte is embedded in a block parser that must run before all others.
type triggerOnAnyByte struct{}

func (triggerOnAnyByte) CanInterruptParagraph() bool { return false }
func (triggerOnAnyByte) CanAcceptIndentedLine() bool { return true }

func (triggerOnAnyByte) Trigger() []byte {
	all := make([]byte, 256)
	for i := range all {
		all[i] = byte(i)
	}
	return all
}

// rootContainer opens one block around the whole document, so that goldmark calls
// Continue before each line, and Close at the end.
type rootContainer struct{ triggerOnAnyByte }

func (rootContainer) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if parent.Parent() != nil {
		return nil, parser.NoChildren
	}
	getBlockPass(pc).readPlainBlocks(reader)
	return ast.NewBlockquote(), parser.HasChildren
}

func (rootContainer) Continue(root ast.Node, reader text.Reader, pc parser.Context) parser.State {
	pass, opened := getBlockPass(pc), pc.OpenedBlocks()
	leaf := opened[len(opened)-1].Node
	if heading, ok := leaf.(*ast.Heading); ok && heading.HeadingKind == ast.HeadingKindSetext {
		// It takes the lines of the paragraph above it when it is closed, so that must stay.
		return parser.Continue | parser.HasChildren
	}
	pass.moveClosedBlocks(opened)
	if code, ok := leaf.(*ast.CodeBlock); ok {
		pass.moveCode(code)
		if len(opened) == 2 && code.CodeBlockKind == ast.CodeBlockKindFenced {
			pass.skipToFence(reader, pass.source[code.Pos()])
		}
	} else if leaf == root {
		pass.moveChildren(root, nil)
		pass.readPlainBlocks(reader)
	} else if paragraph, ok := leaf.(*ast.Paragraph); ok {
		pass.continueParagraph(reader, paragraph)
	}
	return parser.Continue | parser.HasChildren
}

func (rootContainer) Close(root ast.Node, _ text.Reader, pc parser.Context) {
	getBlockPass(pc).moveChildren(root, nil)
}

// moveClosedBlocks leaves each open container its last child, which goldmark needs to continue a list.
func (p *blockPass) moveClosedBlocks(opened []parser.Block) {
	for _, container := range opened {
		p.moveChildren(container.Node, container.Node.LastChild())
	}
}

// moveChildren moves the children of parent that precede end, or all if end is nil.
func (p *blockPass) moveChildren(parent, end ast.Node) {
	for child := parent.FirstChild(); child != end; child = parent.FirstChild() {
		p.addSubtree(child)
		parent.RemoveChild(child)
	}
}

func (p *blockPass) addSubtree(node ast.Node) {
	switch node := node.(type) {
	case *ast.Paragraph:
		p.add(paragraphBlock, node.Source()...)
	case *ast.Heading:
		if len(node.Source()) == 0 {
			node.AppendSource(text.NewSegment(node.Pos(), node.Pos()))
		}
		p.add(headingBlock, node.Source()...)
	case *gfm.TableCell:
		p.add(cellBlock, node.Source()...)
	case *ast.HTMLBlock:
		p.add(htmlBlock, node.Value.Segments()...)
	case *tabTitle:
		p.add(tabBlock, node.Source()...)
	case *ast.CodeBlock:
		p.moveCode(node)
	default:
		if !isSplitTableHeader(node, p.source) {
			p.moveChildren(node, nil)
		}
	}
}

// compactParagraph moves the middle lines of a long, open paragraph to p.removedLines, because
// goldmark keeps 32 bytes for each. It leaves a paragraph that may have definitions or a table.
func (p *blockPass) compactParagraph(paragraph *ast.Paragraph) {
	lines := paragraph.Source()
	if len(lines) != 2*keptLineCount {
		return
	}
	// The last two lines stay: they may become the end of the paragraph and the header of a table.
	kept, end := p.source[lines[0].Start:lines[keptLineCount].Start], len(lines)-2
	if kept[0] == '[' && bytes.Contains(kept, []byte("]:")) ||
		slices.ContainsFunc(lines, func(line text.Segment) bool { return mayBeDelimiterRow(line.Bytes(p.source)) }) {
		return
	}
	removed := p.removedLines[lines[0].Start]
	for _, line := range lines[keptLineCount:end] {
		removed = varint.AppendInts(removed, line.Start, line.Len())
	}
	p.removedLines[lines[0].Start] = removed
	paragraph.SetSource(append(lines[:keptLineCount], lines[end:]...))
}

func (p *blockPass) moveCode(code *ast.CodeBlock) {
	if lines := code.Value.Segments(); len(lines) > 0 {
		p.add(codeBlock, text.NewSegment(lines[0].Start, lines[len(lines)-1].Stop))
		code.Value.Truncate(0)
	}
}
