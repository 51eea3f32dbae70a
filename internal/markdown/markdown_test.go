package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var linkCases = []struct{ name, text, expected string }{
	{"inline and image", "[a](a.md) ![b](b.png 't')", "1:a.md 1:b.png"},
	{"outside the tree", "[a](https://x.test/a) [b](//x.test) [c](mailto:a@x.test) [d]() <https://x.test>", ""},
	{"wrapped", "[a\nb](\nc.md)", "3:c.md"},
	{"reference used twice", "[a] [x][a]\n\n[a]:\n  a.md\n[unused]: u.md", "4:a.md"},
	{"escapes", `[a](a\_b.md) [c](c&amp;d.md) [e](x(1).md)`, "1:a_b.md 1:c&d.md 1:x(1).md"},
	{"code", "`[a](a.md)` ``[b](b.md)``\n\n    [c](c.md)\n\n> ```\n> [d](d.md)\n\n\\[e](e.md) <!-- [f](f.md) -->", ""},
	{"BOM before a fence", "\ufeff```\n[a](a.md)\n```\n[b](b.md)", "4:b.md"},
	{"line that starts with a span", "```a``` b\n\n[c](c.md)", "3:c.md"},
	{"CRLF", "a\r\n\r\n[b](b.md)\r\n", "3:b.md"},
	{"lone CR", "```\ra\r```\r[b](b.md)", "4:b.md"},
	{"UTF-16", "\xff\xfe[\x00a\x00]\x00(\x00b\x00)\x00", "1:b"},
	{"front matter", "---\nsee: '[a](a.md)'\n---\n[b](b.md)", "4:b.md"},
	{"rules are not front matter", "---\n[a](a.md)\n\n---\n", "2:a.md"},
	{"table", "| a | b |\n|---|---|\n| `x | [c](c.md) ` |", "3:c.md"},
	{"footnote", "a[^1] b[^2]\n\n[^1]: word\n[^2]: [c](c.md)", "4:c.md"},
	{"link in a description", "![a [b](b.md)](c.png)", "1:c.png"},
	{"HTML block", "<p>\n<IMG alt=x\n SRC='a.png'>\n<!-- <a href=no.md> -->\n<a href=\"b.md?x&amp;y\">b</a></p>", "3:a.png 5:b.md?x&y"},
	{"HTML whose text repeats the value", "<img alt='a.png'\n src='a.png'>", "2:a.png"},
	{"HTML with an entity on a later line", "<a title='t'\n href='a&amp;b.md'>x</a>", "2:a&b.md"},
	{"inline HTML in a quote", "> a <a\n> href=\"b.md\">b</a>", "2:b.md"},
	{"label in another case, wrapped in a quote", "> [Stra\u00dfe\n> x]\n\n[STRASSE X]: a.md", "4:a.md"},
	{"label with brackets", "[a\\]b]\n\n[a\\]b]: a.md", "3:a.md"},
	{"below any depth", strings.Repeat("> - ", 200) + strings.Repeat("[", 300) + "[a](a.md) [b](b.md)", "1:a.md 1:b.md"},
	{"many definitions", "[a] [z]\n\n[a]: a.md\n" + strings.Repeat("[b]: b.md\n'title'\n", 300) + "[z]: z.md\ntext [y](y.md)", "3:a.md 604:z.md 605:y.md"},
	{"sparse table", strings.Repeat("|a", 400) + "\n" + strings.Repeat("|-", 400) + strings.Repeat("\nb", 400) + "[c](c.md)", "402:c.md"},
	{"reference before a malformed web link", "[a](https://x.test and more)\n\n[a]: a.md", "3:a.md"},
	{"unclosed comment before a closed one", "a <!-- [a](a.md) and more text\n\nb <!-- [b](b.md) -->", "1:a.md"},
	{"labels that differ only in spaces", "[a b]\n\n[ab]\n\n[ab]: a.md\n[a b]: b.md", "5:a.md 6:b.md"},
	{"math", "So $v[n](t)$, and $$u[n](t)$$.\n\n$$\nw[n](t)\n$$", ""},
	{"dollars that are not math", "$5 or [a](a.md) or $6, $x$ [b](b.md) $y$, `$c` [c](c.md) `d$`\n\n$$x$$ [d](d.md) $$y$$", "1:a.md 1:b.md 1:c.md 3:d.md"},
	{"srcset", `<source srcset="a.png 1x, b,c.png 2x,d.png">`, "1:a.png 1:b,c.png 1:d.png"},
}

func TestLinks(t *testing.T) {
	for _, c := range linkCases {
		var actual []string
		for link := range Scan([]byte(c.text)).Links.All() {
			actual = append(actual, fmt.Sprintf("%d:%s", link.Line, link.Destination))
		}
		if strings.Join(actual, " ") != c.expected {
			t.Errorf("%s: got %q, expected %q", c.name, actual, c.expected)
		}
	}
}

var anchorCases = []struct{ text, expected string }{
	{"# A & b\n## `x_y` *z* __w__", "a--b x_y-z-w"},
	{"# A\n# A 1\n# A\nA\n=", "a a-1 a-2 a-3"},
	{"# `a` b `_c_`\n# `` d`e ``\n# f ` g ` `h", "a-b-_c_ de f-g-h"},
	{"a[^x]\n\n# B[^y]\n\n[^x]: x\n[^y]: y", "b2"},
	{"Two\nlines\n---", "twolines"},
	{"> Quoted\n> ===", "quoted"},
	{"# ![logo](l.png) Name <sup>2</sup>", "-name-2"},
	{"# Caf&eacute; \\_x\\_ <https://a.test>", "café-_x_-httpsatest"},
	{"# ☀️ Sun x² İ", "\ufe0f-sun-x-i\u0307"},
	{"<h2 id=Own>In <b>HTML</b></h2>\n\n# In HTML", "Own in-html in-html-1"},
	{"<a name=n></a><h2>In _a_ `line`</h2> after", "n in-a-line"},
	{"| a |\n|---|\n| <H3>In a cell</H3> |", "in-a-cell"},
	{"<h1 align=center>\n\nSet apart\n\n</h1>\n\nafter", "set-apart"},
	{"a <a name=n></a> <input name=no> <span id='s'>", "n s"},
	{"---\n# comment\nkey: v\n---\n# Real", "real"},
}

func TestAnchors(t *testing.T) {
	for _, c := range anchorCases {
		if actual := strings.Join(slices.Collect(Scan([]byte(c.text)).Anchors.All()), " "); actual != c.expected {
			t.Errorf("%q: got %q, expected %q", c.text, actual, c.expected)
		}
	}
}

func TestMayLinkIsFalseWithoutLocalLinks(t *testing.T) {
	text := "# Use\n[use]: #use\n\nSee [a](https://a.test), [b] and x[0] = <img src='https://a.test/i'>.\n\n[b]: https://b.test"
	if MayLink([]byte(text)) {
		t.Error("MayLink is true")
	}
}

func TestResolvesFragment(t *testing.T) {
	hasAnchor := func(anchor string) bool { return slices.Contains([]string{"usage", "Own"}, anchor) }
	for fragment, expected := range map[string]bool{
		"": true, "top": true, "usage": true, "Usage": true, "user-content-usage": true, "Own": true, "own": false, "use": false,
	} {
		if ResolvesFragment(fragment, hasAnchor) != expected {
			t.Errorf("#%s: expected %v", fragment, expected)
		}
	}
}

func TestTarget(t *testing.T) {
	for destination, expected := range map[string]Target{
		"b.md#x%20y":       {Path: "d/b.md", Fragment: "x y"},
		"#x":               {Path: "d/a.md", Fragment: "x"},
		"/b.md?plain=1#L3": {Path: "b.md", Fragment: "L3", Plain: true},
		"../":              {Path: "."},
		"../../b.md":       {Path: "../b.md", Outside: true},
		"/../b.md":         {Path: "../b.md", Outside: true},
		"100%%20a+b%23.md": {Path: "d/100% a+b#.md"},
	} {
		if actual := (Link{Destination: destination}).Target("d/a.md"); actual != expected {
			t.Errorf("%s: got %+v, expected %+v", destination, actual, expected)
		}
	}
}

func TestFrontMatter(t *testing.T) {
	for text, expected := range map[string]string{
		"---\nname: q\n---\n":                           "q",
		"\ufeff---\r\nname: \"q r\" # why\r\n---\r\n":   "q r",
		"---\nabout: a: b\nmeta:\n  Name: 'q'\n---":     "q",
		"---\nname:\nname: # none\nname: c# # x\n...\n": "c#",
		"---\nname: q\n":                                "",
		"name: q\n---\n":                                "",
	} {
		if actual := ReadFrontMatter([]byte(text)).Field("name"); actual != expected {
			t.Errorf("%q: got %q, expected %q", text, actual, expected)
		}
	}
}

// FuzzScan verifies that MayLink agrees with Scan.
func FuzzScan(f *testing.F) {
	for _, c := range linkCases {
		f.Add(c.text)
	}
	for _, c := range anchorCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		links := slices.Collect(Scan([]byte(text)).Links.All())
		if len(links) > 0 && !MayLink([]byte(text)) {
			t.Fatalf("MayLink missed %+v", links)
		}
		for _, link := range links {
			link.Target("d/a.md")
		}
		ReadFrontMatter([]byte(text)).Field("name")
	})
}
