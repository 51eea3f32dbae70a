package markdown

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
)

// readHTML collects the links and anchors in the raw HTML fragment, which starts at offset.
func (o *outliner) readHTML(fragment []byte, offset int) {
	if o.htmlHeading == nil && !mayContainAttribute(fragment) && !containsHeadingTag(fragment) {
		return // avoids allocating a tokenizer
	}
	line := o.doc.getLineNumber(offset)
	tokens := html.NewTokenizer(bytes.NewReader(fragment))
	for position := 0; ; {
		kind := tokens.Next()
		// Slice fragment, because the tokenizer overwrites its own buffer while decoding.
		raw := fragment[position : position+len(tokens.Raw())]
		switch kind {
		case html.ErrorToken:
			return
		case html.StartTagToken, html.SelfClosingTagToken:
			o.readTag(tokens, raw, line, offset+position+len(raw))
		case html.EndTagToken:
			if name, _ := tokens.TagName(); isHeadingTag(string(name)) && o.htmlHeading != nil {
				o.addAnchor(o.slugs.allocateSlug(o.htmlHeading.String()))
				o.htmlHeading = nil
			}
		case html.TextToken:
			if o.htmlHeading != nil {
				o.htmlHeading.Write(tokens.Text())
			}
		}
		position += len(raw)
		line += bytes.Count(raw, []byte{'\n'})
	}
}

// mayContainAttribute returns false only if text has no HTML attribute with a value.
func mayContainAttribute(text []byte) bool {
	_, rest, _ := bytes.Cut(text, []byte{'<'})
	return bytes.IndexByte(rest, '=') >= 0 && bytes.IndexByte(rest, '>') >= 0
}

// containsHeadingTag reports whether text has the start of an h1 to h6 start tag.
func containsHeadingTag(text []byte) bool {
	for found := true; found; {
		if _, text, found = bytes.Cut(text, []byte{'<'}); len(text) >= 2 && isHeadingTag(string([]byte{text[0] | 0x20, text[1]})) {
			return true
		}
	}
	return false
}

// readTag reads the start tag raw, which starts on line and ends at or after endOffset.
func (o *outliner) readTag(tokens *html.Tokenizer, raw []byte, line, endOffset int) {
	name, more := tokens.TagName()
	tag := string(name)
	if isHeadingTag(tag) {
		o.htmlHeading = &strings.Builder{}
	}
	raw = raw[min(len(raw), 1+len(tag)):]
	for more {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		// Attributes are in source order, so each search starts after the previous value.
		start, end := findValue(raw, key)
		line += bytes.Count(raw[:start], []byte{'\n'})
		valueLine, valueOffset := line, endOffset-len(raw)+start
		line += bytes.Count(raw[start:end], []byte{'\n'})
		raw = raw[end:]
		if attribute := string(key); len(value) > 0 && (attribute == "id" || attribute == "name" && tag == "a") {
			o.addAnchor(string(value))
		}
		for _, destination := range listDestinations(tag, string(key), string(value)) {
			if destination = strings.TrimSpace(destination); isLocal(destination) {
				valueOffset = o.doc.findNearby(destination, valueOffset)
				link := Link{Line: valueLine, Kind: HTMLLink, Written: destination, Destination: destination}
				if foundLine, column := o.doc.getPosition(valueOffset); foundLine == valueLine {
					link.Column = column
				}
				o.links.add(link)
			}
		}
	}
}

// findNearby returns the offset of the first occurrence of text shortly after offset, or
// offset. Offsets in raw HTML are too low by the container markers that the parser removed.
func (d *document) findNearby(text string, offset int) int {
	const maxDistance = 256
	offset = min(offset, len(d.source))
	return offset + max(0, bytes.Index(d.source[offset:min(len(d.source), offset+maxDistance+len(text))], []byte(text)))
}

// findValue returns the byte range of the next attribute's value in raw, because the
// tokenizer reports no positions. The range is empty for an attribute without a value.
func findValue(raw, key []byte) (start, end int) {
	const space = " \t\n\f"
	rest := bytes.TrimLeft(raw, space+"/")
	rest = bytes.TrimLeft(rest[min(len(rest), len(key)):], space)
	rest, hasValue := bytes.CutPrefix(rest, []byte{'='})
	rest = bytes.TrimLeft(rest, space)
	start = len(raw) - len(rest)
	switch {
	case !hasValue || len(rest) == 0:
		return start, start
	case rest[0] == '"' || rest[0] == '\'':
		return start, start + 2 + bytes.IndexByte(rest[1:], rest[0])
	}
	return start, start + max(0, bytes.IndexAny(rest, space+">"))
}

// listDestinations returns the URLs in an attribute of a link or media element.
func listDestinations(tag, attribute, value string) []string {
	switch tag + " " + attribute {
	case "a href", "img src", "source src", "video src", "video poster", "audio src":
		return []string{value}
	case "img srcset", "source srcset":
		return parseSrcset(value)
	}
	return nil
}

// parseSrcset follows the HTML standard: a URL ends at white space and may contain
// commas; its descriptors end at a comma.
func parseSrcset(srcset string) (urls []string) {
	for {
		if srcset = strings.TrimLeft(srcset, ", \t\n"); srcset == "" {
			return urls
		}
		end := strings.IndexAny(srcset, " \t\n")
		if end < 0 {
			end = len(srcset)
		}
		url := srcset[:end]
		if srcset = srcset[end:]; !strings.HasSuffix(url, ",") {
			_, srcset, _ = strings.Cut(srcset, ",")
		}
		urls = append(urls, strings.TrimRight(url, ","))
	}
}

func isHeadingTag(tag string) bool {
	return len(tag) == 2 && tag[0] == 'h' && '1' <= tag[1] && tag[1] <= '6'
}
