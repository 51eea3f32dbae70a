package approval

import (
	"encoding/hex"
	"slices"
	"strings"

	"gitnova/internal/govern/canonicaljson"
)

// The prefixes of the reason codes that carry an Attestation. A receipt's id covers
// its reason codes, whereas infinity-core's verifier would not hash a new field.
const (
	recordPrefix  = "RECORD_"
	requestPrefix = "REQUEST_"
	namePrefix    = "BY_"
)

// An Attestation is the part of a receipt that records a person's decision.
type Attestation struct {
	// RecordHash is the hash of the approval or denial record.
	RecordHash  string
	RequestHash string
	By          string
}

func hashRecord[T row](record T) string {
	hash, _ := canonicaljson.Hash(record) // a decoded row always has a canonical form
	return hash
}

// Attest returns the attestation of the approval.
func (a Approval) Attest() Attestation { return Attestation{hashRecord(a), a.Hash, a.By} }

// Attest returns the attestation of the denial.
func (d Denial) Attest() Attestation { return Attestation{hashRecord(d), d.Hash, d.By} }

// FormatReasonCodes encodes each field as upper-case hex, which the receipt schema allows.
func (a Attestation) FormatReasonCodes() []string {
	formatHash := func(hash string) string { return strings.ToUpper(strings.TrimPrefix(hash, canonicaljson.HashPrefix)) }
	return []string{
		recordPrefix + formatHash(a.RecordHash), requestPrefix + formatHash(a.RequestHash),
		namePrefix + strings.ToUpper(hex.EncodeToString([]byte(a.By))),
	}
}

// ParseReasonCodes separates a receipt's attestation, which may be nil, from its other codes.
func ParseReasonCodes(codes []string) (attestation *Attestation, otherCodes []string) {
	i := slices.IndexFunc(codes, func(code string) bool { return strings.HasPrefix(code, recordPrefix) })
	if i < 0 || len(codes) != i+3 {
		return nil, codes
	}
	name, err := hex.DecodeString(strings.TrimPrefix(codes[i+2], namePrefix))
	if err != nil {
		return nil, codes
	}
	return &Attestation{
		RecordHash:  canonicaljson.NormalizeDigest(strings.TrimPrefix(codes[i], recordPrefix), canonicaljson.HashPrefix),
		RequestHash: canonicaljson.NormalizeDigest(strings.TrimPrefix(codes[i+1], requestPrefix), canonicaljson.HashPrefix),
		By:          string(name),
	}, codes[:i]
}
