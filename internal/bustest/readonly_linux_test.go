package bustest

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gitnova/internal/scripttest"
)

func TestReadOnlyProjectCanBeReadAndWritesNameTheCause(t *testing.T) {
	t.Parallel()
	disk := mountSmallDisk(t)
	if disk == "" {
		return
	}
	code := &checkout{t: t, directory: filepath.Join(disk, "code")}
	runGit(t, disk, "init", "-q", "--template=", code.directory)
	code.mustRun("init", "--project", "Ada", "Bo")
	code.mustRun("join", "--as", "Ada")
	code.mustRun(buildSendArgs("Ada", "earlier", "--as", "Bo")...)
	scripttest.RequireNoError(t, syscall.Mount("", disk, "", syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))

	assertContains(t, code.mustRun("inbox"), ": earlier")
	assertContains(t, code.mustRun("search", "earlier"), "hits=1")
	assertContains(t, code.mustRun("status"), "open=1")
	for _, args := range [][]string{
		buildSendArgs("Bo", "denied"), {"inbox", "--advance"}, {"close", "--all"}, {"reserve", "src"}, {"roster", "add", "Cy"}, {"join", "--as", "Cy", "--force"},
	} {
		if output, exitCode := code.run(args...); exitCode == 0 || !strings.Contains(output, "is read-only for this process") {
			t.Errorf("%q: exit code %d, expected an error that names the read-only directory:\n%s", args, exitCode, output)
		}
	}
}
