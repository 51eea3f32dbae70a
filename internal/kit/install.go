package kit

import (
	"errors"
	"fmt"
	"slices"
)

// PlanInstall plans the installation of requested beside the profiles of the other
// groups. It returns an error if one of them is invalid for r.
func (r *Repository) PlanInstall(requested []Setup) (plan Plan, err error) {
	defer r.beginPlan()()
	installed := replaceSetups(r.listValidSetups(), requested...)
	if err := r.planSetups(&plan, requested, installed, false); err != nil || r.isBare() || len(selectLocalSetups(requested)) == 0 {
		return plan, err
	}
	plan.addSteps(r.planAgentPage(r.addDocumentedSetups(installed))...)
	r.planReference(&plan, agentPageName, agentPageReference)
	if !slices.Contains(ListProfiles(installed), ProfileTeam) {
		plan.addNote("no Claude Code hook entries were written: the plugin in git-nova's hooks/ directory provides them, and records only after you create .nullius/")
	}
	return plan, nil
}

// PlanRepair plans reinstalling each recorded Setup. In user-owned files, it changes
// only the entries that call a git-nova tool.
func (r *Repository) PlanRepair() (plan Plan, err error) {
	defer r.beginPlan()()
	setups := r.listRecordedSetups()
	if err := r.planSetups(&plan, setups, setups, true); err != nil {
		return plan, fmt.Errorf("the setup recorded in %s cannot be reinstalled; run init again: %w", r.getConfigPath(), err)
	}
	if len(selectLocalSetups(setups)) > 0 {
		plan.addSteps(r.planAgentPage(r.addDocumentedSetups(setups))...)
	}
	if plan.addSteps(r.planEntries()...); len(plan.Steps) == 0 {
		return plan, errors.New("no profile is recorded here, and --fix does not guess one; run init")
	}
	return plan, nil
}

// planSetups plans the config, hooks and files of requested. installed lists every
// Setup that r has afterwards.
func (r *Repository) planSetups(plan *Plan, requested, installed []Setup, isRepair bool) error {
	for _, s := range requested {
		if err := r.validateSetup(s); err != nil {
			return err
		}
	}
	if len(selectLocalSetups(requested)) > 0 {
		// The config comes first, because pre-receive rejects every push without it.
		r.planProfileRecord(plan, installed)
		for _, name := range listProfileNames() {
			if !slices.Contains(ListProfiles(installed), name) {
				r.planOptionRemoval(plan, profiles[name])
			}
		}
		for _, s := range slices.CompactFunc(slices.Clone(requested), func(a, b Setup) bool { return a.Profile == b.Profile }) {
			s.getProfile().planConfig(r, plan, s, installed)
		}
		if err := r.planHooks(plan, installed); err != nil {
			return err
		}
	}
	for _, s := range requested {
		s.getProfile().planFiles(r, plan, s, isRepair)
	}
	if names := ListProfiles(installed); len(selectLocalSetups(requested)) > 0 && slices.Contains(names, ProfileSelf) && slices.Contains(names, ProfileTeam) {
		r.planTeamGateSettings(plan, isRepair)
	}
	return nil
}

// PlanUninstall plans the removal of the installed profile name or, if name is "",
// of everything that any profile installs.
func (r *Repository) PlanUninstall(name string) (plan Plan, err error) {
	defer r.beginPlan()()
	removedNames, remaining := listProfileNames(), []Setup(nil)
	if name != "" {
		if profiles[name] == nil {
			return plan, newUnknownProfileError(name)
		} else if !slices.Contains(r.ListRecordedProfiles(), name) {
			return plan, fmt.Errorf("the %s profile is not installed here", name)
		}
		removedNames, remaining = []string{name}, slices.DeleteFunc(r.listValidSetups(), func(s Setup) bool { return s.Profile == name })
	}
	var removed []profile
	for _, name := range removedNames {
		removed = append(removed, profiles[name])
	}
	removesHooks := slices.ContainsFunc(removed, func(p profile) bool { return p.getGroup() != claimsGroup })
	if removesHooks {
		r.selectHookInstaller().planUnregister(&plan, listClientHookSpecs().filterSpecs(func(spec hookSpec) bool { return slices.Contains(removedNames, spec.setup.Profile) }))
		if err := r.planHooks(&plan, remaining); err != nil {
			return plan, err
		}
	}
	if !r.isBare() {
		r.planFileRemoval(&plan, removed, slices.DeleteFunc(r.addDocumentedSetups(remaining), func(s Setup) bool { return slices.Contains(removedNames, s.Profile) }))
	} else if hasBlockedStep(plan.Steps) {
		return plan, nil // a remaining pre-receive hook would reject every push without its config
	}
	if r.planOptionRemoval(&plan, removed...); removesHooks {
		r.planProfileRecord(&plan, remaining)
	}
	return plan, nil
}

// planFileRemoval plans the removal of the files and lines that the profiles in
// removed wrote. The agent page keeps the sections of remaining.
func (r *Repository) planFileRemoval(plan *Plan, removed []profile, remaining []Setup) {
	for _, profile := range removed {
		for _, name := range profile.listOwnedFiles() {
			if f := r.readFile(name); f.isKitOwned() {
				plan.addSteps(f.planRemove("written by the kit"))
			}
		}
	}
	if steps := r.planAgentPage(remaining); steps != nil {
		plan.addSteps(steps...)
	} else {
		r.planPageRemoval(plan, agentPageName, agentPageReference)
	}
	for _, profile := range removed {
		profile.planEditRemoval(r, plan)
	}
}
