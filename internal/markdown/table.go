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
)

// Goldmark converts a closed paragraph to a table at once, with a node for each cell.
// This file bounds the number of those nodes.

// maxTableLines is the number of lines after which a table is split.
const maxTableLines = 1024

// tableSplitter continues a long table in a new paragraph, whose header is a copy of the delimiter row.
type tableSplitter struct{ parser.BlockParser }

func (tableSplitter) CanInterruptParagraph() bool { return true }

func (s tableSplitter) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	open, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph)
	if !ok || len(open.Source()) != maxTableLines || open.Parent() != parent {
		return nil, parser.NoChildren
	}
	delimiter, isTable := findDelimiterRow(open.Source(), reader.Source())
	if !isTable {
		return nil, parser.NoChildren
	}
	node, state := s.BlockParser.Open(parent, reader, pc)
	if next, ok := node.(*ast.Paragraph); ok {
		next.SetSource(append([]text.Segment{delimiter, delimiter}, next.Source()...))
	}
	return node, state
}

// isSplitTableHeader reports whether node is a header that tableSplitter added, or is equally empty.
func isSplitTableHeader(node ast.Node, source []byte) bool {
	if node.Kind() != gfm.KindTableHeader {
		return false
	}
	row, _, _ := bytes.Cut(source[node.Pos():], []byte{'\n'})
	return mayBeDelimiterRow(row)
}

func mayBeDelimiterRow(row []byte) bool {
	return !slices.ContainsFunc(row, func(c byte) bool { return c != '|' && c != '-' && c != ':' && c > ' ' })
}

var getTableParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser()))
})

// findDelimiterRow returns the delimiter row of the table in a paragraph's lines, if the table can be split.
func findDelimiterRow(lines []text.Segment, source []byte) (delimiter text.Segment, found bool) {
	const maxRowBytes = 16 << 10 // bounds the cost of each split
	index := slices.IndexFunc(lines[1:], func(line text.Segment) bool { return mayBeDelimiterRow(line.Bytes(source)) })
	if index < 0 || lines[index+1].Len() > maxRowBytes || source[lines[0].Start] == '[' || isSparseTable(lines, source) {
		return delimiter, false
	}
	// A leading pipe keeps each row from being parsed as another block.
	addPipe := func(row text.Segment) []byte {
		return append([]byte{'|'}, bytes.TrimPrefix(row.Bytes(source), []byte{'|'})...)
	}
	root := getTableParser().Parse(append(addPipe(lines[index]), addPipe(lines[index+1])...))
	return lines[index+1], root.FirstChild().Kind() == gfm.KindTable
}

// tableGuard parses a sparse table as a paragraph.
type tableGuard struct{}

func (tableGuard) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	if lines := paragraph.Source(); len(lines) > 2 && isSparseTable(lines, reader.Source()) {
		if lines[0] == lines[1] {
			lines = lines[2:] // added by tableSplitter
		}
		// goldmark runs no further transformers on a paragraph that was removed from the tree.
		prose := ast.NewParagraph()
		prose.SetSource(lines)
		paragraph.Parent().ReplaceChild(paragraph, prose)
	}
}

// isSparseTable reports whether nearly all cells are missing from lines.
func isSparseTable(lines []text.Segment, source []byte) bool {
	const maxMissingCells = 10_000
	columnCount, byteCount := 0, 0
	for _, line := range lines {
		if row := line.Bytes(source); mayBeDelimiterRow(row) {
			columnCount = max(columnCount, bytes.Count(row, []byte{'|'}))
		}
		byteCount += line.Len()
	}
	return columnCount*len(lines) > maxMissingCells+byteCount
}
