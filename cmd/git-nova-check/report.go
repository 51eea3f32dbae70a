package main

import (
	"fmt"
	"strings"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

func formatToken(check gitcheck.Check) string { return strings.ToUpper(string(check)) }

// printFindings prints at most limit findings of each kind, and returns how many it printed.
func printFindings(c *cli.Call, findings []gitcheck.Finding, limit int) (shown int) {
	var listing *event.Listing
	for i, f := range findings {
		if i == 0 || f.Check != findings[i-1].Check {
			listing = event.NewListing(c.Out, formatToken(f.Check), "--fail-max", limit)
		}
		listing.Emit(string(f.Kind), newFindingEvent(f))
		if i == len(findings)-1 || f.Check != findings[i+1].Check {
			listing.Close()
			shown += listing.CountShown()
		}
	}
	return shown
}

func newFindingEvent(f gitcheck.Finding) *event.Event {
	e := event.New(formatToken(f.Check)+" FAIL").Location(f.File, f.Line)
	if f.Target == "" {
		e.Message("reason", f.Reason).Truncated()
	} else {
		e.Message("target", f.Target).Truncated().Paren("reason", f.Reason).Truncated().Str("suggestion", f.Suggestion).JSONOnly()
	}
	return e.Str("kind", string(f.Kind)).JSONOnly().Str("path", f.Path).JSONOnly()
}

// printAnnotations prints findings as GitHub workflow commands, which annotate
// the lines of a pull request.
func printAnnotations(c *cli.Call, findings []gitcheck.Finding) {
	// GitHub also requires line breaks to be escaped, which event.Escape does.
	message, property := strings.NewReplacer("%", "%25"), strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	for _, f := range findings {
		location, text := "file="+property.Replace(event.Escape(f.Path)), event.Truncate(f.Reason)
		if f.Line > 0 {
			location += fmt.Sprintf(",line=%d", f.Line)
		}
		if f.Target != "" {
			text = event.Truncate(f.Target) + " (" + text + ")"
		}
		fmt.Fprintf(c.Out, "::error %s,title=nova-check %s::%s\n", location, f.Check, message.Replace(event.Escape(text)))
	}
}

func printUnstagedNote(c *cli.Call, token string, unstagedPaths []string) {
	if len(unstagedPaths) > 0 {
		c.Out.Emit(event.New(token+" NOTE").Int("unjudged", len(unstagedPaths)).Str("first", unstagedPaths[0]).
			Message("note", "unstaged and untracked work is not in the index; git add it, or pass --worktree"))
	}
}

// printSummary prints the unstaged-files note and the summary event. It returns
// cli.ErrCheckFailed if report has findings.
func printSummary(c *cli.Call, token string, report gitcheck.Report, summary *event.Event) error {
	printUnstagedNote(c, token, report.Unjudged)
	c.Out.Emit(summary.Str("source", report.Source))
	if report.Passed() {
		return nil
	}
	return cli.ErrCheckFailed
}

// newSummaryEvent returns the last event of a run, without its fields.
func newSummaryEvent(token string, report gitcheck.Report) *event.Event {
	if report.Passed() {
		return event.New(token + " OK")
	}
	return event.New(token + " FAIL")
}
