package page

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-dst/parley/state"
)

var screenshots = flag.String("screenshots", "", "a directory to save screenshots in; docs/page.png is desktop.png")

type action = chromedp.Action[chromedp.Void]

var (
	desktop = chromedp.EmulateViewport(1200, 876)
	phone   = chromedp.EmulateViewport(375, 720, chromedp.EmulateMobile, chromedp.EmulatePortrait)
)

func startBrowser(t *testing.T) context.Context {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
		t.Cleanup(stop)
		browser, cancel := chromedp.NewContext(allocator)
		t.Cleanup(cancel)
		require.NoError(t, chromedp.Do(browser))
		return browser
	}
	require.NotEqual(t, "true", os.Getenv("CI"), "CI needs chromium on PATH")
	t.Skip("the page's browser tests need chromium on PATH")
	return nil
}

// tab is an open page. An uncaught error, a breach of the page's policy or a further request fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(browser context.Context, t *testing.T, device action, c *chat, rooms ...state.History) tab {
	html := render(t, c.schema, rooms...)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(html)
	}))
	t.Cleanup(server.Close)
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(cancel)

	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: `
		var problems = [];
		for (const type of ["error", "securitypolicyviolation"]) addEventListener(type, e => problems.push(e.message ?? e.violatedDirective));`})
	require.NoError(t, err)
	p := tab{t, ctx}
	p.do(device, chromedp.Navigate(server.URL))
	t.Cleanup(func() {
		assert.Empty(t, eval[[]string](p, "problems"))
		assert.EqualValues(t, 1, requests.Load())
	})
	return p
}

func (p tab) do(actions ...action) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

func eval[T any](p tab, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	require.NoError(p.t, err)
	return value
}

func (p tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }
func (p tab) press(keys ...string)  { p.do(chromedp.KeyEvent(strings.Join(keys, ""))) }

// text returns the words that an element shows, with single spaces.
func (p tab) text(selector string) string {
	p.t.Helper()
	return strings.Join(strings.Fields(eval[string](p, fmt.Sprintf("document.querySelector(%q).innerText", selector))), " ")
}

func (p tab) count(selector string) int {
	return eval[int](p, fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// awaitOnScreen waits until the middle of an element is what the reader sees there.
func (p tab) awaitOnScreen(selector string) {
	p.t.Helper()
	p.do(chromedp.Poll[chromedp.Void](fmt.Sprintf(`(node => {
		const box = node.getBoundingClientRect();
		return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(document.querySelector(%q))`, selector)))
}

func (p tab) scheme(name string) {
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}},
	})
	require.NoError(p.t, err)
}

func (p tab) screenshot(name string) {
	if *screenshots != "" {
		image, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), image, 0o600))
	}
}

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)
	for name, test := range map[string]func(context.Context, *testing.T){
		"pointer": withAPointer, "keyboard": withAKeyboard, "phone": onAPhone, "markup": withMarkupInTheChat,
		"rooms": withSeveralRooms, "crowd": withACrowd, "10,000 messages": withALongChat,
	} {
		t.Run(name, func(t *testing.T) { test(browser, t) })
	}
}

// cuisine selects the group's value in the dinner's first slot.
const cuisine = "#value-g1-0--1"

func withAPointer(browser context.Context, t *testing.T) {
	c := dinner(t)
	p := open(browser, t, desktop, c, c.history("friday-dinner"))
	assert.Equal(t, "6 messages · 3 speakers · 2 goals", p.text("#totals"))
	assert.Contains(t, p.text("#chat"), "Ben takes Friday and rules out Thai")
	assert.Equal(t, 4, p.count("#chat .label"))
	assert.Equal(t, 2, eval[int](p, `new Set([...document.querySelectorAll(".row")].map(row => getComputedStyle(row).borderLeftColor)).size`))
	assert.Equal(t, "Group Ana Ben Cara", p.text("#grid-g1 thead"))
	assert.Equal(t, "cuisine greek proposed greek not thai greek", p.text("#grid-g1 tbody tr"))

	p.click("#back")
	assert.Equal(t, "cuisine conflict thai not thai greek", p.text("#grid-g1 tbody tr"))
	p.click(cuisine)
	assert.Equal(t, []string{"I fancy Thai", "not thai", "Greek then?"}, eval[[]string](p, `[...document.querySelectorAll("mark")].map(m => m.innerText)`))
	p.screenshot("desktop")
	p.scheme("dark")
	p.screenshot("desktop-dark")

	p.click("#words .item")
	assert.Equal(t, "1 of 6", p.text("#position"))
	assert.Equal(t, "thai agreed", p.text(cuisine))
	assert.Equal(t, 1, p.count("#goals details"), "the taxi comes later")

	p.click(`nav [data-view="rejected"]`)
	assert.Contains(t, p.text("#rejected"), `Cara people: 300 Table for 300 "300" breaks the rule min=1,max=20`)
	p.screenshot("rejected")
	p.click("#rejected .item")
	assert.Contains(t, p.text("[aria-current]"), "Greek then?")
	p.click(`nav [data-view="segments"]`)
	p.screenshot("segments")
	p.click("#segments .item:nth-child(2)")
	assert.Equal(t, "4 of 6", p.text("#position"))
}

func withAKeyboard(browser context.Context, t *testing.T) {
	c := dinner(t)
	p := open(browser, t, desktop, c, c.history("friday-dinner"))
	focused := func() string { return "#" + eval[string](p, "document.activeElement.id") }
	for i := 0; focused() != cuisine; i++ {
		require.Less(t, i, 10, "Tab reaches the first value")
		p.press(kb.Tab)
	}
	p.press(kb.Enter, kb.ArrowLeft, kb.ArrowLeft, kb.ArrowLeft, kb.ArrowLeft)
	assert.Equal(t, "2 of 6", p.text("#position"))
	assert.Equal(t, 2, p.count("mark"))
	assert.Equal(t, cuisine, focused(), "stepping keeps the focus")
	p.press(kb.Escape)
	assert.Zero(t, p.count("#words"))

	p.do(chromedp.Focus(chromedp.CSS("#step")))
	p.press(kb.Home, kb.ArrowRight, kb.ArrowRight)
	assert.Equal(t, "3 of 6", p.text("#position"))
}

func onAPhone(browser context.Context, t *testing.T) {
	c := dinner(t)
	c.add(state.Entry{Message: c.message(strings.Repeat("Name", 60), strings.Repeat("long", 200))})
	p := open(browser, t, phone, c, c.history(strings.Repeat("friday-dinner ", 10)))
	assert.Contains(t, p.text("#totals"), "stale: 1 not read")
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		p.scheme(scheme)
		backgrounds[eval[string](p, "getComputedStyle(document.body).backgroundColor")] = true
		for _, view := range []string{"chat", "segments", "rejected", "goals"} {
			p.click(fmt.Sprintf("nav [data-view=%q]", view))
			assert.NotEmpty(t, p.text("#"+view))
			assert.Empty(t, eval[[]string](p, `["html", "nav", "main", "#chat"].filter(s => document.querySelector(s).scrollWidth > 375)`), view)
			p.screenshot("phone-" + view + "-" + scheme)
		}
	}
	assert.Len(t, backgrounds, 2)

	p.click("#back")
	assert.Contains(t, p.text("#now"), "Greek is fine")
	p.click(cuisine)
	p.awaitOnScreen("#words")
	p.screenshot("phone-words")
	p.click("#words .item")
	p.awaitOnScreen("[aria-current]")
	assert.Contains(t, p.text("[aria-current]"), "not thai again")
}

func withMarkupInTheChat(browser context.Context, t *testing.T) {
	const markup = `</script><!--<script>problems.push("ran")</script><img src=x onerror=problems.push(1)>{{.}} (&amp;`
	c := newChat(t)
	c.say(markup, markup, "restaurant", "says "+markup, said(state.Want, "place", markup, markup), said(state.Want, markup, markup, markup))
	c.add(state.Entry{Action: &state.Action{Goal: "g1", Domain: "restaurant", Tool: "book", Outcome: state.Failed, Result: markup}})
	p := open(browser, t, desktop, c, c.history(markup))
	p.click(".value")
	for _, selector := range []string{"article .text", ".summary bdi", ".value b", "mark", "option", "title"} {
		assert.Contains(t, p.text(selector), markup, selector)
	}
	assert.Contains(t, p.text(".app"), markup)
	assert.Contains(t, p.text("article .who"), "</script><!--<script>")
	assert.Equal(t, 2, p.count("script, img"), "only the page's own")
}

func withSeveralRooms(browser context.Context, t *testing.T) {
	c := dinner(t)
	p := open(browser, t, desktop, c, newChat(t).history("empty"), c.history("friday-dinner"))
	assert.Equal(t, "There are no messages.", p.text("#chat"))
	p.do(chromedp.Focus(chromedp.CSS("#room")))
	p.press(kb.ArrowDown)
	assert.Equal(t, "6 of 6", p.text("#position"))

	assert.Equal(t, "0 of 0", open(browser, t, desktop, c).text("#position"))
}

func withACrowd(browser context.Context, t *testing.T) {
	c := busy(t, 200, 200, 1)
	p := open(browser, t, desktop, c, c.history("crowd"))
	assert.Equal(t, 1+len(c.fold.Snapshot().Goals[0].Participants), p.count("tbody tr"), "speakers become the rows")
	p.screenshot("crowd")
}

func withALongChat(browser context.Context, t *testing.T) {
	c := busy(t, 10_000, 5, 4)
	p := open(browser, t, desktop, c, c.history("long"))
	assert.Equal(t, "10,000 of 10,000", p.text("#position"))
	assert.Equal(t, 4, p.count("#goals details"))
	assert.Equal(t, 3, p.count("#goals table"), "older goals start folded")
	p.click("#goal-g1")
	assert.Equal(t, 4, p.count("#goals table"))
	p.awaitOnScreen("[aria-current]")
	t.Logf("loaded in %.0f ms", eval[float64](p, `performance.getEntriesByType("navigation")[0].duration`))

	p.click("#step") // in its middle
	assert.InDelta(t, 5000, eval[int](p, `document.getElementById("step").valueAsNumber`), 100)
	p.awaitOnScreen("[aria-current]")
	p.screenshot("long")
	t.Logf("a step takes %.1f ms", eval[float64](p, `{
		const start = performance.now();
		for (let i = 0; i < 20; i++) document.getElementById("forward").click();
		(performance.now() - start) / 20;
	}`))
}
