package gitbus

import (
	"context"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/policy"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git/config"
	"gitnova/internal/novaconfig"
)

// AddKeepers publishes a .novaconfig in which each of emails is a keeper. On a bus
// without keepers, the user becomes one too.
func (b *Bus) AddKeepers(ctx context.Context, emails []string, route Route) (RosterUpdate, error) {
	for _, email := range emails {
		if err := policy.ValidateKeeperEmail(email); err != nil || !strings.Contains(email, "@") {
			return RosterUpdate{}, newRequestError(CodeInvalidValue, "", "%.100q is not one email address", email)
		}
	}
	return b.updatePolicy(ctx, route, "Add the keeper "+strings.Join(emails, ", "), func(view *store.View, authorEmail string) (map[string][]byte, error) {
		accessPolicy, err := policy.ReadAccessPolicy(view)
		if err != nil {
			return nil, err
		}
		keepers := slices.Clone(accessPolicy.Keepers)
		if len(keepers) == 0 { // the first keeper ends every sender's permission, including the author's
			keepers = append(keepers, authorEmail)
		}
		for _, email := range emails {
			if !slices.ContainsFunc(keepers, func(keeper string) bool { return strings.EqualFold(keeper, email) }) {
				keepers = append(keepers, email)
			}
		}
		added := keepers[len(accessPolicy.Keepers):]
		if len(added) == 0 {
			return nil, nil
		}
		settings, err := view.ReadStateFileOrEmpty(novaconfig.FileName)
		return map[string][]byte{novaconfig.FileName: appendKeepers(settings, added...)}, err
	})
}

// appendKeepers returns settings, the content of .novaconfig, with a section that lists emails.
func appendKeepers(settings []byte, emails ...string) []byte {
	lines := []string{"[bus]"}
	for _, email := range emails {
		lines = append(lines, "\tkeeper = "+config.Quote(email))
	}
	return format.AppendLines(settings, lines...)
}
