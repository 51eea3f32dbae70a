package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/approval"
	"gitnova/internal/govern/canonicaljson"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/preview"
)

// exampleRequest creates a pending request and stores its hash in $hash. It calls no model.
var exampleRequest = []string{
	"export NOVA_ICK_APPROVALS=approvals.jsonl",
	`git nova-govern chat "Name a fruit." --upstream "$MODEL_URL" --model llama3.2 --policy careful.json --log receipts.jsonl # exits 1`,
	"hash=$(git nova-govern approvals | grep -o 'sha3-256:[0-9a-f]*')",
}

func formatUnixTime(unixSeconds float64) string {
	if unixSeconds == 0 {
		return ""
	}
	return chain.FormatTimestamp(time.Unix(int64(unixSeconds), 0))
}

func newRequestEvent(token string, r approval.Request) *event.Event {
	return event.New(token).Str("hash", r.Hash).Str("since", formatUnixTime(r.RequestedAt)).Str("actor", r.Actor).Str("action", r.Action).
		Str("target", r.Target).Str("effect", r.Effect).Str("risk", r.Risk).Message("payload", string(r.Payload))
}

func newApprovalEvent(token string, a approval.Approval, uses int) *event.Event {
	return event.New(token).Str("hash", a.Hash).Str("id", a.ID).Str("by", a.By).Str("expires", formatUnixTime(a.ExpiresAt)).Int("uses", uses)
}

func newDenialEvent(token string, d approval.Denial) *event.Event {
	return event.New(token).Str("hash", d.Hash).Str("id", d.ID).Str("by", d.By).Message("reason", d.Reason)
}

func newApprovalsVerb() *cli.Command {
	return &cli.Command{
		Name:        "approvals",
		Summary:     "list pending requests and current approvals and denials",
		Description: "Exits 1 if the denials file is corrupt, which denies every request that needs approval.",
		Examples:    append(exampleRequest[:2:2], "git nova-govern approvals", "git nova-govern approvals --json"),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			store := declareApprovals(f)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("approvals"); err != nil {
					return err
				}
				if _, err := os.Stat(store.StateDir); err != nil && c.IsFlagSet("state") {
					return err
				}
				overview, err := store.ReadOverview()
				if err != nil {
					return err
				}
				if c.Out.JSON {
					err = printJSON(c, overview)
				} else {
					printOverview(c, overview, store.StateDir)
				}
				if err == nil && overview.DenialsProblem != "" {
					return cli.ErrCheckFailed
				}
				return err
			}
		},
	}
}

func printOverview(c *cli.Call, o *approval.Overview, stateDir string) {
	for _, request := range o.Pending {
		c.Out.Emit(newRequestEvent("PENDING", request))
	}
	for _, a := range o.Approved {
		c.Out.Emit(newApprovalEvent("APPROVED", a.Approval, a.UsesLeft))
	}
	for _, d := range o.Denied {
		c.Out.Emit(newDenialEvent("DENIED", d))
	}
	if o.Skipped != "" {
		c.Out.Emit(event.New("APPROVALS NOTE").Message("note", o.Skipped).Stderr())
	}
	if o.PathProblem != "" {
		c.Out.Emit(event.New("APPROVALS NOTE").Message("note", o.PathProblem).Stderr())
	}
	if o.DenialsProblem != "" {
		c.Out.Emit(event.New("APPROVALS FAIL").Message("reason", o.DenialsProblem))
	}
	c.Out.Emit(event.New("APPROVALS").Int("pending", len(o.Pending)).Int("approved", len(o.Approved)).
		Int("denied", len(o.Denied)).Int("expired", o.Expired).Str("state", stateDir))
}

// decisionFlags are the flags of approve and deny.
type decisionFlags struct {
	store *approval.Store
	by    string
	yes   bool
}

func (d *decisionFlags) declare(f *cli.Flags) {
	d.store = declareApprovals(f)
	f.StringVar(&d.by, "by", "", "the `name` to record as the approver")
	cli.BindEnvironment(f, "by", "USER", "USERNAME")
	f.BoolVar(&d.yes, "yes", false, "skip the confirmation prompt; required when stdin is not a terminal")
}

var errNotConfirmed = errors.New("not confirmed")

// decide prints the request, asks for confirmation, and records the decision.
func (d *decisionFlags) decide(c *cli.Call, token string, find func(string) (approval.Request, error), record func(string) (*event.Event, error)) error {
	hash, err := parseHashArgument(c)
	if err := errors.Join(c.RequireFlags("approvals", "by"), err); err != nil {
		return err
	}
	request, err := find(hash)
	if err == nil {
		// A request that does not match its hash can still be denied.
		if err = printRequest(c, d.store.StateDir, request); err == nil || token == "DENY" {
			err = d.confirm(c, strings.ToLower(token))
		}
	}
	var resultEvent *event.Event
	if err == nil {
		resultEvent, err = record(hash)
	}
	if errors.Is(err, approval.ErrNotPending) || errors.Is(err, errNotConfirmed) || errors.Is(err, preview.ErrMismatch) {
		return emitRefusal(c, token, err)
	} else if err != nil {
		return err
	}
	c.Out.Emit(resultEvent)
	return nil
}

// printRequest prints what an operator needs for a decision. It fails only with preview.ErrMismatch.
func printRequest(c *cli.Call, stateDir string, request approval.Request) error {
	defer func() { _ = c.Out.Flush() }() // before the confirmation prompt
	c.Out.Emit(newRequestEvent("REQUEST", request))
	if request.HeldBecause != "" {
		c.Out.Emit(event.New("HELD").Message("reason", request.HeldBecause))
	}
	details := request.Details
	if details == nil {
		return nil
	}
	c.Out.Emit(event.New("DETAILS").Str("caller", details.Caller).Int("bytes", details.Bytes).Str("tools", strings.Join(details.Tools, ",")).
		Str("hosted_tools", strings.Join(details.HostedTools, ",")).Str("parameters", strings.Join(details.Parameters, ",")))
	sections, err := preview.Fetch(c.Context, stateDir, request)
	if errors.Is(err, preview.ErrMismatch) {
		return err
	} else if err != nil {
		c.Out.Emit(event.New("TEXT UNAVAILABLE").Message("reason", err.Error()))
	}
	for _, section := range sections {
		c.Out.Emit(event.New("TEXT VERIFIED").Str("part", section.Label).Block("text", section.Text))
	}
	return nil
}

func parseHashArgument(c *cli.Call) (string, error) {
	if len(c.Args) != 1 || strings.TrimSpace(c.Args[0]) == "" {
		return "", &cli.UsageError{Reason: "expected exactly one request hash", Hint: "to list pending requests, run: " + c.FormatCommand("approvals")}
	}
	return canonicaljson.NormalizeDigest(c.Args[0], canonicaljson.HashPrefix), nil
}

func (d *decisionFlags) confirm(c *cli.Call, verb string) error {
	if d.yes {
		return nil
	}
	if !c.IsInteractive() {
		return fmt.Errorf("%w: stdin is not a terminal; pass --yes", errNotConfirmed)
	}
	fmt.Fprintf(c.Stderr, "Type yes to %s this request: ", verb)
	answer, err := bufio.NewReader(c.Stdin).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if !strings.EqualFold(strings.TrimSpace(answer), "yes") {
		return errNotConfirmed
	}
	return nil
}

func newApproveVerb() *cli.Command {
	return &cli.Command{
		Name:        "approve",
		Args:        "HASH",
		Summary:     "approve one pending request",
		Description: "The approval covers that exact request and no variant of it. The caller must\nsend the request again.",
		Examples:    append(exampleRequest[:3:3], `git nova-govern approve "$hash" --by ada --expires-in 600 --uses 1 --yes`),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var d decisionFlags
			var lifetime time.Duration
			d.declare(f)
			cli.SecondsVar(f, &lifetime, "expires-in", time.Hour, "the lifetime of the approval")
			uses := f.Int("uses", 1, "the number of calls that the approval allows")
			return func(c *cli.Call) error {
				if err := c.RequireAtLeast("uses", 1); err != nil {
					return err
				}
				return d.decide(c, "APPROVE", d.store.FindApprovable, func(hash string) (*event.Event, error) {
					a, err := d.store.Approve(c.Context, hash, d.by, lifetime, *uses)
					return newApprovalEvent("APPROVE OK", a, *uses), err
				})
			}
		},
	}
}

func newDenyVerb() *cli.Command {
	return &cli.Command{
		Name:        "deny",
		Args:        "HASH",
		Summary:     "deny one request permanently",
		Description: "A denial also cancels the request's approvals. To undo it, delete its line from\nthe denials file.",
		Examples:    append(exampleRequest[:3:3], `git nova-govern deny "$hash" --by ada --reason "not this" --yes`),
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			var d decisionFlags
			d.declare(f)
			reason := f.String("reason", "", "the `text` to record with the denial")
			return func(c *cli.Call) error {
				return d.decide(c, "DENY", d.store.FindDeniable, func(hash string) (*event.Event, error) {
					denial, err := d.store.Deny(hash, d.by, *reason)
					if callCount, _ := d.store.CountCalls(hash); err == nil && callCount > 0 {
						c.Out.Emit(event.New("DENY NOTE").Int("calls", callCount).Message("note", "the request has already run; only later calls are denied").Stderr())
					}
					return newDenialEvent("DENY OK", denial), err
				})
			}
		},
	}
}
