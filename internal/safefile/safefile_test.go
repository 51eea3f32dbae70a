package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestReplaceKeepsModeAndLeavesNoTempFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "box")
	if err := errors.Join(Replace(path, []byte("a"), 0o600), Replace(path, []byte("b"), 0o666)); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(path)
	info, _ := os.Stat(path)
	names, _ := os.ReadDir(filepath.Dir(path))
	if string(data) != "b" || info.Mode().Perm() != 0o600 || len(names) != 1 {
		t.Fatalf("actual %q, mode %v, names %v", data, info.Mode(), names)
	}
}

func TestLockExcludesUntilReleased(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(t.Context(), path, 0o600, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Lock(t.Context(), path, 0o600, 20*time.Millisecond); !errors.Is(err, ErrLockHeld) {
		t.Fatalf("second lock: %v", err)
	}
	unlock()
	if unlock, err = Lock(t.Context(), path, 0o600, time.Minute); err != nil {
		t.Fatal(err)
	}
	unlock()
}
