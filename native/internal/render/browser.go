package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

const (
	maxTabs   = 4
	startTime = time.Minute
)

// drawing bounds the pages being drawn in the whole process, however many channels are updating.
var drawing = make(chan struct{}, 2*maxTabs)

var usualNames = []string{
	"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge",
	"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
	`C:\Program Files\Google\Chrome\Application\chrome.exe`, `C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
}

var secretVariable = regexp.MustCompile(`(?i)^[^=]*(TOKEN|PASSWORD|SECRET|KEY|SMTP|PROXY)`)

// flags leave the browser without a network: every name and address fails to resolve, as does the
// proxy that all traffic would have to take.
var flags = map[string]any{
	"host-resolver-rules":       "MAP * ~NOTFOUND",
	"proxy-server":              "http://no-network.invalid",
	"proxy-bypass-list":         "<-loopback>",
	"webrtc-ip-handling-policy": "disable_non_proxied_udp",
	"disable-quic":              true,
	"block-new-web-contents":    true,
	"disable-popup-blocking":    false,
	"deny-permission-prompts":   true,
	"disable-component-update":  true,
	"js-flags":                  "--max-old-space-size=512",
	"window-size":               "1280,1000",
	// A frame in another process would make requests that its page's tab does not see. The other
	// features give each page a new process or frame, which has then to load every script again.
	"disable-site-isolation-trials": true,
	"disable-features":              "Translate,MediaRouter,BackForwardCache,RenderDocument,IsolateSandboxedIframes,SpareRendererForSitePerProcess",
}

// chromium is one update's browser, which starts when its first page is drawn.
type chromium struct {
	// tabs has a place for each tab that is not in use. It is nil until that tab is needed.
	tabs chan *tab

	mutex sync.Mutex
	ctx   context.Context
	stop  func()
	// err is why it could not start.
	err    error
	closed bool
}

func newChromium() *chromium {
	c := &chromium{tabs: make(chan *tab, maxTabs), stop: func() {}}
	for range maxTabs {
		c.tabs <- nil
	}
	return c
}

// errNoBrowser is wrapped by the errors that no page can be blamed for.
var errNoBrowser = errors.New("No browser could draw pages") //nolint:staticcheck // It begins a notice.

// running starts the browser, or starts it again after a crash.
func (c *chromium) running() (context.Context, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return nil, context.Canceled
	}
	if c.err == nil && (c.ctx == nil || c.ctx.Err() != nil) {
		c.stop()
		if err := c.start(); err != nil {
			c.err = fmt.Errorf("%w: %w", errNoBrowser, err)
		}
	}
	return c.ctx, c.err
}

func (c *chromium) start() error {
	path, err := findProgram()
	if err != nil {
		return err
	}
	const noSandbox = "set CHANNELBAR_NO_SANDBOX=1 to run it without, if you trust the site"
	sandboxed := os.Getenv("CHANNELBAR_NO_SANDBOX") != "1"
	if sandboxed && runtime.GOOS == "linux" && os.Getuid() == 0 {
		return errors.New("as root, Chromium has no sandbox; use another account, or " + noSandbox)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.Flag("no-sandbox", !sandboxed))
	options = append(options, chromedp.NoInheritEnv, chromedp.Env(slices.DeleteFunc(os.Environ(), secretVariable.MatchString)...))
	for name, value := range flags {
		options = append(options, chromedp.Flag(name, value))
	}
	process, end := chromedp.NewExecAllocator(context.Background(), options...)
	c.ctx, _ = chromedp.NewContext(process, chromedp.WithErrorf(func(string, ...any) {}), chromedp.WithLogf(func(string, ...any) {}))
	c.stop = end
	defer time.AfterFunc(startTime, end).Stop()
	_, err = chromedp.CallBrowser(c.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorDeny})
	switch {
	case err == nil:
		return nil
	case sandboxed && strings.Contains(strings.ToLower(err.Error()), "sandbox"):
		return errors.New("this system gives Chromium no sandbox; " + noSandbox)
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Errorf("%s did not start (%s)", path, strings.TrimRight(firstLine, ": "))
}

func findProgram() (string, error) {
	if name := os.Getenv("CHROMIUM"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("CHROMIUM names %s, and there is no such program", name)
		}
		return path, nil
	}
	for _, name := range usualNames {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no Chromium or Chrome was found; install one, or name it in CHROMIUM")
}

// draw gives the markup that a page's scripts leave.
func (c *chromium) draw(ctx context.Context, page *visit) (markup string, err error) {
	var t *tab
	select {
	case t = <-c.tabs:
		defer func() { c.tabs <- t }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	select {
	case drawing <- struct{}{}:
		defer func() { <-drawing }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	if t == nil || t.ctx.Err() != nil {
		running, err := c.running()
		if err != nil {
			return "", err
		}
		if t, err = openTab(running); err != nil {
			return "", err
		}
	}
	if markup, err = t.draw(ctx, page); err != nil {
		t.close()
		t = nil
	}
	return markup, err
}

func (c *chromium) trouble() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.err
}

// close returns once the browser's processes and its profile are gone.
func (c *chromium) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.stop()
	c.closed = true
}
