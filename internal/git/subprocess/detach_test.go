//go:build unix

package subprocess

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestDetachedCommandHoldsLockUntilItExits(t *testing.T) {
	lockPath := filepath.Join(t.TempDir(), "lock")
	holder := exec.CommandContext(t.Context(), "sleep", "60")
	if err := StartDetached(holder, lockPath); err != nil {
		t.Fatal(err)
	}
	if err := StartDetached(exec.Command("true"), lockPath); err == nil {
		t.Error("a second command started while the lock was held")
	}
	_ = holder.Process.Kill()
	_ = holder.Wait()
	next := exec.Command("true")
	if err := StartDetached(next, lockPath); err != nil {
		t.Fatalf("the lock of a killed command was not released: %v", err)
	}
	_ = next.Wait()
}
