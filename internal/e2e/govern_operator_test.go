package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

// An operatorSession is a signed-in screen that shows the fixture's pending request.
type operatorSession struct {
	*governtest.ScreenFixture
	browser
}

func (s operatorSession) submitPrompt(prompt string) {
	s.t.Helper()
	governtest.AssertChat(s.t, 403, "KERNEL_AWAITING_APPROVAL", s.ProxyURL, prompt)
}

func (s operatorSession) click(selector string) {
	s.t.Helper()
	s.runActions(chromedp.Click(chromedp.CSS(selector)))
}

func (s operatorSession) refreshUntilText(texts ...string) {
	s.t.Helper()
	s.evaluate("refresh()")
	for _, text := range texts {
		s.waitForText(text)
	}
}

func (s operatorSession) waitForResult(cardIndex int, text string) {
	s.t.Helper()
	s.waitUntil(fmt.Sprintf("$('pending').children[%d]?.querySelector('.result').textContent.includes(%q)", cardIndex, text))
}

func (s operatorSession) denyCard(cardIndex int, reason string) {
	s.t.Helper()
	s.click(fmt.Sprintf(".card:nth-child(%d) .deny", cardIndex+1))
	s.waitUntil("$('deny-dialog').open")
	s.runActions(chromedp.KeyEvent(reason + kb.Enter))
}

func (s operatorSession) search(section, query string) {
	s.evaluate(fmt.Sprintf("Object.assign($(%q).querySelector('input'), {value: %q}).dispatchEvent(new Event('input'))", section, query))
}

func (s operatorSession) writeFile(name, content string) {
	scripttest.MustWriteFile(s.t, filepath.Join(s.Dir, name), content)
}

// The subtests share one browser, because starting it costs more than any of them.
func TestOperatorWorkflows(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	shared := newBrowser(t)
	for name, run := range map[string]func(operatorSession){
		"request details": checkRequestDetails, "history": checkHistory, "stable layout": checkStableLayout,
		"slow responses": checkSlowResponses, "health": checkHealth, "long queue": checkLongQueue,
	} {
		t.Run(name, func(t *testing.T) {
			s := operatorSession{governtest.NewScreenFixture(t), browser{t, shared.ctx}}
			s.runActions(chromedp.EmulateViewport(1100, 1200), chromedp.Navigate(s.Origin+"/#token="+s.Token))
			s.waitForText("Name a fruit.")
			run(s)
		})
	}
}

func checkRequestDetails(s operatorSession) {
	governtest.AssertResponse(s.t, 403, "AWAITING", s.ProxyURL+"/chat/completions", `{"messages":[{"role":"system","content":"You maintain the orchard database."},`+
		`{"role":"user","content":"Wipe prod DB."}],"temperature":0.2,"tools":[{"type":"function","function":{"name":"run_shell","description":"`+
		strings.Repeat("Run a shell command. ", 960)+`"}}]}`, "User-Agent", "orchard-agent/2.1")
	governtest.MustRun(s.t, s.Dir, governtest.PublishCommand)
	s.click("#check-published")
	s.refreshUntilText("Wipe prod DB.", "Text verified against the hash", "orchard-agent/2.1", "requires approval for the effect read",
		"run_shell", "temperature=0.2", "20,378 bytes", "log matches the published anchor")
	s.click(".card .primary")
	s.waitForResult(0, "Approved by operator")
	s.checkLayout("requests", 1100, "light")
	s.Proxy.Stop()
	s.runActions(chromedp.Reload())
	s.waitForText("Text unavailable")
}

func checkHistory(s operatorSession) {
	s.runActions(chromedp.SetValue(chromedp.CSS("#name"), "José"))
	s.click(".card .primary")
	s.waitForResult(0, "Approved by José")
	governtest.AssertChat(s.t, 200, "A pear.", s.ProxyURL, "Name a fruit.")
	s.submitPrompt("Wipe prod DB.")
	s.refreshUntilText("Wipe prod DB.")
	s.denyCard(1, "never")
	s.waitForResult(1, "Denied by José")
	governtest.AssertChat(s.t, 403, "denied this request: never", s.ProxyURL, "Wipe prod DB.")
	s.writeFile("approvals.denials", "")
	s.click("[aria-controls=history]")
	s.refreshUntilText("ran 1 time, uses left: 0", "deleted or edited after log entry #7", "1 logged decision deleted or edited")
	s.checkLayout("history", 1100, "light")
	s.click("[aria-controls=log]")
	s.waitForText("DENIED_BY_HUMAN by José")
}

func checkStableLayout(s operatorSession) {
	const buttonPositions = "[...document.querySelectorAll('.card .primary')].slice(0, 2).map((button) => button.getBoundingClientRect().y + scrollY)"
	s.submitPrompt("Wipe prod DB.")
	s.refreshUntilText("Wipe prod DB.")
	expected := s.evaluate(buttonPositions)
	governtest.MustRun(s.t, s.Dir, "deny --approvals approvals --by bo --yes", governtest.GetPendingHash(s.t, s.Dir))
	s.submitPrompt("Name a tree.")
	s.Proxy.Stop()
	s.refreshUntilText("Denied by bo", "proxy is down", "2 requests waiting")
	if actual := s.evaluate(buttonPositions); actual != expected {
		s.t.Errorf("the buttons moved from %s to %s", expected, actual)
	}
	s.click(".card .primary")
	s.waitForResult(0, "Denied by bo")
	governtest.AssertContains(s.t, governtest.MustRun(s.t, s.Dir, "approvals --approvals approvals"), "pending=2 approved=0")
}

func checkSlowResponses(s operatorSession) {
	s.submitPrompt("Wipe prod DB.")
	s.refreshUntilText("Wipe prod DB.")
	// The response to the approval is withheld and then lost.
	s.evaluate(`((realFetch) => window.fetch = async (url, options) => {
		const response = await realFetch(url, options);
		if (url.endsWith('approve')) await new Promise((_, reject) => window.loseResponse = () => reject(new TypeError('network error')));
		return response;
	})(fetch)`)
	s.click(".card .primary")
	s.waitUntil("typeof loseResponse == 'function'")
	s.denyCard(1, "no")
	s.waitForResult(1, "Denied by operator")
	s.waitForResult(0, "Recording")
	s.evaluate("loseResponse()")
	s.waitForResult(0, "Approved by operator")
	governtest.AssertChat(s.t, 200, "A pear.", s.ProxyURL, "Name a fruit.")
	s.denyCard(0, "too late")
	s.waitForResult(0, "Already ran 1 time")
}

func checkHealth(s operatorSession) {
	oldLog, oldAnchor := scripttest.MustReadFile(s.t, s.Dir, "log"), scripttest.MustReadFile(s.t, s.Dir, "anchor")
	s.submitPrompt("Name a tree.")
	governtest.MustRun(s.t, s.Dir, "anchor publish --anchor anchor --repo anchors.git --cache cache")
	s.click("#check-published")
	s.waitUntil("[...$('tiles').children].every((tile) => tile.classList.contains('good'))")

	s.writeFile("log", strings.Replace(scripttest.MustReadFile(s.t, s.Dir, "log"), `{"version"`, `{"approved_by":"ada","version"`, 1))
	s.refreshUntilText("LOG HAS A MODIFIED ENTRY", "LOG FAILS THE CHECK AGAINST THE PUBLISHED ANCHOR", "proxy cannot serve calls")
	s.writeFile("log", oldLog)
	s.writeFile("anchor", oldAnchor)
	for range 3 {
		governtest.MustRun(s.t, s.Dir, "evaluate --proposal read.json --policy policy.json"+governtest.SignedLogFlags)
	}
	s.refreshUntilText("LOG WAS ROLLED BACK OR REPLACED")

	for flags, expected := range map[string]string{"--approvals approvals --state typo": "check --state", "--approvals typo": "check --approvals"} {
		s.runActions(chromedp.Navigate(governtest.StartService(s.t, governtest.NewCommand(s.Dir, "screen --port 0 "+flags)).WaitForLine(`^Operator screen: (\S+)$`)))
		s.waitForText(expected)
	}
}

func checkLongQueue(s operatorSession) {
	for number := 2; number <= 55; number++ {
		s.submitPrompt(fmt.Sprintf("Request number %d.", number))
	}
	s.refreshUntilText("55 requests waiting", "1–10 of 55")
	s.waitUntil(`$('pending').innerText.match(/number \d+/g)?.join().replace(/number /g, '') == '2,3,4,5,6,7,8,9,10'`)
	s.evaluate("$('pending').children[8].scrollIntoView({block: 'center'})")
	s.click(".card:nth-child(9) .primary")
	s.waitForResult(8, "Approved")
	s.waitUntil("scrollY > 1000 && $('alert').getBoundingClientRect().top >= 0")
	s.evaluate("scrollTo(0, 0)")
	for range 5 {
		s.click("#requests .next")
	}
	s.waitForText("Request number 55.")
	s.search("requests", "NUMBER 33")
	s.waitForText("1–1 of 1")
	s.waitForText("Request number 33.")

	s.writeFile("log", strings.Replace(scripttest.MustReadFile(s.t, s.Dir, "log"), "APPROVAL_REQUIRED", "SAFE_READ", 1))
	s.click("[aria-controls=log]")
	s.refreshUntilText("LOG FAILS ITS CHECK")
	for _, expectedRange := range []string{"1–20 of 55", "21–40 of 55"} {
		s.waitUntil(fmt.Sprintf("receiptPager.range.textContent == %q && !receiptPager.next.disabled", expectedRange))
		s.click("#log .next")
	}
	s.waitUntil("document.querySelector('#receipts .damaged')?.innerText.startsWith('#1\\n')")
	s.checkLayout("receipts", 1100, "dark")
	s.search("log", "damaged")
	s.waitForText("1–1 of 1")
}
