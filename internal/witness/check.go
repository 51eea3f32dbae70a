package witness

import (
	"errors"
	"io/fs"
	"path/filepath"
)

const maxSessionFindings = 10

// A SessionCheck is the result of CheckSession.
type SessionCheck struct {
	Path, Origin string
	// Findings holds the first 10 of FindingCount findings.
	Findings     []Finding
	FindingCount int
}

// CheckSession validates the journal of the running session that the Stop hook
// payload raw identifies. root is as in Recorder. The result has no findings if
// the journal does not exist or the hook has already run in this turn.
func CheckSession(root string, raw []byte) (SessionCheck, error) {
	payload, err := ParsePayload(raw)
	if err != nil {
		return SessionCheck{}, err
	}
	root, err = resolveProjectRoot(root, payload)
	if err != nil || payload.fields.isTrue("stop_hook_active") {
		return SessionCheck{}, err
	}
	path := filepath.Join(root, OptInDir, RunsDir, payload.getSessionName()+".jsonl")
	result, err := ValidateFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return SessionCheck{}, nil
	} else if err != nil {
		return SessionCheck{}, err
	}
	check := SessionCheck{Path: path, Origin: result.Origin, FindingCount: result.Findings.Len()}
	for finding := range result.Findings.All() {
		if len(check.Findings) == maxSessionFindings {
			break
		}
		if finding.Verdict == NoTerminal {
			finding.Detail += " yet; its subagent may still be running"
		}
		check.Findings = append(check.Findings, finding)
	}
	return check, nil
}
