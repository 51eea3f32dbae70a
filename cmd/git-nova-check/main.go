// Command git-nova-check runs the record checks, and the gate for commits and pushes.
package main

import "gitnova/internal/cli"

func main() {
	cli.SetHeapHeadroom()
	cli.Main(newRootCommand())
}

func newRootCommand() *cli.Command {
	return &cli.Command{
		Name:    "nova-check",
		Summary: "check the records in a repository, and gate its commits",
		Description: `A path inside a working tree is read from the index, which is what git commits;
--worktree reads the disk and --rev a commit. A path outside a repository is read
from the disk. No verb changes the index, and only links --fix changes your files.

Exit codes: 0 passed, 1 a check failed, 2 could not run.`,
		Examples: []string{"git nova-check quickstart", "git nova-check links --worktree", "git nova-check gate --rev HEAD"},
		Verbs: []*cli.Command{
			newQuickstartCommand(), newGateCommand(), newLinksCommand(), newNoCodeCommand(), newKernelCommand(), newFloorsCommand(), newCorpusCommand(),
			newAttestCommand(), newClaimsCommand(), newPlanHookCommand(), newPreReceiveCommand(),
		},
	}
}
