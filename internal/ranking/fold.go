package ranking

import (
	"encoding/binary"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A textNormalizer folds equivalent spellings of a word to the same bytes. ASCII
// letters keep their case, which the tokenizer needs to split identifiers. It is
// not safe for concurrent use.
type textNormalizer struct {
	runeCache        runeTable[foldedRune]
	folded, composed []byte
}

type foldedRune struct {
	text string
	// combines is set when text may compose with the rune before it.
	combines bool
}

// fold returns well-formed UTF-8. The next call overwrites the result.
func (f *textNormalizer) fold(text []byte) []byte {
	plain := countASCIIPrefix(text)
	if plain == len(text) {
		return text
	}
	out, combines := f.folded[:0], false
	for {
		out = append(out, text[:plain]...)
		if text = text[plain:]; len(text) == 0 {
			break
		}
		r, size := utf8.DecodeRune(text)
		to := f.runeCache.get(r, foldRune)
		out, combines = append(out, to.text...), combines || to.combines
		text = text[size:]
		plain = countASCIIPrefix(text)
	}
	if f.folded = out; !combines {
		return out
	}
	f.composed = norm.NFC.Append(f.composed[:0], out...)
	return f.composed
}

func foldRune(r rune) foldedRune {
	text := foldRuneToString(r)
	return foldedRune{text: text, combines: text != "" && !norm.NFC.PropertiesString(text).BoundaryBefore()}
}

func foldRuneToString(r rune) string {
	switch {
	case strings.ContainsRune("’‘ʼ＇", r):
		return "'"
	case r == '‐', r == '‑':
		return "-"
	case unicode.IsSpace(r), r == '\u200b':
		return " "
	case unicode.Is(unicode.Cf, r): // soft hyphens, joiners and direction marks
		return ""
	case !isWordRune(r):
		return norm.NFC.String(string(r))
	}
	var out strings.Builder
	for _, part := range norm.NFKD.String(string(r)) {
		switch {
		case isAccent(part):
		case part < utf8.RuneSelf:
			out.WriteRune(part)
		default:
			// ToUpper unifies the final sigma with σ, and the dotless ı with i.
			out.WriteString(convertToBaseLetters(unicode.ToLower(unicode.ToUpper(part))))
		}
	}
	return norm.NFC.String(out.String())
}

// convertToBaseLetters maps a lower-case Latin letter that has no decomposition to
// its usual ASCII spelling. The collation tables would slow the start of every process.
func convertToBaseLetters(r rune) string {
	for _, entry := range [...]struct {
		letter rune
		base   string
	}{{'ß', "ss"}, {'æ', "ae"}, {'œ', "oe"}, {'þ', "th"}, {'ø', "o"}, {'ł', "l"}, {'đ', "d"}, {'ð', "d"}, {'ħ', "h"}, {'ŧ', "t"}} {
		if entry.letter == r {
			return entry.base
		}
	}
	return string(r)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// isAccent reports whether r is a mark that writers often omit. Indic vowel signs
// and kana voicing marks distinguish words, so they are not accents.
func isAccent(r rune) bool {
	return unicode.IsMark(r) && r != '\u3099' && r != '\u309a' &&
		unicode.In(r, unicode.Inherited, unicode.Hebrew, unicode.Arabic)
}

// countASCIIPrefix returns the number of leading ASCII bytes in text.
func countASCIIPrefix(text []byte) int {
	n := 0
	for n+8 <= len(text) && binary.LittleEndian.Uint64(text[n:])&0x8080808080808080 == 0 {
		n += 8
	}
	for n < len(text) && text[n] < utf8.RuneSelf {
		n++
	}
	return n
}

// A runeTable memoizes an expensive function of a rune.
type runeTable[T any] struct {
	pages [unicode.MaxRune>>8 + 1]*[256]runeEntry[T]
}

type runeEntry[T any] struct {
	value T
	set   bool
}

func (t *runeTable[T]) get(r rune, compute func(rune) T) T {
	page := &t.pages[r>>8]
	if *page == nil {
		*page = new([256]runeEntry[T])
	}
	entry := &(*page)[r&0xff]
	if !entry.set {
		entry.value, entry.set = compute(r), true
	}
	return entry.value
}
