package kit

import (
	"errors"
	"strings"
	"testing"
)

func TestStructuredFilesAreLimited(t *testing.T) {
	comment := "#" + strings.Repeat(" ", maxStructuredBytes)
	if _, err := hasTOMLServer(comment); !errors.Is(err, errStructuredFileTooLarge) {
		t.Errorf("Codex's configuration: actual error %v", err)
	}
	if config := parseManagerConfig(worktreeFile{name: "lefthook.yml", raw: comment}); !errors.Is(config.err, errStructuredFileTooLarge) {
		t.Errorf("lefthook.yml: actual error %v", config.err)
	}
}

func TestDeepDottedTOMLKeyIsRead(t *testing.T) {
	config := parseManagerConfig(worktreeFile{name: "lefthook.toml", raw: strings.Repeat("a.", 20_000) + `a = "value"`})
	if config.err != nil || !config.containsText("a", "value") {
		t.Errorf("the value was not found; error %v", config.err)
	}
}
