// Command git-nova-kit installs, diagnoses and removes git-nova's hooks.
package main

import (
	"cmp"
	"errors"
	"strings"

	"gitnova/internal/cli"
	"gitnova/internal/event"
	"gitnova/internal/kit"
)

func main() {
	cli.Main(&cli.Command{
		Name:    "nova-kit",
		Summary: "install, diagnose and remove git-nova's hooks",
		Description: `It never prompts. Each verb that writes prints its whole plan first.
Exit codes: 0 succeeded, 1 a write or a check failed, 2 could not run.`,
		Examples: []string{"git nova-kit init", "git nova-kit doctor"},
		Verbs:    []*cli.Command{newInitCommand(), newDoctorCommand(), newUninstallCommand()},
	})
}

func newInitCommand() *cli.Command {
	return &cli.Command{
		Name:    "init",
		Summary: "install the hooks of a profile",
		Description: `self    commits, merges and git am run git nova-check gate; writes .novaconfig
bus     pre-commit runs git nova-bus check --staged
team    creates the project bus, registers the MCP server and the harness hooks,
        and rejects a commit of a reserved path
remote  in a bare repository, pre-receive guards one branch for each --guard
plans   a Claude Code hook verifies the citations in each plan
prs     also reports on docs/ and each pull request's description, in CI
specs   like prs, for openspec/; citations are required, and a failure fails the job

A working tree can have self or bus, and team, and one of the last three.
An existing hook keeps running, before the kit's. In a working tree, init also
writes a page for agents and adds one line to an existing CLAUDE.md or AGENTS.md.`,
		Examples: []string{
			"git nova-kit init --profile self --dry-run",
			"git nova-kit init --ci --tool-source https://git.example.com/git-nova.git@v1.0.0",
			"git nova-kit init --profile specs",
			"git init -q --bare server.git",
			"git nova-kit init --root server.git --profile remote --guard self --branch main",
		},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			var setup kit.Setup
			flags.StringVar(&setup.Profile, "profile", "", "what to install: `self|bus|team|remote|plans|prs|specs` (default: the recorded profiles, or those in nova.agents.md; else remote if bare, bus with a roster, or self)")
			flags.StringVar(&setup.Guard, "guard", "", "the kind of content that the remote stores: `bus|self|anchor`")
			flags.StringVar(&setup.Branch, "branch", "", "the `name` of the remote's branch to guard, such as main")
			flags.StringVar(&setup.Harnesses, "harness", "", "the team's harnesses, a `list` of claude, codex, gemini and cursor (default: those already set up, else claude,codex)")
			ci := flags.Bool("ci", false, "also write a GitHub Actions workflow for the gate; --tool-source implies it")
			flags.StringVar(&setup.ToolSource, "tool-source", "", "where CI builds git-nova from, as `URL@REV` with a full commit id or a tag")
			dryRun, root := addPlanFlags(flags), addRootFlag(flags)
			return func(c *cli.Call) error {
				repository, err := openRepository(c, *root)
				if err != nil {
					return err
				}
				setups, note := repository.ApplyDefaults(setup)
				if err := requireInputs(c, setups[0], *ci); err != nil {
					return err
				}
				plan, err := repository.PlanInstall(setups)
				if err != nil {
					return err
				}
				if note != "" {
					plan.Notes = append(plan.Notes, note)
				}
				return runPlan(c, plan, strings.Join(kit.ListProfiles(setups), ","), *dryRun)
			}
		},
	}
}

// requireInputs reports each flag that was given empty, or that setup needs and has no default.
func requireInputs(c *cli.Call, setup kit.Setup, ci bool) error {
	var required []string
	if ci || c.IsFlagSet("tool-source") {
		required = append(required, "tool-source")
	}
	if setup.Profile == kit.ProfileRemote {
		if setup.Guard == "" || c.IsFlagSet("guard") {
			required = append(required, "guard")
		}
		if setup.Branch == "" || c.IsFlagSet("branch") {
			required = append(required, "branch")
		}
	}
	return errors.Join(c.RequireNonEmpty("profile", "harness"), c.RequireFlags(required...))
}

func newUninstallCommand() *cli.Command {
	return &cli.Command{
		Name:    "uninstall",
		Summary: "remove what init wrote, and restore the hooks that it replaced",
		Description: `It keeps a .novaconfig that you edited, the journals, and any file from which you
removed the kit's marker line.`,
		Examples: []string{"git nova-kit uninstall --dry-run"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			profile := flags.String("profile", "", "remove only the profile `name` (default: every profile)")
			dryRun, root := addPlanFlags(flags), addRootFlag(flags)
			return func(c *cli.Call) error {
				repository, err := openRepository(c, *root)
				if err = errors.Join(err, c.RequireNonEmpty("profile")); err != nil {
					return err
				}
				plan, err := repository.PlanUninstall(*profile)
				if err != nil {
					return err
				}
				return runPlan(c, plan, cmp.Or(*profile, strings.Join(repository.ListRecordedProfiles(), ",")), *dryRun)
			}
		},
	}
}

func newDoctorCommand() *cli.Command {
	return &cli.Command{
		Name:    "doctor",
		Summary: "check the installation, and test it in a temporary repository",
		Description: `ok    the check passed
FAIL  the check failed; the exit code is 1
??    doctor cannot check this
--    information only`,
		Examples: []string{"git nova-kit init", "git nova-kit doctor --fix"},
		Setup: func(flags *cli.Flags) func(*cli.Call) error {
			fix := flags.Bool("fix", false, "first reinstall the hooks, entries and kit-owned files of the recorded profiles")
			root := addRootFlag(flags)
			return func(c *cli.Call) error {
				repository, err := openRoot(c, *root)
				if err != nil {
					return err
				}
				var repairErr error
				if *fix {
					plan, err := repository.PlanRepair()
					if err != nil {
						return err
					}
					repairErr = runPlan(c, plan, strings.Join(repository.ListRecordedProfiles(), ","), false)
					if repository, err = openRoot(c, *root); err != nil {
						return err
					}
				}
				return cmp.Or(repairErr, runDoctor(c, repository))
			}
		},
	}
}

func addPlanFlags(flags *cli.Flags) (dryRun *bool) {
	dryRun = flags.Bool("dry-run", false, "print the plan and write nothing")
	flags.Bool("yes", false, "has no effect, because the kit never prompts")
	return dryRun
}

func addRootFlag(flags *cli.Flags) *string {
	return flags.String("root", ".", "any `directory` in the repository")
}

func openRoot(c *cli.Call, root string) (*kit.Repository, error) {
	if err := c.RequireNonEmpty("root"); err != nil {
		return nil, err
	}
	return kit.Open(root)
}

func openRepository(c *cli.Call, root string) (*kit.Repository, error) {
	repository, err := openRoot(c, root)
	if err != nil {
		return nil, err
	}
	return repository, repository.RequireGit()
}

// runPlan prints the plan and then applies it. A dry run writes nothing, but also
// fails if a step is blocked.
func runPlan(c *cli.Call, plan kit.Plan, profile string, dryRun bool) error {
	for _, step := range plan.Steps {
		c.Out.Emit(event.New("KIT PLAN").Arg("action", string(step.Action)).Arg("path", step.Path).Message("why", step.Reason))
	}
	for _, note := range plan.Notes {
		c.Out.Emit(event.New("KIT NOTE").Message("text", note))
	}
	if err := c.Out.Flush(); err != nil {
		return err
	}
	actionCounts, failedCount := map[kit.Action]int{}, 0
	for _, step := range plan.Steps {
		err := step.Err
		if !dryRun {
			err = step.Apply(c.Context)
		}
		if err != nil {
			c.Out.Emit(event.New("KIT FAIL").Arg("path", step.Path).Message("reason", err.Error()))
			failedCount++
		} else {
			actionCounts[step.Action]++
		}
	}
	token, result := "KIT OK", error(nil)
	if failedCount > 0 {
		token, result = "KIT FAIL", cli.ErrCheckFailed
	}
	c.Out.Emit(event.New(token).Str("profile", profile).Int("created", actionCounts[kit.ActionCreate]).Int("updated", actionCounts[kit.ActionUpdate]).
		Int("removed", actionCounts[kit.ActionRemove]).Int("unchanged", actionCounts[kit.ActionUnchanged]).Int("skipped", actionCounts[kit.ActionSkip]).
		Int("failed", failedCount).Bool("dry-run", dryRun))
	return result
}

func runDoctor(c *cli.Call, repository *kit.Repository) error {
	counts := map[kit.Status]int{}
	repository.Diagnose(c.Context, func(check kit.CheckResult) {
		counts[check.Status]++
		c.Out.Emit(event.New("DOCTOR "+string(check.Status)).Arg("subject", check.Subject).Message("detail", check.Detail).Truncated())
	})
	c.Out.Emit(event.New("DOCTOR COUNT").Int("ok", counts[kit.StatusOK]).Int("fail", counts[kit.StatusFailed]).
		Int("unknown", counts[kit.StatusUnknown]).Int("observed", counts[kit.StatusInfo]))
	if counts[kit.StatusFailed] > 0 {
		return cli.ErrCheckFailed
	}
	return nil
}
