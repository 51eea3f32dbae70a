package bustest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gitnova/internal/scripttest"
)

// mountSmallDisk mounts a small tmpfs and returns its path. That requires a mount namespace,
// so the test re-executes itself in one, and the outer run gets "" and must return.
func mountSmallDisk(t *testing.T) string {
	if os.Getenv(innerRunVariable) != "" {
		directory := t.TempDir()
		if err := syscall.Mount("tmpfs", directory, "tmpfs", 0, "size=4m"); err != nil {
			t.Skipf("cannot mount: %v", err)
		}
		t.Cleanup(func() { _ = syscall.Unmount(directory, syscall.MNT_DETACH) })
		return directory
	}
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$", fmt.Sprint("-test.short=", testing.Short()))
	inner.Env = append(os.Environ(), innerRunVariable+"=1")
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := inner.CombinedOutput()
	isUnsupported := inner.ProcessState == nil || strings.Contains(string(output), "--- SKIP")
	switch {
	case isUnsupported && os.Getenv("NOVA_TEST_NO_SKIP") == "":
		t.Skipf("cannot create a mount namespace: %v\n%s", err, output)
	case isUnsupported || err != nil:
		t.Fatalf("%v\n%s", err, output)
	}
	t.Logf("%s", output)
	return ""
}

// fillDisk leaves pages free pages on disk, and returns the function that frees the rest.
func fillDisk(t *testing.T, disk string, pages int) (free func()) {
	path := filepath.Join(disk, "filler")
	if err := os.WriteFile(path, make([]byte, 4<<20), 0o666); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("error %v, expected ENOSPC", err)
	}
	info, err := os.Stat(path)
	scripttest.RequireNoError(t, err)
	scripttest.RequireNoError(t, os.Truncate(path, info.Size()-int64(pages*os.Getpagesize())))
	return func() { scripttest.RequireNoError(t, os.Remove(path)) }
}

// runWithFullDisk runs a verb with one more free page each time until it succeeds, so
// that each of its writes fails once. next returns the arguments of a run, and the text
// that must be in the output of that run or of its retry.
func runWithFullDisk(t *testing.T, disk string, c *checkout, next func() (args []string, expectedOutput string)) {
	for pages := 0; ; pages += selectCount(1, 4) {
		args, expectedOutput := next()
		free := fillDisk(t, disk, pages)
		output, code := c.run(args...)
		free()
		runGit(t, c.directory, "fsck", "--strict")
		isOutOfSpace := strings.Contains(strings.ToLower(output), "no space left") || strings.Contains(output, "cannot push")
		switch {
		case code != 0 && !isOutOfSpace:
			t.Fatalf("with %d pages free, the failure does not name its cause:\n%s", pages, output)
		case code != 0:
			output += c.mustRun(args...)
		case isOutOfSpace:
			c.mustRun("sync") // the commit was pushed, but the checkout was not updated
		case pages == 0:
			t.Fatalf("%v succeeded on a full disk:\n%s", args, output)
		}
		assertContains(t, output, expectedOutput)
		if c.assertCleanCheckout(); !isOutOfSpace {
			t.Logf("%s succeeded with %d free pages", args[0], pages)
			return
		}
	}
}

func TestFullDiskInCheckout(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t)
	if disk == "" {
		return
	}
	b := newBus(t, "Ada", "Bo")
	scripttest.RequireNoError(t, os.Mkdir(filepath.Join(disk, "ada"), 0o777))
	ada, bo := b.joinIn(filepath.Join(disk, "ada"), "Ada"), b.join("Bo")
	var notes []string
	subject := func() string {
		notes = append(notes, fmt.Sprint("n", len(notes)))
		return notes[len(notes)-1]
	}
	runWithFullDisk(t, disk, ada, func() ([]string, string) { return buildSendArgs("Bo", subject()), "pushed=true" })
	runWithFullDisk(t, disk, ada, func() ([]string, string) {
		return []string{"inbox", "--advance"}, "INBOX NOTE id=" + bo.send("Ada", subject())
	})
	b.assertNotes(notes...)
}

func TestFullDiskInRemote(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t)
	if disk == "" {
		return
	}
	b := newBusIn(t, disk, "Ada", "Bo")
	var notes []string
	runWithFullDisk(t, disk, b.join("Ada"), func() ([]string, string) {
		notes = append(notes, fmt.Sprint("n", len(notes)))
		return buildSendArgs("Bo", notes[len(notes)-1]), "pushed=true"
	})
	b.assertNotes(notes...)
}
