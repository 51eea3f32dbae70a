package main

import (
	"cmp"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/witness"
)

func newValidateCommand() *cli.Command {
	return &cli.Command{
		Name:    "validate",
		Args:    "FILE",
		Summary: "list every finding in a journal, and report its origin",
		Description: `Reads schemas 0.1 to 0.3. Each finding is a WITNESS FAIL line on stderr, and the
origin line says what a valid journal of that origin proves.
Exit codes: 0 valid, 1 any finding, 2 could not run.`,
		Examples: append(listRecordExamples(), "git nova-witness validate "+exampleJournal),
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			maxFindings := flags.Int("fail-max", 0, "print at most `n` findings of each verdict; 0 prints all")
			return func(c *cli.Call) error {
				if err := cmp.Or(requireOneJournal(c), c.RequireAtLeast("fail-max", 0)); err != nil {
					return err
				}
				result, err := witness.ValidateFile(c.Args[0])
				if err != nil {
					return err
				}
				listing := event.NewListing(c.Out, "WITNESS", "--fail-max", *maxFindings)
				for finding := range result.Findings.All() {
					listing.Emit(finding.Verdict, newFindingEvent(c.Args[0], finding))
				}
				listing.Close()
				c.Out.Emit(newOriginEvent(result))
				if result.Schema != "" {
					c.Out.Emit(newCountsEvent(c.Args[0], result))
				}
				if !result.IsValid() {
					return cli.ErrCheckFailed
				}
				return nil
			}
		},
	}
}

func newShowCommand() *cli.Command {
	return &cli.Command{
		Name:    "show",
		Args:    "FILE",
		Summary: "print a run: each dispatch with its outcome and duration, and the files changed",
		Description: `Exits 0 even for an invalid or unfinished run. The last line says whether the
journal is valid.`,
		Examples: append(listRecordExamples(), "git nova-witness show --replies "+exampleJournal),
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			replies := flags.Bool("replies", false, "print each subagent's reply")
			return func(c *cli.Call) error {
				if err := requireOneJournal(c); err != nil {
					return err
				}
				run, err := witness.ReadRunFile(c.Args[0])
				if err != nil {
					return err
				}
				emitRun(c, run, *replies)
				return nil
			}
		},
	}
}

func emitRun(c *cli.Call, run witness.Run, replies bool) {
	c.Out.Emit(event.New("WITNESS RUN").Str("session", run.Session).Str("source", run.Source))
	for _, task := range run.Tasks {
		duration := ""
		if task.HasDuration {
			duration = task.Duration.String()
		}
		line := event.New("WITNESS DISPATCH").Str("id", task.ID).Str("agent", task.Agent).
			Str("outcome", cmp.Or(task.Outcome, "open")).Str("duration", duration).Message("task", task.Task).Truncated()
		if replies {
			line.Block("reply", task.Reply)
		}
		c.Out.Emit(line)
	}
	for _, change := range run.Changes {
		c.Out.Emit(event.New("WITNESS CHANGED").Int("edits", change.Edits).Str("hash", change.Hash).Message("path", change.Path))
	}
	for _, correction := range run.Corrections {
		c.Out.Emit(event.New("WITNESS CORRECTION").Str("id", correction.ID).Message("text", correction.Text))
	}
	c.Out.Emit(newOriginEvent(run.Result))
	c.Out.Emit(newCountsEvent(c.Args[0], run.Result))
}

func requireOneJournal(c *cli.Call) error {
	if len(c.Args) != 1 {
		return &cli.UsageError{Reason: "one FILE is required; refusing to guess", Hint: "a journal, such as .nullius/runs/SESSION.jsonl"}
	}
	return nil
}

func newFindingEvent(path string, f witness.Finding) *event.Event {
	return event.New("WITNESS FAIL").Location(path, f.Line).Message("verdict", f.Verdict).
		Str("id", f.ID).Truncated().Message("detail", f.Detail).Truncated()
}

func newOriginEvent(result witness.Result) *event.Event {
	var proves string
	switch {
	case result.Origin == witness.OriginHooks:
		proves = "according to the header the harness wrote this journal, so if valid it is a record of the run"
	case result.Origin == witness.OriginSelfReported:
		proves = "an agent wrote this about itself, so a valid journal is only consistent, not evidence of the run"
	case result.Schema == "":
		proves = "the schema version is unsupported, so no record was validated"
	case result.HasHeader:
		proves = "the header names no known origin, so this is not evidence of the run"
	default:
		proves = "there is no header, so a valid journal is only consistent, not evidence of the run"
	}
	return event.New("WITNESS ORIGIN").Str("origin", cmp.Or(result.Origin, "unknown")).Str("schema", result.Schema).Message("proves", proves)
}

func newCountsEvent(path string, r witness.Result) *event.Event {
	token := "WITNESS OK"
	if !r.IsValid() {
		token = "WITNESS INVALID"
	}
	return event.New(token).Str("file", path).Int("records", r.Records).Int("dispatches", r.Dispatches).
		Int("verifications", r.Verifications).Int("mutations", r.Mutations).
		Int("found", r.Found).Int("empty", r.Empty).Int("no-report", r.NoReport).Int("findings", r.Findings.Len())
}
