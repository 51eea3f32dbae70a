package wikilink

import "testing"

func TestResolve(t *testing.T) {
	index := NewIndex([]string{"Home.md", "garden/Seed List.md", "garden/Home.md", "garden/Plan v1.2.md", "a/Note.md", "deep/er/Note.md", "img/beds.svg", "Cafe\u0301.md"})
	for _, c := range []struct{ from, target, expected string }{
		{"Home.md", "seed list", "garden/Seed List.md"},
		{"Home.md", "garden/Seed List.md", "garden/Seed List.md"},
		{"Home.md", "Plan v1.2", "garden/Plan v1.2.md"},
		{"Home.md", "beds.svg", "img/beds.svg"},
		{"Home.md", "Caf\u00e9", "Cafe\u0301.md"},
		{"Home.md", "Note", "a/Note.md"},
		{"Home.md", "er/Note", "deep/er/Note.md"},
		{"deep/er/Other.md", "Note", "deep/er/Note.md"},
		{"garden/Seed List.md", "Home", "Home.md"},
		{"garden/Seed List.md", "./Home", "garden/Home.md"},
		{"garden/Seed List.md", "../a/Note", "a/Note.md"},
		{"garden/Seed List.md", "../../img/beds.svg", "img/beds.svg"},
		{"garden/Seed List.md", "", "garden/Seed List.md"},
		{"Home.md", "beds", ""},
		{"Home.md", "List", ""},
		{"Home.md", "/Note", ""},
		{"Home.md", "kitchen/Seed List", ""},
	} {
		if actual, found := index.Resolve(c.from, c.target); actual != c.expected || found != (c.expected != "") {
			t.Errorf("[[%s]] in %s: got %q, %v, expected %q", c.target, c.from, actual, found, c.expected)
		}
	}
}
