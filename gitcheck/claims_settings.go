package gitcheck

import (
	"fmt"
	"slices"

	"gitnova/internal/claims"
	"gitnova/internal/textfile"
)

// ClaimsSettings is the [claims] section of .novaconfig, with the nullius.config.json of the same tree.
type ClaimsSettings struct {
	// Docs, if not empty, replaces "docs" of nullius.config.json in the gate.
	Docs           []string
	RequireMarkers bool

	config claims.Config
}

// parseClaimsConfig parses the first of files, or returns the defaults if there is none.
func (t *tree) parseClaimsConfig(files []claimDocument) (config claims.Config, err error) {
	if len(files) == 0 {
		return claims.NewConfig(), nil
	}
	raw := files[0].raw
	if files[0].entry.Path != "" {
		raw, err = t.files.Read(files[0].entry, maxTextBytes)
	}
	if err == nil {
		config, err = claims.ParseConfig(textfile.Decode(raw))
	}
	if err != nil {
		return config, fmt.Errorf("%s: %w", files[0].path, err)
	}
	return config, nil
}

// loadClaimsConfig completes settings if they enable the check. The configuration is
// part of the settings, so that the gate applies the base's to a change that edits it.
func (t *tree) loadClaimsConfig(settings *Settings) error {
	if !slices.Contains(settings.Checks, CheckClaims) {
		return nil
	}
	s := &settings.Claims
	files, err := t.findTreeDocument(claims.ConfigFileName)
	if err == nil {
		s.config, err = t.parseClaimsConfig(files)
	}
	if len(s.Docs) > 0 {
		s.config.Docs = s.Docs
	}
	if err == nil && len(s.config.Docs) == 0 {
		return fmt.Errorf("[claims] selects no documents: set claims.docs, or \"docs\" in a tracked %s", claims.ConfigFileName)
	}
	return err
}

// findRelaxedClaimsSettings is the part of findRelaxedSettings for claims.
func findRelaxedClaimsSettings(before, after ClaimsSettings) (found []string) {
	addMissing := func(description string, values, from []string) {
		for _, value := range values {
			if !slices.Contains(from, value) {
				found = append(found, description+" "+value)
			}
		}
	}
	addMissing("claims no longer checks", before.config.Docs, after.config.Docs)
	addMissing("claims now excludes", after.config.Exclude, before.config.Exclude)
	addMissing("claims now accepts the moment", after.config.Moments, before.config.Moments)
	if before.RequireMarkers && !after.RequireMarkers {
		found = append(found, "claims.require-markers is disabled")
	}
	if after.config.AllowUnverifiableRev && !before.config.AllowUnverifiableRev {
		found = append(found, "claims now allows unverifiable revisions")
	}
	return found
}
