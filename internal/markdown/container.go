package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"gitnova/internal/lazyregexp"
)

// The block parsers in this file read indented Markdown that CommonMark would read as code.

const containerIndent = 4

// An indentedContainer continues over blank lines and lines indented by containerIndent.
type indentedContainer struct{}

func (indentedContainer) Close(ast.Node, text.Reader, parser.Context) {}
func (indentedContainer) CanInterruptParagraph() bool                 { return true }

func (indentedContainer) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	if line, _ := reader.PeekLine(); util.IsBlank(line) || skipIndent(reader) {
		return parser.Continue | parser.HasChildren
	}
	return parser.Close
}

func skipIndent(reader text.Reader) bool {
	line, _ := reader.PeekLine()
	position, padding := util.IndentPosition(line, reader.LineOffset(), containerIndent)
	if position >= 0 {
		reader.AdvanceAndSetPadding(position, padding)
	}
	return position >= 0
}

// admonitionParser reads Python-Markdown's !!! note, ??? note, === "Tab" and ": definition".
type admonitionParser struct{ indentedContainer }

var admonitionPattern = lazyregexp.New(`^(?:!!!|\?\?\?\+?|===[+!]*) +[^\s=]`)

func (admonitionParser) Trigger() []byte             { return []byte("!?=:") }
func (admonitionParser) CanAcceptIndentedLine() bool { return false }

func (admonitionParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, segment := reader.PeekLine()
	marker := line[max(0, pc.BlockOffset()):]
	switch {
	case exceedsMaxDepth(parent):
	case bytes.HasPrefix(marker, []byte(": ")):
		reader.Advance(len(line) - len(bytes.TrimLeft(marker[1:], " ")))
		return ast.NewBlockquote(), parser.HasChildren
	case admonitionPattern().Match(marker):
		container := ast.NewBlockquote()
		if marker[0] == '=' {
			container.AppendChild(newTabTitle(text.NewSegment(segment.Stop-len(marker), segment.Stop)))
		}
		reader.AdvanceToEOL()
		return container, parser.NoChildren
	}
	return nil, parser.NoChildren
}

// A tabTitle is the first child of a content tab. Its source is the tab's first line.
type tabTitle struct{ ast.Paragraph }

func newTabTitle(line text.Segment) *tabTitle {
	title := &tabTitle{}
	title.Init(title)
	title.AppendSource(line)
	return title
}

// indentationParser reads an indented block of MDX.
type indentationParser struct{ indentedContainer }

func (indentationParser) Trigger() []byte             { return nil }
func (indentationParser) CanAcceptIndentedLine() bool { return true }

func (indentationParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	content := util.TrimLeftSpace(line)
	continuesParagraph := ast.IsParagraph(pc.LastOpenedBlock().Node) && !bytes.HasPrefix(content, []byte("```")) && !bytes.HasPrefix(content, []byte("#"))
	if len(content) == 0 || continuesParagraph || exceedsMaxDepth(parent) || !skipIndent(reader) {
		return nil, parser.NoChildren
	}
	return ast.NewBlockquote(), parser.HasChildren
}

// markdownInHTML opens an HTML block only where the dialect does not parse Markdown inside it.
type markdownInHTML struct {
	parser.BlockParser
	syntax Syntax
}

var markdownAttributePattern = lazyregexp.New(`\smarkdown(?:[\s>]|=["']?(?:1|span|block))`)

func (m markdownInHTML) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = util.TrimLeftSpace(line)
	isVerbatim := slices.ContainsFunc([]string{"<!--", "<pre", "<script", "<style"}, func(start string) bool { return bytes.HasPrefix(line, []byte(start)) })
	if !isVerbatim && (m.syntax&MDX != 0 || m.syntax&InlineHTML != 0 && startsParagraph(line) || markdownAttributePattern().Match(line)) {
		return nil, parser.NoChildren
	}
	return m.BlockParser.Open(parent, reader, pc)
}

var inlineElements = strings.Fields("a abbr b br cite del em i img ins kbd mark q small span strong sub sup u")

// startsParagraph reports whether line starts with an inline element, or with the end
// tag of an element whose content was Markdown.
func startsParagraph(line []byte) bool {
	tag := bytes.TrimPrefix(line, []byte{'<'})
	return bytes.HasPrefix(tag, []byte{'/'}) || slices.Contains(inlineElements, string(tag[:max(0, bytes.IndexAny(tag, " \t\n/>"))]))
}
