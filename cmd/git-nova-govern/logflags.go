package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"gitnova/internal/cli"
	"gitnova/internal/govern/chain"
	"gitnova/internal/govern/keys"
)

// requireLogFlag rejects flags that have no effect without --log.
func requireLogFlag(c *cli.Call, flags ...string) error {
	for _, flag := range flags {
		if c.IsFlagSet(flag) && !c.IsFlagSet("log") {
			return fmt.Errorf("--%s requires --log", flag)
		}
	}
	return nil
}

const logUsage = "the receipt log, a JSON Lines `file`"

// logFlags configure a log to append to.
type logFlags struct{ log, anchor, signKey string }

func (l *logFlags) declareFiles(f *cli.Flags) {
	f.StringVar(&l.log, "log", "", logUsage)
	f.StringVar(&l.anchor, "anchor", "", "the `file` that records the log's length and newest entry")
}

func (l *logFlags) declare(f *cli.Flags) {
	l.declareFiles(f)
	f.StringVar(&l.signKey, "sign-key", "", "the private key `file` to sign with")
	cli.BindEnvironment(f, "sign-key", "INFINITY_SIGN_KEY", "NOVA_ICK_SIGN_KEY")
}

func (l *logFlags) loadConfig() (config chain.Config, err error) {
	config = chain.Config{Path: l.log, AnchorPath: l.anchor}
	if l.signKey != "" {
		config.Key, err = keys.Load(l.signKey)
	}
	return config, err
}

// openExisting opens the log, and fails if it does not exist.
func (l *logFlags) openExisting() (*chain.Log, error) {
	if _, err := os.Stat(l.log); err != nil {
		return nil, err
	}
	config, err := l.loadConfig()
	return chain.NewLog(config), err
}

// addRecoveryHint adds the command that recovers from a log error, if there is one.
func (l *logFlags) addRecoveryHint(c *cli.Call, err error) error {
	files := []string{"--log", l.log}
	if l.anchor != "" {
		files = append(files, "--anchor", l.anchor)
	}
	switch {
	case errors.Is(err, chain.ErrTornWrite):
		return &cli.UsageError{Reason: err.Error(), Hint: "to remove the line, run: " + c.FormatCommand(append([]string{"repair"}, files...)...)}
	case errors.Is(err, chain.ErrAnchorMissing):
		if l.signKey != "" {
			files = append(files, "--sign-key", l.signKey)
		}
		return &cli.UsageError{
			Reason: err.Error(),
			Hint:   "restore the anchor or, if this log never had one, run: " + c.FormatCommand(append([]string{"anchor", "begin"}, files...)...),
		}
	}
	return err
}

// trustFlags configure signature verification.
type trustFlags struct {
	path                    string
	required, allowUnsigned bool
}

func (t *trustFlags) declare(f *cli.Flags) {
	f.StringVar(&t.path, "trusted-keys", "", "the `file` of trusted public keys; without it no signature is verified")
	f.BoolVar(&t.required, "require-signatures", false, "fail on any record that is not signed")
	f.BoolVar(&t.allowUnsigned, "allow-unsigned", false, "with --trusted-keys, accept a log that has no signed entry")
}

func (t *trustFlags) load() (trust chain.Trust, err error) {
	trust.Required, trust.AllowUnsigned = t.required, t.allowUnsigned
	switch {
	case t.required && t.allowUnsigned:
		err = errors.New("--require-signatures and --allow-unsigned are mutually exclusive")
	case t.path != "":
		trust.Keys, err = keys.LoadTrusted(t.path)
	case t.required:
		err = errors.New("--require-signatures requires --trusted-keys")
	case t.allowUnsigned:
		err = errors.New("--allow-unsigned requires --trusted-keys")
	}
	return trust, err
}

// declareIssuedAt declares --issued-at and returns a function that yields the entry's timestamp.
func declareIssuedAt(f *cli.Flags) func() (string, error) {
	text := f.String("issued-at", "", "the entry's `time`, such as 2026-01-01T00:00:00Z (default: the current time)")
	return func() (string, error) {
		if *text == "" {
			return chain.FormatTimestamp(time.Now()), nil
		}
		t, err := time.Parse(time.RFC3339, *text)
		if err != nil {
			return "", fmt.Errorf("invalid --issued-at %.80q: expected a time such as 2026-01-01T00:00:00Z", *text)
		}
		return t.UTC().Format(time.RFC3339Nano), nil
	}
}
