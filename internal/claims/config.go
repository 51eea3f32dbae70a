package claims

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"

	"gitnova/internal/globrule"
	"gitnova/internal/jsonutil"
)

// The tracked files that nullius defines, and the glob of its plans profile.
const (
	ConfigFileName = "nullius.config.json"
	PlansGlob      = ".claude/plans/**/*.md"
)

// A Config is the content of nullius.config.json.
type Config struct {
	// Docs and Exclude are globs that match whole paths from the repository root.
	Docs            []string `json:"docs"`
	Exclude         []string `json:"exclude"`
	DriftWindow     int      `json:"driftWindow"`
	MinAnchorChars  int      `json:"minAnchorChars"`
	RelaxedControl  bool     `json:"relaxedControl"`
	SearchTimeoutMs int      `json:"searchTimeoutMs"`
	Moments         []string `json:"moments"`
	CICaughtMoments []string `json:"ciCaughtMoments"`
	// AllowUnverifiableRev is for repositories whose squash merges discard cited commits.
	AllowUnverifiableRev bool `json:"allowUnverifiableRev"`
	// ConfigVersion is ignored.
	ConfigVersion jsontext.Value `json:"configVersion"`
}

// NewConfig returns the defaults.
func NewConfig() Config {
	return Config{
		DriftWindow: 3, MinAnchorChars: 8, RelaxedControl: true, SearchTimeoutMs: 10000, CICaughtMoments: []string{"build-time"},
		Moments: []string{"build-time", "rollout-window", "inter-service-skew", "event-consumption", "replay-migration", "data-at-rest"},
	}
}

// ParseConfig parses decoded text. An unknown key or a value of the wrong type is an error.
func ParseConfig(text []byte) (Config, error) {
	config := NewConfig()
	if err := jsonutil.DecodeObject(text, &config, json.RejectUnknownMembers(true)); err != nil {
		return config, err
	}
	members, _ := jsonutil.ParseObject(text) // DecodeObject accepted it
	for _, member := range members {
		if member.Value.Kind() == 'n' && string(member.Name) != "configVersion" {
			return config, fmt.Errorf("%s must not be null", member.Name)
		}
	}
	if config.DriftWindow < 0 || config.MinAnchorChars < 0 || config.SearchTimeoutMs < 1 {
		return config, errors.New("driftWindow and minAnchorChars must be at least 0, and searchTimeoutMs at least 1")
	}
	return config, ValidateGlobs(slices.Concat(config.Docs, config.Exclude))
}

// ValidateGlobs returns an error for the first invalid glob.
func ValidateGlobs(globs []string) error {
	for _, glob := range globs {
		if glob == "" {
			return errors.New(`invalid glob ""`)
		} else if err := globrule.Validate(glob); err != nil {
			return err
		}
	}
	return nil
}
