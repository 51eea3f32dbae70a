package scripttest

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// recordCacheInputs makes a cached test result depend on every file of the module.
//
// go test tracks only what the test process itself reads during m.Run, which
// excludes the sources of the tools and the files that subprocesses read. The
// inputs are appended to go test's log of such reads, so that they apply to
// whichever tests -run selects.
func recordCacheInputs(startTime time.Time) error {
	logPath := flag.Lookup("test.testlogfile").Value.String()
	if logPath == "" {
		return nil // caching is disabled
	}
	log, err := os.ReadFile(logPath)
	if err != nil {
		return err
	}
	log = append(log, "getenv PATH\ngetenv GOFLAGS\ngetenv NOVA_TEST_RACE\ngetenv NOVA_TEST_NO_SKIP\n"...)
	modified := false
	err = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		// The root's own modification time changes with the excluded directories.
		if path == "." {
			return err
		}
		if slices.Contains([]string{".git", "build", "dist"}, path) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := entry.Info(); err != nil || info.ModTime().After(startTime) {
			modified = true
		}
		log = append(log, "stat "+filepath.Join(root, path)+"\n"...)
		return nil
	})
	if err != nil {
		return err
	}
	if modified {
		log = nil // the tests ran on an older version; go test caches no result with an empty log
	}
	return os.WriteFile(logPath, log, 0o600)
}
