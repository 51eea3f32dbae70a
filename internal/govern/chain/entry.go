// Package chain implements the hash-chained receipt log and its anchor: the
// record formats, verification, and durable appends.
package chain

import (
	"crypto/sha3"
	"encoding/hex"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/keys"
	"gitnova/internal/jsonutil"
)

const (
	receiptV1     = "infinity.receipt.v1"
	receiptV2     = "infinity.receipt.v2"
	outcomeV1     = "infinity.outcome.v1"
	anchorVersion = "infinity.anchor.v1"

	idPrefix = "receipt:" + canonicaljson.HashPrefix
	// DigestPrefix starts an outcome's hash of a request or a response.
	DigestPrefix = "sha256:"
)

// typicalEntryBytes is the initial capacity of a buffer for one encoded entry.
const typicalEntryBytes = 896

// The statuses of an outcome.
const (
	Completed = "completed"
	Failed    = "failed"
)

// SignatureFields are the optional signature of a record.
type SignatureFields struct {
	KeyID     *string `json:"key_id"`
	Signature *string `json:"signature"`
}

// IsSigned reports whether either field is present. It verifies nothing.
func (s SignatureFields) IsSigned() bool { return s.KeyID != nil || s.Signature != nil }

// An Entry is a line of the log: the receipt of a decision, or an outcome.
type Entry struct {
	Version  string  `json:"version"`
	ID       string  `json:"receipt_id"`
	Previous *string `json:"previous_receipt_hash"`
	IssuedAt string  `json:"issued_at"`
	SignatureFields

	ProposalHash string   `json:"proposal_hash"`
	PolicyHash   string   `json:"policy_hash"`
	DecisionHash string   `json:"decision_hash"`
	Verdict      string   `json:"verdict"`
	ReasonCodes  []string `json:"reason_codes"`
	// Later versions of infinity-core write these two fields. They are never written here.
	CallDigest *string `json:"call_digest"`
	CallerID   *string `json:"caller_id"`

	DecisionID     string  `json:"decision_receipt_id"`
	Status         string  `json:"status"`
	RequestSHA256  *string `json:"request_sha256"`
	ResponseSHA256 *string `json:"response_sha256"`

	Unknown jsontext.Value `json:",embed"`
}

// FormatTimestamp formats t for the issued_at field.
func FormatTimestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// NewReceipt returns the entry for a decision, not yet linked to a log.
func NewReceipt(d kernel.Decision, issuedAt string) Entry {
	return Entry{
		Version: receiptV2, IssuedAt: issuedAt, ProposalHash: d.ProposalHash, PolicyHash: d.PolicyHash,
		DecisionHash: d.Hash, Verdict: d.Verdict, ReasonCodes: d.ReasonCodes,
	}
}

// An Evaluation is a decision and its receipt.
type Evaluation struct {
	Decision kernel.Decision `json:"decision"`
	Receipt  *Entry          `json:"receipt"`
}

// IsConsistent reports whether the receipt's id is its hash and its fields match the decision.
func (j Evaluation) IsConsistent() bool {
	r := j.Receipt
	return r != nil && r.Version == receiptV2 && r.ID == r.computeDigest().String() &&
		r.DecisionHash == j.Decision.Hash && r.ProposalHash == j.Decision.ProposalHash && r.Verdict == j.Decision.Verdict
}

// An Outcome is the result of an allowed action. The hashes may be empty.
type Outcome struct {
	DecisionID     string `json:"decision_receipt"`
	Status         string `json:"status"`
	RequestSHA256  string `json:"request_sha256,omitempty"`
	ResponseSHA256 string `json:"response_sha256,omitempty"`
}

// BuildEntry validates the outcome and returns its entry, not yet linked to a log.
func (o Outcome) BuildEntry(issuedAt string) (Entry, error) {
	if !canonicaljson.IsDigest(o.DecisionID, idPrefix) {
		return Entry{}, errors.New("the decision receipt id must be " + idPrefix + " and 64 hex digits")
	}
	if o.Status != Completed && o.Status != Failed {
		return Entry{}, fmt.Errorf("invalid status %.40q: expected %s or %s", o.Status, Completed, Failed)
	}
	for _, digest := range []string{o.RequestSHA256, o.ResponseSHA256} {
		if digest != "" && !canonicaljson.IsDigest(digest, DigestPrefix) {
			return Entry{}, errors.New("the hash of a request or response must be " + DigestPrefix + " and 64 hex digits")
		}
	}
	return Entry{
		Version: outcomeV1, IssuedAt: issuedAt, DecisionID: o.DecisionID, Status: o.Status,
		RequestSHA256: canonicaljson.NilIfEmpty(o.RequestSHA256), ResponseSHA256: canonicaljson.NilIfEmpty(o.ResponseSHA256),
	}, nil
}

// IsOutcome reports whether the entry is an outcome rather than a decision's receipt.
func (e *Entry) IsOutcome() bool { return strings.HasPrefix(e.Version, "infinity.outcome.") }

// Link sets the entry's predecessor to previous (empty for the first entry),
// computes its id, and signs it if key is not nil.
func (e *Entry) Link(previous string, key *keys.Private) {
	e.Previous = canonicaljson.NilIfEmpty(previous)
	e.ID = e.computeDigest().String()
	if key != nil {
		e.KeyID = &key.ID
		e.Signature = new(key.Sign(e.buildSignedMessage()))
	}
}

func (e *Entry) buildSignedMessage() []byte {
	return []byte("infinity-core/entry/v1\n" + *e.KeyID + "\n" + e.ID)
}

// A digest is the binary form of a receipt id.
type digest [32]byte

func parseID(id string) (d digest, ok bool) {
	ok = canonicaljson.DecodeHex(d[:], id, idPrefix)
	return d, ok
}

func (d digest) String() string { return idPrefix + hex.EncodeToString(d[:]) }

// computeDigest hashes the entry's canonical JSON. The keys must stay in sorted order.
func (e *Entry) computeDigest() digest {
	o := jsonutil.NewBuilder(make([]byte, 0, typicalEntryBytes))
	if e.IsOutcome() {
		o = o.String("decision_receipt_id", e.DecisionID).String("issued_at", e.IssuedAt).
			Nullable("previous_receipt_hash", e.Previous).Nullable("request_sha256", e.RequestSHA256).
			Nullable("response_sha256", e.ResponseSHA256).String("status", e.Status)
		return sha3.Sum256(o.String("version", e.Version).End())
	}
	if e.Version == receiptV1 {
		o = o.String("decision_hash", e.DecisionHash)
	} else {
		o = o.Optional("call_digest", e.CallDigest).Optional("caller_id", e.CallerID).
			String("decision_hash", e.DecisionHash).String("issued_at", e.IssuedAt)
	}
	o = o.String("policy_hash", e.PolicyHash).Nullable("previous_receipt_hash", e.Previous).
		String("proposal_hash", e.ProposalHash).Strings("reason_codes", e.ReasonCodes).String("verdict", e.Verdict)
	return sha3.Sum256(o.String("version", e.Version).End())
}

// HasUnhashedField reports whether the entry has a field that its id does not cover.
func (e *Entry) HasUnhashedField() bool {
	if len(e.Unknown) > 0 || e.Version != receiptV2 && (e.CallDigest != nil || e.CallerID != nil) {
		return true
	}
	if e.IsOutcome() {
		return e.ProposalHash != "" || e.PolicyHash != "" || e.DecisionHash != "" || e.Verdict != "" || e.ReasonCodes != nil
	}
	return e.DecisionID != "" || e.Status != "" || e.RequestSHA256 != nil || e.ResponseSHA256 != nil
}

// MarshalJSON encodes the entry as it is written to the log.
func (e *Entry) MarshalJSON() ([]byte, error) {
	return e.appendJSON(make([]byte, 0, typicalEntryBytes)), nil
}

func (e *Entry) appendJSON(b []byte) []byte {
	o := jsonutil.NewBuilder(b).String("version", e.Version).String("receipt_id", e.ID).
		Nullable("previous_receipt_hash", e.Previous)
	if e.IsOutcome() {
		o = o.String("decision_receipt_id", e.DecisionID).String("status", e.Status).
			Nullable("request_sha256", e.RequestSHA256).Nullable("response_sha256", e.ResponseSHA256)
	} else {
		o = o.String("proposal_hash", e.ProposalHash).String("policy_hash", e.PolicyHash).
			String("decision_hash", e.DecisionHash).String("verdict", e.Verdict).Strings("reason_codes", e.ReasonCodes).
			Optional("call_digest", e.CallDigest).Optional("caller_id", e.CallerID)
	}
	return o.String("issued_at", e.IssuedAt).Optional("key_id", e.KeyID).Optional("signature", e.Signature).End()
}

// An Anchor records the log's entry count and newest receipt id at one time.
type Anchor struct {
	Version string `json:"version"`
	Count   int    `json:"count"`
	Head    string `json:"head_receipt_id"`
	SignatureFields
}

func newAnchor(count int, head string, key *keys.Private) *Anchor {
	a := &Anchor{Version: anchorVersion, Count: count, Head: head}
	if key != nil {
		a.KeyID = &key.ID
		a.Signature = new(key.Sign(a.buildSignedMessage()))
	}
	return a
}

// ParseAnchor reads one line of an anchor file.
func ParseAnchor(line []byte) (*Anchor, error) {
	var a Anchor
	switch err := jsonutil.DecodeObject(line, &a); {
	case err != nil:
		return nil, err
	case a.Version != anchorVersion:
		return nil, fmt.Errorf("unknown version %.80q", a.Version)
	case a.Count < 1:
		return nil, fmt.Errorf("count is %d; expected at least 1", a.Count)
	case !canonicaljson.IsDigest(a.Head, idPrefix):
		return nil, errors.New("head_receipt_id is not a receipt id")
	}
	return &a, nil
}

func (a *Anchor) buildSignedMessage() []byte {
	return []byte("infinity-core/anchor/v1\n" + *a.KeyID + "\n" + strconv.Itoa(a.Count) + "\n" + a.Head)
}

func (a *Anchor) appendJSON(b []byte) []byte {
	return jsonutil.NewBuilder(b).Raw("count", strconv.AppendInt(nil, int64(a.Count), 10)).
		String("head_receipt_id", a.Head).Optional("key_id", a.KeyID).Optional("signature", a.Signature).
		String("version", a.Version).End()
}
