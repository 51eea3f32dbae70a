package cachefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gitnova/internal/scripttest"
)

func assertContent(t *testing.T, path, key, expected string) {
	t.Helper()
	if actual := (&File{Path: path, Key: key}).Load(); string(actual) != expected {
		t.Fatalf("key %q: loaded %q, expected %q", key, actual, expected)
	}
}

func TestAppendAndReplace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache")
	assertContent(t, path, "v1", "")
	first, second := &File{Path: path, Key: "v1"}, &File{Path: path, Key: "v1"}
	scripttest.RequireNoError(t, errors.Join(first.Append([]byte("a")), first.Append([]byte("b"))))
	second.Load()
	scripttest.RequireNoError(t, second.Append([]byte("c")))
	assertContent(t, path, "v1", "abc")
	assertContent(t, path, "v", "")
	scripttest.RequireNoError(t, second.Replace([]byte("d")))
	assertContent(t, path, "v1", "d")

	// first still expects "ab", so its append must invalidate the file.
	scripttest.RequireNoError(t, first.Append([]byte("e")))
	assertContent(t, path, "v1", "")
}

func TestCorruptFileLoadsAsEmpty(t *testing.T) {
	path := filepath.Join(t.TempDir(), "cache")
	scripttest.RequireNoError(t, (&File{Path: path, Key: "v1"}).Replace([]byte("content")))
	valid := scripttest.MustReadFile(t, path)
	for offset := range len(valid) {
		for _, corrupt := range []string{valid[:offset], valid[:offset] + string([]byte{^valid[offset]}) + valid[offset+1:]} {
			assertContent(t, scripttest.MustWriteFile(t, path, corrupt), "v1", "")
		}
	}
}

func TestRootConfinesPath(t *testing.T) {
	root := scripttest.Must(os.OpenRoot(t.TempDir()))
	defer root.Close()
	if (&File{Root: root, Path: "../cache"}).Replace(nil) == nil {
		t.Error("Replace wrote outside the root")
	}
	scripttest.RequireNoError(t, (&File{Root: root, Path: "cache"}).Replace([]byte("a")))
	assertContent(t, filepath.Join(root.Name(), "cache"), "", "a")
}

func TestOversizedFileIsNotRead(t *testing.T) {
	file := File{Path: filepath.Join(t.TempDir(), "cache")}
	if err := errors.Join(file.Replace([]byte("content")), os.Truncate(file.Path, maxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	if data, err := file.readAll(); len(data) != 0 || err != nil {
		t.Errorf("read %d bytes with error %v, expected neither", len(data), err)
	}
}
