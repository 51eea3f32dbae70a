package kit

import (
	"cmp"
	"errors"
	"os/exec"
	"regexp"
	"strconv"

	"gitnova/hooks"
	"gitnova/internal/claims"
	"gitnova/internal/jsonutil"
)

// These files have nullius-kit's names and format, so that either kit can use the other's setup.
const (
	claimsRecordFile   = "nullius.kit.json"
	claimsKitVersion   = "0.2.0"
	authoringPageName  = "nullius.authoring.md"
	authoringReference = "Read `" + authoringPageName + "` for how to cite evidence for statements about this code."
)

// readClaimsProfile returns the installed profile of claimsGroup, or "".
func (r *Repository) readClaimsProfile() string {
	name := r.readFile(claimsRecordFile).editJSON().getString("/profile")
	if _, isClaimsProfile := profiles[name].(claimsProfile); !isClaimsProfile {
		return "" // checkClaimsFiles reports an invalid file
	}
	return name
}

var planHook = harnessHook{event: "PreToolUse", matcher: "ExitPlanMode", command: "git nova-check plan-hook", signature: "nova-check plan-hook"}

// A claimsProfile sets up git nova-check claims for one kind of document.
type claimsProfile struct {
	baseProfile
	name, docsGlob string
	// isStrict requires a claim in each document, and makes a finding fail the CI job.
	hasWorkflow, isStrict bool
}

func (claimsProfile) getGroup() profileGroup { return claimsGroup }

func (p claimsProfile) acceptsToolSource() bool { return p.hasWorkflow }

func (p claimsProfile) formatDocs() string { return "[" + string(jsonutil.Quote(p.docsGlob)) + "]" }

func (r *Repository) planAuthoringPage() Step {
	return r.readFile(authoringPageName).planGenerate("<!-- "+ownershipMarker+" -->\n"+readEmbeddedText("authoring.md"), "instructions for citing evidence")
}

// isSetUpByNullius reports whether the authoring page is not ours. The plan hook
// may then come from nullius's plugin.
func (r *Repository) isSetUpByNullius() bool {
	page := r.readFile(authoringPageName)
	return page.exists && !page.isKitOwned()
}

func (p claimsProfile) planFiles(r *Repository, plan *Plan, s Setup, isRepair bool) {
	config := r.readFile(claims.ConfigFileName).editJSON()
	if !config.file.exists || !isRepair && (r.readClaimsProfile() != p.name || config.getValue("/docs") == "") {
		config.setValue("/docs", p.formatDocs())
	}
	record := r.readFile(claimsRecordFile).editJSON()
	record.setValue("/kitVersion", cmp.Or(record.getValue("/kitVersion"), strconv.Quote(claimsKitVersion)))
	record.setValue("/profile", strconv.Quote(p.name))
	record.setValue("/requireMarkers", strconv.FormatBool(p.isStrict))
	// After a blocked step, the profile stays unrecorded, so that the next init sets "docs".
	if plan.addSteps(config.planWrite("the documents that git nova-check claims checks")); config.err == nil {
		plan.addSteps(record.planWrite("the profile that doctor --fix reinstalls"))
	}
	if !isRepair || !r.isSetUpByNullius() {
		settings := r.readFile(settingsFiles[0]).editJSON()
		settings.addHook(planHook)
		plan.addSteps(settings.planWrite("a Claude Code hook that checks each plan"))
	}
	plan.addSteps(r.planAuthoringPage())
	if p.hasWorkflow {
		plan.addSteps(p.planWorkflow(r, s.ToolSource))
	} else if f := r.readFile(hooks.ClaimsWorkflowPath); f.isKitOwned() {
		plan.addSteps(f.planRemove("the " + p.name + " profile has no workflow"))
	}
	if address, _, _ := hooks.WorkflowSource(r.readFile(hooks.ClaimsWorkflowPath).text); address == hooks.URLVariable {
		plan.addNote("the workflow builds git-nova from the repository variables NOVA_URL and NOVA_REV; set them on GitHub, or run init with --tool-source URL@REV")
	}
	if !isRepair {
		r.planReference(plan, authoringPageName, authoringReference)
		if r.getRecordedSetup(contentGroup).Profile == ProfileSelf {
			r.planClaimsAllowLine(plan)
		}
	}
}

// planWorkflow uses the first source that is available: requestedSource, the one in
// either existing workflow, or the repository variables.
func (p claimsProfile) planWorkflow(r *Repository, requestedSource string) Step {
	f := r.readFile(hooks.ClaimsWorkflowPath)
	address, rev, found := hooks.WorkflowSource(f.text)
	if !found {
		address, rev, found = hooks.WorkflowSource(r.readFile(hooks.WorkflowPath).text)
	}
	switch {
	case requestedSource != "" && f.exists && !f.isKitOwned():
		return newBlockedStep(f.name, errUserOwnedFile)
	case requestedSource != "":
		address, rev, _ = parseToolSource(requestedSource) // validateSetup accepted it
	case !found:
		address, rev = hooks.URLVariable, hooks.RevVariable
	}
	return f.planGenerate(hooks.ClaimsWorkflow(address, rev, p.isStrict), "checks the documents and the description of each pull request")
}

// planClaimsAllowLine lets the claims workflow pass the self profile's gate.
func (r *Repository) planClaimsAllowLine(plan *Plan) {
	if allowed, err := r.isWorkflowAllowed(hooks.ClaimsWorkflowPath); err == nil && !allowed && r.readFile(hooks.ClaimsWorkflowPath).isKitOwned() {
		plan.addSteps(r.planAllowLine(hooks.ClaimsWorkflowPath))
	}
}

func (claimsProfile) listOwnedFiles() []string { return []string{hooks.ClaimsWorkflowPath} }

func (p claimsProfile) planEditRemoval(r *Repository, plan *Plan) {
	if r.readClaimsProfile() == p.name {
		if r.isSetUpByNullius() {
			plan.addNote("%s is user-owned, so %s and %s are kept", authoringPageName, claimsRecordFile, claims.ConfigFileName)
		} else {
			plan.addSteps(r.readFile(claimsRecordFile).planRemove("the record of the profile"))
			if f := r.readFile(claims.ConfigFileName); isEqualJSON(f.text, `{"docs":`+p.formatDocs()+"}") {
				plan.addSteps(f.planRemove("unchanged since init wrote it"))
			}
		}
	}
	r.planPageRemoval(plan, authoringPageName, authoringReference)
	if settings := r.readFile(settingsFiles[0]).editJSON(); len(settings.findHandlers(planHook)) > 0 {
		settings.removeHook(planHook)
		plan.addSteps(settings.planWrite("removes the hook that checks each plan"))
	}
	if !r.readFile(hooks.ClaimsWorkflowPath).exists {
		plan.addSteps(r.planAllowLineRemoval(hooks.ClaimsWorkflowPath)...)
	}
}

func (p claimsProfile) checkFiles(d doctor, _ Setup) {
	if !d.readFile(claims.ConfigFileName).exists {
		d.addResult(StatusFailed, claims.ConfigFileName, "missing; %s", repairHint)
	}
	d.checkGeneratedFile(d.planAuthoringPage())
	if workflow := d.readFile(hooks.ClaimsWorkflowPath); p.hasWorkflow && (workflow.isKitOwned() || !workflow.exists && !d.isSetUpByNullius()) {
		d.checkGeneratedFile(p.planWorkflow(d.Repository, ""))
		if address, _, _ := hooks.WorkflowSource(workflow.text); address == hooks.URLVariable {
			d.addResult(StatusUnknown, workflow.name, "it needs the repository variables NOVA_URL and NOVA_REV, which doctor cannot read")
		}
	}
	d.checkPlanHook()
}

func (d doctor) checkPlanHook() {
	settings := d.readFile(settingsFiles[0]).editJSON()
	_, programErr := exec.LookPath(string(hooks.Check))
	switch disabledIn, isInstalled := d.findDisableAllHooks(), len(settings.findHandlers(planHook)) > 0; {
	case settings.err != nil:
		d.addResult(StatusUnknown, settingsFiles[0], "the plan hook cannot be read: %v", settings.err)
	case !isInstalled && d.isSetUpByNullius():
		d.addResult(StatusInfo, settingsFiles[0], "no hook runs %s; init adds it", planHook.command)
	case !isInstalled:
		d.addResult(StatusFailed, settingsFiles[0], "the plan hook is missing; %s", repairHint)
	case programErr != nil:
		d.addResult(StatusFailed, settingsFiles[0], "%s is not on PATH, so no plan is checked", hooks.Check)
	case disabledIn != "":
		d.addResult(StatusFailed, d.formatPath(disabledIn), "disableAllHooks is true, so no plan is checked")
	default:
		d.addResult(StatusOK, settingsFiles[0], "a hook runs %s", planHook.command)
	}
}

var fullHistoryPattern = regexp.MustCompile(`(?m)^[^#\n]*\bfetch-depth:\s*["']?0\b`)

// checkClaimsFiles validates the files of the claims profiles that exist, whichever kit wrote them.
func (d doctor) checkClaimsFiles() {
	if f := d.readFile(claims.ConfigFileName); f.exists {
		if config, err := claims.ParseConfig([]byte(f.text)); cmp.Or(f.err, err) != nil {
			d.addResult(StatusFailed, f.name, "%v", cmp.Or(f.err, err))
		} else {
			d.addResult(StatusOK, f.name, "git nova-check claims checks %q", config.Docs)
		}
	}
	if record := d.readFile(claimsRecordFile).editJSON(); record.file.exists && d.readClaimsProfile() == "" {
		d.addResult(StatusFailed, claimsRecordFile, "%v", cmp.Or(record.err, errors.New(`invalid "profile": expected plans, prs or specs`)))
	}
	if f := d.readFile(hooks.ClaimsWorkflowPath); f.exists && !f.isKitOwned() {
		if fullHistoryPattern.MatchString(f.text) {
			d.addResult(StatusOK, f.name, "it is user-owned, and fetches the full history")
		} else {
			d.addResult(StatusFailed, f.name, "it lacks fetch-depth: 0, so citations of a commit cannot be verified")
		}
	}
}
