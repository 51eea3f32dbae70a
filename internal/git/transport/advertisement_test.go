package transport

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/git"
)

func fetchMain(t *testing.T, remote *Remote, request FetchRequest) git.ID {
	t.Helper()
	session, err := remote.Dial(t.Context(), UploadPack)
	requireNoError(t, err)
	request.Ref = mainRef
	tip, err := session.Fetch(request)
	requireNoError(t, err)
	requireNoError(t, remote.repo.Objects.Flush())
	return tip
}

func TestOnlyOneBranchIsListedAndFetched(t *testing.T) {
	t.Parallel()
	server, project := startFaultyServer(t, nil), newRepo(t)
	requireNoError(t, pushNewFile(t, newRepo(t), server.url, "note"))
	runGit(t, project, "commit", "-q", "--allow-empty", "-m", "code")
	runGit(t, project, "push", "-q", server.directory, "HEAD:refs/heads/code", "HEAD:refs/tags/v1")
	daemon, err := loopback.StartInetd("git", "daemon", "--inetd", "--log-destination=none", "--export-all", "--base-path="+filepath.Dir(server.directory))
	requireNoError(t, err)
	defer daemon.Close()
	for _, address := range []string{server.directory, server.url, "git://" + daemon.Address + "/bus.git"} {
		for version, expectedRefCount := range map[string]int{"2": 1, "0": 3} {
			reader := newRepo(t, "protocol.version", version)
			remote := openRemote(t, reader, address, false)
			session, _, err := dialAndReadTip(t, remote, UploadPack)
			if requireNoError(t, err); len(session.refs) != expectedRefCount {
				t.Errorf("%s, version %s: listed %v, expected %d refs", address, version, session.refs, expectedRefCount)
			}
			fetchMain(t, remote, FetchRequest{})
			if objects := runGit(t, reader, "cat-file", "--batch-all-objects", "--batch-check"); strings.Count(objects, " commit ") != 1 {
				t.Errorf("%s, version %s: expected one commit in:\n%s", address, version, objects)
			}

			session, err = remote.Dial(t.Context(), UploadPack)
			requireNoError(t, err)
			tip, err := session.ReadTip("refs/heads/missing")
			if session.Close(); err != nil || !tip.IsZero() || !session.HasBranches() {
				t.Errorf("%s, version %s: missing branch has tip %s, HasBranches=%t, error %v", address, version, tip, session.HasBranches(), err)
			}
		}
	}
}

func TestCachedCapabilitiesSaveRequests(t *testing.T) {
	t.Parallel()
	var isVersion0 atomic.Bool
	server, writer := startFaultyServer(t, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) bool {
		if isVersion0.Load() {
			r.Header.Del("Git-Protocol")
		}
		return false
	}), newRepo(t)
	requireNoError(t, pushNewFile(t, writer, server.url, "one"))
	server.assertRequests(t, "GET POST")

	runGit(t, writer, "commit", "-q", "--allow-empty", "-m", "two")
	remote := openRemote(t, writer, server.url, true)
	head, err := remote.repo.ReadRef(mainRef)
	requireNoError(t, err)
	commit, err := remote.repo.ReadCommit(head)
	requireNoError(t, err)
	session, err := remote.Dial(t.Context(), ReceivePack)
	requireNoError(t, err)
	requireNoError(t, session.Push(mainRef, commit.Parent(), []*git.Commit{commit}))
	server.assertRequests(t, "POST")

	assertPoll := func(expectedRequests string) {
		t.Helper()
		session, tip, err := dialAndReadTip(t, remote, UploadPack)
		requireNoError(t, err)
		if session.Close(); tip != head {
			t.Errorf("tip: actual %s, expected %s", tip, head)
		}
		server.assertRequests(t, expectedRequests)
	}
	assertPoll("GET POST")
	assertPoll("POST")
	fetchMain(t, remote, FetchRequest{Tip: head})
	server.assertRequests(t, "POST")
	if len(server.clients) != 1 {
		t.Errorf("used %d connections, expected 1", len(server.clients))
	}

	// A tip that the server does not have is replaced by the current one.
	if tip := fetchMain(t, remote, FetchRequest{Tip: git.ID{1}}); tip != head {
		t.Errorf("fetched %s, expected %s", tip, head)
	}
	server.assertRequests(t, "POST GET POST POST")

	isVersion0.Store(true)
	assertPoll("POST GET")
	assertPoll("GET")
}

func TestPushOptions(t *testing.T) {
	t.Parallel()
	server := startFaultyServer(t, nil)
	requireNoError(t, os.Mkdir(filepath.Join(server.directory, "hooks"), 0o777))
	hook := "#!/bin/sh\necho \"$GIT_PUSH_OPTION_COUNT,$GIT_PUSH_OPTION_0,$GIT_PUSH_OPTION_1\" >>options\n"
	writer := newRepo(t, "push.pushOption", "cleared", "push.pushOption", "", "push.pushOption", "ci.skip", "push.pushOption", "a=b c")
	requireNoError(t, os.WriteFile(filepath.Join(server.directory, "hooks", "pre-receive"), []byte(hook), 0o777))
	requireNoError(t, pushNewFile(t, writer, server.url, "unsupported"))
	runGit(t, server.directory, "config", "receive.advertisePushOptions", "true")
	requireNoError(t, pushNewFile(t, writer, server.url, "supported"))
	actual, err := os.ReadFile(filepath.Join(server.directory, "options"))
	if expected := "0,,\n2,ci.skip,a=b c\n"; err != nil || string(actual) != expected {
		t.Errorf("options: actual %q and error %v, expected %q", actual, err, expected)
	}
	runGit(t, writer, "config", "--add", "push.pushOption", "two\nlines")
	assertErrorContains(t, pushNewFile(t, writer, server.url, "invalid"), "invalid push.pushOption")
}
