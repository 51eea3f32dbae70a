package main

import (
	"fmt"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/proxy"
)

// This file has the documented output that does not follow the TOKEN key=value
// form of the other tools, and the helpers that all verbs print with.

// printJSON prints a result that is a JSON document with or without --json.
func printJSON[T any](c *cli.Call, document T) error {
	line, err := canonicaljson.MarshalLine(document)
	if err == nil {
		_, err = c.Out.Write(line)
	}
	return err
}

// emitRefusal prints "TOKEN REFUSED" and returns the error for exit code 1.
func emitRefusal(c *cli.Call, token string, reason error) error {
	c.Out.Emit(event.New(token+" REFUSED").Message("reason", reason.Error()))
	return cli.ErrCheckFailed
}

// emitAndFlush prints e immediately, for long-running verbs.
func emitAndFlush(c *cli.Call, e *event.Event) {
	c.Out.Emit(e)
	_ = c.Out.Flush() // a closed stdout must not stop a service; the final Flush reports it
}

func printScreenURL(c *cli.Call, url string) {
	emitAndFlush(c, event.New("Operator screen").Message("url", url))
}

func printProposalHash(c *cli.Call, hash string) error {
	if c.Out.JSON {
		return printJSON(c, map[string]string{"proposal_hash": hash})
	}
	c.Out.Emit(event.New(hash))
	return nil
}

func printReport(c *cli.Call, r *chain.Report) error {
	if c.Out.JSON {
		return printJSON(c, r)
	}
	for _, finding := range r.Findings {
		c.Out.Emit(event.New("VERIFY FAIL").Arg("place", finding.FormatLocation()).Message("reason", finding.Reason))
	}
	if r.OK() {
		summary := fmt.Sprintf("%d receipts (%d decisions, %d outcomes, %d allowed without an outcome)", r.Entries, r.Decisions, r.Outcomes, r.OpenAllows)
		if r.KeysChecked {
			summary += fmt.Sprintf("; signatures: %d verified, %d unsigned", r.Verified, r.Entries-r.Signed)
		}
		c.Out.Emit(event.New("log verified").Message("summary", summary))
	} else {
		c.Out.Emit(event.New("log NOT verified").Message("summary", fmt.Sprintf("%d receipts; problems: %d", r.Entries, r.Problems)).Stderr())
	}
	if r.Head != "" {
		c.Out.Emit(event.New("newest entry").Message("id", r.Head).Truncated())
	}
	for _, note := range r.ListUnchecked() {
		c.Out.Emit(event.New("not checked").Message("note", note))
	}
	return nil
}

func printChatResult(c *cli.Call, result *proxy.ChatResult) error {
	if c.Out.JSON {
		return printJSON(c, result)
	}
	if err := c.Out.WriteUntrusted([]byte(strings.TrimSuffix(result.Text, "\n") + "\n")); err != nil {
		return err
	}
	c.Out.Emit(event.New("CHAT OK").Str("receipt", result.Kernel.ReceiptID).Str("outcome", result.Kernel.OutcomeID).Stderr())
	return nil
}
