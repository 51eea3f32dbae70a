package kernel

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"

	"gitnova/internal/jsonutil"
)

// A Difference is a field whose value in the decision differs from the fixture's.
type Difference struct{ Field, Actual, Expected string }

type expectedDecision struct {
	Verdict      *string   `json:"verdict"`
	ReasonCodes  *[]string `json:"reason_codes"`
	PolicyHash   *string   `json:"policy_hash"`
	ProposalHash *string   `json:"proposal_hash"`
	DecisionHash *string   `json:"decision_hash"`

	// These let a fixture contain a whole decision. decision_hash covers them.
	Version           jsontext.Value `json:"version"`
	ProposalID        jsontext.Value `json:"proposal_id"`
	Approval          jsontext.Value `json:"approval"`
	InvariantsChecked jsontext.Value `json:"invariants_checked"`
}

// A ReplayResult is a fixture's decision and its differences from the expected one.
type ReplayResult struct {
	Decision      Decision
	ComparedCount int
	Differences   []Difference
}

// Replay evaluates a fixture.
func Replay(text []byte) (*ReplayResult, error) {
	var fixture struct {
		Proposal  jsontext.Value `json:"proposal"`
		Policy    jsontext.Value `json:"policy"`
		Approvals []string       `json:"approvals"`
		Expected  jsontext.Value `json:"expected"`
	}
	if err := jsonutil.DecodeObject(text, &fixture); err != nil {
		return nil, err
	}
	proposal, err := ParseProposal(fixture.Proposal)
	if err != nil {
		return nil, fmt.Errorf("proposal: %w", err)
	}
	policy, err := ParsePolicy(fixture.Policy)
	if err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	var expected expectedDecision
	if fixture.Expected != nil && fixture.Expected.Kind() != 'n' {
		if err := jsonutil.DecodeObject(fixture.Expected, &expected, json.RejectUnknownMembers(true)); err != nil {
			return nil, fmt.Errorf("expected: %w", err)
		}
	}
	d, err := Evaluate(proposal, policy, fixture.Approvals)
	if err != nil {
		return nil, err
	}
	result := &ReplayResult{Decision: d}
	compare := func(field, actual string, expected *string) {
		if expected == nil {
			return
		}
		if result.ComparedCount++; actual != *expected {
			result.Differences = append(result.Differences, Difference{field, actual, *expected})
		}
	}
	compare("verdict", d.Verdict, expected.Verdict)
	if expected.ReasonCodes != nil {
		compare("reason_codes", strings.Join(d.ReasonCodes, ","), new(strings.Join(*expected.ReasonCodes, ",")))
	}
	compare("policy_hash", d.PolicyHash, expected.PolicyHash)
	compare("proposal_hash", d.ProposalHash, expected.ProposalHash)
	compare("decision_hash", d.Hash, expected.DecisionHash)
	return result, nil
}
