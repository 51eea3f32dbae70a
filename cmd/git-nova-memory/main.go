// Command git-nova-memory searches a tree of Markdown files and checks its links.
package main

import "gitnova/internal/cli"

func main() {
	// Most of the heap is live until the process exits, so an early collection frees little.
	cli.SetInitialGCPercent(1000)
	cli.Main(&cli.Command{
		Name:    "nova-memory",
		Summary: `search a tree of Markdown files: "do I already know this?"`,
		Description: `Each run reads the Markdown files under --root, or in the commit --rev, and ranks
them by the words they share with the query. The default root is the current
repository. It keeps no index and writes nothing.

Exit codes: 0 success, 1 verify or eval failed, 2 could not run.`,
		Examples: []string{
			"git nova-memory quickstart --root corpus",
			"git nova-memory search --root corpus frost blossom",
		},
		Verbs: []*cli.Command{quickstartVerb, statsVerb, searchVerb, checkVerb, verifyVerb, evalVerb},
	})
}
