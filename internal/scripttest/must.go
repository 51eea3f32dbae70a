package scripttest

import (
	"os"
	"path/filepath"
	"testing"
)

// Must returns value, and panics if err is not nil.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// RequireNoError stops the test if err is not nil.
func RequireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// MustShell runs script with "sh -ec" in dir and returns its trimmed output.
func MustShell(t testing.TB, dir, script string) string {
	t.Helper()
	return MustExec(t, dir, "sh", "-ec", script)
}

// MustReadFile returns the content of the file at the joined path.
func MustReadFile(t testing.TB, pathElements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(pathElements...))
	RequireNoError(t, err)
	return string(data)
}

// MustWriteFile writes a private file, creates its parent directories, and returns path.
func MustWriteFile(t testing.TB, path, content string) string {
	t.Helper()
	RequireNoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	RequireNoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
