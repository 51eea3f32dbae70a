package secret

// An alphabet is a set of character classes.
type alphabet uint8

const (
	lowerCase alphabet = 1 << iota
	upperCase
	digit
	urlSymbol
	base64Symbol

	alphanumeric = lowerCase | upperCase | digit
	urlSafe      = alphanumeric | urlSymbol
	base64       = alphanumeric | base64Symbol
)

func classifyByte(b byte) alphabet {
	switch {
	case 'a' <= b && b <= 'z':
		return lowerCase
	case 'A' <= b && b <= 'Z':
		return upperCase
	case '0' <= b && b <= '9':
		return digit
	case b == '-' || b == '_':
		return urlSymbol
	case b == '+' || b == '/':
		return base64Symbol
	}
	return 0
}

// countLeading returns the number of bytes at the start of text that are in allowed.
func countLeading(text string, allowed alphabet) int {
	for i := range len(text) {
		if classifyByte(text[i])&allowed == 0 {
			return i
		}
	}
	return len(text)
}
