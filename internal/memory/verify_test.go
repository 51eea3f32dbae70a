package memory

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestVerifyAppliesLinkMode(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.md"), []byte("see [[missing]]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	corpus, err := Open(Source{Root: root})
	if err != nil {
		t.Fatal(err)
	}
	globs := []Glob{"a.md"}
	for _, test := range []struct {
		checks                 Checks
		gatingCount, infoCount int
		err                    error
	}{
		{Checks{}, 1, 0, nil},
		{Checks{Links: LinksGate, FrontMatter: globs}, 2, 0, nil},
		{Checks{Links: LinksInfo, FrontMatter: globs}, 1, 1, nil},
		{Checks{Links: LinksInfo, FrontMatter: globs, Exempt: []string{"a"}}, 0, 1, nil},
		{Checks{Links: "other"}, 0, 0, ErrUnknownLinkMode},
		{Checks{Links: LinksInfo}, 0, 0, ErrNoGatingCheck},
		{Checks{Exempt: []string{"a"}}, 0, 0, ErrUnusedExempt},
		{Checks{FrontMatter: globs, Exempt: []string{""}}, 0, 0, ErrEmptyExempt},
	} {
		actual, err := corpus.Verify(test.checks)
		if !errors.Is(err, test.err) || actual.GatingCount != test.gatingCount || actual.InfoCount != test.infoCount {
			t.Errorf("actual %+v with error %v, expected %+v", actual, err, test)
		}
	}
}
