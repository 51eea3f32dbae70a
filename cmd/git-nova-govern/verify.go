package main

import (
	"io"

	"gitnova/internal/cli"
	"gitnova/internal/govern/chain"
	"gitnova/internal/progress"
)

func newVerifyLogVerb() *cli.Command {
	return &cli.Command{
		Name:    "verify-log",
		Summary: "check a log's chain, and its anchor and signatures",
		Description: `The output ends with a list of what was not checked. Read the anchor and the trusted keys
from a location that the log's writer cannot edit. With --json it prints one report.`,
		Examples: []string{exampleKeygen, exampleEvaluate, exampleVerify, "git nova-govern verify-log --log receipts.jsonl --json"},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var files logFlags
			var trusted trustFlags
			files.declareFiles(f)
			trusted.declare(f)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("log"); err != nil {
					return err
				}
				trust, err := trusted.load()
				if err != nil {
					return err
				}
				snapshot, err := chain.OpenSnapshot(c.Context, files.log, files.anchor)
				if err != nil {
					return err
				}
				defer snapshot.Close()
				return files.addRecoveryHint(c, verifySnapshot(c, snapshot, trust))
			}
		},
	}
}

// verifySnapshot checks the snapshot and prints the report.
func verifySnapshot(c *cli.Call, snapshot *chain.Snapshot, trust chain.Trust) error {
	if snapshot.Size > 128<<20 {
		cli.SetGCPercent(40) // the live heap holds no pointers, so collecting early costs little
	}
	c.EnableProgress()
	task := progress.Start(c.Context, "verifying", int(snapshot.Size))
	countBytes := func(r io.Reader) io.Reader {
		if r == nil {
			return nil
		}
		return io.TeeReader(r, task)
	}
	report, err := chain.Verify(c.Context, countBytes(snapshot.Log), countBytes(snapshot.Anchor), trust)
	task.End()
	if err != nil {
		return err
	}
	err = printReport(c, report)
	if err == nil && !report.OK() {
		return cli.ErrCheckFailed
	}
	return err
}
