package gitcheck

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplaceIfUnchangedKeepsConcurrentEdit(t *testing.T) {
	diskPath := filepath.Join(t.TempDir(), "plan.md")
	if err := os.WriteFile(diskPath, []byte("edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := replaceIfUnchanged(diskPath, []byte("original"), []byte("rewritten")); err == nil {
		t.Error("expected an error for a file that changed")
	}
	if content, err := os.ReadFile(diskPath); err != nil || string(content) != "edited" {
		t.Errorf("content = %q, err = %v; expected the edit", content, err)
	}
}
