package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/util"
)

// A plainLink is a destination that needs no decoding, as a range of the document.
type plainLink struct {
	Span
	isReference bool
}

// isInlineMarker is true for the bytes that may affect which text is a link.
var isInlineMarker = [256]bool{'`': true, '[': true, ']': true, '\\': true, '<': true, '$': true}

// readPlainLinks adds the links of the current block without goldmark, if its only markup that
// affects links is code spans and brackets that are not nested. Otherwise it adds none and returns false.
func (o *outliner) readPlainLinks() bool {
	const maxBlockBytes = 64 << 10 // bounds o.plainLinks
	text, labelStart := o.block.source, -1
	if len(text) > maxBlockBytes {
		return false
	}
	o.plainLinks = o.plainLinks[:0]
	for i := 0; i < len(text); i++ {
		if !isInlineMarker[text[i]] {
			continue
		}
		length := 0
		switch c := text[i]; {
		case c == '`':
			length = measureCodeSpan(text[i:])
		case c == '[' && labelStart < 0 && !bytes.HasPrefix(text[i:], []byte("[^")):
			length, labelStart = 1, i+1
		case c == ']' && labelStart < 0:
			length = 1
		case c == ']':
			length, labelStart = o.readPlainLinkEnd(text[labelStart:i], i), -1
		}
		if length == 0 {
			return false
		}
		i += length - 1
	}
	for _, link := range o.plainLinks {
		if written := o.doc.source[link.Start:link.End]; !startsWithURL(written) && (!link.isReference || o.references.markUsed(link.Start)) {
			destination := util.BytesToReadOnlyString(written)
			o.addLink(link.Start, destination, destination)
		}
	}
	return true
}

// measureCodeSpan returns the length of the code span that starts text, or 0 unless
// its delimiters are single backticks.
func measureCodeSpan(text []byte) int {
	length := len("``") + bytes.IndexByte(text[1:], '`')
	if length <= len("``") || length < len(text) && text[length] == '`' {
		return 0
	}
	return length
}

// readPlainLinkEnd reads the bracket at offset in the current block, which closes label, and the
// destination or reference after it. It returns their length, or 0 if they are not plain.
func (o *outliner) readPlainLinkEnd(label []byte, offset int) (length int) {
	const maxLabelBytes = 999
	rest := o.block.source[offset:]
	if bytes.HasPrefix(rest, []byte("](")) {
		end := len("](")
		for end < len(rest) && rest[end] > ' ' && !isInlineMarker[rest[end]] && rest[end] != '(' && rest[end] != ')' && rest[end] != '&' {
			end++
		}
		if end == len(rest) || rest[end] != ')' {
			return 0
		}
		start := o.block.start + offset
		return o.appendPlainLink(plainLink{Span: Span{start + len("]("), start + end}}, end+1)
	}
	if length = 1; bytes.HasPrefix(rest, []byte("][")) {
		reference, _, isClosed := bytes.Cut(rest[len("]["):], []byte{']'})
		if length = len("][]") + len(reference); !isClosed || bytes.ContainsAny(reference, `[\`) {
			return 0
		} else if len(reference) > 0 {
			label = reference
		}
	}
	if len(label) > maxLabelBytes || bytes.IndexByte(label, '\n') >= 0 {
		return 0
	}
	if destination, isDefined := o.inlines.definitions[util.ToLinkReference(label)]; isDefined {
		return o.appendPlainLink(plainLink{destination, true}, length)
	} else if length > 1 {
		return 0 // the second bracket may start another link
	}
	return length
}

// appendPlainLink returns length, or 0 if link's destination may need decoding.
func (o *outliner) appendPlainLink(link plainLink, length int) int {
	// The unmasked text is used, and the limit bounds the work for each use of a reference.
	const maxDestinationBytes = 500
	if written := o.doc.source[link.Start:link.End]; len(written) > maxDestinationBytes || !startsWithURL(written) && bytes.ContainsAny(written, "\\&\x00") {
		return 0
	}
	o.plainLinks = append(o.plainLinks, link)
	return length
}
