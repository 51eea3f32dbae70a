package markdown

import (
	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
)

// maxDepth limits open brackets and nested blocks. A marker beyond the limit is
// parsed as text, and the links after it are still found.
const maxDepth = 100

// depthGuard opens a paragraph instead of a container that would exceed maxDepth,
// because each open container costs time on every later line.
type depthGuard struct{ parser.BlockParser }

func (depthGuard) Trigger() []byte             { return []byte(">-+*0123456789[") }
func (depthGuard) CanInterruptParagraph() bool { return true }

func (g depthGuard) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) <= maxDepth || parent.Kind() == ast.KindList || !exceedsMaxDepth(parent) {
		return nil, parser.NoChildren
	}
	return g.BlockParser.Open(parent, reader, pc)
}

func exceedsMaxDepth(parent ast.Node) bool {
	depth := 0
	for node := parent.Parent(); node != nil; node = node.Parent() {
		depth++
	}
	return depth > maxDepth
}
