package markdown

import (
	"strings"
	"testing"
)

var wikiLinkCases = map[string]string{
	"[[a]] and ![[ b c |label]] and [[d#part]]": "a,b c,d",
	"[[]] [[#part]] [[open\nline]]":             "",
	"---\nsee: \"[[a]]\"\n---\n`[[b]]` [[c]]":   "a,c",
	"\ufeff```\r\n[[a]]\r\n```\r\n[[b]]":        "b",
	"- x\n  ~~~\n  [[a]]\n  ~~~\n\n      [[b]]": "",
	"<!-- [[a]] -->\n\nx <!-- [[b]] --> [[c]]":  "c",
	"<div>[[a]]<code>[[b]]</code></div>":        "a",
	`\[[a]] [[1]](b.md)`:                        "",
	"| h |\n|---|\n| [[a\\|b]] `[[c]]` |":       "a",
	"| h |\n|---|\n| `[[a]] \\| [[b]]` |":       "",
	"[[my_long_name]] [[*a*]]":                  "my_long_name,*a*",
}

func TestWikiLinks(t *testing.T) {
	for text, expected := range wikiLinkCases {
		if actual := strings.Join(FindWikiLinks([]byte(text)), ","); actual != expected {
			t.Errorf("%q gives %q, expected %q", text, actual, expected)
		}
	}
}

func FuzzWikiLinks(f *testing.F) {
	for text := range wikiLinkCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data := []byte(text)
		for _, target := range FindWikiLinks(data) {
			if target == "" || strings.ContainsAny(target, "[]|#\n") {
				t.Fatalf("target %q", target)
			}
		}
		if string(data) != text {
			t.Fatal("the caller's bytes changed")
		}
	})
}
