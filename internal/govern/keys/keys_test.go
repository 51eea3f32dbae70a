package keys

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m) }

func TestSmallOrderRIsRejected(t *testing.T) {
	seed, message := make([]byte, 32), []byte("pear")
	key, point := FromSeed(seed), edwards25519.NewIdentityPoint().Bytes()
	// With a nonce of zero, S is the challenge times the secret scalar (RFC 8032, 5.1.6).
	expanded, hashed := sha512.Sum512(seed), sha512.Sum512(slices.Concat(point, key.Public.key, message))
	secret, _ := edwards25519.NewScalar().SetBytesWithClamping(expanded[:32])
	challenge, _ := edwards25519.NewScalar().SetUniformBytes(hashed[:])
	signature := slices.Concat(point, challenge.Multiply(challenge, secret).Bytes())
	if !ed25519.Verify(key.Public.key, message, signature) {
		t.Fatal("crypto/ed25519 now rejects an R of small order itself")
	}
	if key.Verify(message, signaturePrefix+hex.EncodeToString(signature)) || !key.Verify(message, key.Sign(message)) {
		t.Error("an R of small order passed, or a valid signature failed")
	}
}

func TestSmallOrderKeysAreRejected(t *testing.T) {
	encoded, _ := hex.DecodeString("26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05")
	generator, err := new(edwards25519.Point).SetBytes(encoded)
	if err != nil {
		t.Fatal(err)
	}
	seen, point := map[string]bool{}, edwards25519.NewIdentityPoint()
	for range 9 {
		line := publicPrefix + hex.EncodeToString(point.Add(point, generator).Bytes())
		seen[line] = true
		if _, err := parseTrusted(line); err == nil {
			t.Errorf("%s is trusted", line)
		}
	}
	if len(seen) != 8 {
		t.Errorf("the subgroup has %d points", len(seen))
	}
}

func TestTrustedKeys(t *testing.T) {
	key := FromSeed(bytes.Repeat([]byte{1}, 32))
	id := "receipt:sha3-256:" + strings.Repeat("ab", 32)
	trusted, err := parseTrusted("# ours\n\n\t" + strings.ToUpper(key.String()) + "  Through " + id + " # retired\n")
	if err != nil || trusted[key.ID].Through != id {
		t.Errorf("keys %v, error %v", trusted, err)
	}
	for text, expected := range map[string]string{
		"# none\n":                               "no key",
		key.String() + "\n" + key.String():       "line 2: duplicate key",
		key.String() + " through 2026-01-01":     "full receipt id",
		key.String() + " until " + id:            "full receipt id",
		key.String()[:40]:                        "64 hex digits",
		privatePrefix + strings.Repeat("01", 32): "private key",
	} {
		if _, err := parseTrusted(text); err == nil || !strings.Contains(err.Error(), expected) || strings.Contains(err.Error(), "0101") {
			t.Errorf("%q: error %v, expected %q", text, err, expected)
		}
	}
}

func FuzzTrustedKeys(f *testing.F) {
	seed := FromSeed(make([]byte, 32)).String() + " through receipt:sha3-256:" + strings.Repeat("ab", 32) + " # old\n"
	if _, err := parseTrusted(seed); err != nil {
		f.Fatalf("the seed is rejected: %v", err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		trusted, _ := parseTrusted(text)
		for _, key := range trusted {
			if !strings.Contains(strings.ToLower(text), key.String()) {
				t.Fatalf("%q does not list %s", text, key.String())
			}
		}
	})
}
