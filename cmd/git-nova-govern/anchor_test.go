package main

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

func TestPublishingOverHTTP(t *testing.T) {
	t.Parallel()
	dir := governtest.NewWorkspace(t)
	scripttest.MustExec(t, dir, "git", "init", "-q", "--bare", "anchors.git")
	backend := &cgi.Handler{
		Path: scripttest.RequireProgram(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="anchors"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	repo := " --repo " + strings.Replace(server.URL, "//", "//ada:sesame@", 1) + "/anchors.git"
	const publish = "anchor publish --anchor anchor --status-file status --cache "
	for _, cache := range []string{"first", "first", "second"} {
		governtest.MustRun(t, dir, "evaluate --proposal read.json --policy policy.json"+governtest.SignedLogFlags)
		governtest.AssertExit(t, 0, "new=1", dir, publish+cache+repo)
	}
	governtest.AssertExit(t, 0, `"anchor_covers_entries":3`, dir, "anchor verify --json --log log"+repo)

	output, code := governtest.Run(t, dir, publish+"first"+strings.Replace(repo, "sesame", "wrong-sesame", 1))
	if diagnostics := output + scripttest.MustReadFile(t, dir, "status"); code != 2 || strings.Contains(diagnostics, "sesame") || strings.Contains(diagnostics, "anchors.git") {
		t.Errorf("exit %d:\n%s", code, diagnostics)
	}
}

func TestRacingPublishersMakeOneCommit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	scripttest.MustExec(t, dir, "git", "init", "-q", "--bare", "anchors.git")
	var group sync.WaitGroup
	for _, cache := range []string{"a", "a", "b", "c"} {
		group.Go(func() {
			governtest.AssertExit(t, 0, "records=18", dir, "anchor publish --repo anchors.git --cache "+cache+" --anchor", filepath.Join(governtest.VectorsDir, "anchor.jsonl"))
		})
	}
	group.Wait()
	if commits := scripttest.MustExec(t, dir, "git", "-C", "anchors.git", "rev-list", "--count", "anchors"); commits != "1" {
		t.Errorf("%s commits", commits)
	}
}
