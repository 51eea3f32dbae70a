package kit

import (
	"context"
	"slices"
	"strings"

	"gitnova/gitcheck"
	"gitnova/hooks"
	"gitnova/internal/git/config"
	"gitnova/internal/novaconfig"
)

const toolSourceKey = "nova.kit.toolSource"

// selfProfile runs the gate on each commit and, optionally, in CI.
type selfProfile struct{ baseProfile }

var gateTestCase = hookTestCase{goodFile: "good.md", goodText: "# Good\n", badFile: "bad.md", badText: "[A broken link](absent.md)\n"}

func (selfProfile) getHookSpec(Setup) hookSpec {
	return hookSpec{
		tool: hooks.Check, command: "nova-check gate", script: hooks.Gate, hookNames: []string{preCommit, preMergeCommit, preApplypatch, postCommit},
		configKey: profileKey, configValue: ProfileSelf, testCase: gateTestCase,
	}
}

func (selfProfile) planConfig(r *Repository, plan *Plan, s Setup, _ []Setup) {
	if s.ToolSource != "" {
		plan.addSteps(r.planConfigValue(toolSourceKey, s.ToolSource, "where CI builds git-nova from")...)
	}
}

func (selfProfile) readSetups(local config.Config, name string) []Setup {
	return []Setup{{Profile: name, ToolSource: local.Get(toolSourceKey)}}
}

func (selfProfile) listConfigKeys() []string { return []string{toolSourceKey} }

func (selfProfile) planFiles(r *Repository, plan *Plan, s Setup, isRepair bool) {
	if isRepair {
		s.ToolSource = ""
	}
	workflow, hasWorkflow := r.planWorkflow(s.ToolSource)
	f := r.readFile(novaconfig.FileName)
	allowed, err := r.isWorkflowAllowed(hooks.WorkflowPath)
	switch {
	case !f.exists:
		plan.addSteps(f.planWrite(renderGateSettings(hasWorkflow), "the gate's settings, for you to edit"))
	case !hasWorkflow || isRepair || allowed && err == nil:
		plan.addSteps(f.newStep(ActionUnchanged, "the gate's settings, which are user-owned"))
	case err != nil:
		plan.addSteps(newBlockedStep(f.name, err))
	default:
		plan.addSteps(r.planAllowLine(hooks.WorkflowPath))
	}
	if !isRepair {
		r.planClaimsAllowLine(plan)
	}
	if hasWorkflow {
		plan.addSteps(workflow)
	}
	if workflow.Action == ActionCreate {
		plan.addNote("a guarded remote checks a push with the settings that it already has: push %s before the workflow", novaconfig.FileName)
	}
}

func (selfProfile) listOwnedFiles() []string { return []string{hooks.WorkflowPath} }

func (selfProfile) acceptsToolSource() bool { return true }

func (selfProfile) planEditRemoval(r *Repository, plan *Plan) {
	switch f, workflow := r.readFile(novaconfig.FileName), r.readFile(hooks.WorkflowPath); {
	case workflow.exists && !workflow.isKitOwned():
	case hasGeneratedSettings(f):
		plan.addSteps(f.planRemove("unchanged since init wrote it"))
	default:
		plan.addSteps(r.planAllowLineRemoval(hooks.WorkflowPath)...)
	}
}

func (selfProfile) checkFiles(d doctor, _ Setup) {
	settings, err := d.readGateSettings()
	var checkNames []string
	for _, check := range settings.Checks {
		checkNames = append(checkNames, string(check))
	}
	switch checks := strings.Join(checkNames, ", "); {
	case err != nil:
		d.addResult(StatusFailed, novaconfig.FileName, "%v", err)
	case !d.readFile(novaconfig.FileName).exists:
		d.addResult(StatusInfo, novaconfig.FileName, "does not exist, so the gate runs %s", checks)
	case checks == "":
		d.addResult(StatusInfo, novaconfig.FileName, "disables every check, so the gate accepts every commit")
	default:
		d.addResult(StatusOK, novaconfig.FileName, "the gate runs %s", checks)
	}
	d.checkWorkflow()
}

func (r *Repository) readGateSettings() (gitcheck.Settings, error) {
	return gitcheck.ReadSettings(context.Background(), r.Root, gitcheck.Worktree())
}

const noCodeDisabledText = "\n[nocode]\n\tenabled = false\n"

// planTeamGateSettings disables nocode, because a team's project has code. It keeps
// settings that are edited or tracked, since someone may rely on that check.
func (r *Repository) planTeamGateSettings(plan *Plan, isRepair bool) {
	switch f := r.readFile(novaconfig.FileName); {
	case isRepair && pathExists(f.path), strings.Contains(f.text, noCodeDisabledText):
	case hasGeneratedSettings(f) && r.isUntracked(f.name):
		plan.addSteps(f.planWrite(f.raw+noCodeDisabledText, "disables the nocode check, because a team's project has code"))
	default:
		if settings, err := r.readGateSettings(); err == nil && slices.Contains(settings.Checks, gitcheck.CheckNoCode) {
			plan.addNote("the self profile's gate rejects code; if the team writes code, run git config --file %s nocode.enabled false", f.name)
		}
	}
}

// hasGeneratedSettings reports whether f is a .novaconfig with only what init wrote.
func hasGeneratedSettings(f worktreeFile) bool {
	f.text = strings.NewReplacer(noCodeDisabledText, "", allowLine, "", allowPrefix+hooks.ClaimsWorkflowPath, "").Replace(f.text)
	return f.hasContent(renderGateSettings(false))
}

// renderGateSettings returns the initial .novaconfig. Uninstall recognizes an unedited
// file by this text, so the text is a stored format.
func renderGateSettings(hasWorkflow bool) string {
	if hasWorkflow {
		return readEmbeddedText("novaconfig") + "\n" + allowLine + "\n"
	}
	return readEmbeddedText("novaconfig")
}
