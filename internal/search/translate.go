package search

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"gitnova/internal/lazyregexp"
)

// A dialect is a pattern syntax, named by its flag. The zero value is grep's default, BRE.
type dialect string

const (
	dialectExtended dialect = "extended-regexp"
	dialectFixed    dialect = "fixed-strings"
	dialectRust     dialect = "rust"
)

// Both programs use Unicode classes, whereas RE2's \w, \d and \s are ASCII. Only
// ripgrep counts a no-break space as white space.
const (
	wordClass      = `\pL\p{Nd}\pM_`
	blankClass     = `\t \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{205f}\x{3000}`
	spaceClass     = blankClass + `\n-\r\p{Zl}\p{Zp}`
	rustSpaceClass = `\t-\r\x{85}\pZ`
)

var posixClasses = map[string]string{
	"alpha": `\pL`, "alnum": `\pL\p{Nd}`, "upper": `\p{Lu}`, "lower": `\p{Ll}`, "digit": `0-9`, "xdigit": `0-9A-Fa-f`,
	"space": spaceClass, "blank": blankClass, "punct": `\pP\pS`, "cntrl": `\p{Cc}`, "print": `\PC`, "graph": `\pL\pM\pN\pP\pS`,
}

// getEscapeClass returns the members of \w or \s, for the letter c in either case.
func (d dialect) getEscapeClass(c byte) string {
	switch {
	case c == 'w' || c == 'W':
		return wordClass
	case d == dialectRust:
		return rustSpaceClass
	}
	return spaceClass
}

func isWordRune(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nd, unicode.M) }

func isWordByte(c byte) bool { return c < 0x80 && isWordRune(rune(c)) }

var getIntervalPattern = lazyregexp.New(`^(\d+|\d*,\d*)(\\?\})`)

// A translator converts one pattern to RE2 syntax.
type translator struct {
	dialect dialect
	rest    string
	output  []byte
	// canRepeat is true after an atom. isAtStart is true at the start of an alternative.
	canRepeat, isAtStart bool
	// endsInWord is true if the text matched so far must end in a word character.
	endsInWord bool
}

func translatePattern(pattern string, d dialect) (string, error) {
	if d == dialectFixed {
		return regexp.QuoteMeta(pattern), nil
	}
	t := translator{dialect: d, rest: pattern, isAtStart: true}
	for t.rest != "" {
		if err := t.translateToken(); err != nil {
			return "", fmt.Errorf("pattern %q: %w", pattern, err)
		}
	}
	return string(t.output), nil
}

func (t *translator) isBasic() bool { return t.dialect != dialectExtended && t.dialect != dialectRust }

func (t *translator) emit(text string, canRepeat bool) {
	t.output, t.canRepeat, t.isAtStart, t.endsInWord = append(t.output, text...), canRepeat, false, false
}

func (t *translator) translateToken() error {
	c, isEscaped := t.rest[0], t.rest[0] == '\\'
	if t.rest = t.rest[1:]; isEscaped {
		if t.rest == "" {
			return errors.New("trailing backslash")
		}
		c, t.rest = t.rest[0], t.rest[1:]
	}
	// BRE writes these operators with a backslash, and their literals without one.
	isOperator := !isEscaped
	if t.isBasic() && strings.IndexByte("(){|+?", c) >= 0 {
		isOperator = isEscaped
	}
	switch {
	case isEscaped && (isWordByte(c) || c >= 0x80 || strings.IndexByte("<>`'", c) >= 0):
		return t.translateEscape(c)
	case isOperator && c == '[':
		return t.translateBracket()
	case isOperator && (c == '(' || c == '|'):
		t.emit(string(c), false)
		t.isAtStart = true
	case isOperator && (c == ')' || c == '.'):
		t.emit(string(c), true)
	case isOperator && c == '^' && (!t.isBasic() || t.isAtStart),
		isOperator && c == '$' && (!t.isBasic() || t.rest == "" || strings.HasPrefix(t.rest, `\)`) || strings.HasPrefix(t.rest, `\|`)):
		t.emit(string(c), false)
	case isOperator && strings.IndexByte("*+?{", c) >= 0 && (c != '*' || !t.isBasic() || !t.isAtStart):
		return t.translateRepetition(c)
	default:
		t.emit(regexp.QuoteMeta(string([]byte{c})), true)
		t.endsInWord = isWordByte(c)
	}
	return nil
}

func (t *translator) translateRepetition(c byte) error {
	operator := string(c)
	if c == '{' {
		match := getIntervalPattern().FindStringSubmatch(t.rest)
		switch {
		case match != nil && t.isBasic() == (match[2] == `\}`) && (t.dialect != dialectRust || match[1][0] != ','):
			operator, t.rest = formatInterval(match[1]), t.rest[len(match[0]):]
		case t.dialect == dialectExtended && !strings.HasPrefix(t.rest, "}"):
			t.emit(`\{`, true)
			return nil
		default:
			return errors.New("invalid repetition count")
		}
	}
	// RE2 parses the lazy operators and group flags of Rust's syntax itself.
	if !t.canRepeat && t.dialect != dialectRust {
		return newUnsupportedError(operator + " without an expression to repeat")
	}
	endsInWord := t.endsInWord && c == '+'
	t.emit(operator, false)
	t.endsInWord = endsInWord
	return nil
}

// formatInterval removes leading zeros and adds an omitted minimum, because RE2 reads
// either form as literal text.
func formatInterval(interval string) string {
	bounds := strings.Split(interval, ",")
	for i, bound := range bounds {
		if i == 0 || bound != "" {
			bounds[i] = cmp.Or(strings.TrimLeft(bound, "0"), "0")
		}
	}
	return "{" + strings.Join(bounds, ",") + "}"
}

func (t *translator) translateEscape(c byte) error {
	startsWithWord := len(t.rest) > 0 && isWordByte(t.rest[0]) && strings.IndexAny(strings.TrimPrefix(t.rest[1:], `\`), "*?{") != 0
	switch {
	case c == 'w' || c == 's':
		t.emit("["+t.dialect.getEscapeClass(c)+"]", true)
		t.endsInWord = c == 'w'
	case c == 'W' || c == 'S':
		t.emit("[^"+t.dialect.getEscapeClass(c)+"]", true)
	case c == 'b' || c == 'B':
		t.emit(`\`+string(c), false)
	case c == '<' && startsWithWord, c == '>' && t.endsInWord:
		t.emit(`\b`, false)
	case t.dialect == dialectRust:
		text, err := t.translateRustEscape(c)
		t.emit(text, true)
		return err
	default:
		return newUnsupportedError(fmt.Sprintf(`the escape \%c`, c))
	}
	return nil
}

// translateRustEscape translates an escape that has the same form inside and outside brackets.
func (t *translator) translateRustEscape(c byte) (string, error) {
	switch c {
	case 'd':
		return `\p{Nd}`, nil
	case 'D':
		return `\P{Nd}`, nil
	case 't', 'r', 'f', 'v', 'a', 'x', 'p', 'P':
		argument := ""
		if end := strings.IndexByte(t.rest, '}'); end > 0 && t.rest[0] == '{' && strings.IndexByte("xpP", c) >= 0 {
			argument, t.rest = t.rest[:end+1], t.rest[end+1:]
		}
		return `\` + string(c) + argument, nil
	}
	return "", newUnsupportedError(fmt.Sprintf(`the escape \%c`, c))
}

func (t *translator) translateBracket() error {
	class, isRust := "[", t.dialect == dialectRust
	if rest, isNegated := strings.CutPrefix(t.rest, "^"); isNegated {
		class, t.rest = "[^", rest
	}
	if body, _, _ := strings.Cut(t.rest, "]"); len(body) > 1 && body[0] == ':' && strings.HasSuffix(body, ":") && !isRust {
		return errors.New("a character class needs two brackets, as in [[:space:]]")
	}
	for isFirst := true; t.rest != ""; isFirst = false {
		c, pair := t.rest[0], t.rest[:min(2, len(t.rest))]
		switch t.rest = t.rest[1:]; {
		case c == ']' && !isFirst:
			t.emit(class+"]", true)
			return nil
		case pair == "[:":
			name, rest, _ := strings.Cut(t.rest[1:], ":]")
			if t.rest = rest; posixClasses[name] == "" {
				return fmt.Errorf("invalid character class %q", name)
			} else if isRust {
				class += "[:" + name + ":]"
			} else {
				class += posixClasses[name]
			}
		case pair == "[." || pair == "[=" || isRust && (c == '[' || pair == "&&" || pair == "--" || pair == "~~"):
			return newUnsupportedError(pair + " in brackets")
		case isRust && (pair == `\w` || pair == `\s`):
			class, t.rest = class+t.dialect.getEscapeClass(pair[1]), t.rest[1:]
		case isRust && c == '\\' && len(pair) == 2:
			if t.rest = t.rest[1:]; isWordByte(pair[1]) {
				var err error
				if pair, err = t.translateRustEscape(pair[1]); err != nil {
					return err
				}
			}
			class += pair
		default:
			class += regexp.QuoteMeta(string([]byte{c}))
		}
	}
	return errors.New("unterminated [")
}
