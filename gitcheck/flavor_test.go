package gitcheck

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gitnova/internal/markdown"
	"gitnova/internal/scripttest"
)

// Each archive's comment lists the locations of its broken and its unchecked links.
func TestFlavors(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join(scripttest.Root(), "testdata", "flavors", "*.txtar"))
	if err != nil || len(archives) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, name := range archives {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			scripttest.MustShell(t, dir, "git init -q && git add -A")
			// The second check of the index reads the cache.
			for _, source := range []Source{Worktree(), Staged(), Staged()} {
				report, err := Links(t.Context(), LinksOptions{Dir: dir, Source: source})
				if err != nil {
					t.Fatal(err)
				}
				assertLocations(t, string(archive.Comment), "broken", report.Findings)
				assertLocations(t, string(archive.Comment), "unchecked", report.Unchecked)
			}
		})
	}
}

func assertLocations(t *testing.T, comment, label string, findings []Finding) {
	t.Helper()
	_, expected, _ := strings.Cut(comment, "# "+label+":")
	expected, _, _ = strings.Cut(expected, "\n")
	var actual, details []string
	for _, f := range findings {
		actual, details = append(actual, fmt.Sprintf("%s:%d", f.Path, f.Line)), append(details, fmt.Sprintf("%s:%d: %s (%s)", f.Path, f.Line, f.Target, f.Reason))
	}
	if !slices.Equal(actual, strings.Fields(expected)) {
		t.Fatalf("%s links: expected%s, got\n%s", label, expected, strings.Join(details, "\n"))
	}
}

// A configuration that cannot be read hides the content directory, so its links must not get GitHub's rules.
func TestUnreadableSiteConfig(t *testing.T) {
	for _, test := range []struct{ file, content, expectedReason string }{
		{"mkdocs.yml", "docs_dir: pages\n" + strings.Repeat("#\n", maxConfigBytes), "cannot read mkdocs.yml"},
		{"book.toml", strings.Repeat("#\n", maxTOMLBytes), "exceed the limit"},
		{"hugo.json", `{"contentDir": "pages",}`, "cannot parse hugo.json"},
		{"hugo.json", `{"title": "\ud83d\ude80", "contentDir": "pages", "theme": ["a"` + strings.Repeat(`,"a"`, maxConfigItems) + "]}", "501 themes"},
		{"docusaurus.config.js", strings.Repeat("docs: {},", maxConfigItems+1), "501 docs plugins"},
	} {
		dir := t.TempDir()
		files := []txtar.File{{Name: test.file, Data: []byte(test.content)}, {Name: "pages/a.md", Data: []byte("[a](/b/)")}, {Name: "README.md", Data: []byte("[a](b.md)")}}
		if err := txtar.Write(&txtar.Archive{Files: files}, dir); err != nil {
			t.Fatal(err)
		}
		report, err := Links(t.Context(), LinksOptions{Dir: dir})
		if err != nil || len(report.Findings) != 1 || len(report.Unchecked) != 1 || !strings.Contains(report.Unchecked[0].Reason, test.expectedReason) {
			t.Errorf("%s: expected a finding in README.md and one unchecked link (%s), got %+v, %v", test.file, test.expectedReason, report, err)
		}
	}
}

// The linking page and its target keep their blobs, so a verdict that was cached with them would be stale.
func TestGateSeesChangedSiteInputs(t *testing.T) {
	const files = `-- mkdocs/mkdocs.yml --
markdown_extensions: [attr_list]
-- mkdocs/part.md --
## Included
-- mkdocs/docs/a.md --
[a](#included) [b](#id)
## Title { #id }
--8<-- "part.md"
-- hugo/hugo.toml --
-- hugo/layouts/_shortcodes/box.html --
<p id="box"></p>
-- hugo/content/a.md --
[a](#box) {{< box >}}
-- vitepress/.vitepress/config.ts --
import config from './shared'
-- vitepress/.vitepress/shared.ts --
export default {}
-- vitepress/a.md --
[a](./b)
-- vitepress/b.md --
`
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(files)), dir); err != nil {
		t.Fatal(err)
	}
	scripttest.MustShell(t, dir, "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm sites")
	for _, test := range []struct{ file, content, expectedTarget string }{
		{"unrelated.md", "text", ""}, // fills the cache
		{"mkdocs/part.md", "## Renamed", "#included"},
		{"mkdocs/mkdocs.yml", "site_name: a", "#id"},
		{"hugo/layouts/_shortcodes/box.html", "<p></p>", "#box"},
		{"vitepress/.vitepress/shared.ts", `export default {srcExclude: ["b.md"]}`, "./b"},
	} {
		scripttest.MustShell(t, dir, fmt.Sprintf("git reset -q --hard && echo '%s' > %s && git add -A", test.content, test.file))
		report, err := Gate(t.Context(), GateOptions{Dir: dir})
		var targets []string
		for _, finding := range report.Findings {
			targets = append(targets, finding.Target)
		}
		if err != nil || strings.Join(targets, " ") != test.expectedTarget {
			t.Errorf("%s: expected a finding for %q, got %+v, %v", test.file, test.expectedTarget, report.Findings, err)
		}
	}
}

func FuzzParseDestination(f *testing.F) {
	for _, seed := range []string{`a.md?x=1#b`, `{{< ref "a b.md#c" >}}`, `{{ site.baseurl }}{% link a.md %}#b`, `{{ '/a/' | relative_url }}`, `{{`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if joined := parseDestination(markdown.Link{Written: written}).String(); joined != written {
			t.Errorf("the parts of %q concatenate to %q", written, joined)
		}
	})
}

func FuzzScriptConfig(f *testing.F) {
	const seed = "// path: 'no'\nplugins: [['@docusaurus/plugin-content-docs', {editor: {path: 'no'}, 'path': \"api\"}]]"
	if objects := newScriptConfig(seed).listObjects("docs", "content-docs"); len(objects) != 1 {
		f.Fatalf("got objects %q, expected one", objects)
	} else if value, _ := objects[0].getString("path", ""); value != "api" {
		f.Fatalf("got path %q, expected api", value)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, source string) {
		for _, object := range newScriptConfig(source).listObjects("docs", "content-docs") {
			if value, isKnown := object.getString("path", ""); !isKnown && value != "" {
				t.Errorf("a computed path has the value %q", value)
			}
		}
	})
}
