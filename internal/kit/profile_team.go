package kit

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"gitnova/gitbus"
	"gitnova/hooks"
	"gitnova/internal/git/config"
	"gitnova/internal/harness"
)

const (
	harnessesKey        = "nova.kit.harnesses"
	defaultHarnesses    = harness.Claude + "," + harness.Codex
	reservationsCommand = "nova-bus reservations --staged --fetch"
	busSubject          = "project bus"
)

// teamProfile creates the project bus, connects each harness to it, and rejects a
// commit of a path that another participant has reserved.
type teamProfile struct{ baseProfile }

var teamTestCase = hookTestCase{
	setupCommands: [][]string{{"init", "--project", "Holder"}, {"reserve", "--as", "Holder", "reserved.txt"}},
	goodFile:      "free.txt", goodText: "No one has reserved this file.\n",
	badFile: "reserved.txt", badText: "Another participant has reserved this file.\n",
}

// parseHarnesses returns the harnesses in a list that is separated by commas or spaces.
func parseHarnesses(list string) (selected []*harness.Harness, err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if h, err := harness.Find(name); err != nil {
			return nil, err
		} else if !slices.Contains(selected, h) {
			selected = append(selected, h)
		}
	}
	return selected, nil
}

func (p teamProfile) validate(r *Repository, s Setup) error {
	_, err := parseHarnesses(s.Harnesses)
	return errors.Join(p.baseProfile.validate(r, s), err)
}

func (teamProfile) getGroup() profileGroup { return teamGroup }

func (teamProfile) getHookSpec(Setup) hookSpec {
	return hookSpec{
		tool: hooks.Bus, command: reservationsCommand, script: hooks.ReservationCheck, hookNames: []string{preCommit},
		configKey: profileKey, configValue: ProfileTeam, testCase: teamTestCase,
	}
}

func (teamProfile) planConfig(r *Repository, plan *Plan, s Setup, _ []Setup) {
	plan.addSteps(r.planConfigValue(harnessesKey, s.Harnesses, "the harnesses that doctor checks")...)
}

func (teamProfile) readSetups(local config.Config, name string) []Setup {
	return []Setup{{Profile: name, Harnesses: local.Get(harnessesKey)}}
}

func (teamProfile) listConfigKeys() []string { return []string{harnessesKey} }

// getDefaultHarnesses prefers the recorded harnesses to those that the tracked settings already connect.
func (r *Repository) getDefaultHarnesses() string {
	var connected []string
	for _, h := range harness.All {
		if strings.Contains(r.readFile(harnessLayouts[h.Name].hooksFile).text, busHookPrefix+h.Name) {
			connected = append(connected, h.Name)
		}
	}
	return cmp.Or(r.getRecordedSetup(teamGroup).Harnesses, strings.Join(connected, ","), defaultHarnesses)
}

func (teamProfile) planFiles(r *Repository, plan *Plan, s Setup, isRepair bool) {
	if !isRepair { // a new bus would hide the loss of the old one
		r.planProjectBus(plan)
	}
	selected, _ := parseHarnesses(s.Harnesses) // validate has checked it
	recorded, _ := parseHarnesses(r.getRecordedSetup(teamGroup).Harnesses)
	firstStepIndex := len(plan.Steps)
	for i := range harness.All {
		switch h := &harness.All[i]; {
		case slices.Contains(selected, h):
			steps := r.planRegistration(h)
			if plan.addSteps(steps...); hasChanges(steps) || !slices.Contains(recorded, h) {
				plan.addNote("%s: %s", h.Name, harnessLayouts[h.Name].approval)
			}
		case slices.Contains(recorded, h):
			plan.addSteps(r.planUnregistration(h)...)
		}
	}
	if hasChanges(plan.Steps[firstStepIndex:]) {
		plan.addNote("commit these files so that every worktree has them, and run git nova-bus join --as NAME in each")
	}
}

func (teamProfile) planEditRemoval(r *Repository, plan *Plan) {
	for i := range harness.All {
		plan.addSteps(r.planUnregistration(&harness.All[i])...)
	}
}

// planProjectBus plans creating the bus, unless the project or one of its remotes has one.
func (r *Repository) planProjectBus(plan *Plan) {
	step := Step{Action: ActionUnchanged, Path: busSubject, Reason: "shared by all worktrees, and local until git nova-bus join --remote publishes it"}
	_, err := gitbus.Discover(r.Root)
	switch noBus, isAbsent := errors.AsType[*gitbus.NoBusError](err); {
	case err == nil:
		step.Reason = "it exists"
	case !isAbsent:
		step = newBlockedStep(busSubject, err)
	case noBus.Remote != "":
		// A new bus would be unrelated to the published one, and could never join it.
		step.Action, step.Reason = ActionSkip, noBus.Remote+" has one, which git nova-bus join --as NAME fetches"
	default:
		step.Action, step.write = ActionCreate, func(ctx context.Context) error {
			_, err := gitbus.Init(ctx, r.Root, gitbus.InitOptions{Project: true})
			return err
		}
	}
	plan.addSteps(step)
}
