package fuse

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"gitnova/internal/event"
)

// NormalizeSurface returns the name under which surface is stored, or "" if
// surface has no visible characters.
func NormalizeSurface(surface string) string {
	if buildMatchKey(surface) == "" {
		return ""
	}
	return strings.ToLower(norm.NFC.String(collapseWhitespace(surface)))
}

// NormalizeReason returns reason as one line. It returns "" only for a blank reason:
// one of only control characters is escaped, so that it cannot prevent a lockdown.
func NormalizeReason(reason string) string {
	if folded := collapseWhitespace(reason); folded != "" {
		return folded
	}
	return event.Escape(strings.TrimSpace(reason))
}

// buildMatchKey returns a key that is equal for names that differ only in letter
// case, Unicode normalization form, width, spacing or invisible characters.
func buildMatchKey(surface string) string {
	if !strings.ContainsFunc(surface, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return strings.ToLower(surface) // most names; a check computes the key of every stored one
	}
	if strings.ContainsFunc(surface, func(r rune) bool { return r >= utf8.RuneSelf }) {
		surface = norm.NFKD.String(strings.Map(dropInvisible, surface))
		surface = norm.NFKD.String(cases.Fold().String(surface))
		// Lower-casing U+0130 gives "i", and folding it gives "i" and a dot.
		surface = strings.ReplaceAll(surface, "i\u0307", "i")
	}
	return strings.ToLower(collapseWhitespace(surface))
}

func dropInvisible(r rune) rune {
	if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
		return -1
	}
	return r
}

// collapseWhitespace replaces each run of spaces and control characters with one
// space, and each invalid byte with U+FFFD.
func collapseWhitespace(text string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)), " ")
}
