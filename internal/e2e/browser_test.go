package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"gitnova/internal/govern/governtest"
	"gitnova/internal/scripttest"
)

// A browser is one tab of headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(scripttest.RequireProgram(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(governtest.Timeout),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, cancelTimeout := context.WithTimeout(context.Background(), 2*governtest.Timeout)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); stopBrowser(); cancelTimeout() })
	return browser{t, ctx}
}

func (b browser) runActions(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) evaluate(expression string) string {
	return scripttest.Must(chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")")))
}

func (b browser) waitUntil(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(governtest.Timeout); b.evaluate(condition) != "true"; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("timed out waiting for %s:\n%s", condition, b.evaluate("document.body.innerText"))
		}
	}
}

func (b browser) waitForText(text string) {
	b.t.Helper()
	b.waitUntil(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// tabTo presses Tab until the control with this label has the focus.
func (b browser) tabTo(label string) {
	b.t.Helper()
	for range 30 {
		if b.runActions(chromedp.KeyEvent(kb.Tab)); b.evaluate("document.activeElement.textContent") == label {
			return
		}
	}
	b.t.Fatalf("the keyboard does not reach %s", label)
}

// checkLayout checks for overflow and the color scheme, and saves a screenshot in $NOVA_SCREENSHOTS.
func (b browser) checkLayout(name string, width int64, scheme string) {
	b.t.Helper()
	b.runActions(chromedp.EmulateViewport(width, 760))
	scripttest.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
	b.waitUntil(fmt.Sprintf("innerWidth == %d && document.documentElement.scrollWidth <= innerWidth", width))
	b.waitUntil(fmt.Sprintf(`getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128 == %t`, scheme == "dark"))
	if dir := os.Getenv("NOVA_SCREENSHOTS"); dir != "" {
		scripttest.MustWriteFile(b.t, filepath.Join(dir, name+".png"), string(scripttest.Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))))
	}
}

// pressShortcut sends the text with the keydown event, so that preventDefault suppresses it,
// as for a real key. KeyEvent sends it later, when the shortcut may have focused a field.
func pressShortcut(key string) chromedp.Action[chromedp.Void] {
	return chromedp.KeyEvent(key, func(event *input.DispatchKeyEventParams) {
		switch event.Type {
		case kb.KeyDown:
			event.Text = key
		case kb.KeyChar:
			event.Text, event.UnmodifiedText = "", ""
		}
	})
}
