package bustest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"gitnova/internal/bustest/loopback"
	"gitnova/internal/scripttest"
)

func TestSendDoesNotListManyRefs(t *testing.T) {
	t.Parallel()
	b, replicaRoot := newBus(t, "Ada", "Bo"), t.TempDir()
	runGit(t, b.directory, "clone", "-q", "--bare", ".", filepath.Join(replicaRoot, "bus.git"))
	tip := scripttest.MustExec(t, b.directory, "git", "rev-parse", "HEAD")
	scripttest.RequireNoError(t, os.MkdirAll(filepath.Join(b.directory, "refs", "tags"), 0o777))
	for i := range 300 {
		scripttest.RequireNoError(t, os.WriteFile(filepath.Join(b.directory, "refs", "tags", fmt.Sprint("v", i)), []byte(tip+"\n"), 0o666))
	}

	var advertisementCount atomic.Int64
	var isReplicaServing atomic.Bool
	primary, replica := loopback.NewGitHandler(filepath.Dir(b.directory)), loopback.NewGitHandler(replicaRoot)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("service") == "git-receive-pack" {
			advertisementCount.Add(1)
		}
		if isReplicaServing.Load() && strings.HasSuffix(r.RequestURI, "upload-pack") {
			replica.ServeHTTP(w, r)
		} else {
			primary.ServeHTTP(w, r)
		}
	}))
	defer web.Close()
	ada, bo := b.join("Ada", "remote.origin.url", web.URL+"/bus.git"), b.join("Bo")
	ada.send("Bo", "first")
	advertisementCount.Store(0)
	ada.send("Bo", "current")
	bo.send("Ada", "other")
	if ada.send("Bo", "behind"); advertisementCount.Load() != 0 {
		t.Errorf("two sends read %d advertisements, expected 0", advertisementCount.Load())
	}
	isReplicaServing.Store(true)
	ada.send("Bo", "lagging")
	b.assertNotes("first", "current", "other", "behind", "lagging")
}
