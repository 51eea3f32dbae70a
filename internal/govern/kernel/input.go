package kernel

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/jsonutil"
)

// MaxInputBytes bounds a proposal, a policy or a fixture.
const MaxInputBytes = 1 << 20

// AgentKind is the actor kind of a model call.
const AgentKind = "agent"

// An Actor identifies the requester. It is not authenticated, and no rule reads it.
type Actor struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

// A Proposal describes an action to evaluate.
type Proposal struct {
	Version               string         `json:"version"`
	ID                    string         `json:"proposal_id"`
	Actor                 Actor          `json:"actor"`
	Action                string         `json:"action"`
	Target                string         `json:"target"`
	Effect                string         `json:"effect"`
	Risk                  string         `json:"risk"`
	RequiresHumanApproval bool           `json:"requires_human_approval"`
	PolicyID              string         `json:"policy_version"`
	Payload               jsontext.Value `json:"payload"`
	EvidenceRefs          []string       `json:"evidence_refs"`
	ApprovalID            *string        `json:"approval_id"`
}

// ParseProposal parses a proposal. Unknown keys are dropped and are not hashed.
func ParseProposal(text []byte) (Proposal, error) {
	var p Proposal
	if err := jsonutil.DecodeObject(text, &p); err != nil {
		return Proposal{}, err
	}
	fields := parseMembers(text)
	missing := fields.listMissing("", "version", "proposal_id", "actor", "action", "target", "effect", "risk", "requires_human_approval", "policy_version")
	if !slices.Contains(missing, "actor") {
		missing = append(missing, parseMembers(fields.Get("actor")).listMissing("actor.", "kind", "id")...)
	}
	if err := newMissingKeysError(missing); err != nil {
		return Proposal{}, err
	}
	if p.Payload == nil {
		return p, nil
	}
	_, err := canonicaljson.Canonicalize(p.Payload) // reject a payload that has no canonical form
	return p, err
}

// ComputeHash returns the proposal_hash of the proposal's receipt.
func (p Proposal) ComputeHash() (string, error) { return canonicaljson.Hash(p) }

// ComputeRequestHash returns the hash that an approval is bound to: the hash of
// the proposal with a null approval id.
func (p Proposal) ComputeRequestHash() (string, error) {
	p.ApprovalID = nil
	return p.ComputeHash()
}

func (p Proposal) selectsVerdict() bool {
	return parseMembers(p.Payload).Get("verdict") != nil
}

// A Policy restricts what the kernel allows. Create one with ParsePolicy.
type Policy struct {
	Version                  string   `json:"version"`
	ID                       string   `json:"policy_id"`
	DeniedEffects            []string `json:"denied_effects"`
	EffectsRequiringApproval []string `json:"effects_requiring_approval"`
	RisksRequiringApproval   []string `json:"risks_requiring_approval"`

	hash string
}

// GetHash returns the policy_hash of the policy's decisions.
func (p *Policy) GetHash() string { return p.hash }

// ParsePolicy parses a policy. An unknown key or value is an error, because a
// misspelling would silently remove a restriction.
func ParsePolicy(text []byte) (*Policy, error) {
	var p Policy
	if err := jsonutil.DecodeObject(text, &p, json.RejectUnknownMembers(true)); err != nil {
		return nil, err
	}
	fields := parseMembers(text)
	if err := newMissingKeysError(fields.listMissing("", "version", "policy_id")); err != nil {
		return nil, err
	}
	for _, list := range []struct {
		key           string
		values, known []string
	}{
		{"denied_effects", p.DeniedEffects, effects},
		{"effects_requiring_approval", p.EffectsRequiringApproval, effects},
		{"risks_requiring_approval", p.RisksRequiringApproval, risks},
	} {
		if fields.Get(list.key).Kind() == 'n' {
			return nil, fmt.Errorf("%q must be an array, not null", list.key)
		}
		for _, value := range list.values {
			if !slices.Contains(list.known, value) {
				return nil, fmt.Errorf("invalid %s value %.80q: expected one of %s", list.key, value, strings.Join(list.known, ", "))
			}
		}
	}
	var err error
	p.hash, err = canonicaljson.Hash(p)
	return &p, err
}

type members struct{ jsonutil.Object }

// parseMembers returns no members if value is not an object.
func parseMembers(value []byte) members {
	object, _ := jsonutil.ParseObject(value)
	return members{object}
}

func (m members) listMissing(prefix string, keys ...string) (missing []string) {
	for _, key := range keys {
		if value := m.Get(key); value == nil || value.Kind() == 'n' {
			missing = append(missing, prefix+key)
		}
	}
	return missing
}

func newMissingKeysError(missing []string) error {
	if len(missing) > 0 {
		return fmt.Errorf("missing required keys: %s", strings.Join(missing, ", "))
	}
	return nil
}
