// Command git-nova-self-talk finds sentences in which writers describe a permanent
// limitation or trait of their own.
package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"gitnova/internal/cli"
	"gitnova/internal/selftalk"
)

func main() {
	cli.SetHeapHeadroom()
	cli.Main(&cli.Command{
		Name:    "nova-self-talk",
		Args:    "FILE...",
		Summary: "find sentences that state a permanent limitation or trait of their writer",
		Description: `STANDING denies a capability in negative words: "I am bad at sums." With a date it is
DATED, which is not a finding. INSTALLATION states a trait in neutral words: "Haste is my
chief vice." Rules, imperatives, aspirations, quotations and code are exempt.

Exits 1 if there is a finding. The writer decides whether to date, delete, move or keep
the sentence. A FILE of - is standard input.`,
		Examples: []string{
			`echo "I am bad at sums." > sample-page.md`,
			"git nova-self-talk sample-page.md # exits 1",
			"git nova-self-talk --skip RULES.md --json *.md # exits 1",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var o options
			flags.StringArrayVar(&o.skip, "skip", nil, "do not read files with this `basename`; may be repeated")
			flags.StringArrayVar(&o.ruleDocs, "rule-doc", nil, "treat files with this `basename` as rule documents, which get a banner; may be repeated")
			flags.IntVar(&o.maxLines, "max", 0, "print at most `n` lines of each kind; 0 prints all")
			return o.run
		},
	})
}

type options struct {
	skip, ruleDocs []string
	maxLines       int
}

func (o *options) run(c *cli.Call) error {
	var noFilesErr error
	if len(c.Args) == 0 {
		noFilesErr = &cli.UsageError{Reason: "no file given; refusing to guess", Hint: "name the files to read, as in: " + c.Tool + " memory/*.md"}
	}
	if err := errors.Join(noFilesErr, validateBasenames("skip", o.skip), validateBasenames("rule-doc", o.ruleDocs), c.RequireAtLeast("max", 0)); err != nil {
		return err
	}
	results, err := selftalk.ScanFiles(c.Args, selftalk.Options{Skip: o.skip, RuleDocuments: o.ruleDocs, Stdin: c.Stdin})
	if err != nil {
		return err
	}
	r := newReport(c.Out, o.maxLines)
	for _, result := range results {
		if result.IsSkipped {
			r.emitSkipped(result.Path)
		} else {
			r.emitFile(result)
		}
	}
	return r.emitSummary(selftalk.CountClaims(results))
}

func validateBasenames(flag string, names []string) error {
	var problems []error
	for _, name := range names {
		if name != filepath.Base(name) {
			problems = append(problems, &cli.UsageError{
				Reason: fmt.Sprintf("--%s must be a basename, not %q", flag, name),
				Hint:   "a file name without its directory, such as RULES.md",
			})
		}
	}
	return errors.Join(problems...)
}
