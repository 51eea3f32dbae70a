package keys

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"filippo.io/edwards25519"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/textfile"
)

const publicPrefix = "ed25519-public:"

// Public is an Ed25519 verification key.
type Public struct {
	// ID names the key in the records that it signed.
	ID  string
	key ed25519.PublicKey
}

func newPublic(key []byte) Public {
	return Public{ID: "key:" + canonicaljson.HashText(key), key: key}
}

// String formats the key as a line of a trusted-keys file.
func (k Public) String() string { return publicPrefix + hex.EncodeToString(k.key) }

// Verify is ed25519.Verify, but also rejects an R of small order, as
// infinity-core's verifiers do.
func (k Public) Verify(message []byte, signature string) bool {
	var sig [ed25519.SignatureSize]byte
	return canonicaljson.DecodeHex(sig[:], signature, signaturePrefix) && !hasSmallOrder(sig[:32]) && ed25519.Verify(k.key, message, sig[:])
}

// hasSmallOrder recognizes the eight small-order points by their canonical y coordinates.
// Other encodings pass neither ed25519.Verify nor parseTrusted.
func hasSmallOrder(point []byte) bool {
	y := [32]byte(point)
	y[31] &= 0x7f
	switch hex.EncodeToString(y[:]) {
	case "0000000000000000000000000000000000000000000000000000000000000000",
		"0100000000000000000000000000000000000000000000000000000000000000",
		"ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
		"26e8958fc2b227b045c3f489f2ef98f0d5dfac05d3c63339b13802886d53fc05",
		"c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a":
		return true
	}
	return false
}

// A TrustedKey is one line of a trusted-keys file.
type TrustedKey struct {
	Public
	// Through is the id of the last entry for which the key is trusted. If it is
	// empty, the key is trusted for all entries.
	Through string
}

// Trusted maps key ids to trusted keys.
type Trusted map[string]TrustedKey

// LoadTrusted reads a trusted-keys file.
func LoadTrusted(path string) (Trusted, error) {
	text, err := textfile.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	trusted, err := parseTrusted(string(text))
	if err != nil {
		return nil, fmt.Errorf("trusted keys %s: %w", path, err)
	}
	return trusted, nil
}

func parseTrusted(text string) (Trusted, error) {
	trusted := Trusted{}
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n") {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(strings.ToLower(line))
		if len(fields) == 0 {
			continue
		}
		trustedKey, err := parseTrustedKey(fields)
		if _, duplicate := trusted[trustedKey.ID]; duplicate {
			err = errors.New("duplicate key")
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		trusted[trustedKey.ID] = trustedKey
	}
	if len(trusted) == 0 {
		return nil, errors.New("the file lists no key")
	}
	return trusted, nil
}

func parseTrustedKey(fields []string) (TrustedKey, error) {
	key := make([]byte, ed25519.PublicKeySize)
	if strings.HasPrefix(fields[0], privatePrefix) {
		return TrustedKey{}, errors.New("expected a public key, found a private key")
	}
	if !canonicaljson.DecodeHex(key, fields[0], publicPrefix) {
		return TrustedKey{}, errors.New("expected " + publicPrefix + " and 64 hex digits")
	}
	if point, err := new(edwards25519.Point).SetBytes(key); err != nil || !bytes.Equal(point.Bytes(), key) || hasSmallOrder(key) {
		return TrustedKey{}, errors.New("invalid Ed25519 key: not a canonical point, or of small order")
	}
	trustedKey := TrustedKey{Public: newPublic(key)}
	if len(fields) == 1 {
		return trustedKey, nil
	}
	if len(fields) != 3 || fields[1] != "through" || !canonicaljson.IsDigest(fields[2], "receipt:"+canonicaljson.HashPrefix) {
		return TrustedKey{}, errors.New(`only "through" and a full receipt id may follow a key`)
	}
	trustedKey.Through = fields[2]
	return trustedKey, nil
}
