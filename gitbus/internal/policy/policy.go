package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/store"
	"gitnova/internal/git"
	"gitnova/internal/git/config"
	"gitnova/internal/git/signers"
	"gitnova/internal/novaconfig"
	"gitnova/internal/textfile"
)

const (
	// SignersFile lists the keys that may sign commits, in ssh-keygen's format.
	SignersFile = "allowed_signers"
	// AddKeeperHint is the remedy for a bus that needs a keeper.
	AddKeeperHint = "name one in " + novaconfig.FileName + ", as keeper = EMAIL under [bus]"

	keeperKey        = "bus.keeper"
	maxSettingsBytes = 1 << 20
	maxSignersBytes  = 4 << 20
)

// FileNames lists the files that a policy is read from. The trust file stores one
// commit for each, in this order.
var FileNames = [...]string{SignersFile, novaconfig.FileName, format.RosterFile}

// IsPolicyFile reports whether changing the root file name needs [AccessPolicy.CanEditPolicy].
func IsPolicyFile(name string) bool {
	return slices.Contains(FileNames[:], name) || name == format.AttributesFile
}

// An AccessPolicy holds the permissions that one snapshot of a bus defines.
type AccessPolicy struct {
	Roster *format.Roster
	// Keepers holds the keepers' emails.
	Keepers []string
	// HasRoster and HasSigners report that those files exist, even if they are invalid.
	HasRoster, HasSigners bool
	// Findings holds the problems of .novaconfig and allowed_signers. An invalid line
	// grants no permission.
	Findings []format.Finding

	keys signers.List
	// tree holds the files of a trusted policy, and so identifies it.
	tree git.ID
}

// ReadAccessPolicy reads the policy in view.
func ReadAccessPolicy(view *store.View) (*AccessPolicy, error) {
	roster, err := view.Lookup(format.RosterFile)
	p := &AccessPolicy{Roster: view.Roster, HasRoster: roster.Exists()}
	if err := cmp.Or(err, p.readKeepers(view), p.readKeys(view)); err != nil {
		return nil, err
	}
	switch {
	case p.HasSigners && p.Keepers == nil:
		p.addFinding(SignersFile, 0, "this bus has no keeper to maintain the keys; "+AddKeeperHint)
	case p.HasSigners && !slices.ContainsFunc(p.Keepers, p.keys.HasKeyFor):
		p.addFinding(SignersFile, 0, "it lists no keeper's key, so nobody could change it again; add one for "+p.Keepers[0])
	}
	return p, nil
}

// ValidateKeeperEmail returns an error unless email is one address without a display name.
func ValidateKeeperEmail(email string) error {
	if email == "" || strings.ContainsAny(email, "<>, \t\r\n") {
		return fmt.Errorf("%.100q is not one bare address", email)
	}
	return nil
}

// addFinding ignores an empty reason.
func (p *AccessPolicy) addFinding(location string, line int, reason string) {
	if reason != "" {
		p.Findings = append(p.Findings, format.Finding{Location: location, Line: line, Reason: reason})
	}
}

func (p *AccessPolicy) readKeepers(view *store.View) error {
	text, problem, err := view.ReadRootFile(novaconfig.FileName, maxSettingsBytes)
	settings, parseErr := config.Parse(text, novaconfig.FileName)
	if parseErr != nil {
		problem, settings = store.TrimFileName(novaconfig.FileName, parseErr), nil
	}
	p.addFinding(novaconfig.FileName, 0, problem)
	for _, setting := range settings {
		switch emailErr := ValidateKeeperEmail(setting.Value); {
		case !strings.HasPrefix(setting.Key, "bus."):
		case setting.Key != keeperKey:
			p.addFinding(novaconfig.FileName, setting.Line, fmt.Sprintf("unknown key %.60q; the only key under [bus] is keeper", setting.Key))
		case emailErr != nil:
			p.addFinding(novaconfig.FileName, setting.Line, "the keeper "+emailErr.Error()+"; put each keeper on a separate line")
		default:
			p.Keepers = append(p.Keepers, setting.Value)
		}
	}
	return err
}

func (p *AccessPolicy) readKeys(view *store.View) error {
	text, problem, err := view.ReadRootFile(SignersFile, maxSignersBytes)
	p.HasSigners = text != nil || problem != ""
	p.addFinding(SignersFile, 0, problem)
	var lineErrors []signers.LineError
	p.keys, lineErrors = signers.Parse(string(textfile.Decode(text)))
	for _, lineError := range lineErrors {
		p.addFinding(SignersFile, lineError.Line, lineError.Reason)
	}
	return err
}
