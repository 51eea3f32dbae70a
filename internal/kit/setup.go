// Package kit installs, diagnoses and removes the hooks of a repository.
//
// Each profile implements the profile interface in its own profile_*.go file.
// Each way to register git hooks implements hookInstaller in an installer_*.go file.
package kit

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Setup is a profile and its options.
type Setup struct {
	Profile string
	// Guard and Branch are the options of the remote profile.
	Guard, Branch string
	// ToolSource, as URL@REV, is where the profile's CI workflow builds git-nova from.
	ToolSource string
	// Harnesses lists, with commas, the harnesses that the team profile configures.
	Harnesses string
}

// getProfile returns nil if s.Profile is unknown.
func (s Setup) getProfile() profile { return profiles[s.Profile] }

// ApplyDefaults returns the Setups that init installs for options, with the recorded
// value of each empty option. If options names no profile, note explains the choice.
func (r *Repository) ApplyDefaults(options Setup) (setups []Setup, note string) {
	names := []string{options.Profile}
	if options.Profile == "" {
		var reason string
		names, reason = r.listDefaultProfiles()
		note = "the profile is " + strings.Join(names, " and ") + " because " + reason
	}
	for i, name := range names {
		s := Setup{Profile: name}
		if i == 0 { // validateSetup rejects an option that the profile lacks
			s = options
			s.Profile = name
		}
		switch {
		case name == ProfileRemote:
			r.applyGuardDefaults(&s)
		case name == ProfileTeam:
			s.Harnesses = cmp.Or(options.Harnesses, r.getDefaultHarnesses())
		case slices.Contains(names, ProfileTeam):
			s.Harnesses = ""
		}
		setups = append(setups, s)
	}
	return setups, note
}

func (r *Repository) listDefaultProfiles() (names []string, reason string) {
	recorded := r.listRecordedSetups()
	switch local, documented := selectLocalSetups(recorded), r.listDocumentedProfiles(); {
	case len(local) > 0:
		return ListProfiles(local), "it is recorded in the repository's config"
	case r.isBare():
		return []string{ProfileRemote}, "the repository is bare"
	case len(documented) > 0:
		return documented, agentPageName + " describes it"
	case pathExists(r.getWorktreePath(rosterFile)):
		return []string{ProfileBus}, "the repository has a roster"
	case len(recorded) > 0:
		return ListProfiles(recorded), "it is recorded in the repository"
	}
	return []string{ProfileSelf}, "the repository has a working tree and no roster"
}

// validateSetup returns every reason why s cannot be installed in r.
func (r *Repository) validateSetup(s Setup) error {
	profile := s.getProfile()
	if profile == nil {
		return newUnknownProfileError(s.Profile)
	}
	problems := []error{profile.validate(r, s)}
	if s.Profile != ProfileRemote && (s.Guard != "" || s.Branch != "") {
		problems = append(problems, errors.New("--guard and --branch require --profile remote"))
	}
	if s.Profile != ProfileTeam && s.Harnesses != "" {
		problems = append(problems, errors.New("--harness requires --profile team"))
	}
	if s.ToolSource != "" {
		if !profile.acceptsToolSource() {
			problems = append(problems, errors.New("a CI workflow requires --profile self, prs or specs"))
		}
		_, _, err := parseToolSource(s.ToolSource)
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// findProgram returns the path of tool. It prefers the directory of this executable
// to PATH, because the programs there are from the same release.
func findProgram(tool string) (string, error) {
	executable, executableErr := os.Executable()
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(executable), tool)); cmp.Or(executableErr, err) == nil {
		return path, nil
	}
	path, err := exec.LookPath(tool)
	if err != nil {
		return "", fmt.Errorf("%s is neither in this program's directory nor on PATH; install all of git-nova", tool)
	}
	return path, nil
}
