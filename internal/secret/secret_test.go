package secret

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// generateValue keeps complete tokens out of the source, where scanners would report them.
func generateValue(random *rand.Rand, allowed alphabet, length int) string {
	var value []byte
	for len(value) < length {
		if b := byte(random.IntN(128)); classifyByte(b)&allowed != 0 {
			value = append(value, b)
		}
	}
	return string(value)
}

func TestTokensAreFoundInAnyContext(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	contexts := [][2]string{
		{"\x1b[01;31m", "\x1b[m"}, {"\x1b[01;31m\x1b[K", ""}, {`\u001b[38;2;255;128;0m`, ""}, {`key\u003d`, ""}, {`key\x3d`, ""}, {`key\075`, ""}, {"key%253D", ""},
		{"", ""}, {"TOKEN=", "\n"}, {"https://user:", "@host"}, {`"a\n`, `\n"`}, {"key%3D", "&"}, {"é `", "`."}, {"-", " "}, {"MY_KEY_", ""},
	}
	for _, format := range tokenFormats {
		for _, context := range contexts {
			token := format.prefix + generateValue(random, format.alphabet, format.minLength)
			text := context[0] + token + context[1]
			expected := []Match{{format.kind, len(context[0]), len(context[0] + token)}}
			if actual := slices.Collect(FindAll(text)); !slices.Equal(actual, expected) {
				t.Errorf("FindAll(%q) = %v, expected %v", text, actual, expected)
			}
			if actual, expected := Redact(text+" "+token), context[0]+"[redacted]"+context[1]+" [redacted]"; actual != expected {
				t.Errorf("Redact = %q, expected %q", actual, expected)
			}
		}
	}
}

func TestPrivateKeysAreFoundInAnyLayout(t *testing.T) {
	line := generateValue(rand.New(rand.NewPCG(3, 4)), base64, 64)
	for _, label := range []string{"PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "ENCRYPTED PRIVATE KEY", "PGP PRIVATE KEY BLOCK"} {
		for _, separator := range []string{"\n", "\r\n", `\n`, " ", "\n> ", "\n+", "\n-", "\nComment: a key\n\n"} {
			truncated := strings.Join([]string{"-----BEGIN " + label + "-----", line, line}, separator)
			for _, text := range []string{truncated, truncated + separator + "-----END " + label + "-----"} {
				if actual := Redact(text); !strings.HasPrefix(actual, "[redacted]") || strings.Contains(actual, line) {
					t.Errorf("Redact(%q) = %q, expected no key data", text, actual)
				}
			}
		}
	}
}

func TestOrdinaryTextHasNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	const keyHeader = "-----BEGIN " + "PRIVATE KEY-----"
	for _, text := range []string{
		"5263f9f274996a48d1646b3513333c38fb7af0ed ada-bf3b502915ad 123e4567-e89b-12d3-a456-426614174000",
		"task-" + generateValue(random, alphanumeric, 48),
		"hf_5263f9f274996a48d1646b3513333c38fb7af0ed",
		"ghp_" + strings.Repeat("x", 36), "ghp_" + strings.Repeat("0", 36), "ghp_<token>", "ghp_abc123...",
		"AKIA" + "IOSFODNN7EXAMPLE", "glpat-" + "YOUR_TOKEN_GOES_HERE_OK", "xoxb-0000000000-0000000000-" + strings.Repeat("X", 24),
		"sk-proj-" + "migration-of-the-2026-billing-tables-to-v2",
		"The file starts with " + keyHeader + " since " + strings.Repeat("5263f9f274996a48", 4),
		keyHeader + "\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n-----END PRIVATE KEY-----\n" + generateValue(random, base64, 64),
		"-----BEGIN PUBLIC KEY-----\n" + generateValue(random, base64, 64),
		"-----BEGIN CERTIFICATE-----\n" + generateValue(random, base64, 64),
		generateValue(random, base64, 1<<20), generateValue(random, urlSafe, 1<<20),
		// A quadratic scan of these would exceed the test timeout.
		strings.Repeat("sk-ant-", 1<<19), strings.Repeat("AIza-", 1<<19), strings.Repeat(keyHeader+" ", 1<<17), strings.Repeat("-----BEGIN ", 1<<18),
	} {
		for match := range FindAll(text) {
			t.Errorf("FindAll(%.80q) yielded %v, expected no match", text, match)
		}
	}
}
