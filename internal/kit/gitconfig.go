package kit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gitnova/internal/git"
	"gitnova/internal/git/config"
)

// newConfigStep returns a step that runs git config on the repository's local config, once for each of commands.
func (r *Repository) newConfigStep(reason string, commands ...[]string) Step {
	step := Step{Action: ActionUnchanged, Path: r.formatPath(r.getConfigPath()), Reason: reason}
	if len(commands) > 0 {
		step.Action, step.write = ActionUpdate, func(ctx context.Context) error {
			for _, args := range commands {
				if _, err := runCommand(ctx, r.Root, git.ForeignEnvironment(), "", "git", append([]string{"config", "--file", r.getConfigPath()}, args...)...); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return step
}

// planConfigValue plans setting key, or unsetting it if value is "".
func (r *Repository) planConfigValue(key, value, reason string) []Step {
	if value == "" {
		return r.planConfigValues(key, nil, reason)
	}
	return r.planConfigValues(key, []string{value}, reason)
}

// planConfigValues plans making values the only values of key.
func (r *Repository) planConfigValues(key string, values []string, reason string) []Step {
	var commands [][]string
	switch old := r.localConfig.GetAll(key); {
	case len(values) == 0 && len(old) == 0:
		return nil
	case len(values) == 0:
		return []Step{r.newConfigStep("unsets "+key+", "+reason, []string{"--unset-all", key})}
	case !slices.Equal(old, values):
		commands = [][]string{{"--replace-all", key, values[0]}}
		for _, value := range values[1:] {
			commands = append(commands, []string{"--add", key, value})
		}
	}
	return []Step{r.newConfigStep(fmt.Sprintf("%s = %s, %s", key, strings.Join(values, " and "), reason), commands...)}
}

func (r *Repository) planSectionRemoval(section, reason string) []Step {
	if !slices.ContainsFunc(r.localConfig, func(setting config.Setting) bool { return strings.HasPrefix(setting.Key, section+".") }) {
		return nil
	}
	return []Step{r.newConfigStep("removes "+section+", "+reason, []string{"--remove-section", section})}
}
