package secret

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func FuzzRedactRemovesTokenInAnyText(f *testing.F) {
	f.Add("-----BEGIN RSA PRIVATE KEY-----", "-----END")
	f.Add("ghp_xxxxxx sk-", `\n`)
	value := generateValue(rand.New(rand.NewPCG(1, 2)), alphanumeric, 36)
	f.Fuzz(func(t *testing.T, before, after string) {
		text, previousEnd := before+" ghp_"+value+" "+after, 0
		for match := range FindAll(text) {
			if match.Start < previousEnd || match.End <= match.Start || match.End > len(text) {
				t.Fatalf("the match %+v is empty, out of range or before offset %d", match, previousEnd)
			}
			previousEnd = match.End
		}
		if redacted := Redact(text); strings.Contains(redacted, value) && !strings.Contains(before+after, value) {
			t.Errorf("the token remains in %q", redacted)
		}
	})
}
