package markdown

import (
	"bytes"
	"path"
	"strings"
)

// A Dialect is the Markdown of one renderer. The zero Dialect is GitHub's.
type Dialect struct {
	Slugs  SlugStyle
	Syntax Syntax
}

// Syntax is a set of extensions to GitHub's Markdown.
type Syntax uint16

// The syntax extensions.
const (
	HeadingIDs        Syntax = 1 << iota // {#id} after a heading
	SpacedHeadingIDs                     // { #id .class } after a heading
	AttributeLists                       // { #id } or {: #id } after any element
	PythonMarkdown                       // indented admonitions, tabs and definitions; the last reference definition wins
	TabIDs                               // each content tab has an anchor
	MDX                                  // no indented code, Markdown inside JSX, and {/* comments */}
	Templates                            // {{ }} and {% %} tags, which may be part of a destination
	InlineHTML                           // a line that starts with an inline HTML element starts a paragraph, not raw HTML
	SmartDashes                          // -- and --- become dashes, which a slug drops
	DefinitionTermIDs                    // each term of a definition list has an anchor
	WikiLinks                            // [[target]] links and ^block anchors
	NeedsFrontMatter                     // a file without front matter has no other extension than Templates
	NoTitleIDs                           // a level 1 heading has no anchor, but counts as a duplicate
)

func (d Dialect) has(syntax Syntax) bool { return d.Syntax&syntax != 0 }

// IsMDXFile reports whether name has the extension .mdx, ignoring case.
func IsMDXFile(name string) bool { return strings.EqualFold(path.Ext(name), ".mdx") }

// MayLink returns false only if d.Scan would find no Link in data.
func (d Dialect) MayLink(data []byte) bool {
	return MayLink(data) || d.has(WikiLinks) && bytes.Contains(decodeSource(data), []byte("[["))
}

// hiddenRegions are the template tags whose content is not Markdown.
var hiddenRegions = [][2]string{
	{"{% comment %}", "{% endcomment %}"}, {"{%- comment -%}", "{%- endcomment -%}"},
	{"{% highlight ", "{% endhighlight %}"}, {"{{< highlight ", "{{< /highlight >}}"},
}

// maskSource returns the text to parse instead of source. It has the same length and
// line breaks, so that positions in its syntax tree are positions in source.
func (d Dialect) maskSource(source []byte) []byte {
	if d.has(MDX) {
		source = unwrapMDXBlocks(source)
	}
	contains := func(text string) bool { return bytes.Contains(source, []byte(text)) }
	if mayMask := d.has(MDX) && contains("{/*") || d.has(Templates) && (contains("{{") || contains("{%")); !mayMask {
		return source
	}
	masked := bytes.Clone(source)
	if d.has(MDX) {
		eraseRegions(masked, "{/*", "*/}")
	}
	if d.has(Templates) {
		for _, region := range hiddenRegions {
			eraseRegions(masked, region[0], region[1])
		}
		for line := range iterateLinesWith(masked, '{') {
			maskTags(line, "{{", "}}")
			maskTags(line, "{%", "%}")
		}
	}
	return masked
}

// eraseRegions overwrites each delimited region with spaces. It keeps a region with an odd
// number of fences or a second opening delimiter, whose start is an example or has another end.
func eraseRegions(text []byte, open, closing string) {
	forEachRegion(text, open, closing, func(region []byte) {
		if bytes.Count(region, []byte("```"))%2 != 0 || bytes.Contains(region[1:], []byte(open)) {
			return
		}
		for i, c := range region {
			if c != '\n' {
				region[i] = ' '
			}
		}
	})
}

// maskTags turns each template tag into one word, which is valid in a destination.
func maskTags(line []byte, open, closing string) {
	forEachRegion(line, open, closing, func(tag []byte) {
		for i := len(open); i < len(tag)-len(closing); i++ {
			if strings.IndexByte(" \t()<>[]|\\", tag[i]) >= 0 {
				tag[i] = '.'
			}
		}
	})
}

// forEachRegion visits each span of text from open to the next closing, inclusive.
func forEachRegion(text []byte, open, closing string, visit func(region []byte)) {
	for {
		start := bytes.Index(text, []byte(open))
		if start < 0 {
			return
		}
		length := bytes.Index(text[start+len(open):], []byte(closing))
		if length < 0 {
			return
		}
		end := start + len(open) + length + len(closing)
		visit(text[start:end])
		text = text[end:]
	}
}
