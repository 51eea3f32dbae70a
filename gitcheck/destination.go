package gitcheck

import (
	"path"
	"slices"
	"strings"

	"gitnova/internal/git/snapshot"
	"gitnova/internal/lazyregexp"
	"gitnova/internal/markdown"
)

// maxURLPrefixBytes bounds the spellings that are tried for one site-absolute link.
const maxURLPrefixBytes = 200

var (
	// pathEscaper encodes the characters that would end a destination, in Markdown or in an HTML attribute.
	pathEscaper = strings.NewReplacer("%", "%25", " ", "%20", "#", "%23", "?", "%3F", "(", "%28", ")", "%29",
		`"`, "%22", "'", "%27", "<", "%3C", ">", "%3E", `\`, "%5C", "&", "%26", "|", "%7C", "\n", "%0A", "\r", "%0D", "\t", "%09",
		"\ufe0f", "%EF%B8%8F") // a variation selector is part of an anchor, but is invisible
	wikiLinkEscaper = strings.NewReplacer("#", " ", "|", " ", "[", " ", "]", " ", "\n", " ", "\r", " ")
)

func escapeDestination(kind markdown.LinkKind, text string) string {
	if kind == markdown.WikiLink {
		return wikiLinkEscaper.Replace(text)
	}
	return pathEscaper.Replace(text)
}

// A writtenDestination is the source text of a destination, in parts that concatenate to it.
type writtenDestination struct {
	// prefix is the start of a template tag, and suffix its end if the fragment is inside it.
	// infix is a query, or the end of the tag. fragment is empty or starts with #.
	prefix, name, infix, fragment, suffix string
}

var templatePrefixPattern = lazyregexp.New("^(?:.*\\{%-?\\s*(?:link|post_url)\\s+[\"']?|\\{\\{[<%]\\s*(?:rel)?ref\\s+(?:path=)?[\"`]?|(?:\\{\\{[^{}]*\\}\\})+/|\\{\\{\\s*[\"'])")

func parseDestination(link markdown.Link) (d writtenDestination) {
	nameTerminators, rest := "?#", link.Written
	if link.Kind == markdown.WikiLink {
		nameTerminators = "#"
	} else if strings.HasPrefix(rest, "{") {
		d.prefix = strings.TrimSuffix(templatePrefixPattern().FindString(rest), "/")
		rest = rest[len(d.prefix):]
	}
	cutBefore := func(terminators string) string {
		end := strings.IndexAny(rest+terminators, terminators)
		part := rest[:end]
		rest = rest[end:]
		return part
	}
	if !d.isInTag() {
		d.name, d.infix = cutBefore(nameTerminators), cutBefore("#")
		d.fragment = rest
		return d
	}
	closer := d.prefix[len(d.prefix)-1:] // a quote or white space
	d.name, d.infix, d.fragment = cutBefore(nameTerminators+closer), cutBefore("#"), cutBefore(closer)
	d.suffix = rest
	return d
}

// isInTag reports whether the name is an argument of a template tag.
func (d writtenDestination) isInTag() bool {
	return d.prefix != "" && !strings.HasSuffix(d.prefix, "}")
}

func (d writtenDestination) String() string {
	return d.prefix + d.name + d.infix + d.fragment + d.suffix
}

// formatDestination returns link's destination with a name for the tree path target, in
// the same style. It returns "" if the flavor of the file from resolves none of the usual
// spellings to target.
func (c linkChecker) formatDestination(from string, link markdown.Link, target string) string {
	written := parseDestination(link)
	flavor, expected := c.findFlavor(from), c.resolvePath(target).Path
	isLookedUpByName := link.Kind == markdown.WikiLink || strings.Contains(written.prefix, "post_url")
	for _, output := range listOutputNames(target, written.name, c.isDirectory(target)) {
		for _, spelling := range listSpellings(output, from, written.name, isLookedUpByName) {
			candidate := written
			if candidate.name = spelling; !written.isInTag() {
				candidate.name = escapeDestination(link.Kind, spelling)
			} else if strings.ContainsAny(spelling, "\"'`{}%#?\\\r\n") {
				continue // a tag has no escapes
			}
			destination := candidate.String()
			candidate.fragment = "" // with one, a directory resolves to its README
			link.Destination = candidate.String()
			if c.resolvesTo(flavor, from, link, expected) || c.resolvesTo(flavor, from, markdown.Link{Kind: link.Kind, Destination: destination}, expected) {
				return destination
			}
		}
	}
	return ""
}

func (c linkChecker) resolvesTo(flavor linkFlavor, from string, link markdown.Link, target string) bool {
	r := flavor.resolveLink(from, link)
	return r.reason == "" && r.page.Exists() && r.page.Path == target
}

// listOutputNames returns the names under which a site may serve the tree path target.
// Those that end like written come first.
func listOutputNames(target, written string, isDirectory bool) []string {
	if isDirectory && strings.HasSuffix(written, "/") {
		return []string{target + "/"}
	} else if isDirectory || !isPage(target) {
		return []string{target}
	}
	stem := trimExtension(target)
	urls := []string{stem, stem + "/", stem + ".html"}
	if base := strings.ToLower(path.Base(stem)); base == "index" || base == "_index" || base == "readme" {
		urls = append(urls, path.Dir(stem)+"/", path.Dir(stem)+"/index.html")
	}
	switch {
	case isPage(written):
		return append([]string{target}, urls...)
	case strings.HasSuffix(written, "/"):
		urls = slices.Concat(urls[min(3, len(urls)):], urls[1:2], urls)
	case strings.HasSuffix(written, ".html"):
		urls = append(urls[2:], urls[:2]...)
	}
	return append(urls, target)
}

// listSpellings returns the paths that may reach output from the file from, in the style of written.
func listSpellings(output, from, written string, isLookedUpByName bool) (spellings []string) {
	var suffixes []string // longest first
	for rest, found := output, true; found && rest != ""; _, rest, found = strings.Cut(rest, "/") {
		suffixes = append(suffixes, rest)
	}
	switch {
	case strings.HasPrefix(written, "/"):
		// A base path, a language or a version may precede the path, so each prefix of written is tried.
		for end := range min(len(written), maxURLPrefixBytes) {
			for _, suffix := range suffixes {
				if written[end] == '/' {
					spellings = append(spellings, written[:end+1]+suffix)
				}
			}
		}
		return spellings
	case isLookedUpByName && !strings.HasPrefix(written, "."):
		if !strings.Contains(written, "/") {
			slices.Reverse(suffixes)
		}
		return suffixes
	}
	trimmed := strings.TrimSuffix(output, "/")
	// A page's URL may be one level deeper than its source.
	for _, dir := range []string{snapshot.Parent(from), trimExtension(from)} {
		relative := getRelativePath(dir, trimmed) + output[len(trimmed):]
		if first, _, _ := strings.Cut(relative, "/"); first != ".." && (strings.HasPrefix(written, "./") || strings.Contains(first, ":")) {
			relative = "./" + relative
		}
		spellings = append(spellings, relative)
	}
	return append(spellings, suffixes...)
}
