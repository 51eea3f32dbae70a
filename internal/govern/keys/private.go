// Package keys holds Ed25519 signing keys and the list of trusted public keys.
package keys

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/safefile"
	"gitnova/internal/textfile"
)

const (
	privatePrefix   = "ed25519-private:"
	signaturePrefix = "ed25519:"
	maxFileBytes    = 1 << 20
)

// Private is an Ed25519 signing key.
type Private struct {
	Public
	key ed25519.PrivateKey
}

// FromSeed derives a key from a 32-byte seed.
func FromSeed(seed []byte) *Private {
	key := ed25519.NewKeyFromSeed(seed)
	return &Private{Public: newPublic(key[ed25519.SeedSize:]), key: key}
}

// Generate writes a new key to privatePath and, unless publicPath is empty,
// its public key. It overwrites nothing, and creates both files or neither.
func Generate(privatePath, publicPath string) (*Private, error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	k := FromSeed(key.Seed())
	if err := createKeyFile(privatePath, privatePrefix+hex.EncodeToString(key.Seed()), 0o600); err != nil {
		return nil, err
	}
	if publicPath != "" {
		if err := createKeyFile(publicPath, k.String(), 0o644); err != nil {
			return nil, errors.Join(err, os.Remove(privatePath))
		}
	}
	return k, nil
}

func createKeyFile(path, line string, perm fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; key files are never overwritten", path)
	} else if err != nil {
		return err
	}
	if err := safefile.WriteSyncClose(file, []byte(line+"\n")); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return safefile.SyncDir(filepath.Dir(path))
}

// Load reads a private key file. No error quotes its content.
func Load(path string) (*Private, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(file, path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	seed := make([]byte, ed25519.SeedSize)
	if !canonicaljson.DecodeHex(seed, string(bytes.ToLower(bytes.TrimSpace(text))), privatePrefix) {
		return nil, fmt.Errorf("%s is not a private key: expected one line with %s and 64 hex digits", path, privatePrefix)
	}
	if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("other users have access to the private key %s (mode %03o); chmod 600 it", path, info.Mode().Perm())
	}
	return FromSeed(seed), nil
}

// Sign returns the signature of message in the log's text format.
func (k *Private) Sign(message []byte) string {
	return signaturePrefix + hex.EncodeToString(ed25519.Sign(k.key, message))
}
