package markdown

import (
	"bytes"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/util"
)

// MayLink returns false only if Scan would find no Link in data. It inspects the
// bytes around each "]" and "=", which is much faster than parsing.
func MayLink(data []byte) bool {
	if bytes.IndexByte(data, 0) >= 0 {
		data = decodeSource(data) // UTF-16; a BOM or CRLF does not affect the search
	}
	return mayLinkInMarkdown(data) || mayLinkInHTML(data)
}

func mayLinkInMarkdown(text []byte) bool {
	counts, key := map[string]int{}, make([]byte, 0, 64)
	for label, after := range iterateBrackets(text) {
		if startsWithLocalDestination(after, '(') {
			return true
		} else if startsWithLocalDestination(after, ':') {
			key = appendLabelKey(key[:0], label)
			counts[string(key)] = 0
		}
	}
	if len(counts) == 0 {
		return false
	}
	for label := range iterateBrackets(text) {
		key = appendLabelKey(key[:0], label)
		if count, isDefined := counts[string(key)]; count > 0 {
			return true // the label occurs besides its definition
		} else if isDefined {
			counts[string(key)] = 1
		}
	}
	return false
}

// A referenceSet tracks which reference definitions with a local destination are still unused.
// It identifies a definition by the offset of its destination.
type referenceSet struct {
	// offsets maps an appendLabelKey to its definition, or to -1 if it has several.
	offsets map[string]int
	isUsed  map[int]bool
}

func newReferenceSet(blocks *blockList) referenceSet {
	s, buffer := referenceSet{make(map[string]int, min(len(blocks.definitions), 32)), map[int]bool{}}, make([]byte, 0, 64)
	for label, destination := range blocks.definitions {
		if !startsWithURL(blocks.source[destination.Start:destination.End]) {
			key := string(appendLabelKey(buffer, []byte(label[1+strings.LastIndexAny(label, "[]"):])))
			if _, found := s.offsets[key]; found {
				destination.Start = -1
			}
			s.offsets[key] = destination.Start
		}
	}
	return s
}

// markUsed reports whether this is the first use of the definition at offset.
func (s referenceSet) markUsed(offset int) bool {
	wasUsed := s.isUsed[offset]
	s.isUsed[offset] = true
	return !wasUsed
}

// mayAddLink returns false only if text has no local inline link, and names no unused definition.
func (s referenceSet) mayAddLink(text []byte) bool {
	buffer := make([]byte, 0, 64)
	for label, after := range iterateBrackets(text) {
		offset, isDefined := s.offsets[string(appendLabelKey(buffer, label))]
		if isDefined && !s.isUsed[offset] || startsWithLocalDestination(after, '(') {
			return true
		}
	}
	return false
}

// iterateBrackets yields, for each "]", the text since the previous bracket and the rest of text.
func iterateBrackets(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(label, after []byte) bool) {
		for rest := text; ; {
			before, after, found := bytes.Cut(rest, []byte{']'})
			if !found || !yield(before[bytes.LastIndexByte(before, '[')+1:], after) {
				return
			}
			rest = after
		}
	}
}

func startsWithLocalDestination(text []byte, opener byte) bool {
	return len(text) > 0 && text[0] == opener && !startsWithURL(text[1:])
}

// appendLabelKey appends the same key for any two labels that CommonMark matches,
// ignoring the block quote markers and white space in them.
func appendLabelKey(key, label []byte) []byte {
	for i, c := range label {
		switch {
		case c >= utf8.RuneSelf:
			return append(key, bytes.Map(dropLabelPadding, util.DoFullUnicodeCaseFolding(label[i:]))...)
		case 'A' <= c && c <= 'Z':
			key = append(key, c|0x20)
		case dropLabelPadding(rune(c)) >= 0:
			key = append(key, c)
		}
	}
	return key
}

func dropLabelPadding(r rune) rune {
	if r <= ' ' || r == '>' {
		return -1
	}
	return r
}

func mayLinkInHTML(text []byte) bool {
	for {
		before, after, found := bytes.Cut(text, []byte{'='})
		if !found {
			return false
		}
		text = after
		name := bytes.TrimRight(before, " \t\r\n\f>")
		hasSuffix := func(attribute string) bool {
			return bytes.EqualFold(name[max(0, len(name)-len(attribute)):], []byte(attribute))
		}
		value := after
		if len(value) > 0 && (value[0] == '"' || value[0] == '\'') {
			value = value[1:]
		}
		if hasSuffix("srcset") || (hasSuffix("href") || hasSuffix("src") || hasSuffix("poster")) && !startsWithURL(value) {
			return true
		}
	}
}

// startsWithURL reports whether text starts with an HTTP or HTTPS URL.
func startsWithURL(text []byte) bool {
	text = util.TrimLeftSpace(text)
	return bytes.HasPrefix(text, []byte("https:")) || bytes.HasPrefix(text, []byte("http:"))
}
