package globrule

import "strings"

// namedClasses holds the members of each POSIX character class, without the slash.
var namedClasses = [...][2]string{
	{"[:alnum:]", "0-9A-Za-z"}, {"[:alpha:]", "A-Za-z"}, {"[:blank:]", " \t"}, {"[:cntrl:]", "\x00-\x1f\x7f"},
	{"[:digit:]", "0-9"}, {"[:graph:]", `"-.0-~!`}, {"[:lower:]", "a-z"}, {"[:print:]", " -.0-~"},
	{"[:punct:]", "\"-.:-@[-`{-~!"}, {"[:space:]", " \t\n\r"}, {"[:upper:]", "A-Z"}, {"[:xdigit:]", "0-9A-Fa-f"},
}

// ParseGitFile is ParseFile for the exact syntax of git, in which braces and trailing tabs are literal.
func ParseGitFile(text string, ignoresCase bool) []Rule {
	return parseLines(text, " ", func(pattern string) Rule {
		rule := parse(pattern, translateGitGlob)
		rule.IgnoresCase = ignoresCase
		return rule
	})
}

// translateGitGlob converts glob from the syntax of git's wildmatch to that of doublestar.
func translateGitGlob(glob string) string {
	var out strings.Builder
	for rest := glob; rest != ""; {
		token, length := rest[:1], 1
		switch rest[0] {
		case '\\':
			length = min(2, len(rest))
			token = rest[:length]
		case '{', '}':
			token = `\` + token
		case '*': // a run crosses directories only if it is a whole path element
			length = len(rest) - len(strings.TrimLeft(rest, "*"))
			if start := len(glob) - len(rest); length > 1 && (start == 0 || glob[start-1] == '/') && (length == len(rest) || rest[length] == '/') {
				token = "**"
			}
		case '[':
			if token, length = translateGitClass(rest); length == 0 {
				return "" // a malformed pattern matches nothing
			}
		}
		out.WriteString(token)
		rest = rest[length:]
	}
	return out.String()
}

// translateGitClass converts the character class that starts text, and returns its length
// in text, or 0 if it is not terminated.
func translateGitClass(text string) (class string, length int) {
	var members []byte
	start, opening := 1, "["
	if strings.HasPrefix(text, "[!") || strings.HasPrefix(text, "[^") {
		start, opening = 2, "[^/-/" // the slash is a range, so that a following hyphen is literal
	}
scan:
	for i := start; i < len(text); i++ {
		for _, named := range namedClasses {
			if strings.HasPrefix(text[i:], named[0]) {
				members, i = append(members, named[1]...), i+len(named[0])-1
				continue scan
			}
		}
		switch {
		case text[i] == ']' && i > start:
			return opening + string(members) + "]", i + 1
		case text[i] == ']':
			members = append(members, '\\')
		case text[i] == '\\' && i+1 < len(text):
			members, i = append(members, '\\'), i+1
		}
		members = append(members, text[i])
	}
	return "", 0
}
