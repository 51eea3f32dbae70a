package chain

import (
	"fmt"

	"gitnova/internal/govern/keys"
)

const badSignature = "the signature is invalid"

// Trust configures signature verification. The zero value verifies no signature.
type Trust struct {
	Keys keys.Trusted
	// Required makes an unsigned record a problem.
	Required bool
	// AllowUnsigned accepts a non-empty log with no signed entry although Keys is set.
	AllowUnsigned bool
	// ownKey is a writer's key. A writer skips signatures made by other keys.
	ownKey *keys.Public
	// newestOnly limits a writer to its newest signatures. An id hashes the whole
	// chain before it, so one signature authenticates every earlier entry's content.
	newestOnly bool
}

func (t Trust) verifiesSignatures() bool { return t.Keys != nil || t.ownKey != nil }

// defersVerification reports whether s is verified only if it is among the newest.
func (t Trust) defersVerification(s SignatureFields) bool {
	return t.newestOnly && s.KeyID != nil && s.Signature != nil && *s.KeyID == t.ownKey.ID
}

// verifySignature returns the problem with s, or "". It needs no other record, so it runs in parallel.
func (t Trust) verifySignature(s SignatureFields, buildMessage func() []byte) string {
	switch {
	case !t.verifiesSignatures() || !s.IsSigned() || t.defersVerification(s):
		return ""
	case s.KeyID == nil || s.Signature == nil:
		return "the record has only one of key_id and signature"
	}
	var valid bool
	if t.ownKey != nil {
		valid = *s.KeyID != t.ownKey.ID || t.ownKey.Verify(buildMessage(), *s.Signature)
	} else if key, known := t.Keys[*s.KeyID]; known {
		valid = key.Verify(buildMessage(), *s.Signature)
	} else {
		return fmt.Sprintf("the record is signed by %.80q, which is not a trusted key", *s.KeyID)
	}
	if !valid {
		return badSignature
	}
	return ""
}

// newestSignatureCount could be 1. A larger count also detects a recently
// corrupted signature, at a cost of a few milliseconds.
const newestSignatureCount = 32

// A deferredSignature has not been verified yet.
type deferredSignature struct {
	position  int
	text      []byte
	signature string
}

// deferredSignatures holds the last newestSignatureCount signatures of a file.
type deferredSignatures []deferredSignature

func (n *deferredSignatures) add(c deferredSignature) {
	*n = append((*n)[max(0, len(*n)+1-newestSignatureCount):], c)
}

func (n *deferredSignatures) verify(key *keys.Public, report *Report, recordKind string) {
	for _, c := range *n {
		if !key.Verify(c.text, c.signature) {
			report.addProblem(recordKind, c.position, badSignature)
		}
	}
}
