package main

import (
	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/approval"
)

func newHistoryVerb() *cli.Command {
	return &cli.Command{
		Name:    "history",
		Summary: "list every approval and denial, and compare them with the log",
		Description: `A receipt records a decision when the request is next sent. Exits 1 if the log records a
decision that was since deleted or edited. Use verify-log to verify the log itself.`,
		Examples: append(exampleRequest[:3:3], `git nova-govern deny "$hash" --by ada --yes`, "git nova-govern history --log receipts.jsonl"),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			store := declareApprovals(f)
			logPath := f.String("log", "", logUsage)
			cli.BindEnvironment(f, "log", "NOVA_ICK_LOG")
			return func(c *cli.Call) error {
				if err := c.RequireFlags("approvals", "log"); err != nil {
					return err
				}
				attested, err := approval.ReadAttested(c.Context, *logPath)
				if err != nil {
					return err
				}
				rows, err := store.ReadHistory(attested)
				if err != nil {
					return err
				}
				return printHistory(c, rows)
			}
		},
	}
}

func printHistory(c *cli.Call, rows []approval.HistoryRow) error {
	removedCount := 0
	for _, row := range rows {
		c.Out.Emit(event.New("DECISION").Str("result", row.Decision).Str("hash", row.Hash).Str("by", row.By).Str("at", formatUnixTime(row.At)).
			Int("calls", row.CallCount).Str("evidence", row.Evidence).Int("entry", row.Position).Int("refunds", row.RefundCount).
			Message("reason", row.Reason))
		if row.Evidence == approval.EvidenceRemoved {
			removedCount++
		}
	}
	c.Out.Emit(event.New("HISTORY").Int("decisions", len(rows)).Int("removed", removedCount))
	if removedCount > 0 {
		return cli.ErrCheckFailed
	}
	return nil
}
