package gate

import (
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/kernel"
)

// EvaluateOnce evaluates a proposal without an approval store, so it accepts
// approvalIDs unverified. If logConfig.Path is empty, the receipt is not logged
// and is linked as the first entry of a chain.
func EvaluateOnce(proposal kernel.Proposal, policy *kernel.Policy, approvalIDs []string, logConfig chain.Config, issuedAt string) (chain.Evaluation, error) {
	decision, err := kernel.Evaluate(proposal, policy, approvalIDs)
	if err != nil {
		return chain.Evaluation{}, err
	}
	return issueReceipt(decision, issuedAt, func(receipt *chain.Entry) error {
		if logConfig.Path == "" {
			receipt.Link("", logConfig.Key)
			return nil
		}
		log := chain.NewLog(logConfig)
		defer log.Close()
		return log.Append(receipt)
	})
}

// issueReceipt returns the decision with its receipt only if appendEntry succeeds.
func issueReceipt(decision kernel.Decision, issuedAt string, appendEntry func(*chain.Entry) error) (chain.Evaluation, error) {
	receipt := chain.NewReceipt(decision, issuedAt)
	if err := appendEntry(&receipt); err != nil {
		return chain.Evaluation{}, err
	}
	return chain.Evaluation{Decision: decision, Receipt: &receipt}, nil
}
