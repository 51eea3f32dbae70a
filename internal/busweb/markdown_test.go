package busweb

import (
	"strings"
	"testing"
)

func TestRenderMarkdown(t *testing.T) {
	const anchor = `<a href="https://example.com/a" target="_blank" rel="noopener noreferrer">`
	oversized := "<b>" + strings.Repeat("*", maxMarkdownBytes)
	for body, expected := range map[string]string{
		"```go\na < b\n```":              "<pre><code class=\"language-go\">a &lt; b\n</code></pre>",
		"a <img src=x onerror=f()> b":    "<p>a &lt;img src=x onerror=f()&gt; b</p>",
		"<script>\nf()\n</script>\n":     "<pre>&lt;script&gt;\nf()\n&lt;/script&gt;\n</pre>",
		"[a](JavaScript:f)":              `<p><span class="inert" title="JavaScript:f">a</span></p>`,
		"[a](java&#115;cript:f)":         `<p><span class="inert" title="javascript:f">a</span></p>`,
		"<javascript:f>":                 `<p><span class="inert" title="javascript:f">javascript:f</span></p>`,
		"[a](#token=x)":                  `<p><span class="inert" title="#token=x">a</span></p>`,
		`[a](<x"onclick="f>)`:            `<p><span class="inert" title="x&#34;onclick=&#34;f">a</span></p>`,
		"https://example.com/a":          "<p>" + anchor + "https://example.com/a</a></p>",
		"![plot](https://example.com/a)": "<p>" + anchor + "[image: plot]</a></p>",
		oversized:                        "<pre>&lt;b&gt;" + oversized[3:] + "</pre>",
	} {
		if actual := strings.TrimSpace(string(renderMarkdown(body))); actual != expected {
			t.Errorf("renderMarkdown(%.80q) = %.200q, expected %.200q", body, actual, expected)
		}
	}
}

func TestExpensiveMarkdownIsShownAsText(t *testing.T) {
	formatTable := func(size int) string {
		return strings.Repeat("|a", size) + "\n" + strings.Repeat("|-", size) + "\n" + strings.Repeat("a\n", size)
	}
	formatReferences := func(size int) string {
		return "[a]: https://example.com/" + strings.Repeat("x", size) + "\n\n" + strings.Repeat("[a] ", size)
	}
	for name, format := range map[string]func(int) string{"table": formatTable, "references": formatReferences} {
		for size, isText := range map[int]bool{50: false, 10_000: true} {
			if actual := strings.HasPrefix(string(renderMarkdown(format(size))), "<pre>"); actual != isText {
				t.Errorf("%s of size %d: shown as text=%t, expected %t", name, size, actual, isText)
			}
		}
	}
}
