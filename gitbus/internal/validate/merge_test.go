package validate

import (
	"testing"

	"gitnova/gitbus/internal/testbus"
)

// TestPushedMerges pushes a merge of a local commit, its first parent, with the remote tip.
func TestPushedMerges(t *testing.T) {
	t.Parallel()
	bo2, bo3, receipts := formatNote("bo", 2), formatNote("bo", 3), newValidBus()["from-ada/RECEIPTS"]
	boNote, adaNote := files{"from-bo/3.md": bo3}, files{"from-ada/2.md": formatNote("ada", 2)}
	redaction := files{"from-bo/2.md": replaceAll(bo2, "Text", "[redacted]")}
	remoteReceipt, localReceipt := formatReceipt("from-bo/1.md"), formatReceipt("bo-000000000002")
	for name, c := range map[string]struct {
		remote files
		// The files of merge are relative to local.
		local, merge testCommit
		expected     []string
	}{
		"clean, by an unknown author": {boNote, testCommit{"ada", adaNote}, testCommit{"stranger", boNote}, nil},
		"remote note dropped": {
			boNote, testCommit{"ada", adaNote}, testCommit{"ada", nil}, []string{"from-bo/3.md: the commit's author line claims ada", "from-bo/3.md: this note is deleted"},
		},
		"note added in the merge": {
			boNote, testCommit{"ada", adaNote}, testCommit{"ada", files{"from-bo/3.md": bo3, "from-bo/5.md": formatNote("bo", 5)}}, []string{"from-bo/5.md: .* belongs to Bo"},
		},
		"duplicate id across parents": {boNote, testCommit{"bo", files{"from-bo/three.md": bo3}}, testCommit{"stranger", boNote}, []string{"from-bo/three.md: duplicate Id"}},
		"union of receipts": {
			files{"from-ada/RECEIPTS": receipts + remoteReceipt}, testCommit{"ada", files{"from-ada/RECEIPTS": receipts + localReceipt}},
			testCommit{"stranger", files{"from-ada/RECEIPTS": receipts + localReceipt + remoteReceipt}}, nil,
		},
		"conflict resolved for the first parent": {
			files{".novaconfig": formatKeepers("kim", "lee")}, testCommit{"kim", files{".novaconfig": formatKeepers("kim", "max")}}, testCommit{"ada", nil}, []string{".novaconfig: this file governs"},
		},
		"edit in the merge":             {adaNote, testCommit{"bo", boNote}, testCommit{"bo", files{"from-ada/2.md": adaNote["from-ada/2.md"], "from-bo/2.md": bo2 + "more"}}, []string{"from-bo/2.md: the body"}},
		"another note at the same path": {boNote, testCommit{"bo", files{"from-bo/3.md": bo3 + "other"}}, testCommit{"bo", nil}, []string{"from-bo/3.md: the body"}},
		"redaction merged by sender":    {boNote, testCommit{"kim", redaction}, testCommit{"bo", boNote}, nil},
		"redaction reverted by sender":  {redaction, testCommit{"bo", boNote}, testCommit{"bo", nil}, []string{"from-bo/2.md: the body"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := testbus.NewRepo(t)
			base := repo.Commit("ada", "keeper", keeperKim, repo.Commit("ada", "root", newValidBus()).ID).ID
			remote, local := repo.Commit("kim", "remote", c.remote, base).ID, repo.Commit(c.local.author, "local", c.local.files, base).ID
			assertPush(t, repo, remote, repo.Commit(c.merge.author, "merge", c.merge.files, local, remote).ID, "", c.expected...)
		})
	}
}

func TestBranchFromBeforeKeepersUsesThePolicyOfTheOldTip(t *testing.T) {
	t.Parallel()
	repo, attributes := testbus.NewRepo(t), files{".gitattributes": "* -diff\n"}
	root := repo.Commit("ada", "root", newValidBus()).ID
	oldTip, side := repo.Commit("ada", "keeper", keeperKim, root).ID, repo.Commit("ada", "side", attributes, root).ID
	assertPush(t, repo, oldTip, repo.Commit("stranger", "merge", attributes, oldTip, side).ID, "", ".gitattributes: this file governs")
}

func TestInitialPushMayKeepAnExistingUnportablePath(t *testing.T) {
	t.Parallel()
	repo := testbus.NewRepo(t)
	oldTip := repo.Commit("ada", "root", files{"aux": ""}).ID
	assertPush(t, repo, oldTip, repo.Commit("ada", "init", files{"participants.json": testbus.Roster}, oldTip).ID, "")
	assertPush(t, repo, oldTip, repo.Commit("ada", "init", files{"participants.json": testbus.Roster, "nul": ""}, oldTip).ID, "", "nul: Windows reserves")
}
