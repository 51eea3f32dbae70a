package approval

import (
	"fmt"
	"os"
	"path/filepath"
)

// A Location is the absolute paths of a Store.
type Location struct {
	ApprovalsPath string `json:"approvals"`
	StateDir      string `json:"state"`
}

// GetLocation returns paths that are valid in any working directory.
func (s *Store) GetLocation() Location {
	approvalsPath, _ := filepath.Abs(s.Path)
	stateDir, _ := filepath.Abs(s.StateDir)
	return Location{approvalsPath, stateDir}
}

// findStateProblem reports a state directory that no gate has prepared.
func (s *Store) findStateProblem() string {
	pendingPath, usedPath := GetStatePaths(s.StateDir)
	for _, path := range []string{usedPath + ".lock", pendingPath} {
		if _, err := os.Stat(path); err == nil {
			return ""
		}
	}
	return "no proxy or signer has used the state directory " + s.StateDir + "; check --state"
}

// checkApprovalsPath fails if the gate that holds request reads another approvals
// file. It accepts a path whose directory does not exist here, as in another container.
func (s *Store) checkApprovalsPath(request Request) error {
	expected := request.ApprovalsPath
	if _, err := os.Stat(filepath.Dir(expected)); expected == "" || err != nil || expected == s.GetLocation().ApprovalsPath {
		return nil //nolint:nilerr // the paths cannot be compared
	}
	if filepath.Base(expected) == filepath.Base(s.Path) && isSameFile(filepath.Dir(expected), filepath.Dir(s.Path)) {
		return nil
	}
	return fmt.Errorf("the service reads decisions from %s, not from %s; check --approvals", expected, s.Path)
}

func isSameFile(pathA, pathB string) bool {
	a, errA := os.Stat(pathA)
	b, errB := os.Stat(pathB)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
