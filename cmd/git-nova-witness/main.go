// Command git-nova-witness records an agent's run from its harness's hooks, and
// validates the journal.
package main

import "gitnova/internal/cli"

func main() {
	cli.Main(&cli.Command{
		Name:    "nova-witness",
		Summary: "record an agent's run from harness hooks, and validate the journal",
		Description: `The harness calls record from its hooks, so the journal does not depend on the agent's
own reporting. Nothing is recorded until the project has a .nullius directory.
Exit codes: 0 valid, 1 invalid, 2 could not run.`,
		Examples: append(listRecordExamples(), "git nova-witness validate "+exampleJournal),
		Verbs:    []*cli.Command{newRecordCommand(), newCheckCommand(), newValidateCommand(), newShowCommand()},
	})
}

const exampleJournal = ".nullius/runs/demo.jsonl"

func listRecordExamples() []string {
	return []string{
		"mkdir -p .nullius",
		`echo '{"hook_event_name":"SessionStart","session_id":"demo"}' | git nova-witness record`,
	}
}
