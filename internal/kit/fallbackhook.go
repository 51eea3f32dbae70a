package kit

import (
	"context"
	"fmt"
	"slices"

	"gitnova/hooks"
)

// A hook manager that is adopted after init replaces the kit's scripts, or points
// core.hooksPath at its own. A fallback hook is a hook.<name> setting that then runs
// the commands. A git without these settings ignores it until it is upgraded.

func getFallbackSection(hookName string) string { return "hook." + hooks.FallbackNamePrefix + hookName }

// formatFallbackCommand runs the commands unless git runs the kit's script, also as the
// pre-commit framework's NAME.legacy, or the user has removed it or set core.hooksPath to /dev/null.
func formatFallbackCommand(set hookSet, hookName string) string {
	return fmt.Sprintf(`script=$(git rev-parse --git-path hooks/%[1]s); if ! grep -qs '^%[2]s' "$script" "$script.legacy" && [ ! -c "${script%%/*}" ] && `+
		`{ [ -f "$script" ] || [ -f "$(git rev-parse --git-common-dir)/hooks/%[1]s" ]; }; then `+
		`echo "git-nova: a hook manager replaced the %[1]s hook; run 'git nova-kit doctor --fix'" >&2; %[3]s; fi`,
		hookName, hooks.DescriptionPrefix, set.formatLocalCommand(hookName))
}

// planFallbackHooks plans, as one step, a fallback for each hook of set that can
// reject a commit, and the removal of the others.
func (r *Repository) planFallbackHooks(plan *Plan, set hookSet) {
	var steps []Step
	for _, name := range []string{preCommit, preMergeCommit, preApplypatch} {
		if section := getFallbackSection(name); len(set.selectForHook(name)) == 0 {
			steps = append(steps, r.planSectionRemoval(section, "")...)
		} else {
			steps = slices.Concat(steps, r.planConfigValue(section+".command", formatFallbackCommand(set, name), ""), r.planConfigValue(section+".event", name, ""))
		}
	}
	if len(steps) == 0 {
		return
	}
	combined := Step{Action: ActionUnchanged, Path: steps[0].Path, Reason: getFallbackSection("*") + ", with which a recent git runs the checks after a hook manager replaces the scripts"}
	if len(set) == 0 {
		combined.Reason = "removes " + getFallbackSection("*")
	}
	if hasChanges(steps) {
		combined.Action, combined.write = ActionUpdate, func(ctx context.Context) error {
			for _, step := range steps {
				if err := step.Apply(ctx); err != nil {
					return err
				}
			}
			return nil
		}
	}
	plan.addSteps(combined)
}
