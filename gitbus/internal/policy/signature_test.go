package policy

import (
	"fmt"
	"maps"
	"testing"

	"gitnova/gitbus/internal/format"
	"gitnova/gitbus/internal/testbus"
	"gitnova/internal/git"
	"gitnova/internal/scripttest"
)

func TestCachedMarkAppliesUntilPathIsWrittenAgain(t *testing.T) {
	const keptPath, restoredPath = "from-ada/1.md", "from-ada/2.md"
	repo := testbus.NewRepo(t)
	head := repo.Commit("ada", "start", testbus.Files{format.RosterFile: testbus.Roster, keptPath: "one", restoredPath: "two"}).ID
	trusted := &AccessPolicy{Roster: scripttest.Must(format.ParseRoster([]byte(testbus.Roster)))}
	// The commits are unsigned, so only the cache can yield an empty mark.
	loadMarkCache(repo.Repo, trusted).save(head, map[string]string{keptPath: "", restoredPath: ""})
	assertMarks := func(expected map[string]string) {
		t.Helper()
		actual := scripttest.Must(trusted.findWriterMarks(t.Context(), repo.Repo, head, map[string]bool{keptPath: true, restoredPath: true}))
		if !maps.Equal(actual, expected) {
			t.Errorf("marks = %q, expected %q", actual, expected)
		}
	}
	for _, content := range []string{testbus.Deleted, "two"} {
		head = repo.Commit("bo", "restore", testbus.Files{restoredPath: content}, head).ID
	}
	for i := range 2 * maxUncachedSteps {
		head = repo.Commit("bo", "note", testbus.Files{fmt.Sprintf("from-bo/%d.md", i): "text"}, head).ID
		assertMarks(map[string]string{keptPath: "", restoredPath: SignatureMissing})
	}
	trusted.tree = git.HashBlob(nil)
	assertMarks(map[string]string{keptPath: SignatureMissing, restoredPath: SignatureMissing})
}
