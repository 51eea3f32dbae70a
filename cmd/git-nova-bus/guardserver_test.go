package main

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

func TestGuardedBusPage(t *testing.T) {
	t.Parallel()
	scripttest.RequireProgram(t, "ssh-keygen")
	scripttest.RunTranscripts(t, "docs/guarded-bus.md", "unset GIT_AUTHOR_EMAIL")
}

// createGuardedBus makes bus.git and the named clones in a new directory, and returns a
// shell that runs there.
func createGuardedBus(t *testing.T, names string) (dir string, shell func(script string) string) {
	t.Helper()
	dir = t.TempDir()
	shell = func(script string) string {
		t.Helper()
		return scripttest.MustExec(t, dir, "sh", "-ec", `export TESTDATA="$1" WORK="$PWD"; . "$1/script/guard/lib.sh"; `+script,
			"sh", filepath.Join(scripttest.Root(), "testdata"))
	}
	shell(`sh "$TESTDATA/bus-setup.sh" ` + names + "; install_hook bus.git")
	return dir, shell
}

// sendAsBoAndAda sends from a checkout that the server authenticates as Bo, so only Bo's note is accepted.
const sendAsBoAndAda = `; git nova-bus send --to Ada --subject mine -m text
	if git nova-bus send --as Ada --to Bo --subject forged -m text 2>../push.log; then exit 1; fi; grep 'wrong pusher' ../push.log`

func TestPusherOverSSH(t *testing.T) {
	t.Parallel()
	scripttest.RequireProgram(t, "ssh")
	scripttest.RequireProgram(t, "ssh-keygen")
	scripttest.RequireProgram(t, loopback.FindSSHD())
	dir, shell := createGuardedBus(t, "bo")
	server, err := loopback.StartSSH(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	page, err := os.ReadFile(filepath.Join(scripttest.Root(), "docs", "guarded-bus.md"))
	if err != nil {
		t.Fatal(err)
	}
	options := regexp.MustCompile(`(?m)^restrict,.*" `).Find(page)
	key := shell("cat '" + server.Key + ".pub'")
	if err := os.WriteFile(server.Key+".pub", append(options, key...), 0o600); err != nil {
		t.Fatal(err)
	}
	scripttest.MustExec(t, filepath.Join(dir, "bo"), "git", "config", "core.sshCommand", server.Command)
	shell(`git -C bus.git config nova.bus.pusherEnv BUS_ACCOUNT; cd bo; git remote set-url origin "bus:$WORK/bus.git"` + sendAsBoAndAda)
}

func TestPusherOverHTTP(t *testing.T) {
	t.Parallel()
	dir, shell := createGuardedBus(t, "bo")
	server := httptest.NewServer(loopback.NewGitHandler(dir))
	defer server.Close()
	shell(`git -C bus.git config nova.bus.pusherEnv REMOTE_USER; git -C bus.git config nova.account.loopback.email bo@example.com
		cd bo; git config http.proxy ''; git remote set-url origin ` + server.URL + "/bus.git" + sendAsBoAndAda)
}

// TestNormalUsePasses mixes the verbs, delayed pushes by git's rebase and merge, and
// changes to a group, with two checkouts of one lane.
func TestNormalUsePasses(t *testing.T) {
	t.Parallel()
	_, shell := createGuardedBus(t, "ada bo")
	shell(`git clone -q bus.git manual; git clone -q bus.git ada2; git -C ada2 nova-bus join --as Ada --receipt-max-words 40
		git -C bo nova-bus send --to Ada --subject first -m text; git -C ada nova-bus sync; git -C ada2 nova-bus sync`)
	const otherSendersNote = `$(git ls-files 'from-*/*.md' | grep -iv "^from-$(git config nova.bus.name)/" | tail -1)`
	actions := []string{
		`git nova-bus send --to 'Everybody on the bus' --subject all -m text --no-push`,
		`git nova-bus send --to Cy --cc 'Everybody on the bus' --subject one -m text`,
		`git nova-bus reply ` + otherSendersNote + ` -m text --no-push`,
		`git nova-bus receipt --note ` + otherSendersNote + ` --no-push`,
		`git nova-bus inbox --advance --carry-history`,
		`run_as "$(git config nova.bus.name)" git pull -q --rebase; git push -q`,
		`run_as "$(git config nova.bus.name)" git pull -q --no-rebase --no-edit; git push -q`,
		`cd ../manual; git pull -q; edit_file participants.json 's/"Cy", "Dana"]/"Cy"]/; t
			s/"Cy"]/"Cy", "Dana"]/'; commit_as cy; git push -q`,
	}
	steps, random := 60, rand.New(rand.NewPCG(4, 4))
	if testing.Short() {
		steps = 10
	}
	var script strings.Builder
	for range steps {
		fmt.Fprintf(&script, "(cd %s; %s)\n", []string{"ada", "bo", "ada2"}[random.IntN(3)], actions[random.IntN(len(actions))])
	}
	if output := shell("set -x\n" + script.String() + "for c in ada bo ada2; do git -C $c nova-bus sync; done"); strings.Contains(output, "GUARD FAIL") {
		t.Fatal(output)
	}
}
