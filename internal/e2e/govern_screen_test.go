package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gitnova/internal/govern/governtest"
)

func TestScreenInBrowser(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	s, b := governtest.NewScreenFixture(t), newBrowser(t)
	governtest.MustRun(t, s.Dir, governtest.PublishCommand)
	b.runActions(chromedp.Navigate(s.Origin))
	b.waitForText("Not signed in")
	b.runActions(chromedp.Navigate("about:blank"), chromedp.Navigate(s.Origin+"/#token="+s.Token))
	b.waitForText("external:llama3.2")
	if address := b.evaluate("location.href"); address != s.Origin+"/" {
		t.Errorf("the address bar shows %s", address)
	}

	// A refresh preserves the focus and input values, and the page works by keyboard alone.
	b.runActions(chromedp.SetValue(chromedp.CSS("[name=uses]"), "2"))
	b.tabTo("Approve")
	governtest.AssertChat(t, 403, "KERNEL_AWAITING_APPROVAL", s.ProxyURL, "Name a tree, and say why it suits a small orchard.")
	b.evaluate("refresh()")
	b.waitUntil("$('pending').children.length == 2")
	b.runActions(chromedp.KeyEvent(kb.Enter))
	b.waitForText("uses left: 2")
	governtest.AssertChat(t, 200, "A pear.", s.ProxyURL, "Name a fruit.")
	b.runActions(chromedp.Reload())
	b.waitForText("small orchard")
	b.checkLayout("desktop", 1100, "light")
	b.tabTo("Deny")
	b.runActions(chromedp.KeyEvent(kb.Enter))
	b.waitUntil("$('deny-dialog').open")
	b.checkLayout("dialog", 360, "light")
	b.runActions(chromedp.KeyEvent("<i>no</i>"), chromedp.KeyEvent(kb.Enter))
	b.waitForText("Denied by operator")
	b.runActions(chromedp.Click(chromedp.CSS("[aria-controls=history]")))
	b.waitForText("<i>no</i>")
	b.runActions(chromedp.Click(chromedp.CSS("[aria-controls=requests]")))
	governtest.AssertChat(t, 403, "KERNEL_DENIED_BY_HUMAN", s.ProxyURL, "Name a tree, and say why it suits a small orchard.")

	const markup = `<img src=x onerror="window.ran=1"></script><script>window.ran=1</script>`
	governtest.AssertExit(t, 1, "AWAITING", s.Dir, "chat a --policy careful.json --approvals approvals --upstream "+s.Upstream.URL+governtest.SignedLogFlags,
		"--model", markup+"\u202egnp.exe"+strings.Repeat("W", 80))
	b.runActions(chromedp.Click(chromedp.CSS("#check-published")))
	b.waitForText("log matches the published anchor")
	b.evaluate("refresh()")
	b.waitForText(markup + `\u{202e}gnp.exe`)
	if actual := b.evaluate("[typeof ran, document.querySelectorAll('img, i').length, document.scripts.length]"); actual != "undefined,0,1" {
		t.Errorf("text became markup: %s", actual)
	}
	b.checkLayout("phone", 360, "dark")
}
