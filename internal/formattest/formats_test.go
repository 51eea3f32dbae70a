// Package formattest runs every tool in each repository format. CI runs it with the
// system's git and with the latest one.
package formattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gitnova/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Main(m, "nova-kit", "nova-bus", "nova-check", "nova-memory") }

// A format is a set of shell variables for the scripts in testdata/formats.
type format struct {
	name string
	// initOptions go to git init, cloneOptions to git clone, and configure runs in the clone.
	initOptions, cloneOptions, configure string
}

var formats = []format{
	{name: "split-index", configure: "git config core.splitIndex true; git update-index --split-index"},
	{name: "sparse-index", configure: "git sparse-checkout set --sparse-index a from-ada"},
	{name: "blobless", cloneOptions: "--filter=blob:none"},
	{name: "blobless-sparse", cloneOptions: "--filter=blob:none --sparse", configure: "git sparse-checkout set --sparse-index a from-ada"},
	{name: "treeless", cloneOptions: "--filter=tree:0"},
	{name: "reftable", initOptions: "--ref-format=reftable", cloneOptions: "--ref-format=reftable"},
	{name: "sha256", initOptions: "--object-format=sha256"},
	{
		name: "sha256-reftable-blobless-sparse", initOptions: "--object-format=sha256 --ref-format=reftable",
		cloneOptions: "--ref-format=reftable --filter=blob:none --sparse", configure: "git sparse-checkout set --sparse-index a",
	},
}

// requireGitFeature skips the test unless script succeeds. With the latest git, CI
// sets NOVA_TEST_LATEST_GIT, and the test fails instead.
func requireGitFeature(t *testing.T, script string) {
	t.Helper()
	if output, exitCode := scripttest.Exec(t, t.TempDir(), "sh", "-ec", script); exitCode != 0 && os.Getenv("NOVA_TEST_LATEST_GIT") != "" {
		t.Fatal(output)
	} else if exitCode != 0 {
		t.Skipf("git is too old for: %s", script)
	}
}

// runScript runs testdata/formats/NAME.sh in an empty directory, after assignments.
func runScript(t *testing.T, name, assignments string) {
	t.Helper()
	directory := filepath.Join(scripttest.Root(), "testdata", "formats")
	script := scripttest.MustReadFile(t, directory, "assert.sh") + assignments + "\nset -x\n" + scripttest.MustReadFile(t, directory, name+".sh")
	if output, exitCode := scripttest.Exec(t, t.TempDir(), "sh", "-ec", script); exitCode != 0 {
		t.Errorf("exit code %d:\n%s", exitCode, output[max(0, len(output)-1500):])
	}
}

func runInFormat(t *testing.T, name string, f format) {
	t.Run(f.name, func(t *testing.T) {
		t.Parallel()
		requireGitFeature(t, "git init -q "+f.initOptions)
		runScript(t, name, "init_options='"+f.initOptions+"' clone_options='"+f.cloneOptions+"' configure='"+f.configure+"'")
	})
}

func TestProseRepository(t *testing.T) {
	for _, f := range formats {
		runInFormat(t, "prose", f)
	}
}

func TestBusCheckout(t *testing.T) {
	for _, f := range formats {
		if !strings.Contains(f.name, "sha256") {
			runInFormat(t, "bus", f)
		}
	}
}

func TestOrdinaryRepositoryNeedsNoGit(t *testing.T) { runScript(t, "in-process", "") }

func TestBusRequiresSHA1(t *testing.T) { runScript(t, "bus-sha256", "") }

func TestGit3Defaults(t *testing.T) {
	requireGitFeature(t, "git init -q --ref-format=reftable")
	runScript(t, "git3", "")
}

func TestFilteredMarkdown(t *testing.T) { runScript(t, "filter", "") }

func TestClaimsOverFilteredFiles(t *testing.T) { runScript(t, "claims-filter", "") }

func TestNoCodeFetchesOnlyCheckedBlobs(t *testing.T) { runScript(t, "nocode-partial", "") }

func TestLFSMarkdown(t *testing.T) {
	scripttest.RequireProgram(t, "git-lfs")
	runScript(t, "lfs", "")
}

func TestMergeInheritsFindings(t *testing.T) { runScript(t, "merge", "") }

func TestRenameKeepsFindings(t *testing.T) { runScript(t, "rename", "") }
