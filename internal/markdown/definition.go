package markdown

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// definitionReader moves the reference definitions at the start of a paragraph to the
// blockList. It passes a long run of them to goldmark in batches, because goldmark
// shifts all later lines after each definition.
type definitionReader struct{}

func (definitionReader) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	const batchLines = 256
	source := reader.Source()
	for end := batchLines; end < len(paragraph.Source()); end++ {
		lines := paragraph.Source()
		if line := lines[end].Bytes(source); line[0] != '[' || !bytes.Contains(line, []byte("]:")) {
			continue
		}
		batch := ast.NewParagraph()
		batch.SetSource(slices.Clone(lines[:end]))
		paragraph.Parent().InsertBefore(paragraph, batch)
		readDefinitions(batch, reader, pc)
		if batch.Parent() != nil { // prose began within the batch
			paragraph.SetSource(lines[end-len(batch.Source()):])
			batch.Parent().RemoveChild(batch)
			return
		}
		paragraph.SetSource(lines[end:])
		end = batchLines
	}
	if lines := paragraph.Source(); len(lines) > 0 && source[lines[0].Start] == '[' {
		readDefinitions(paragraph, reader, pc)
	}
}

func readDefinitions(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	pass, parent, before := getBlockPass(pc), paragraph.Parent(), paragraph.PreviousSibling()
	parser.LinkReferenceParagraphTransformer.Transform(paragraph, reader, definitionDiscarder{pc})
	node := parent.FirstChild()
	if before != nil {
		node = before.NextSibling()
	}
	for ; node != nil && node.Kind() == ast.KindLinkReferenceDefinition; node = node.NextSibling() {
		definition := node.(*ast.LinkReferenceDefinition)
		destination := definition.Destination.Index()
		pass.addDefinition(definition.Label.Bytes(pass.source), Span{destination.Start, destination.Stop})
		// The last node stays, because an empty list item is continued by other rules.
		if previous := node.PreviousSibling(); previous != nil && previous.Kind() == ast.KindLinkReferenceDefinition {
			parent.RemoveChild(previous)
		}
	}
}

func (p *blockPass) addDefinition(label []byte, destination Span) {
	key := util.ToLinkReference(label)
	if _, found := p.definitions[key]; !found || p.syntax&PythonMarkdown != 0 {
		p.definitions[key] = destination
	}
}

// A definitionDiscarder keeps goldmark from retaining 400 bytes for each definition.
type definitionDiscarder struct{ parser.Context }

func (definitionDiscarder) AddLinkDefinition(parser.LinkDefinition) {}
