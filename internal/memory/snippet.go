package memory

import (
	"bytes"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"gitnova/internal/ranking"
)

// The roles of a byte in stripMarkup.
const (
	roleOther = iota
	roleWord
	roleSpace
	roleMarkup
)

var byteRoles = func() (roles [256]uint8) {
	for b := range roles {
		switch {
		case strings.ContainsRune("*_`>#|[]()", rune(b)):
			roles[b] = roleMarkup
		case b >= utf8.RuneSelf, unicode.IsLetter(rune(b)), unicode.IsDigit(rune(b)):
			roles[b] = roleWord
		case unicode.IsSpace(rune(b)):
			roles[b] = roleSpace
		}
	}
	return roles
}()

// stripMarkup returns text with single spaces and
// without markup characters. Markup between two words becomes a space.
func stripMarkup(text []byte) []byte {
	out := make([]byte, len(text))
	n, last := 0, uint8(roleSpace)
	for i, b := range text {
		role := byteRoles[b]
		if role < roleSpace || b == ' ' && last != roleSpace {
			out[n], last = b, role
			n++
		} else if role == roleSpace && last != roleSpace || last == roleWord && i+1 < len(text) && byteRoles[text[i+1]] == roleWord {
			out[n], last = ' ', roleSpace
			n++
		}
	}
	return bytes.TrimSuffix(out[:n], []byte(" "))
}

// FormatSnippet returns the start of paragraph for display: in lower case, without
// markup, with its accents, and truncated to limit bytes plus an ellipsis.
func FormatSnippet(paragraph []byte, limit int) string {
	// A paragraph can be as large as its file, so convert only the prefix that is needed.
	for size := 4 * limit; ; size *= 2 {
		start := paragraph[:min(size, len(paragraph))]
		text := stripMarkup(norm.NFC.Bytes(bytes.Map(toLowerOrSpace, start)))
		if len(start) < len(paragraph) && len(text) < 2*limit {
			continue
		}
		if len(text) <= limit {
			return string(text)
		}
		for !utf8.RuneStart(text[limit]) {
			limit--
		}
		return string(text[:limit]) + "…"
	}
}

// FormatSnippet is like the function FormatSnippet, but returns the part of the hit's
// paragraph that has the most words of the query.
func (h Hit) FormatSnippet(limit int) string {
	analyzer := analyzerPool.Get().(*ranking.Analyzer)
	defer analyzerPool.Put(analyzer)
	if start := analyzer.FindExcerptStart(h.query, h.Text, limit); start > 0 {
		return "…" + FormatSnippet(h.Text[start:], limit)
	}
	return FormatSnippet(h.Text, limit)
}

var analyzerPool = sync.Pool{New: func() any { return new(ranking.Analyzer) }}

func toLowerOrSpace(r rune) rune {
	if unicode.IsSpace(r) {
		return ' '
	}
	return unicode.ToLower(r)
}
