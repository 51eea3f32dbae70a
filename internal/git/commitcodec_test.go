package git

import (
	"strings"
	"testing"
	"time"
)

func TestCommitCodec(t *testing.T) {
	tree, parent := HashBlob([]byte("tree")), HashBlob([]byte("parent"))
	author := Person{Name: "Ada L", Email: "ada@example.com", When: time.Unix(1700000000, 0).In(time.FixedZone("", -(3*60+30)*60))}
	data := string(encodeCommit(&Commit{Tree: tree, Parents: []ID{parent}, Author: author, Committer: author, Message: "subject\n\nbody\n"}, "first\n\nauthor Eve <eve@example.com> 1 +0000\n"))
	const person = " Ada L <ada@example.com> 1700000000 -0330\n"
	expected := "tree " + tree.String() + "\nparent " + parent.String() + "\nauthor" + person + "committer" + person +
		"gpgsig first\n \n author Eve <eve@example.com> 1 +0000\n\nsubject\n\nbody\n"
	if data != expected {
		t.Fatalf("encoded %q, expected %q", data, expected)
	}
	// Git ignores a parent or a tree after the author.
	commit, err := decodeCommit(strings.Replace(data, "\ncommitter", "\nparent "+tree.String()+"\ntree "+parent.String()+"\ncommitter", 1), ParseID)
	if err != nil || commit.Tree != tree || len(commit.Parents) != 1 || commit.Parent() != parent ||
		commit.Author.String() != author.String() || commit.Message != "subject\n\nbody\n" {
		t.Errorf("decoded %+v, %v", commit, err)
	}
	for _, invalid := range []string{"", "parent " + parent.String() + "\n\n", "tree 12\n\n", "tree " + tree.String() + "\nparent x\n\n"} {
		if _, err := decodeCommit(invalid, ParseID); err == nil {
			t.Errorf("decodeCommit(%q) returned no error", invalid)
		}
	}
}

func FuzzDecodeCommit(f *testing.F) {
	f.Add("tree " + strings.Repeat("a", 40) + "\nauthor Ada <a@example.com> 1 +0100\n\nsubject\n")
	f.Fuzz(func(t *testing.T, data string) {
		commit, err := decodeCommit(data, ParseID)
		if err != nil {
			return
		}
		again, err := decodeCommit(string(encodeCommit(commit, "")), ParseID)
		if err != nil || again.Tree != commit.Tree || len(again.Parents) != len(commit.Parents) || again.Message != commit.Message {
			t.Errorf("%+v was decoded again as %+v, %v", commit, again, err)
		}
	})
}
