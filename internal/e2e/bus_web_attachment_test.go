package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"gitnova/internal/scripttest"
)

func TestLinkCannotDisplayAttachmentAsView(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	b, directory := newBrowser(t), t.TempDir()
	id := scripttest.MustShell(t, directory, `git init -q && git nova-bus init --project Lead Docs >/dev/null
echo '<nav></nav><main><h1 id="attached">Attached page</h1></main>' > page.html
git nova-bus send --as Docs --to Lead --subject report -m text --attach page.html | grep -o 'id=[^ ]*' | cut -c4-`)
	link, _ := startWebServer(t, directory, "127.0.0.1:0")
	b.runActions(chromedp.Navigate(link))
	b.waitForText("Docs waits for Lead")
	b.evaluate(`location.hash = "#/../api/attachment?name=page.html&note=` + strings.TrimSpace(id) + `"`)
	b.waitUntil(`/Attached page|does not name a view/.test(document.body.innerText)`)
	if count := b.evaluate(`document.querySelectorAll("#attached").length`); count != "0" {
		t.Errorf("the page has %s element(s) of the attachment, expected 0", count)
	}
}
