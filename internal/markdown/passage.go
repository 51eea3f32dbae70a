package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"golang.org/x/net/html"
)

// A Passage is a unit of prose that sentences do not cross: a paragraph, a heading,
// a table cell or a front matter value.
type Passage struct {
	// Line is where Text starts. Text has no markup, and keeps the file's line
	// breaks, so each word's line can be counted.
	Line int
	Text string
	// Code and Italic are the spans of Text with that markup, sorted and non-overlapping.
	Code, Italic []Span
}

// A PassageReader finds the prose in files. It is safe for concurrent use.
type PassageReader struct {
	filter func(source []byte) bool
}

// NewPassageReader returns a reader that skips parsing each file and paragraph for
// whose source filter returns false.
func NewPassageReader(filter func(source []byte) bool) *PassageReader {
	return &PassageReader{filter: filter}
}

// Read calls visit for each passage of the raw file content data, in order. It skips
// code blocks. It includes the text of HTML blocks and comments, because a program
// that loads the file reads them.
func (r *PassageReader) Read(data []byte, visit func(Passage)) {
	source := decodeSource(data)
	if !r.filter(source) {
		return
	}
	block, _ := cutFrontMatter(source)
	visitFrontMatter(block, visit)
	r.readBlocks(newDocument(source), true, visit)
}

func (r *PassageReader) readBlocks(doc *document, intoHTML bool, visit func(Passage)) {
	inlines := parseDocument(doc.source, 0)
	for b := range inlines.iterateBlocks() {
		switch {
		case b.kind == htmlBlock && intoHTML:
			r.readHTMLText(b.getContent(), doc.getLineNumber(b.start), visit)
		case b.kind == headingBlock, b.kind == cellBlock, b.kind == paragraphBlock && r.filter(b.source):
			writer := passageWriter{doc: doc, block: b}
			inlines.walkInlines(b, true, writer.enter)
			if writer.passage.Text = string(writer.text); writer.passage.Text != "" {
				visit(writer.passage)
			}
		}
	}
}

var (
	inlineTags = strings.Fields("a abbr b em i mark small span strong sub sup u")
	codeTags   = strings.Fields("code pre script style")
)

// readHTMLText parses the text between block-level tags as Markdown, because authors
// commonly write Markdown there.
func (r *PassageReader) readHTMLText(fragment []byte, line int, visit func(Passage)) {
	var run []byte
	runLine, inCode := line, ""
	flush := func() {
		if r.filter(run) {
			r.readBlocks(&document{source: Dedent(run), firstLine: runLine}, false, visit)
		}
		run, runLine = run[:0], line
	}
	defer flush()
	for tokens := html.NewTokenizer(bytes.NewReader(fragment)); ; {
		kind := tokens.Next()
		breaks := bytes.Count(tokens.Raw(), []byte{'\n'})
		switch kind {
		case html.ErrorToken:
			return
		case html.CommentToken:
			flush()
			run = append(run, tokens.Text()...)
		case html.TextToken:
			if inCode == "" {
				run = append(run, tokens.Raw()...)
			}
		}
		line += breaks
		if kind == html.TextToken {
			continue
		}
		name, _ := tokens.TagName()
		if tag := string(name); kind == html.StartTagToken && inCode == "" && slices.Contains(codeTags, tag) {
			inCode = tag
		} else if tag == inCode {
			inCode = ""
		}
		if breaks > 0 || !slices.Contains(inlineTags, string(name)) {
			flush()
		}
	}
}

// Dedent removes every line's indent, so that none is read as a code block.
func Dedent(source []byte) []byte {
	flat := make([]byte, 0, len(source))
	for line := range bytes.Lines(source) {
		flat = append(flat, bytes.TrimLeft(line, " \t")...)
	}
	return flat
}

// visitFrontMatter visits each value and list item, with its wrapped lines.
func visitFrontMatter(block []byte, visit func(Passage)) {
	var value strings.Builder
	first, number := 0, 1
	flush := func() {
		if prose := parseScalar(strings.TrimLeft(value.String(), " >|")); prose != "" {
			skipped, _, _ := strings.Cut(value.String(), prose)
			visit(Passage{Line: first + strings.Count(skipped, "\n"), Text: prose})
		}
		value.Reset()
	}
	for line := range strings.Lines(string(block)) {
		number++
		line, starts := strings.CutPrefix(strings.TrimLeft(line, " \t"), "- ")
		if key, rest, ok := strings.Cut(line, ":"); ok && !strings.Contains(key, " ") {
			line, starts = rest, true
		}
		if starts || first == 0 {
			flush()
			first = number
		}
		value.WriteString(line)
	}
	flush()
}

// A passageWriter turns the inline nodes of one block into a passage.
type passageWriter struct {
	doc     *document
	block   block
	passage Passage
	text    []byte
	// line is the file's line number at the end of text.
	line     int
	inItalic bool
}

func (w *passageWriter) enter(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.Text:
		w.moveTo(node)
		w.text = append(w.text, strings.ReplaceAll(node.Value.Value(w.block.source), "\n", " ")...)
	case *ast.CodeSpan:
		w.writeCode(node, node.Value.Value(w.block.source))
	case *ast.AutoLink:
		w.writeCode(node, node.Label.Value(w.block.source))
	case *ast.RawHTML:
		w.writeHTML(node)
	case *ast.Emphasis:
		if w.inItalic {
			return true
		}
		w.moveTo(node)
		start := len(w.text)
		w.inItalic = true
		walk(node, w.enter)
		w.inItalic = false
		w.passage.Italic = append(w.passage.Italic, Span{start, len(w.text)})
		return false
	}
	return true
}

func (w *passageWriter) writeCode(node ast.Node, code string) {
	w.moveTo(node)
	start := len(w.text)
	w.text = append(w.text, strings.ReplaceAll(code, "\n", " ")...)
	w.passage.Code = append(w.passage.Code, Span{start, len(w.text)})
}

// writeHTML writes a comment's text, or a space for a <br>.
func (w *passageWriter) writeHTML(node *ast.RawHTML) {
	raw := node.Value.Value(w.block.source)
	if comment, ok := strings.CutPrefix(raw, "<!--"); ok {
		w.moveTo(node)
		w.text = append(w.text, " "+strings.TrimSuffix(comment, "-->")+" "...)
		w.line += strings.Count(comment, "\n")
	} else if strings.HasPrefix(strings.ToLower(raw), "<br") {
		w.text = append(w.text, ' ')
	}
}

// moveTo writes the line breaks that come before node.
func (w *passageWriter) moveTo(node ast.Node) {
	line := w.doc.getLineNumber(w.block.start + max(node.Pos(), 0))
	if w.passage.Line == 0 {
		w.passage.Line, w.line = line, line
	}
	for ; w.line < line; w.line++ {
		w.text = append(w.text, '\n')
	}
}
