package kit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gitnova/internal/claims"
	"gitnova/internal/git/config"
)

// The profile names.
const (
	ProfileSelf   = "self"
	ProfileBus    = "bus"
	ProfileRemote = "remote"
	ProfileTeam   = "team"
	ProfilePlans  = "plans"
	ProfilePRs    = "prs"
	ProfileSpecs  = "specs"
)

var profiles = map[string]profile{
	ProfileSelf:   selfProfile{},
	ProfileBus:    busProfile{},
	ProfileRemote: remoteProfile{},
	ProfileTeam:   teamProfile{},
	ProfilePlans:  claimsProfile{name: ProfilePlans, docsGlob: claims.PlansGlob},
	ProfilePRs:    claimsProfile{name: ProfilePRs, docsGlob: "docs/**/*.md", hasWorkflow: true},
	ProfileSpecs:  claimsProfile{name: ProfileSpecs, docsGlob: "openspec/**/*.md", hasWorkflow: true, isStrict: true},
}

func listProfileNames() []string { return slices.Sorted(maps.Keys(profiles)) }

func newUnknownProfileError(name string) error {
	return fmt.Errorf("invalid --profile %q: expected one of %s", name, strings.Join(listProfileNames(), ", "))
}

// A profile is one kind of installation. An implementation embeds baseProfile and
// overrides what it needs. If text/NAME.md exists, it is the profile's section of
// the agent page.
type profile interface {
	// validate returns the reasons why s cannot be installed in r.
	validate(r *Repository, s Setup) error
	// getGroup returns the group of the profiles that this one replaces.
	getGroup() profileGroup
	// acceptsToolSource reports whether the profile can write a CI workflow.
	acceptsToolSource() bool
	// getHookSpec returns the command that a valid s adds to git's hooks, or the zero hookSpec.
	getHookSpec(s Setup) hookSpec

	// planConfig plans recording the options of s in the repository's local config.
	// installed lists every Setup that r has afterwards.
	planConfig(r *Repository, plan *Plan, s Setup, installed []Setup)
	// readSetups returns the Setups of the profile name, with their recorded options.
	readSetups(local config.Config, name string) []Setup
	// listConfigKeys returns the keys that planConfig may set, for uninstall.
	listConfigKeys() []string

	// planFiles plans the profile's files. In a user-owned file, a repair may only
	// restore an entry that calls a git-nova tool.
	planFiles(r *Repository, plan *Plan, s Setup, isRepair bool)
	// listOwnedFiles returns the files that planFiles writes with ownershipMarker, for uninstall.
	listOwnedFiles() []string
	// planEditRemoval plans reverting the changes of planFiles to user-owned files.
	planEditRemoval(r *Repository, plan *Plan)

	// reportSetup reports a valid s as doctor's first results.
	reportSetup(d doctor, s Setup)
	// checkFiles reports the state of the profile's files.
	checkFiles(d doctor, s Setup)
	// runSelfTests tests what s installs, apart from its git hooks.
	runSelfTests(ctx context.Context, d doctor, s Setup)
}

// baseProfile is a profile for a working tree, without options or files.
type baseProfile struct{}

func (baseProfile) validate(r *Repository, s Setup) error {
	if r.isBare() {
		return fmt.Errorf("the %s profile needs a working tree, and %s is bare; on a server, use --profile remote", s.Profile, r.Root)
	}
	return nil
}

func (baseProfile) getGroup() profileGroup                        { return contentGroup }
func (baseProfile) getHookSpec(Setup) hookSpec                    { return hookSpec{} }
func (baseProfile) acceptsToolSource() bool                       { return false }
func (baseProfile) planConfig(*Repository, *Plan, Setup, []Setup) {}
func (baseProfile) listConfigKeys() []string                      { return nil }
func (baseProfile) planFiles(*Repository, *Plan, Setup, bool)     {}
func (baseProfile) listOwnedFiles() []string                      { return nil }
func (baseProfile) planEditRemoval(*Repository, *Plan)            {}
func (baseProfile) checkFiles(doctor, Setup)                      {}
func (baseProfile) runSelfTests(context.Context, doctor, Setup)   {}

func (baseProfile) readSetups(_ config.Config, name string) []Setup { return []Setup{{Profile: name}} }

func (baseProfile) reportSetup(d doctor, s Setup) {
	d.addResult(StatusOK, profileSubject, "%s", s.Profile)
}
