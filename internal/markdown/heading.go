package markdown

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
)

// hasFootnoteInHeading returns false only if no anchor can contain the number of a
// footnote, which depends on all references above it.
func hasFootnoteInHeading(blocks *blockList) bool {
	if !bytes.Contains(blocks.source, []byte("[^")) {
		return false
	}
	for b := range blocks.iterateBlocks() {
		if b.kind == headingBlock && bytes.Contains(b.source, []byte("[^")) {
			return true
		}
	}
	return containsHeadingTag(blocks.source)
}

// maxEmphasisBytes is the length of a heading above which its emphasis markers are text,
// because goldmark retains 200 bytes for each marker until the block ends.
const maxEmphasisBytes = 64 << 10

// getLastLine returns the last line of the current heading's text, with any closing markers.
func (o *outliner) getLastLine() []byte {
	if len(o.source) == 0 {
		return nil
	}
	start := 0
	for run := range o.block.iterateRuns {
		start = run.Start + 1 + bytes.LastIndexByte(o.source[run.Start:run.Stop], '\n')
	}
	line, _, _ := bytes.Cut(o.doc.source[o.block.start+start:], []byte{'\n'})
	return line
}

// isLevelOneHeading reports whether the current heading has one # or is underlined with =.
func (o *outliner) isLevelOneHeading() bool {
	if before := bytes.TrimRight(o.doc.source[:o.block.start], " \t"); bytes.HasSuffix(before, []byte("#")) {
		return !bytes.HasSuffix(before, []byte("##"))
	}
	_, below, _ := bytes.Cut(o.doc.source[o.block.start+len(o.source):], []byte{'\n'})
	return len(o.source) > 0 && bytes.HasPrefix(bytes.TrimLeft(below, " \t>"), []byte("="))
}

// isUnderlinedWithoutBlankLine reports whether the current heading is underlined and is
// directly below a heading or a fence. Kramdown reads it as a paragraph.
func (o *outliner) isUnderlinedWithoutBlankLine() bool {
	above, startsLine := bytes.CutSuffix(o.doc.source[:o.block.start], []byte{'\n'})
	if !startsLine || len(o.source) == 0 {
		return false
	}
	line := above[1+bytes.LastIndexByte(above, '\n'):]
	return bytes.HasPrefix(line, []byte("#")) || bytes.HasPrefix(line, []byte(plainFence))
}

// renderTitle returns the rendered text of the current heading.
func (o *outliner) renderTitle() string {
	if title, isPlain := o.renderPlainTitle(); isPlain {
		return title
	}
	var title strings.Builder
	o.inlines.walkInlines(o.block, len(o.source) <= maxEmphasisBytes, func(inline ast.Node) bool { return o.writeText(&title, inline) })
	return title.String()
}

// renderPlainTitle renders a one-line heading whose only markup is code spans between single backticks.
func (o *outliner) renderPlainTitle() (title string, isPlain bool) {
	const maxPlainTitleBytes = 200 // bounds the concatenation
	isCode := false
	for part := range strings.SplitSeq(string(o.source), "`") {
		switch {
		case strings.ContainsAny(part, "\n\x00{"), !isCode && strings.ContainsAny(part, `\&*_[<`):
			return "", false
		case isCode && (part == "" || part[0] == ' '), len(title) > maxPlainTitleBytes:
			return "", false
		case isCode:
			title += part
		default:
			title += o.replaceDashes(part)
		}
		isCode = !isCode
	}
	return title, isCode && !bytes.Contains(o.source, []byte("``"))
}

var dashRemover = strings.NewReplacer("---", "", "--", "")

func (o *outliner) replaceDashes(text string) string {
	if o.dialect.has(SmartDashes) && strings.Contains(text, "--") {
		return dashRemover.Replace(text)
	}
	return text
}

// writeText writes the rendered text of inline, and reports whether its children are rendered.
func (o *outliner) writeText(title *strings.Builder, inline ast.Node) bool {
	switch inline := inline.(type) {
	case *ast.Text:
		if o.dialect.Slugs == VitePressSlugs { // VitePress slugifies an entity's name, not its character
			title.WriteString(inline.Value.Str(o.source))
		} else {
			title.WriteString(o.replaceDashes(inline.Value.Value(o.source)))
		}
	case *ast.CodeSpan:
		title.WriteString(inline.Value.Value(o.source))
	case *ast.AutoLink:
		title.WriteString(inline.Label.Value(o.source))
	case *gfm.FootnoteReference:
		title.WriteString(strconv.Itoa(inline.Index))
	case *ast.Image:
		return false
	}
	return true
}
