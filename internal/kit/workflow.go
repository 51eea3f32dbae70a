package kit

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"gitnova/gitcheck"
	"gitnova/hooks"
	"gitnova/internal/diskpath"
	"gitnova/internal/novaconfig"
)

// allowPrefix and a workflow's path form the line of .novaconfig that lets it pass nocode.
const (
	allowPrefix = "[nocode] allow = "
	allowLine   = allowPrefix + hooks.WorkflowPath
)

func (r *Repository) planAllowLine(workflowPath string) Step {
	return r.readFile(novaconfig.FileName).planAppendLine(allowPrefix+workflowPath, "one line that lets the workflow pass nocode")
}

func (r *Repository) planAllowLineRemoval(workflowPath string) []Step {
	const reason = "removes the line that let the workflow pass nocode"
	f, line := r.readFile(novaconfig.FileName), allowPrefix+workflowPath
	// Keys that follow the line, such as those that git config added, depend on its section header.
	if aboveKey := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(line) + `(\r?\n(?:\s|[#;].*\n)*[[:alpha:]])`); aboveKey.MatchString(f.raw) {
		return []Step{f.planWrite(aboveKey.ReplaceAllString(f.raw, "[nocode]$1"), reason)}
	}
	return f.planRemoveLine(line, reason)
}

// planWorkflow plans the CI workflow for the first source that is available:
// requestedSource, the one in the existing workflow, or the one that this clone
// recorded. It returns false if there is none.
func (r *Repository) planWorkflow(requestedSource string) (Step, bool) {
	f := r.readFile(hooks.WorkflowPath)
	address, rev, ok := hooks.WorkflowSource(f.text)
	switch {
	case requestedSource != "" && f.exists && !f.isKitOwned():
		return newBlockedStep(f.name, errUserOwnedFile), true
	case requestedSource != "":
		address, rev, _ = parseToolSource(requestedSource) // validateSetup accepted it
	case !ok || !f.isKitOwned():
		var err error
		if address, rev, err = parseToolSource(r.getRecordedSetup(contentGroup).ToolSource); err != nil {
			return Step{}, false
		}
	}
	return f.planGenerate(hooks.Workflow(address, rev), "runs the gate in GitHub Actions"), true
}

// isWorkflowAllowed reports whether nocode accepts the workflow file.
func (r *Repository) isWorkflowAllowed(workflowPath string) (bool, error) {
	settings, err := r.readGateSettings()
	return !slices.Contains(settings.Checks, gitcheck.CheckNoCode) || slices.ContainsFunc(settings.Allow, func(prefix string) bool {
		return diskpath.ContainsSlashPath(prefix, workflowPath)
	}), err
}

func (d doctor) checkWorkflow() {
	if step, hasWorkflow := d.planWorkflow(""); !hasWorkflow {
		d.addResult(StatusInfo, hooks.WorkflowPath, "the kit has written no CI workflow")
	} else if allowed, err := d.isWorkflowAllowed(hooks.WorkflowPath); err == nil && !allowed {
		d.addResult(StatusFailed, hooks.WorkflowPath, "nocode rejects it; add this line to %s: %s", novaconfig.FileName, allowLine)
	} else {
		d.checkGeneratedFile(step)
	}
}

var revisionPattern = regexp.MustCompile(`^\w[\w./+-]*$`)

// parseToolSource splits URL@REV. Its errors omit source, which may contain a password.
func parseToolSource(source string) (address, rev string, err error) {
	address, rev, found := strings.CutLast(source, "@")
	var parsed *url.URL
	if strings.Contains(address, "://") {
		parsed, err = url.Parse(address)
	}
	switch {
	case !found || address == "" || !revisionPattern.MatchString(rev) || err != nil || parsed != nil && parsed.Path == "":
		return "", "", errors.New("invalid --tool-source: expected URL@REV, a git URL of git-nova and a full commit id or a tag")
	case strings.Contains(address, "${{") || strings.ContainsFunc(address, unicode.IsControl):
		return "", "", errors.New(`invalid --tool-source: the URL must not contain "${{" or a control character`)
	case parsed != nil && parsed.User != nil && (parsed.Scheme != "ssh" || strings.Contains(parsed.User.String(), ":")):
		return "", "", errors.New("--tool-source contains a credential, which would be committed with the workflow; give the URL without it")
	}
	return address, rev, nil
}
