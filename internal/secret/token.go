package secret

import (
	"slices"
	"strings"

	"gitnova/internal/lazyregexp"
)

// A tokenFormat is a prefix and at least minLength characters of an alphabet.
type tokenFormat struct {
	kind, prefix string
	alphabet     alphabet
	minLength    int
	// fixedLength rejects longer values, for a prefix that can start base64 data.
	fixedLength bool
}

// minTokenLength is the length of the shortest token in tokenFormats, prefix included.
const minTokenLength = 20

var tokenFormats = [...]tokenFormat{
	{"GitHub token", "ghp_", alphanumeric, 36, false},
	{"GitHub token", "gho_", alphanumeric, 36, false},
	{"GitHub token", "ghu_", alphanumeric, 36, false},
	{"GitHub token", "ghr_", alphanumeric, 36, false},
	{"GitHub token", "ghs_", urlSafe, 36, false},
	{"GitHub token", "github_pat_", urlSafe, 60, false},
	{"GitLab token", "glpat-", urlSafe, 20, false},
	{"GitLab token", "gldt-", urlSafe, 20, false},
	{"GitLab token", "glrt-", urlSafe, 20, false},
	{"GitLab token", "glptt-", urlSafe, 20, false},
	{"AWS access key", "AKIA", upperCase | digit, 16, true},
	{"Google API key", "AIza", urlSafe, 35, true},
	{"Google OAuth client secret", "GOCSPX-", urlSafe, 28, false},
	{"Anthropic key", "sk-ant-", urlSafe, 40, false},
	{"OpenAI key", "sk-proj-", urlSafe, 40, false},
	{"OpenAI key", "sk-svcacct-", urlSafe, 40, false},
	{"OpenAI key", "sk-admin-", urlSafe, 40, false},
	{"OpenAI key", "sk-", alphanumeric, 48, true},
	{"OpenRouter key", "sk-or-v1-", alphanumeric, 64, false},
	{"Hugging Face token", "hf_", alphanumeric, 34, true},
	{"Slack token", "xoxb-", urlSafe, 40, false},
	{"Slack token", "xoxp-", urlSafe, 40, false},
	{"Slack token", "xapp-", urlSafe, 60, false},
	{"Stripe key", "sk_live_", alphanumeric, 24, false},
	{"Stripe key", "rk_live_", alphanumeric, 24, false},
	{"npm token", "npm_", alphanumeric, 36, true},
	{"PyPI token", "pypi-AgE", urlSafe, 50, false},
	{"Docker token", "dckr_pat_", urlSafe, 27, false},
	{"DigitalOcean token", "dop_v1_", alphanumeric, 64, false},
	{"age private key", "AGE-SECRET-KEY-1", upperCase | digit, 58, false},
}

// findToken searches text[offset:], which is one word.
func findToken(text string, offset int) (Match, bool) {
	for start := offset; start <= len(text)-minTokenLength; start++ {
		for i := range tokenFormats {
			format := &tokenFormats[i]
			if text[start] != format.prefix[0] || !strings.HasPrefix(text[start:], format.prefix) || !isTokenBoundary(text[:start]) {
				continue
			}
			rest := text[start+len(format.prefix):]
			value := rest[:countLeading(rest, format.alphabet)]
			if len(value) < format.minLength {
				continue
			}
			end := start + len(format.prefix) + len(value)
			if (!format.fixedLength || len(value) == format.minLength) && !isPlaceholder(value) {
				return Match{Kind: format.kind, Start: start, End: end}, true
			}
			start = end - 1 // Rescanning a rejected value would be quadratic.
			break
		}
	}
	return Match{}, false
}

// isTokenBoundary reports whether a token can follow text: text must not end in
// a letter or digit, except as part of an escape sequence.
func isTokenBoundary(text string) bool {
	length := len(text)
	return length == 0 || classifyByte(text[length-1])&alphanumeric == 0 ||
		getEscapePattern().MatchString(text[max(0, length-maxEscapeLength):])
}

// getEscapePattern matches a final \n, \x3d, \075, \u003d, %3D or %253D, and a terminal
// control sequence such as the color that grep puts before a match.
var getEscapePattern = lazyregexp.New(`(?:\\(?:.|x..|[0-7]{3}|u....)|%(?:25)?..|\[[0-9;]*[mK])$`)

const maxEscapeLength = 48

// placeholderWords are long enough that a random token practically never has one.
var placeholderWords = [...]string{"example", "placeholder", "redacted", "xxxxxx", "yourtoken", "yourkey", "yourapi", "your_", "your-"}

// isPlaceholder reports whether value, a token without its prefix, is filler or
// a sequence of words instead of generated data.
func isPlaceholder(value string) bool {
	lowered := strings.ToLower(value)
	if strings.Trim(value, value[:1]+"-_") == "" ||
		slices.ContainsFunc(placeholderWords[:], func(word string) bool { return strings.Contains(lowered, word) }) {
		return true
	}
	const maxWordLength = 15
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(word) > maxWordLength {
			return false
		}
	}
	return !hasMixedCase(value)
}

func hasMixedCase(text string) bool {
	return text != strings.ToLower(text) && text != strings.ToUpper(text)
}
