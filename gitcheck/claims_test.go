package gitcheck

import (
	"strings"
	"testing"
)

func TestClaimCountIsLimited(t *testing.T) {
	document := []byte(strings.Repeat("**Evidence:**\n", maxClaimCount+1))
	_, err := Claims(t.Context(), ClaimsOptions{Dir: t.TempDir(), Texts: map[string][]byte{"plan": document}})
	if err == nil || !strings.Contains(err.Error(), "plan:200001: the documents have more than the limit") {
		t.Errorf("actual error %v, expected the limit of claims", err)
	}
}

func TestExcludePatternLimitsBraceExpansion(t *testing.T) {
	if _, err := newGlobList([]string{strings.Repeat("{a,b}", 10)}); err == nil || !strings.Contains(err.Error(), "limit of 1000 patterns") {
		t.Errorf("actual error %v, expected the limit of brace expansion", err)
	}
}
