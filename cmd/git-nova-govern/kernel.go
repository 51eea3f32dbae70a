package main

import (
	"errors"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/gate"
	"gitnova/internal/govern/kernel"
	"gitnova/internal/govern/keys"
)

const (
	proposalUsage = "the proposal, a JSON `file`, or - for stdin"
	policyUsage   = "the policy, a JSON `file`"
)

func newEvaluateVerb() *cli.Command {
	return &cli.Command{
		Name:    "evaluate",
		Summary: "evaluate a proposal against a policy and log the receipt",
		Description: `Prints {"decision":...,"receipt":...}. Exits 0 only for allow, so "evaluate && act" is
safe; deny and await_human_approval exit 1. With --log, the log is verified first, and
the receipt is synced to disk before it is printed.`,
		Examples:             []string{"git nova-govern evaluate --proposal read.json --policy policy.json", exampleKeygen, exampleEvaluate},
		ExitZeroIsPermission: true,
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			proposalPath := f.String("proposal", "", proposalUsage)
			policyPath := f.String("policy", "", policyUsage)
			approvals := f.StringArray("approval", nil, "an approval `id` to accept without verification; repeatable")
			issuedAt := declareIssuedAt(f)
			var files logFlags
			files.declare(f)
			return func(c *cli.Call) error {
				if err := errors.Join(c.RequireFlags("proposal", "policy"), requireLogFlag(c, "anchor")); err != nil {
					return err
				}
				proposal, proposalErr := readInput(c, "proposal", *proposalPath, kernel.ParseProposal)
				policy, policyErr := readInput(c, "policy", *policyPath, kernel.ParsePolicy)
				timestamp, timeErr := issuedAt()
				config, keyErr := files.loadConfig()
				if err := errors.Join(proposalErr, policyErr, timeErr, keyErr); err != nil {
					return err
				}
				evaluation, err := gate.EvaluateOnce(proposal, policy, *approvals, config, timestamp)
				if err != nil {
					return files.addRecoveryHint(c, err)
				}
				if err := printJSON(c, evaluation); err != nil {
					return err
				}
				if evaluation.Decision.Verdict != kernel.Allow {
					return cli.ErrCheckFailed
				}
				return nil
			}
		},
	}
}

func newProposalHashVerb() *cli.Command {
	return &cli.Command{
		Name:        "proposal-hash",
		Summary:     "print the hash that an approval of a proposal is bound to",
		Description: "The proposal is hashed with its approval_id set to null.",
		Examples:    []string{"git nova-govern proposal-hash --proposal write.json"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			path := f.String("proposal", "", proposalUsage)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("proposal"); err != nil {
					return err
				}
				proposal, err := readInput(c, "proposal", *path, kernel.ParseProposal)
				if err != nil {
					return err
				}
				hash, err := proposal.ComputeRequestHash()
				if err != nil {
					return err
				}
				return printProposalHash(c, hash)
			}
		},
	}
}

func newReplayVerb() *cli.Command {
	return &cli.Command{
		Name:    "replay",
		Summary: "evaluate a fixture and compare the decision with the expected one",
		Description: `A fixture is {"proposal":...,"policy":...,"approvals":[...],"expected":{...}}. Exits 1
if an expected verdict, reason_codes or hash differs, whatever the verdict is.`,
		Examples: []string{"git nova-govern replay --fixture fixture.json"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			path := f.String("fixture", "", "the fixture, a JSON `file`, or - for stdin")
			return func(c *cli.Call) error {
				if err := c.RequireFlags("fixture"); err != nil {
					return err
				}
				result, err := readInput(c, "fixture", *path, kernel.Replay)
				if err != nil {
					return err
				}
				if err := printJSON(c, result.Decision); err != nil {
					return err
				}
				if result.ComparedCount == 0 {
					c.Out.Emit(event.New("REPLAY NOTE").Message("note", "the fixture has no expected fields to compare").Stderr())
				}
				for _, d := range result.Differences {
					c.Out.Emit(event.New("REPLAY FAIL").Str("field", d.Field).Str("got", d.Actual).Str("want", d.Expected).Truncated())
				}
				if len(result.Differences) > 0 {
					return cli.ErrCheckFailed
				}
				return nil
			}
		},
	}
}

func newKeygenVerb() *cli.Command {
	return &cli.Command{
		Name:        "keygen",
		Summary:     "generate an Ed25519 signing key",
		Description: "The private key gets mode 600 and is never printed. No file is overwritten.",
		Examples:    []string{exampleKeygen},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			private := f.String("out", "", "the new `file` for the private key")
			public := f.String("public-out", "", "the new `file` for the public key")
			return func(c *cli.Call) error {
				if err := c.RequireFlags("out"); err != nil {
					return err
				}
				key, err := keys.Generate(*private, *public)
				if err != nil {
					return err
				}
				return printJSON(c, struct {
					KeyID       string  `json:"key_id"`
					PublicKey   string  `json:"public_key"`
					PrivateFile string  `json:"private_key_file"`
					PublicFile  *string `json:"public_key_file"`
				}{key.ID, key.String(), *private, canonicaljson.NilIfEmpty(*public)})
			}
		},
	}
}
