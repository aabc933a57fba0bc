//go:build e2e

package server

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// browser is headless Chromium, driven through the few WebDriver calls that the tests need.
type browser struct {
	*testing.T
	session string
}

func newBrowser(t *testing.T) *browser {
	driver := exec.Command("chromedriver", "--port=0")
	driver.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	output, _ := driver.StdoutPipe()
	if err := driver.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = driver.Process.Kill(), driver.Wait() })
	b := &browser{T: t}
	for lines := bufio.NewScanner(output); b.session == "" && lines.Scan(); {
		if _, port, found := strings.Cut(lines.Text(), "started successfully on port "); found {
			b.session = "http://127.0.0.1:" + strings.TrimSuffix(port, ".") + "/session"
		}
	}
	b.session += "/" + b.call("POST", "", object{"capabilities": object{"alwaysMatch": object{
		"acceptInsecureCerts": true,
		"timeouts":            object{"implicit": 10_000}, "goog:loggingPrefs": object{"browser": "ALL"},
		"goog:chromeOptions": object{"args": strings.Fields("--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --disable-background-networking --hide-scrollbars")},
	}}}).Get("sessionId").Str
	t.Cleanup(func() { b.call("DELETE", "", object{}) })
	return b
}

func (b *browser) call(method, path string, body object) gjson.Result {
	b.Helper()
	content, _ := json.Marshal(body)
	request, _ := http.NewRequest(method, b.session+path, bytes.NewReader(content))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	if content, _ = io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		b.Fatalf("%s %v: %.300s", path, body, content)
	}
	return gjson.GetBytes(content, "value")
}

func (b *browser) open(url string) { b.call("POST", "/url", object{"url": url}) }

func (b *browser) devTools(command string, params object) gjson.Result {
	return b.call("POST", "/goog/cdp/execute", object{"cmd": command, "params": params})
}

func (b *browser) evaluate(expression string) gjson.Result {
	return b.call("POST", "/execute/sync", object{"script": "return " + expression, "args": []any{}})
}

func (b *browser) element(selector string) string {
	b.Helper()
	return "/element/" + b.call("POST", "/element", object{"using": "css selector", "value": selector}).Get("element-*").Str
}

func (b *browser) click(selector string) { b.call("POST", b.element(selector)+"/click", object{}) }

// doubleClick leaves time between the clicks for the first one to reach the server.
func (b *browser) doubleClick(selector string) {
	b.element(selector)
	b.evaluate(`(button => { button.click(); setTimeout(() => button.click(), 100) })(document.querySelector("` + selector + `"))`)
}

// showsAtOnce checks that the elements are wholly inside the window, without scrolling.
func (b *browser) showsAtOnce(selectors ...string) {
	b.Helper()
	for _, selector := range selectors {
		const isInside = `(box => box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth)`
		if !b.evaluate(isInside + `(document.querySelector("` + selector + `").getBoundingClientRect())`).Bool() {
			b.Errorf("%s is off screen", selector)
		}
	}
}

func (b *browser) enter(selector, text string) {
	b.call("POST", b.element(selector)+"/value", object{"text": text})
}

// sees waits for the page, which a click may still be loading.
func (b *browser) sees(texts ...string) {
	b.Helper()
	deadline := time.Now().Add(20 * time.Second)
	for _, text := range texts {
		for page := ""; !strings.Contains(page, text); page = b.evaluate("document.body?.innerText").Str {
			if time.Now().After(deadline) {
				b.Fatalf("the page does not show %q:\n%s", text, page)
			}
		}
	}
}

func (b *browser) resize(width, height int) {
	b.devTools("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

// shoot checks that the page fits its window, and saves a picture into GUARD_SCREENSHOTS if that is set.
func (b *browser) shoot(name string) {
	b.Helper()
	if b.evaluate("document.documentElement.scrollWidth > innerWidth").Bool() {
		b.Errorf("%s is wider than the window", name)
	}
	const wraps = `[...document.querySelectorAll("header a, header button")].some(link => link.offsetHeight > 36)`
	if b.evaluate(wraps).Bool() {
		b.Errorf("a link in the header of %s takes two lines", name)
	}
	if dir := os.Getenv("GUARD_SCREENSHOTS"); dir != "" {
		picture, _ := base64.StdEncoding.DecodeString(b.devTools("Page.captureScreenshot", object{}).Get("data").Str)
		if err := os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o644); err != nil {
			b.Fatal(err)
		}
	}
}
