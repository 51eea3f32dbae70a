package main

import (
	"encoding/hex"
	"errors"

	"gitnova/gitcheck"
	"gitnova/internal/cli"
	"gitnova/internal/event"
)

func newKernelCommand() *cli.Command {
	return &cli.Command{
		Name:    "kernel",
		Summary: "check that one file is within a size budget",
		Description: `Give the budget in bytes, or in tokens with a bytes-per-token ratio measured on your
own text. Without flags, [kernel] in .novaconfig supplies the file and the budget.`,
		Examples: []string{
			"git nova-check kernel --file SEED-CORE.md --max-bytes 4000",
			"git nova-check kernel --file SEED-CORE.md --max-tokens 1000 --bytes-per-token 3.8",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitcheck.KernelOptions
			flags.StringVar(&options.File, "file", "", "the one `FILE` to measure")
			flags.Int64Var(&options.MaxBytes, "max-bytes", 0, "the budget, as `N` bytes")
			flags.Int64Var(&options.MaxTokens, "max-tokens", 0, "the budget, as `N` tokens")
			flags.Float64Var(&options.BytesPerToken, "bytes-per-token", 0, "the `RATIO` of bytes to tokens, measured on your own text")
			sources := addSourceFlags(flags)
			return func(c *cli.Call) error {
				settings, isConfigured, err := readConfiguredCheck(c, sources, gitcheck.CheckKernel, "file", "max-bytes", "max-tokens", "bytes-per-token")
				if isConfigured {
					options = settings.Kernel
					options.File = formatRelativePath(settings.Root, options.File)
				} else if err == nil {
					err = requireBudget(c)
				}
				if err := errors.Join(err, sources.validate(c)); err != nil {
					return err
				}
				options.Source = sources.getSource()
				return runKernel(c, options)
			}
		},
	}
}

func requireBudget(c *cli.Call) error {
	required, problem := []string{"file"}, c.RequireAtMostOne("max-bytes", "max-tokens")
	switch {
	case problem != nil:
	case c.IsFlagSet("max-tokens"):
		required = append(required, "bytes-per-token")
	case c.IsFlagSet("max-bytes"):
		problem = c.RequireAtMostOne("max-bytes", "bytes-per-token")
	default:
		problem = &cli.UsageError{
			Reason: "--max-bytes or --max-tokens is required; refusing to guess",
			Hint:   "the budget: --max-bytes N, or --max-tokens N --bytes-per-token RATIO",
		}
	}
	return errors.Join(c.RequireFlags(required...), problem)
}

func runKernel(c *cli.Call, options gitcheck.KernelOptions) error {
	report, err := gitcheck.Kernel(c.Context, options)
	if err != nil {
		return err
	}
	summary := newSummaryEvent("KERNEL", report.Report)
	switch {
	case !report.Passed():
		summary.Int("failed", printFindings(c, report.Findings, 0))
	case options.MaxBytes > 0:
		summary.Int64("bytes", report.Bytes).Int64("budget", options.MaxBytes)
	default:
		summary.Int64("tokens", report.Tokens).Int64("budget", options.MaxTokens).Int64("bytes", report.Bytes).Float("divisor", options.BytesPerToken, -1)
	}
	return printSummary(c, "KERNEL", report.Report, summary)
}

func newFloorsCommand() *cli.Command {
	return &cli.Command{
		Name:    "floors",
		Summary: "check that the core and its seed state the same eight floors",
		Description: `Reports each floor that is missing, unknown, repeated or out of order in either document.
Without flags, [floors] in .novaconfig supplies the two paths.`,
		Examples: []string{"git nova-check floors --core SEED-CORE.md --source SEED.md"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			core := flags.String("core", "", "the `FILE` that numbers the floors, such as SEED-CORE.md")
			seed := flags.String("source", "", "the `FILE` that the core derives from, such as SEED.md")
			sources := addSourceFlags(flags)
			return func(c *cli.Call) error {
				settings, isConfigured, err := readConfiguredCheck(c, sources, gitcheck.CheckFloors, "core", "source")
				if isConfigured {
					*core, *seed = formatRelativePath(settings.Root, settings.Floors.Core), formatRelativePath(settings.Root, settings.Floors.Seed)
				} else if err == nil {
					err = c.RequireFlags("core", "source")
				}
				if err := errors.Join(err, sources.validate(c)); err != nil {
					return err
				}
				report, err := gitcheck.Floors(c.Context, gitcheck.FloorsOptions{Core: *core, Seed: *seed, Source: sources.getSource()})
				if err != nil {
					return err
				}
				summary := newSummaryEvent("FLOORS", report.Report).Int("floors", report.Floors)
				if !report.Passed() {
					summary.Int("failed", printFindings(c, report.Findings, 0))
				}
				return printSummary(c, "FLOORS", report.Report, summary)
			}
		},
	}
}

func newCorpusCommand() *cli.Command {
	return &cli.Command{
		Name:    "corpus",
		Summary: "check that each fragment in a ledger is still in its file",
		Description: `The ledger contains tables of | fragment | home | given | by |. Each fragment must occur,
byte for byte, in its home file. Without flags, [corpus] in .novaconfig supplies the values.`,
		Examples: []string{"git nova-check corpus --ledger LEDGER.md --root . --min-anchors 2"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var options gitcheck.CorpusOptions
			flags.StringVar(&options.Ledger, "ledger", "", "the Markdown `FILE` that lists the protected fragments")
			flags.StringVar(&options.Root, "root", "", "the `DIR` that the ledger's homes are relative to")
			flags.IntVar(&options.MinAnchors, "min-anchors", 0, "the minimum number of rows, `N`, in the ledger")
			sources, limit := addSourceFlags(flags), addFailMaxFlag(flags)
			return func(c *cli.Call) error {
				settings, isConfigured, err := readConfiguredCheck(c, sources, gitcheck.CheckCorpus, "ledger", "root", "min-anchors")
				if isConfigured {
					options = settings.Corpus
					options.Ledger, options.Root = formatRelativePath(settings.Root, options.Ledger), formatRelativePath(settings.Root, options.Root)
				} else if err == nil {
					err = errors.Join(c.RequireFlags("ledger", "root", "min-anchors"), c.RequireAtLeast("min-anchors", 1))
				}
				if err := errors.Join(err, sources.validate(c), c.RequireAtLeast("fail-max", 0)); err != nil {
					return err
				}
				options.Source = sources.getSource()
				return runCorpus(c, options, *limit)
			}
		},
	}
}

func runCorpus(c *cli.Call, options gitcheck.CorpusOptions, limit int) error {
	report, err := gitcheck.Corpus(c.Context, options)
	if err != nil {
		return err
	}
	malformed, shown := report.MalformedRows, printFindings(c, report.Findings, limit)
	if report.Anchors == 0 {
		printUnstagedNote(c, "CORPUS", report.Unjudged)
		c.Out.Emit(event.New("CORPUS FAIL").Int("malformed", malformed).Int("shown", shown).Int("anchors", 0).
			Str("ledger", options.Ledger).Str("source", report.Source).Message("reason", "no row could be read, so nothing is protected"))
		return cli.ErrCheckFailed
	}
	summary := newSummaryEvent("CORPUS", report.Report).Int("anchors", report.Anchors).Int("floor", options.MinAnchors)
	if !report.Passed() {
		summary.Int("failed", len(report.Findings)-malformed).Int("shown", shown).Int("malformed", malformed)
	}
	return printSummary(c, "CORPUS", report.Report, summary.Str("ledger", options.Ledger))
}

func newAttestCommand() *cli.Command {
	return &cli.Command{
		Name:    "attest",
		Summary: "check that every file in a manifest exists, and hash the files",
		Description: `Prints the file count, total size and hash on one line, to paste at the start of a
session. It reads the disk by default, because those are the files that an agent loads.`,
		Examples: []string{"git nova-check attest --home . --manifest MANIFEST"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			home := flags.String("home", "", "the `DIR` that the manifest's paths are relative to")
			manifest := flags.String("manifest", "", "a `FILE` of paths, one per line, with # comments")
			sources, limit := addSourceFlags(flags), addFailMaxFlag(flags)
			return func(c *cli.Call) error {
				if err := errors.Join(c.RequireFlags("home", "manifest"), sources.validate(c), c.RequireAtLeast("fail-max", 0)); err != nil {
					return err
				}
				report, err := gitcheck.Attest(c.Context, gitcheck.AttestOptions{Home: *home, Manifest: *manifest, Source: sources.getSource()})
				if err != nil {
					return err
				}
				summary := newSummaryEvent("ATTEST", report.Report)
				if report.Passed() {
					summary.Int("files", report.Files).Int64("bytes", report.Bytes).Str("sha256", hex.EncodeToString(report.SHA256[:]))
				} else {
					summary.Int("failed", len(report.Findings)).Int("shown", printFindings(c, report.Findings, *limit)).Str("manifest", *manifest)
				}
				return printSummary(c, "ATTEST", report.Report, summary)
			}
		},
	}
}
