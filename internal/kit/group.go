package kit

import (
	"slices"

	"gitnova/internal/git/receive"
)

// profileKey is the key of the repository's local config with one value for each
// installed profile, except those that a tracked file records.
const profileKey = "nova.kit.profile"

// A profileGroup is a set of mutually exclusive profiles. A repository has at most
// one profile of each group, and installing another one replaces it. The remote profile
// has one Setup for each guard.
type profileGroup int

// The groups, in the order in which a hook runs their commands.
const (
	// contentGroup says what the repository stores: self, bus or remote.
	contentGroup profileGroup = iota
	teamGroup
	// claimsGroup installs only tracked files, so a tracked file records its profile.
	claimsGroup
)

// getGroup puts an unknown profile in contentGroup, so that init replaces it.
func (s Setup) getGroup() profileGroup {
	if profile := s.getProfile(); profile != nil {
		return profile.getGroup()
	}
	return contentGroup
}

// conflictsWith reports whether s and other cannot both be installed.
func (s Setup) conflictsWith(other Setup) bool {
	if s.Profile == ProfileRemote && other.Profile == ProfileRemote {
		return s.Guard == other.Guard || trimBranchPrefix(s.Branch) == trimBranchPrefix(other.Branch)
	}
	return s.getGroup() == other.getGroup()
}

// replaceSetups returns setups with each of added in place of those that it conflicts with, sorted by group.
func replaceSetups(setups []Setup, added ...Setup) []Setup {
	setups = slices.Clone(setups)
	for _, s := range added {
		// A new guard goes first: until the hook is rewritten, it runs only the last one.
		index := max(0, slices.IndexFunc(setups, s.conflictsWith))
		setups = slices.Insert(slices.DeleteFunc(setups, s.conflictsWith), index, s)
	}
	slices.SortStableFunc(setups, func(a, b Setup) int { return int(a.getGroup() - b.getGroup()) })
	return setups
}

// listRecordedSetups returns the installed Setups, sorted by group. A guard that was
// configured manually counts as the remote profile.
func (r *Repository) listRecordedSetups() (setups []Setup) {
	names := r.localConfig.GetAll(profileKey)
	if !r.isBare() {
		names = append(names, r.readClaimsProfile())
	} else if len(names) == 0 && r.localConfig.Get(receive.KindKey) != "" {
		names = []string{ProfileRemote}
	}
	for _, name := range names {
		if profile := profiles[name]; profile != nil {
			recorded := profile.readSetups(r.localConfig, name)
			slices.Reverse(recorded)
			setups = replaceSetups(setups, recorded...)
		} else if name != "" {
			setups = replaceSetups(setups, Setup{Profile: name})
		}
	}
	return setups
}

func (r *Repository) listValidSetups() []Setup {
	return slices.DeleteFunc(r.listRecordedSetups(), func(s Setup) bool { return r.validateSetup(s) != nil })
}

// getRecordedSetup returns the installed Setup of group, or the zero Setup.
func (r *Repository) getRecordedSetup(group profileGroup) Setup {
	for _, s := range r.listRecordedSetups() {
		if s.getGroup() == group {
			return s
		}
	}
	return Setup{}
}

// ListRecordedProfiles returns the names of the installed profiles.
func (r *Repository) ListRecordedProfiles() []string { return ListProfiles(r.listRecordedSetups()) }

// ListProfiles returns the profiles of setups.
func ListProfiles(setups []Setup) (names []string) {
	for _, s := range setups {
		names = append(names, s.Profile)
	}
	return slices.Compact(names)
}

// selectLocalSetups returns those of setups that each clone installs and records for itself.
func selectLocalSetups(setups []Setup) []Setup {
	return slices.DeleteFunc(slices.Clone(setups), func(s Setup) bool { return s.getGroup() == claimsGroup })
}

func (r *Repository) planProfileRecord(plan *Plan, setups []Setup) {
	names, reason := ListProfiles(selectLocalSetups(setups)), "the profile that doctor --fix reinstalls"
	if len(names) == 0 {
		reason = "the kit's setting"
	}
	plan.addSteps(r.planConfigValues(profileKey, names, reason)...)
}

// planOptionRemoval plans unsetting the options of each of profiles.
func (r *Repository) planOptionRemoval(plan *Plan, profiles ...profile) {
	for _, profile := range profiles {
		for _, key := range profile.listConfigKeys() {
			plan.addSteps(r.planConfigValue(key, "", "the kit's setting")...)
		}
	}
}
