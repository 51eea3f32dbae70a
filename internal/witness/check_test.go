package witness

import (
	"fmt"
	"testing"
)

func TestCheckSessionLimitsFindings(t *testing.T) {
	const dispatchCount = maxSessionFindings + 2
	p := newProject(t, t)
	payload := []byte(`{"session_id":"s","hook_event_name":"Stop"}`)
	if check, err := CheckSession(p.root, payload); err != nil || check.FindingCount != 0 {
		t.Fatalf("without a journal: %+v, %v", check, err)
	}
	for i := range dispatchCount {
		p.sendEvents(t, fmt.Sprintf(`"PreToolUse","tool_name":"Agent","tool_use_id":"t%d"`, i))
	}
	check, err := CheckSession(p.root, payload)
	if err != nil || check.FindingCount != dispatchCount || len(check.Findings) != maxSessionFindings || check.Origin != OriginHooks {
		t.Errorf("with %d open dispatches: %+v, %v", dispatchCount, check, err)
	}
}
