package hooks

import (
	_ "embed"
	"strconv"
	"strings"

	"gitnova/internal/lazyregexp"
)

//go:embed nova-check.yml
var workflow string

// WorkflowPath is the path of the workflow in a repository.
const WorkflowPath = ".github/workflows/nova-check.yml"

// Workflow returns the GitHub Actions workflow that builds git-nova from rev of the
// repository at url and runs the gate. Neither may contain "${{", which GitHub evaluates.
func Workflow(url, rev string) string {
	return insertSource(workflow, url, rev)
}

func insertSource(template, url, rev string) string {
	// YAML's double-quoted strings support all of Go's escape sequences.
	return strings.NewReplacer(`"URL"`, strconv.Quote(url), `"REV"`, strconv.Quote(rev)).Replace(template)
}

//go:embed claims.yml
var claimsWorkflow string

// ClaimsWorkflowPath is the path of the claims workflow in a repository. URLVariable
// and RevVariable make it read its source from the repository's variables.
const (
	ClaimsWorkflowPath = ".github/workflows/claims.yml"
	URLVariable        = "${{ vars.NOVA_URL }}"
	RevVariable        = "${{ vars.NOVA_REV }}"
)

// ClaimsWorkflow returns the workflow that checks the claims of a pull request. It has
// the build steps of Workflow. Unless isStrict, its findings do not fail the job.
func ClaimsWorkflow(url, rev string, isStrict bool) string {
	buildSteps := workflow[strings.Index(workflow, "      - uses: actions/setup-go"):strings.Index(workflow, "      - name: Check the change")]
	return insertSource(strings.NewReplacer("      # BUILD STEPS\n", buildSteps, `STRICT: "false"`, `STRICT: "`+strconv.FormatBool(isStrict)+`"`).Replace(claimsWorkflow), url, rev)
}

var workflowSource = lazyregexp.New(`(?m)^  NOVA_URL: (".*")\n  NOVA_REV: (".*")$`)

// WorkflowSource extracts url and rev from a result of Workflow or ClaimsWorkflow.
func WorkflowSource(text string) (url, rev string, ok bool) {
	match := workflowSource().FindStringSubmatch(text)
	if match == nil {
		return "", "", false
	}
	url, urlErr := strconv.Unquote(match[1])
	rev, revErr := strconv.Unquote(match[2])
	return url, rev, urlErr == nil && revErr == nil
}
