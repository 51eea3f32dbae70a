package scripttest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// buildTools builds tools into dir.
//
// go build does not cache executables, so each test package would link the same
// tools again. But it skips the link if its output already has the right build
// ID, so dir is seeded with the results of the last build. go build replaces
// any that are stale, and each test process runs its own copies.
func buildTools(dir string, tools []string) error {
	if len(tools) == 0 {
		return nil
	}
	cacheDirectory := filepath.Join(root, "build", "test-binaries")
	cmd := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", dir+string(filepath.Separator))
	cmd.Dir = root // a nested module does not list the dependencies of the tools
	if needsRaceDetector() {
		cmd.Args, cmd.Env = append(cmd.Args, "-race"), append(os.Environ(), "CGO_ENABLED=1")
		cacheDirectory += "-race"
	}
	for _, tool := range tools {
		cmd.Args = append(cmd.Args, "gitnova/cmd/git-"+tool)
		_ = copyExecutable("git-"+tool, cacheDirectory, dir) // a cache miss costs one link
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the tools: %w\n%s", err, output)
	}
	for _, tool := range tools {
		_ = copyExecutable("git-"+tool, dir, cacheDirectory) // the checkout may be read-only
	}
	return nil
}

// copyExecutable copies atomically and durably, because go build would accept a
// truncated file whose header is intact.
func copyExecutable(name, sourceDirectory, targetDirectory string) error {
	content, err := os.ReadFile(filepath.Join(sourceDirectory, name))
	if err != nil {
		return err
	}
	target := filepath.Join(targetDirectory, name)
	if existing, err := os.ReadFile(target); err == nil && bytes.Equal(existing, content) {
		return nil
	}
	if err := os.MkdirAll(targetDirectory, 0o777); err != nil {
		return err
	}
	file, err := os.CreateTemp(targetDirectory, name+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err := errors.Join(err, file.Chmod(0o755), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), target)
}

// needsRaceDetector is true under go test -race. NOVA_TEST_RACE instruments only the tools.
func needsRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return os.Getenv("NOVA_TEST_RACE") != "" || ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
