// Package page_test uses the status page in headless Chromium.
package page_test

import (
	"context"
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tagprobe/tagprobe/test/e2e/harness"
	"github.com/tagprobe/tagprobe/test/fakeregistry"
	"github.com/tagprobe/tagprobe/test/service"
)

var screenshots = flag.String("screenshots", "", "folder to save light.png and dark.png in")

func TestMain(m *testing.M) { service.Main(m) }

const configuration = `
registries:
  mirror.example.com: {plainHTTP: true}
  upstream.example.com: {plainHTTP: true}
  127.0.0.1:1: {plainHTTP: true}
distributions:
  kubernetes: {registry: mirror.example.com/k8s, upstream: upstream.example.com}
  k3s: {registry: "127.0.0.1:1"}
`

// start serves a mirror that lags and has a gap. The registry is the service's
// proxy, so it answers for both example hosts.
func start(t *testing.T) *service.Service {
	registry := fakeregistry.New()
	for _, image := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"} {
		mirrored := []string{"v1.31.14", "v1.32.10", "v1.32.11", "v1.33.4", "v1.33.5"}
		registry.Push("k8s/"+image, mirrored...)
		registry.Push(image, append(mirrored, "v1.33.6", "v1.33.7", "v1.34.3")...)
	}
	registry.Delete("k8s/kube-scheduler", "v1.32.11")
	proxy := httptest.NewServer(registry)
	t.Cleanup(proxy.Close)
	return service.Start(t, service.Options{Config: configuration, Env: []string{"HTTP_PROXY=" + proxy.URL}})
}

// browser returns the context of a Chromium that can reach loopback alone.
func browser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(harness.Program(t, "chromium")), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func run[T any](ctx context.Context, t *testing.T, action chromedp.Action[T]) T {
	t.Helper()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// leastContrast is the lowest WCAG contrast ratio of any text on the page.
const leastContrast = `(() => {
	const luminance = colour => colour.match(/[\d.]+/g).slice(0, 3).map(c => c / 255)
		.map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
		.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
	const behind = e => (c => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return Math.min(...[...document.querySelectorAll("body *")].map(e => {
		const ratio = luminance(getComputedStyle(e).color) / luminance(behind(e));
		return Math.max(ratio, 1 / ratio);
	}));
})()`

func TestStatusPage(t *testing.T) {
	s, ctx := start(t), browser(t)
	run(ctx, t, chromedp.Steps(chromedp.EmulateViewport(1100, 700), chromedp.Navigate(s.URL),
		chromedp.SendKeys(chromedp.CSS("input[name=version]"), "1.33.6"), chromedp.Click(chromedp.CSS("form button")), chromedp.WaitVisible(chromedp.CSS("#answer"))))
	text := strings.Join(strings.Fields(run(ctx, t, chromedp.Evaluate[string]("document.body.innerText"))), " ")
	// Each state is there in words, so none rests on colour.
	for _, want := range []string{
		"Missing NotMirrored", "v1.33.6 is released but not in your mirror", "v1.32.10 ✗ lacks v1.32.11", "2 behind v1.33.7", "1 behind v1.34.3",
		"up to date", "mirror.example.com ✓ answering", "127.0.0.1:1 ✗ Unreachable", "The tags cannot be listed", "rancher/k3s never", "s ago",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q:\n%s", want, text)
		}
	}

	backgrounds := map[string]bool{}
	for _, scheme := range []string{"light", "dark"} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}
		if _, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media); err != nil {
			t.Fatal(err)
		}
		contrast := run(ctx, t, chromedp.Evaluate[float64](leastContrast))
		background := run(ctx, t, chromedp.Evaluate[string]("getComputedStyle(document.body).backgroundColor"))
		if contrast < 4.5 || backgrounds[background] {
			t.Errorf("%s: got a contrast of %.1f on %s", scheme, contrast, background)
		}
		if backgrounds[background] = true; *screenshots != "" {
			if err := os.WriteFile(filepath.Join(*screenshots, scheme+".png"), run(ctx, t, chromedp.FullScreenshot(100)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}

	run(ctx, t, chromedp.Steps(chromedp.Click(chromedp.CSS("#answer a")), chromedp.WaitVisible(chromedp.CSS("#answer .good")), chromedp.EmulateViewport(360, 700)))
	if width := run(ctx, t, chromedp.Evaluate[int]("document.documentElement.scrollWidth")); width > 360 {
		t.Errorf("on a phone, the page is %d pixels wide", width)
	}
	if loaded := run(ctx, t, chromedp.Evaluate[[]string](`performance.getEntriesByType("resource").map(r => r.name)`)); len(loaded) > 0 {
		t.Errorf("the page loads %q", loaded)
	}
}
