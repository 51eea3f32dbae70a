// Command git-nova-govern evaluates proposed actions against a policy and keeps a
// signed chain of receipts.
package main

import "gitnova/internal/cli"

func main() { cli.Main(newTool()) }

func newTool() *cli.Command {
	return &cli.Command{
		Name:    "nova-govern",
		Summary: "policy verdicts, signed receipts, anchors and human approvals",
		Description: `The kernel evaluates a proposed action as allow, deny or await_human_approval. Each
decision and outcome is appended to a hash-chained log, which can be signed and
anchored in a git repository that its writer does not control.

Exit 0: allowed or verified. Exit 1: refused, or a check failed. Exit 2: could not run.`,
		Examples: []string{exampleKeygen, exampleEvaluate, exampleVerify},
		Verbs: cli.RejectEmptyFlags([]string{"reason"},
			newEvaluateVerb(), newRecordOutcomeVerb(), newVerifyLogVerb(), newKeygenVerb(), newProposalHashVerb(), newReplayVerb(), newRepairVerb(),
			newAnchorVerb(), newServeVerb(), newAuditVerb(), newApprovalsVerb(), newApproveVerb(), newDenyVerb(), newHistoryVerb(), newProxyVerb(), newChatVerb(), newScreenVerb(),
		),
	}
}

const (
	exampleKeygen   = "git nova-govern keygen --out signing.priv --public-out signing.pub"
	exampleEvaluate = "git nova-govern evaluate --proposal read.json --policy policy.json --log receipts.jsonl --anchor anchor.jsonl --sign-key signing.priv"
	exampleStop     = "sleep 1; kill $!; wait"
	exampleVerify   = "git nova-govern verify-log --log receipts.jsonl --anchor anchor.jsonl --trusted-keys signing.pub --require-signatures"
)
