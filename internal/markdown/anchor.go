package markdown

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Slug returns the anchor that GitHub generates for the first heading with the text title.
func Slug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case 'a' <= r && r <= 'z', r == '-', r == '_':
			return r
		case r == ' ':
			return '-'
		case r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r):
			return -1
		case unicode.In(r, unicode.L, unicode.Nd, unicode.M, unicode.Nl, unicode.Pc, unicode.Other_Alphabetic):
			return r
		}
		return -1
	}, toLowerFull(title))
}

// toLowerFull applies Unicode's full case mapping, in which only İ becomes two runes.
func toLowerFull(s string) string { return strings.ToLower(strings.ReplaceAll(s, "İ", "i\u0307")) }

// A SlugStyle is a renderer's algorithm for the anchor of a heading.
type SlugStyle uint8

// The slug styles.
const (
	GitHubSlugs SlugStyle = iota
	MkDocsSlugs
	MdBookSlugs
	VitePressSlugs
	// ObsidianSlugs are not URL fragments. They are equal for texts that Obsidian matches.
	ObsidianSlugs
	// VerbatimSlugs are the headings' texts.
	VerbatimSlugs
)

// FormatSlug returns the anchor of the first heading with the text title.
func (style SlugStyle) FormatSlug(title string) string {
	isAlphanumeric := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsNumber(r) || r > unicode.MaxASCII && unicode.Is(unicode.Other_Alphabetic, r)
	}
	switch style {
	case MkDocsSlugs:
		return formatMkDocsSlug(title)
	case MdBookSlugs:
		return strings.Map(func(r rune) rune {
			if unicode.IsSpace(r) {
				return '-'
			} else if isAlphanumeric(r) || r == '_' || r == '-' {
				return r
			}
			return -1
		}, toLowerFull(title))
	case VitePressSlugs:
		kept := filterRunes(norm.NFKD.String(title), func(r rune) bool { return r >= ' ' && (r < 0x300 || r > 0x36f) })
		slug := strings.Join(strings.FieldsFunc(kept, func(r rune) bool {
			return unicode.IsSpace(r) || r <= unicode.MaxASCII && !isAlphanumeric(r) || strings.ContainsRune("“”‘’", r)
		}), "-")
		if slug != "" && '0' <= slug[0] && slug[0] <= '9' {
			slug = "_" + slug
		}
		return toLowerFull(slug)
	case VerbatimSlugs:
		return title
	case ObsidianSlugs:
		return filterRunes(toLowerFull(norm.NFC.String(title)), isAlphanumeric)
	}
	return Slug(title)
}

// formatMkDocsSlug keeps ASCII word characters, and turns each run of hyphens and inner white space into a hyphen.
func formatMkDocsSlug(title string) string {
	slug, followsSpace := make([]byte, 0, 128), false
	for _, c := range []byte(norm.NFKD.String(title)) {
		if 'A' <= c && c <= 'Z' {
			c |= 0x20
		}
		isWord := 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_'
		if (c == '-' || isWord && followsSpace) && !bytes.HasSuffix(slug, []byte{'-'}) {
			slug = append(slug, '-')
		}
		if isWord {
			slug, followsSpace = append(slug, c), false
		} else if c == ' ' || '\t' <= c && c <= '\r' {
			followsSpace = len(slug) > 0
		}
	}
	return string(slug)
}

func filterRunes(text string, keep func(rune) bool) string {
	return strings.Map(func(r rune) rune {
		if keep(r) {
			return r
		}
		return -1
	}, text)
}

// A slugger adds numeric suffixes to repeated headings.
type slugger struct {
	style     SlugStyle
	separator string
	// lastSuffixes maps a slug to its highest suffix. All lower suffixes are taken, so they need no entries.
	lastSuffixes map[string]int
}

func newSlugger(style SlugStyle, capacity int) slugger {
	s := slugger{style: style, separator: "-", lastSuffixes: make(map[string]int, capacity)}
	if style == MkDocsSlugs {
		s.separator = "_"
	}
	return s
}

func (s slugger) allocateSlug(title string) string {
	return s.allocateUnique(s.style.FormatSlug(title))
}

func (s slugger) allocateUnique(base string) string {
	slug, suffix := base, s.lastSuffixes[base]
	for s.isTaken(slug) {
		suffix++
		slug = base + s.separator + strconv.Itoa(suffix)
	}
	s.lastSuffixes[base] = suffix
	return slug
}

func (s slugger) isTaken(slug string) bool {
	if _, found := s.lastSuffixes[slug]; found || slug == "" && s.style == MkDocsSlugs {
		return true
	}
	base, digits, found := strings.CutLast(slug, s.separator)
	if !found || digits == "" || digits[0] < '1' || digits[0] > '9' {
		return false
	}
	suffix, err := strconv.Atoi(digits)
	return err == nil && suffix <= s.lastSuffixes[base]
}

// ResolvesFragment reports whether fragment resolves in a rendered file whose anchors
// hasAnchor accepts. GitHub prefixes each anchor with "user-content-" and also tries
// the fragment in lower case. Browsers resolve "top" to the top of the page.
func ResolvesFragment(fragment string, hasAnchor func(anchor string) bool) bool {
	if fragment == "" || hasAnchor(fragment) {
		return true
	}
	fragment = strings.TrimPrefix(fragment, "user-content-")
	// Descriptions of GitHub's algorithm differ on whether it keeps a zero-width joiner.
	folded := strings.ReplaceAll(toLowerFull(fragment), "\u200d", "")
	return hasAnchor(fragment) || hasAnchor(folded) || folded == "top"
}
