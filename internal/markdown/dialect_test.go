package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var (
	mkDocsDialect   = Dialect{MkDocsSlugs, PythonMarkdown | SpacedHeadingIDs | AttributeLists | TabIDs}
	mdxDialect      = Dialect{GitHubSlugs, MDX | HeadingIDs}
	mdBookDialect   = Dialect{MdBookSlugs, SpacedHeadingIDs | SmartDashes}
	templateDialect = Dialect{GitHubSlugs, Templates | HeadingIDs | DefinitionTermIDs}
	obsidianDialect = Dialect{ObsidianSlugs, WikiLinks}
)

func TestSlugStyles(t *testing.T) {
	const text = "# Café & Bar\n# 2. Set up `my_tool` v1.2\n# 安装 指南\n# A -- B\n# 🚀 Launch\n# Same\n# Same\n# Title {#custom}\n# Spaced { #spaced }"
	for dialect, expected := range map[Dialect]string{
		{}:                                 "café--bar 2-set-up-my_tool-v12 安装-指南 a----b -launch same same-1 title-custom spaced--spaced-",
		{MkDocsSlugs, SpacedHeadingIDs}:    "cafe-bar 2-set-up-my_tool-v12 _1 a-b launch same same_1 custom spaced",
		mdxDialect:                         "café--bar 2-set-up-my_tool-v12 安装-指南 a----b -launch same same-1 custom spaced--spaced-",
		mdBookDialect:                      "café--bar 2-set-up-my_tool-v12 安装-指南 a--b -launch same same-1 custom spaced",
		{VitePressSlugs, SpacedHeadingIDs}: "cafe-bar _2-set-up-my-tool-v1-2 安装-指南 a-b 🚀-launch same same-1 custom spaced",
	} {
		if actual := strings.Join(slices.Collect(dialect.Scan([]byte(text)).Anchors.All()), " "); actual != expected {
			t.Errorf("%+v: got %q, expected %q", dialect, actual, expected)
		}
	}
}

var dialectCases = []struct {
	dialect              Dialect
	text, links, anchors string
}{
	{mkDocsDialect, "!!! note\n    [a](a.md)\n\n    ??? tip\n\n        [b](b.md)\n\n            [c](c.md)\n\ntext\n\n    [d](d.md)", "2:a.md 6:b.md", ""},
	{mkDocsDialect, "# H\n=== \"On Linux\"\n\n    ```\n    [a](a.md)\n    ```\n\nterm\n\n:   [b](b.md)\n\n    [c](c.md)", "10:b.md 12:c.md", "h on-linux h-on-linux"},
	{mkDocsDialect, "[a]\n\n[a]: first.md\n[A]: last.md\n[b]: unused.md\n\n[](){ #here }", "4:last.md", "here"},
	{Dialect{Slugs: VitePressSlugs}, "# Old &rarr; new\n# A & b\\_c", "", "old-rarr-new a-b-c"},
	{mkDocsDialect, "<figure markdown>\n![a](a.png)\n</figure>", "2:a.png", ""},
	{mdxDialect, "<Tabs>\n    ```\n    [a](a.md)\n    ```\n\n        [b](b.md)\n</Tabs>\n\n{/*\n\n[c](c.md)\n*/}\n## T {/* #id */}", "6:b.md", "id"},
	{templateDialect, "[a]({{ site.baseurl }}/a) [b]({% link b.md %})\n{% comment %}[c](c.md){% endcomment %}\n\nTerm\n: text", "1:{{ site.baseurl }}/a 1:{% link b.md %}", "term term"},
	{Dialect{Syntax: MDX | HeadingIDs | NoTitleIDs}, "# A {#a}\n\nB\n=\n\n> # C\n\n## B\n\nD\n-", "", "b-1 d"},
	{Dialect{Syntax: HeadingIDs | AttributeLists}, "## A { #a }\n\ntext\n{: #b }", "", "a--a- b"},
	{Dialect{Syntax: NeedsFrontMatter}, "---\na: b\n---\nFirst\n==\n\n## A\nB\n--\n\n```\n```\nC\n--\n\nD\n--", "", "first a d"},
	{templateDialect, "{{< highlight go >}}\n{{< / highlight >}}\n## A\n{{< highlight go >}}\n{{< /highlight >}}", "", "a"},
	{obsidianDialect, "a <code>[[no]]</code> `<code>` [[A]] </code>", "1:A", ""},
	{obsidianDialect, "---\nup: \"[[A]]\"\n---\n```\n[[no]]\n```\n[[ B#C | d]] [[E\\|f]] ^Id-1", "2:A 7:B#C 7:E", "^id-1"},
}

func TestDialects(t *testing.T) {
	for _, c := range dialectCases {
		outline := c.dialect.Scan([]byte(c.text))
		var links []string
		for link := range outline.Links.All() {
			links = append(links, fmt.Sprintf("%d:%s", link.Line, link.Destination))
		}
		if strings.Join(links, " ") != c.links || strings.Join(slices.Collect(outline.Anchors.All()), " ") != c.anchors {
			t.Errorf("%q: got links %q and anchors %q, expected %q and %q", c.text, links, outline.Anchors, c.links, c.anchors)
		}
	}
}

func TestRewriteLinksKeepsOtherBytes(t *testing.T) {
	const text = "\ufeff[é](OLD) `[a](old.md)` old.md\r\n\r> <img alt='old.md'\r\n> src='OLD'>\n\n[r] [[ OLD|old.md]]\r\n\r\n[r]: <OLD> 'old.md'"
	actual, replaced := obsidianDialect.RewriteLinks([]byte(strings.ReplaceAll(text, "OLD", "old.md")), func(Link) string { return "sub/new.md" })
	if expected := strings.ReplaceAll(text, "OLD", "sub/new.md"); string(actual) != expected || len(replaced) != 4 {
		t.Errorf("got %q with %d replacements, expected %q with 4", actual, len(replaced), expected)
	}
}

func TestPageFrontMatter(t *testing.T) {
	for _, text := range []string{
		"---\naliases: [/a, '/b']\nx: y\n---\n",
		"\ufeff---\r\nmenu:\r\n  aliases: no\r\naliases:\r\n- /a # old\r\n- \"/b\"\r\n---\r\n",
		"+++\naliases = [\n'/a',\n'/b']\n+++\n",
		"+++\naliases = [\n  '/a',\n  '/b',\n]\n+++\n",
	} {
		if actual := ReadPageFrontMatter([]byte(text)).ListValues("aliases"); !slices.Equal(actual, []string{"/a", "/b"}) {
			t.Errorf("%q: got %q, expected /a and /b", text, actual)
		}
	}
}

// FuzzDialects verifies that MayLink agrees with Scan, and that rewriting each link to itself changes nothing.
func FuzzDialects(f *testing.F) {
	for _, c := range dialectCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []Dialect{mkDocsDialect, mdxDialect, templateDialect, obsidianDialect} {
			rewritten, replaced := d.RewriteLinks([]byte(text), func(link Link) string { return link.Written })
			if string(rewritten) != text || len(replaced) > 0 && !d.has(Templates|MDX) && !d.MayLink([]byte(text)) {
				t.Fatalf("%+v: rewritten to %q, with links %+v", d, rewritten, replaced)
			}
		}
		ReadPageFrontMatter([]byte(text)).ListValues("aliases")
	})
}
