package markdown

import (
	"bytes"
	"iter"
	"strings"

	"gitnova/internal/lazyregexp"
)

var (
	plainIDPattern      = lazyregexp.New(`\{#([^\s{}]+)\}[\s#]*$`)
	commentIDPattern    = lazyregexp.New(`(?:\{/\*|<!--)\s*#(\S+?)(?:\s[^<>{}]*?)?(?:\*/\}|-->)\s*$`)
	attributeEndPattern = lazyregexp.New(`\{:?\s*(?:[#.]|[\w-]+=)[^{}]*\}[\s#]*$`)
	emojiPattern        = lazyregexp.New(`:[a-z0-9_+-]+:`)
	blockIDPattern      = lazyregexp.New(`(?:^|[\s\]])(\^[A-Za-z0-9-]+)[\s|]*$`)
)

// addHeading adds the anchor of the heading with the source text line and the rendered text title.
func (o *outliner) addHeading(line []byte, title string) {
	d := o.dialect
	if d == (Dialect{}) {
		o.addAnchor(o.slugs.allocateSlug(title))
		return
	}
	if d.has(NoTitleIDs) && o.isLevelOneHeading() {
		o.slugs.allocateSlug(title)
		return
	} else if d.has(NeedsFrontMatter) && o.isUnderlinedWithoutBlankLine() {
		return
	}
	if o.headingAnchor = d.findExplicitID(line); o.headingAnchor != "" {
		o.addAnchor(o.headingAnchor)
		return
	}
	if d.has(SpacedHeadingIDs) && strings.Contains(title, "{") {
		title = attributeEndPattern().ReplaceAllString(title, "")
	}
	trimmed := strings.TrimSpace(title)
	o.headingAnchor = o.slugs.allocateSlug(trimmed)
	o.addAnchor(o.headingAnchor)
	// Plugins decide whether an :emoji: code or the space beside an element is part of the title.
	// Docusaurus and Jekyll replace the code only after they choose the id.
	if !d.has(MDX|NeedsFrontMatter) && strings.Count(title, ":") > 1 && emojiPattern().MatchString(title) {
		title = emojiPattern().ReplaceAllString(title, "")
		o.addAnchor(o.alternateSlugs.allocateSlug(strings.TrimSpace(title)))
	}
	if title != trimmed {
		o.addAnchor(d.Slugs.FormatSlug(title))
	}
	if d.Slugs == ObsidianSlugs && string(line) != title {
		o.addAnchor(d.Slugs.FormatSlug(string(line))) // a link may repeat the heading's markup
	}
}

// findExplicitID returns the id that replaces the slug of the heading line, or "".
func (d Dialect) findExplicitID(line []byte) string {
	if d.has(MDX) && bytes.ContainsAny(line, "{<") {
		if match := commentIDPattern().FindSubmatch(line); match != nil {
			return string(match[1])
		}
	}
	start := bytes.LastIndexByte(line, '{')
	if start < 0 || !d.has(HeadingIDs|SpacedHeadingIDs) {
		return ""
	} else if match := plainIDPattern().FindSubmatch(line[start:]); match != nil {
		return string(match[1])
	} else if d.has(SpacedHeadingIDs) {
		return findAttributeID(attributeEndPattern().Find(line[start:]))
	}
	return ""
}

// findAttributeID returns the id in an attribute list such as {: #id .class }, or "".
func findAttributeID(list []byte) string {
	if bytes.IndexByte(list, '#') < 0 && !bytes.Contains(list, []byte("id=")) {
		return ""
	}
	for field := range bytes.FieldsFuncSeq(list, func(r rune) bool { return r <= ' ' || r == '{' || r == '}' }) {
		field = bytes.TrimPrefix(field, []byte{':'})
		if id, found := bytes.CutPrefix(field, []byte{'#'}); found {
			return string(id)
		} else if id, found := bytes.CutPrefix(field, []byte("id=")); found {
			return string(bytes.Trim(id, `"'`))
		}
	}
	return ""
}

// addTab adds the anchors of a content tab, with and without that of the heading above it.
func (o *outliner) addTab(line []byte) {
	const maxHeadingAnchorBytes = 200 // bounds the copies of one heading's anchor
	_, label, _ := bytes.Cut(line, []byte{'"'})
	slug := Slug(strings.TrimSpace(emojiPattern().ReplaceAllString(string(label), "")))
	o.addAnchor(o.alternateSlugs.allocateUnique(slug))
	if len(o.headingAnchor) <= maxHeadingAnchorBytes {
		o.addAnchor(o.alternateSlugs.allocateUnique(o.headingAnchor + "-" + slug))
	}
}

// addLineAnchors adds the anchors that are not in the syntax tree. It also reads code,
// which can only make a fragment valid.
func (o *outliner) addLineAnchors(source []byte) {
	if o.dialect.has(AttributeLists) {
		for line := range iterateLinesWith(source, '}') {
			forEachRegion(line, "{", "}", func(list []byte) {
				if id := findAttributeID(list); id != "" && (list[1] == ':' || o.dialect.has(SpacedHeadingIDs)) {
					o.addAnchor(id)
				}
			})
		}
	}
	if o.dialect.has(WikiLinks) {
		for line := range iterateLinesWith(source, '^') {
			if match := blockIDPattern().FindSubmatch(line); match != nil {
				o.addAnchor(strings.ToLower(string(match[1])))
			}
		}
	}
	if o.dialect.has(DefinitionTermIDs) {
		o.addTermAnchors(source)
	}
}

func (o *outliner) addTermAnchors(source []byte) {
	var term []byte
	for line := range bytes.Lines(source) {
		switch content := bytes.TrimSpace(line); {
		case len(content) == 0:
		case !bytes.HasPrefix(content, []byte(": ")):
			term = content
		case term != nil:
			o.addAnchor(Slug(string(term)))
			o.addAnchor(o.slugs.allocateSlug(string(term)))
			term = nil
		}
	}
}

// iterateLinesWith yields each line of text that contains marker.
func iterateLinesWith(text []byte, marker byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := text; ; {
			index := bytes.IndexByte(rest, marker)
			if index < 0 {
				return
			}
			var line []byte
			if line, rest, _ = bytes.Cut(rest[1+bytes.LastIndexByte(rest[:index], '\n'):], []byte{'\n'}); !yield(line) {
				return
			}
		}
	}
}
