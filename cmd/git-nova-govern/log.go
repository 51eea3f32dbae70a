package main

import (
	"errors"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/chain"
)

func newRecordOutcomeVerb() *cli.Command {
	return &cli.Command{
		Name:        "record-outcome",
		Summary:     "log the outcome of an allowed action",
		Description: "Exits 1 unless --decision-receipt names an earlier allow that has no outcome yet.\nThe entry holds hashes of the request and the response, never their text.",
		Examples: []string{
			`git nova-govern evaluate --proposal read.json --policy policy.json --log receipts.jsonl >allowed.json`,
			`id=$(grep -o 'receipt:[^"]*' allowed.json | head -1)`,
			`git nova-govern record-outcome --log receipts.jsonl --decision-receipt "$id" --status completed`,
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var outcome chain.Outcome
			f.StringVar(&outcome.DecisionID, "decision-receipt", "", "the receipt `id` of the allow")
			f.StringVar(&outcome.Status, "status", "", "the `result`: completed or failed")
			f.StringVar(&outcome.RequestSHA256, "request-sha256", "", "the request's SHA-256 in `hex`, with or without sha256:")
			f.StringVar(&outcome.ResponseSHA256, "response-sha256", "", "the response's SHA-256 in `hex`, with or without sha256:")
			issuedAt := declareIssuedAt(f)
			var files logFlags
			files.declare(f)
			return func(c *cli.Call) error {
				timestamp, err := issuedAt()
				if err := errors.Join(c.RequireFlags("log", "decision-receipt", "status"), err); err != nil {
					return err
				}
				outcome.RequestSHA256 = canonicaljson.NormalizeDigest(outcome.RequestSHA256, chain.DigestPrefix)
				outcome.ResponseSHA256 = canonicaljson.NormalizeDigest(outcome.ResponseSHA256, chain.DigestPrefix)
				entry, err := outcome.BuildEntry(timestamp)
				if err != nil {
					return err
				}
				log, err := files.openExisting()
				if err != nil {
					return err
				}
				defer log.Close()
				if err := log.Append(&entry); errors.Is(err, chain.ErrNoOpenAllow) {
					return emitRefusal(c, "OUTCOME", err)
				} else if err != nil {
					return files.addRecoveryHint(c, err)
				}
				return printJSON(c, map[string]*chain.Entry{"outcome": &entry})
			}
		},
	}
}

func newRepairVerb() *cli.Command {
	return &cli.Command{
		Name:    "repair",
		Summary: "remove a last line that a crash left incomplete",
		Description: `Moves the torn line of the log or the anchor to FILE.torn. Such a line was never
acknowledged to a caller. On any other corruption it exits 1 and changes nothing.
Pass --anchor if the log has one: it proves that no anchored entry is dropped.`,
		Examples: []string{exampleKeygen, exampleEvaluate, "git nova-govern repair --log receipts.jsonl --anchor anchor.jsonl"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var files logFlags
			files.declareFiles(f)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("log"); err != nil {
					return err
				}
				log, err := files.openExisting()
				if err != nil {
					return err
				}
				truncations, err := log.Repair()
				for _, truncation := range truncations {
					c.Out.Emit(event.New("REPAIR CUT").Str("file", truncation.Path).Int("bytes", truncation.Bytes).Str("saved", truncation.BackupPath))
				}
				if _, failed := errors.AsType[*chain.VerificationError](err); failed {
					return emitRefusal(c, "REPAIR", err)
				} else if err != nil {
					return files.addRecoveryHint(c, err)
				}
				c.Out.Emit(event.New("REPAIR OK").Int("cut", len(truncations)))
				return nil
			}
		},
	}
}

func newAnchorBeginVerb() *cli.Command {
	return &cli.Command{
		Name:    "begin",
		Summary: "create the anchor of an existing log",
		Description: `Verifies the log and writes one record that covers all entries. Earlier deletions
become undetectable, so restore a lost anchor instead of creating a new one.`,
		Examples: []string{
			"git nova-govern evaluate --proposal read.json --policy policy.json --log receipts.jsonl",
			"git nova-govern anchor begin --log receipts.jsonl --anchor anchor.jsonl",
		},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var files logFlags
			files.declare(f)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("log", "anchor"); err != nil {
					return err
				}
				log, err := files.openExisting()
				if err != nil {
					return err
				}
				defer log.Close()
				count, err := log.BeginAnchor()
				if err != nil {
					return files.addRecoveryHint(c, err)
				}
				c.Out.Emit(event.New("ANCHOR BEGUN").Str("anchor", files.anchor).Int("entries", count))
				return nil
			}
		},
	}
}
