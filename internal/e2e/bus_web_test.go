package e2e

import (
	"bufio"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gitnova/internal/scripttest"
)

const teamScript = `git init -q && git nova-bus init --project Lead Backend Frontend Tests Docs >/dev/null
send() { git nova-bus send --as "$@" | grep -o 'id=[^ ]*' | cut -c4-; }
send Docs --to Lead --fyi --subject 'The upgrade guide is merged' -m 'It covers the new session format.' >/dev/null
send Frontend --to Backend --subject 'Can /orders return a cursor?' -m 'Offsets skip rows when an order arrives between two pages.' >/dev/null
send Tests --to Frontend --subject 'The checkout test is flaky' -m 'It failed 3 of 40 runs, each time before the cart had loaded.' >/dev/null
echo 'lock timeout' > migrate.log
id=$(send Tests --to 'Backend, Lead' --urgent --attach migrate.log --subject 'Migration 42 locks the orders table' -m 'On the staging copy it blocks writes for **94 seconds**:

~~~sql
CREATE INDEX orders_customer ON orders (customer_id);
~~~

Should this hold the release?')
git nova-bus reply "$id" --as Backend --all -m 'Building the index concurrently removes the lock. Can I split the migration in two?

| Variant | Writes blocked | Duration |
|---|--:|--:|
| Current | 94 s | 94 s |
| Concurrent | 0 s | 210 s |' >/dev/null
git nova-bus reserve --as Backend 'db/migrations/**' --reason 'splitting migration 42' >/dev/null
git nova-bus reserve --as Frontend web/cart.tsx --ttl 25m --reason 'loading state' >/dev/null`

// startWebServer runs git-nova-web in directory, and returns its link.
func startWebServer(t *testing.T, directory, address string) (link string, stopServer func()) {
	command := exec.CommandContext(t.Context(), "git-nova-web", "--as", "Lead", "--listen", address)
	command.Dir = directory
	output := scripttest.Must(command.StdoutPipe())
	scripttest.RequireNoError(t, command.Start())
	stopServer = sync.OnceFunc(func() { _, _ = command.Process.Kill(), command.Wait() })
	t.Cleanup(stopServer)
	return regexp.MustCompile(`http://\S+`).FindString(scripttest.Must(bufio.NewReader(output).ReadString('\n'))), stopServer
}

func TestBusInBrowser(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	b, directory := newBrowser(t), t.TempDir()
	scripttest.MustShell(t, directory, teamScript)
	link, stopServer := startWebServer(t, directory, "127.0.0.1:0")
	origin, _, _ := strings.Cut(link, "/#")
	checkLayouts := func(name string) {
		b.checkLayout("web-"+name+"-phone", 360, "dark")
		b.checkLayout("web-"+name, 1200, "light")
	}
	b.runActions(chromedp.Navigate(link))
	b.waitForText("Frontend waits for Backend")
	checkLayouts("overview")

	// Reading and replying by keyboard. The draft survives a reload.
	b.runActions(pressShortcut("t"))
	b.waitForText("4 threads")
	checkLayouts("threads")
	b.runActions(pressShortcut("i"))
	b.waitForText("Inbox of Lead")
	b.runActions(pressShortcut("j"), chromedp.KeyEvent(kb.Enter))
	b.waitForText("Backend: answered")
	checkLayouts("thread")
	b.evaluate(`HTMLAnchorElement.prototype.click = function () { window.downloaded = this.download + " " + new URL(this.href).protocol }`)
	b.runActions(chromedp.Click(chromedp.CSS("[data-download]")))
	b.waitUntil(`window.downloaded == "migrate.log blob:"`)
	b.runActions(pressShortcut("r"), chromedp.KeyEvent("Split it."), chromedp.Reload())
	b.waitForText("Draft restored")
	b.evaluate("[1, 2].map(() => document.querySelector('.editor').requestSubmit())")
	b.waitForText("3 notes")
	b.waitUntil("document.querySelector('textarea').value == '' && document.querySelector('article:last-of-type').innerText.includes('Split it.')")

	// An update waits while the pointer is over a row.
	b.runActions(pressShortcut("t"))
	b.waitForText("4 threads")
	b.evaluate(`(({x, y}) => dispatchEvent(new PointerEvent("pointermove", {clientX: x + 20, clientY: y + 10})))(document.querySelector(".row").getBoundingClientRect())`)
	scripttest.MustShell(t, directory, `sleep 1; git nova-bus send --as Docs --to Lead --subject '<i>markup</i>' -m '<img src=x onerror="window.ran=1"> [link](javascript:ran=1) ![plot](http://127.0.0.1/plot.png)'`)
	b.waitForText("New activity")
	b.waitForText("4 threads")
	b.evaluate(`dispatchEvent(new PointerEvent("pointermove", {clientX: 1, clientY: 1}))`)
	b.waitForText("5 threads")

	// A search can be bookmarked, and a note's markup is inert.
	b.runActions(chromedp.Navigate("about:blank"), chromedp.Navigate(origin+"/#/search?q=plot&from=Docs"))
	b.waitForText("<i>markup</i>")
	checkLayouts("search")
	b.runActions(chromedp.Click(chromedp.CSS(".row")))
	b.waitForText("[image: plot]")
	if actual := b.evaluate(`[typeof ran, document.querySelectorAll('img, i, [href^=javascript]').length]`); actual != "undefined,0" {
		t.Errorf("text became markup: %s", actual)
	}
	b.tabTo("Close")
	b.runActions(chromedp.KeyEvent(kb.Enter))
	b.waitForText("Lead: closed")

	// A draft survives a lost connection and a restart.
	b.runActions(pressShortcut("c"))
	b.waitForText("New note")
	b.runActions(chromedp.KeyEvent("Docs\t\tRelease notes\tAre they ready?"))
	stopServer()
	b.waitForText("connection to git nova-web is lost")
	checkLayouts("compose")
	link, _ = startWebServer(t, directory, strings.TrimPrefix(origin, "http://"))
	b.waitForText("Not signed in")
	b.runActions(chromedp.Navigate("about:blank"), chromedp.Navigate(link))
	b.waitForText("Reservations")
	b.evaluate("window.confirm = () => true")
	b.tabTo("Release")
	b.runActions(chromedp.KeyEvent(kb.Enter))
	b.waitForText("Released db/migrations/**")
	b.waitUntil("document.querySelectorAll('[data-action=release]').length == 1")
	b.runActions(pressShortcut("c"))
	b.waitForText("Draft restored")
	b.tabTo("Send")
	b.runActions(chromedp.KeyEvent(kb.Enter))
	b.waitForText("Docs: delivered")
}

func TestAttachmentAndInvalidTokenInBrowser(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	b, directory := newBrowser(t), t.TempDir()
	scripttest.MustShell(t, directory, teamScript)
	link, _ := startWebServer(t, directory, "127.0.0.1:0")
	b.runActions(chromedp.Navigate(link))
	b.waitForText("Frontend waits for Backend")
	b.evaluate(`void (location.hash = "#token=wrong")`)
	b.waitUntil(`location.hash === "#/overview"`)
	b.runActions(pressShortcut("c"))
	b.waitForText("New note")
	b.evaluate(`(() => {
		const form = document.querySelector("form"), transfer = new DataTransfer();
		transfer.items.add(new File([new Uint8Array([0, 255, 13, 10])], "data.bin"));
		form.querySelector("[type=file]").files = transfer.files;
		for (const name of ["to", "subject", "body"]) form.elements[name].value = "Backend";
		form.requestSubmit();
	})()`)
	b.waitForText("data.bin")
	b.evaluate(`void fetch("/api/attachment?name=data.bin&note=" + document.querySelector("[data-download]").dataset.note, { headers: { Authorization: "Bearer " + localStorage.token } })
		.then((response) => response.bytes()).then((bytes) => (window.content = bytes.join()))`)
	b.waitUntil(`window.content === "0,255,13,10"`)
}
