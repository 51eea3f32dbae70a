package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
)

// An Outline holds a file's links and anchors. It shares no memory with the file.
type Outline struct {
	Links LinkList
	// Anchors are the heading slugs, the explicit ids and the HTML id and name values.
	Anchors AnchorList
}

// Scan returns a file's outline as GitHub renders it.
func Scan(data []byte) Outline { return Dialect{}.Scan(data) }

// Scan returns a file's outline.
func (d Dialect) Scan(data []byte) Outline {
	if d.has(NeedsFrontMatter) && ReadPageFrontMatter(data) == "" {
		d = Dialect{Syntax: d.Syntax & Templates}
	}
	const bytesPerHeading = 600 // in a typical file
	doc := newDocument(data)
	o := &outliner{
		dialect: d, doc: doc, inlines: parseDocument(d.maskSource(doc.source), d.Syntax),
		slugs: newSlugger(d.Slugs, min(len(data), 64<<10)/bytesPerHeading), alternateSlugs: newSlugger(d.Slugs, 0),
	}
	o.references, o.numbersFootnotes = newReferenceSet(o.inlines.blockList), hasFootnoteInHeading(o.inlines.blockList)
	for o.block = range o.inlines.iterateBlocks() {
		o.readBlock()
	}
	if d != (Dialect{}) {
		o.addLineAnchors(doc.source)
	}
	if d.has(WikiLinks) {
		visitWikiLinks(data, o.links.add)
	}
	return Outline{Links: o.links.build(), Anchors: AnchorList(o.anchors.String())}
}

type outliner struct {
	dialect Dialect
	doc     *document
	inlines *inlinePass
	// block is the block being read, as it was parsed. source is its text before maskSource.
	block  block
	source []byte

	links      linkListBuilder
	anchors    strings.Builder
	references referenceSet
	// plainLinks is a buffer for readPlainLinks.
	plainLinks []plainLink
	// numbersFootnotes is the result of hasFootnoteInHeading.
	numbersFootnotes bool

	slugs, alternateSlugs slugger
	// headingAnchor is the anchor of the latest Markdown heading.
	headingAnchor string
	// htmlHeading is the text so far of an open h1 to h6 element, or nil.
	htmlHeading *strings.Builder
}

func (o *outliner) readBlock() {
	b := o.block
	o.source = o.doc.source[b.start : b.start+len(b.source)]
	switch b.kind {
	case codeBlock:
		return
	case tabBlock:
		if o.dialect.has(TabIDs) {
			o.addTab(bytes.TrimSuffix(o.source, []byte{'\n'}))
		}
		return
	case htmlBlock:
		b.source = o.source
		o.readHTML(b.getContent(), b.start)
		return
	case headingBlock:
		o.addHeading(o.getLastLine(), o.renderTitle())
	case paragraphBlock:
		if isDisplayMath(o.source) {
			return
		}
	case cellBlock:
	}
	switch {
	case o.htmlHeading != nil, containsHeadingTag(b.source):
		// Emphasis changes no link. It matters only in the text of an HTML heading.
		o.inlines.walkInlines(b, len(b.source) <= maxEmphasisBytes, o.readInline)
	case mayContainAttribute(b.source), o.references.mayAddLink(b.source), o.numbersFootnotes && bytes.Contains(b.source, []byte("[^")):
		if !o.readPlainLinks() {
			o.inlines.walkInlines(b, false, o.readInline)
		}
	}
}

func (o *outliner) readInline(node ast.Node) bool {
	if o.htmlHeading != nil {
		o.writeText(o.htmlHeading, node)
	}
	switch node := node.(type) {
	case *ast.Link:
		if node.Reference != nil || !isInInlineMath(o.doc.source, o.block.start+node.Pos(), o.block.start+node.Destination.Index().Stop) {
			o.addDestination(node.Destination, node.Reference != nil)
		}
	case *ast.Image:
		o.addDestination(node.Destination, node.Reference != nil)
		return false // the description is plain text
	case *ast.RawHTML:
		if lines := node.Value.Indices(); len(lines) > 0 {
			o.readHTML(node.Value.Bytes(o.source), o.block.start+lines[0].Start)
		}
	}
	return true
}

func (o *outliner) addDestination(destination text.SingleLineValue, isReference bool) {
	source, offset := o.source, o.block.start+destination.Index().Start
	if isReference {
		if source, offset = o.doc.source, destination.Index().Start; !o.references.markUsed(offset) {
			return
		}
	}
	o.addLink(offset, destination.Str(source), destination.Value(source))
}

// addLink adds the destination at offset in the document, if it is local.
func (o *outliner) addLink(offset int, written, destination string) {
	if isLocal(destination) {
		line, column := o.doc.getPosition(offset)
		o.links.add(Link{Line: line, Column: column, Written: written, Destination: destination})
	}
}

func (o *outliner) addAnchor(anchor string) {
	o.anchors.WriteString(anchor)
	o.anchors.WriteByte(0)
}
