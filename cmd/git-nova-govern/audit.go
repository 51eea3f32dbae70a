package main

import (
	"fmt"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/govern/audit"
)

func newAuditVerb() *cli.Command {
	return &cli.Command{
		Name:    "audit",
		Summary: "check whether an account can read the key or write the signer's files",
		Description: `Run it as root, or as that account, with the signer's own flags. It tests that
account's access to each file and to every directory and symlink in its path.
It does not consider sudo rules, capabilities or systemd sandboxing.`,
		Examples: []string{exampleKeygen, `git nova-govern audit --user "$(id -un)" --sign-key signing.priv --policy policy.json --log receipts.jsonl # exits 1`},
		Setup: func(f *cli.Flags) func(*cli.Call) error {
			name := f.String("user", "", "the proxy's `account`, by name or uid")
			var flags gateFlags
			flags.declare(f)
			return func(c *cli.Call) error {
				if err := c.RequireFlags("user", "sign-key", "policy", "log"); err != nil {
					return err
				}
				account, err := audit.LookupAccount(*name)
				if err != nil {
					return err
				}
				files := audit.SignerFiles{Key: flags.files.signKey, Policy: flags.policy, Log: flags.files.log, Anchor: flags.files.anchor, Approvals: flags.approvals.Path}
				if c.IsFlagSet("state") {
					files.StateDir = flags.approvals.StateDir
				}
				return runAudit(c, *name, account, files.ListSubjects())
			}
		},
	}
}

func runAudit(c *cli.Call, name string, account *audit.Account, subjects []audit.Subject) error {
	var safe, exposed int
	var skipped []string
	for _, s := range subjects {
		if s.Path == "" {
			skipped = append(skipped, s.Role)
			continue
		}
		exposures, err := account.ListExposures(c.Context, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Role, err)
		}
		for _, exposure := range exposures {
			c.Out.Emit(event.New("AUDIT FAIL").Str("file", s.Role).Str("path", s.Path).Message("reason", name+" "+exposure))
		}
		if len(exposures) > 0 {
			exposed++
			continue
		}
		safe++
		c.Out.Emit(event.New("AUDIT SAFE").Str("file", s.Role).Str("path", s.Path))
	}
	token, result := "AUDIT OK", error(nil)
	if exposed > 0 {
		token, result = "AUDIT FAIL", cli.ErrCheckFailed
	}
	c.Out.Emit(event.New(token).Str("user", name).Int("safe", safe).Int("exposed", exposed).List("unchecked", skipped))
	return result
}
