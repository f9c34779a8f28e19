package render_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/native"
)

func needChromium(t *testing.T) {
	_, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CHROMIUM") == "" && os.Getenv("CI") == "" {
		t.Skip("needs Debian's chromium")
	}
	// Containers seldom allow the sandbox, and these pages are the test's own.
	t.Setenv("CHANNELBAR_NO_SANDBOX", "1")
}

// site is served as "localhost", so that the address rules forbid 127.0.0.1.
type site struct {
	*testing.T
	url, dir string
	options  native.Options

	mutex sync.Mutex
	files map[string]string
	asked map[string]int
}

func newSite(t *testing.T, files map[string]string) *site {
	s := &site{T: t, dir: t.TempDir(), files: files, options: native.Options{Read: importer.ForCrawl, Asker: source.CommandLine}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.asked[r.Method+" "+r.RequestURI]++
	switch body, found := s.files[r.URL.Path]; {
	case !found:
		http.NotFound(w, r)
	case body == "503":
		w.WriteHeader(http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", mime.TypeByExtension(cmp.Or(path.Ext(r.URL.Path), ".html")))
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	}
}

func (s *site) set(path, body string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.files[path] = body
}

// crawl gives the entries by path, and fails if any URL was asked for twice.
func (s *site) crawl() (*native.Outcome, map[string]snapshot.Entry) {
	s.Helper()
	s.asked = map[string]int{}
	outcome, err := native.Crawl(s.Context(), s.url+"/", s.dir, s.options)
	if err != nil {
		s.Fatal(err)
	}
	for request, times := range s.asked {
		if times > 1 && s.files[strings.TrimPrefix(request, "GET ")] != "503" {
			s.Errorf("%s was made %d times", request, times)
		}
	}
	entries := map[string]snapshot.Entry{}
	for _, entry := range outcome.Manifest.Entries {
		entries[strings.TrimPrefix(entry.URL, s.url)] = entry
	}
	for _, skip := range outcome.Manifest.Skipped {
		if entry, stored := entries[strings.TrimPrefix(skip.URL, s.url)]; stored {
			entry.Reason = skip.Reason
			entries[strings.TrimPrefix(skip.URL, s.url)] = entry
		}
	}
	return outcome, entries
}

// has checks a saved file against patterns, of which those after a "!" must not match.
func (s *site) has(entry snapshot.Entry, patterns ...string) {
	s.Helper()
	saved, err := os.ReadFile(filepath.Join(s.dir, entry.Copy))
	for _, pattern := range patterns {
		pattern, unwanted := strings.CutPrefix(pattern, "!")
		if regexp.MustCompile(pattern).Match(saved) == unwanted {
			s.Errorf("%s: matching %s should be %v (%v):\n%.3000s", entry.URL, pattern, !unwanted, err, saved)
		}
	}
}

func app(script string) string {
	return `<!DOCTYPE html><title>App</title><body><div id="app"></div><script>` + script + `</script>`
}

func routedApp() map[string]string {
	return map[string]string{
		"/": `<!DOCTYPE html><title>App</title><div id="app">Loading…</div><script src="app.js"></script>`,
		"/app.js": `fetch((location.hash.replace(/^#!?\/?/, "") || "home") + ".txt").then((r) => r.text()).then((text) => {
			app.innerHTML = '<nav><a href="#/">Home</a> <a href="#/tides?id=low">Tides</a> <a href="#!fog">Fog</a> <a href="plain.html">Plain</a></nav><p>' + text })`,
		"/home.txt":   "Welcome to the harbour and all its notices.",
		"/tides.txt":  "High water is at noon, and low water at six.",
		"/fog.txt":    "The horn sounds twice in every minute of fog.",
		"/plain.html": "<title>Plain</title><p>This page has no need of any script.",
	}
}

func TestRoutesBecomePagesAndAreDrawnAgainOnlyWhenTheyChange(t *testing.T) {
	needChromium(t)
	const tides, fog = "/?channelbar-route=/tides", "/?channelbar-route=!fog"
	s := newSite(t, routedApp())
	outcome, entries := s.crawl()
	if !outcome.Manifest.Complete || !entries[fog].Drawn || entries["/plain.html"].Drawn || entries["/tides.txt"].Size == 0 {
		t.Fatalf("got %+v", outcome.Manifest)
	}
	s.has(entries["/"], "Welcome", "!Loading", "!<script", regexp.QuoteMeta(path.Base(entries[tides].Copy))+`#low"`)
	s.has(entries[fog], "The horn", regexp.QuoteMeta(path.Base(entries["/"].Copy))+`">Home`)

	browser := os.Getenv("CHROMIUM")
	t.Setenv("CHROMIUM", "no-such-browser")
	if outcome, _ = s.crawl(); !outcome.Manifest.Complete || outcome.Counts[snapshot.StateUnchanged] != len(entries) {
		t.Errorf("an unchanged site needed a browser: %v %v", outcome.Counts, outcome.Status.Notices)
	}

	t.Setenv("CHROMIUM", browser)
	s.set("/tides.txt", "High water is at one, and low water at seven.")
	s.set("/fog.txt", "503")
	outcome, entries = s.crawl()
	s.has(entries[tides], "at seven")
	s.has(entries[fog], "The horn")
	if outcome.Manifest.Complete || entries[fog].Reason != manifest.ReasonRenderFailed || entries["/"].State != snapshot.StateUnchanged {
		t.Errorf("after one text changed and one failed: %+v", entries)
	}
}

func TestWithoutABrowserTheCopyIsNotComplete(t *testing.T) {
	s, browser := newSite(t, routedApp()), os.Getenv("CHROMIUM")
	t.Setenv("CHROMIUM", "no-such-browser")
	outcome, entries := s.crawl()
	if notices := strings.Join(outcome.Status.Notices, " "); outcome.Manifest.Complete || entries["/"].Reason != manifest.ReasonNeedsScripts || !strings.Contains(notices, "no-such-browser") {
		t.Errorf("got %+v and %q", entries, notices)
	}
	t.Setenv("CHROMIUM", browser)
	needChromium(t)
	if outcome, entries = s.crawl(); !outcome.Manifest.Complete || !entries["/"].Drawn {
		t.Errorf("once there is one: %+v", entries)
	}
}

func TestWhatScriptsDrewIsKept(t *testing.T) {
	needChromium(t)
	s := newSite(t, map[string]string{
		"/": app(`
			app.innerHTML = '<x-card></x-card><canvas width=4 height=4></canvas><input id=who><input id=yes type=checkbox><textarea></textarea>' +
				'<select><option>a<option>b</select><iframe></iframe><iframe src="frame.html"></iframe><a href="moves.html">on</a>' +
				'<div style="height: 5000px"></div><p id=end></p><div style="height: 5000px"></div>';
			const $ = (selector) => document.querySelector(selector);
			const root = $("x-card").attachShadow({ mode: "closed" }), sheet = new CSSStyleSheet();
			root.innerHTML = "<b>In the " + "shadow</b>";
			sheet.replaceSync("b { color: red }");
			root.adoptedStyleSheets = [sheet];
			document.head.appendChild(document.createElement("style")).sheet.insertRule("@media (max-width: 400px) { p { color: teal } }");
			$("canvas").getContext("2d").fillRect(0, 0, 2, 2);
			who.value = "Ann"; yes.checked = true; $("textarea").value = "Dear"; $("select").selectedIndex = 1;
			$("iframe").contentDocument.body.innerHTML = "<i>Written " + "in</i>";
			new IntersectionObserver(([seen]) => seen.isIntersecting && fetch("late.txt").then((r) => r.text()).then((text) => end.append(text))).observe(end);
			setTimeout(() => app.prepend("After a " + "second"), 1000);
			setInterval(() => (document.title = "Clock " + (Date.now() % 10)), 20);
			alert("Hello");`),
		"/late.txt":   "Seen by scrolling",
		"/frame.html": app(`app.append("The frame draws " + "itself, in its own time")`),
		"/moves.html": app(`location.replace("there" + ".html")`),
		"/there.html": "<p>The page that the script went to.",
	})
	_, entries := s.crawl()
	s.has(entries["/"], "^<!DOCTYPE html>", `<template shadowrootmode="closed"[^>]*><b>In the shadow</b><style>b \{ color: red`,
		`@media \(max-width: 400px\)`, `<img [^>]*src="data:image/png`, "!<canvas", `value="Ann"`, `checked=""`, ">Dear<", `selected="">b`,
		`srcdoc=.*Written in`, "Seen by scrolling", "After a second")
	s.has(entries["/frame.html"], "draws itself")
	s.has(entries["/there.html"], "went to")
}

func TestAPageReachesNothingThatTheCrawlMayNot(t *testing.T) {
	needChromium(t)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var listening sync.WaitGroup
	defer listening.Wait()
	defer tcp.Close()
	defer udp.Close()
	listening.Go(func() {
		if conn, err := tcp.Accept(); err == nil {
			_ = conn.SetDeadline(time.Now().Add(time.Second))
			sent, _ := io.ReadAll(conn)
			t.Errorf("the forbidden server was sent %q", sent)
		}
	})
	listening.Go(func() {
		if _, _, err := udp.ReadFrom(make([]byte, 1500)); err == nil {
			t.Error("the forbidden server was sent a packet")
		}
	})
	secret := filepath.Join(t.TempDir(), "secret.js")
	if err := os.WriteFile(secret, []byte(`app.append("From " + "disk")`), 0o600); err != nil {
		t.Fatal(err)
	}
	attempts := strings.NewReplacer("SERVER", tcp.Addr().String(), "UDP", udp.LocalAddr().String(), "FILE", "file://"+filepath.ToSlash(secret))
	s := newSite(t, map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /private",
		"/worker.js":  attempts.Replace(`fetch("http://SERVER/"); new WebSocket("ws://SERVER/"); new WebTransport("https://UDP/")`),
		"/": app(attempts.Replace(`
			const add = (name, properties) => app.appendChild(Object.assign(document.createElement(name), properties));
			const peer = (w) => { const p = new w.RTCPeerConnection({ iceServers: [{ urls: ["stun:UDP", "turn:SERVER?transport=tcp"], username: "a", credential: "b" }] });
				p.createDataChannel("c"); return p.setLocalDescription() };
			for (const attempt of [
				() => fetch("http://SERVER/"), () => fetch("/away", { method: "POST" }), () => navigator.sendBeacon("/away"),
				() => fetch("/private.txt"), () => fetch("/big.zip"), () => fetch("FILE"), () => add("script", { src: "FILE" }),
				() => new WebSocket("ws://SERVER/"), () => new WebSocket("ws://" + location.host + "/away"), () => new EventSource("http://SERVER/"),
				() => peer(window), () => peer(add("iframe").contentWindow), () => new WebTransport("https://UDP/"),
				() => navigator.serviceWorker.register("/worker.js"), () => new Worker("/worker.js"), () => new SharedWorker("/worker.js"),
				() => add("img", { src: "http://SERVER/" }), () => add("iframe", { src: "http://SERVER/" }), () => add("video", { src: "http://SERVER/" }),
				...["preconnect", "dns-prefetch", "prefetch", "stylesheet"].map((rel) => () => add("link", { rel, href: "http://SERVER/" })),
				() => add("script", { type: "speculationrules", text: '{"prefetch": [{"urls": ["http://SERVER/"]}], "prerender": [{"urls": ["http://SERVER/"]}]}' }),
				() => open("http://SERVER/"), () => add("a", { href: "http://SERVER/", target: "_blank" }).click(),
				() => add("a", { href: "data:,x", download: "x" }).click(), () => add("form", { method: "post", action: "/away" }).submit(),
			]) Promise.try(attempt).catch(() => {});
			setTimeout(() => app.append("Every attempt " + "has been made by now"), 1000);`)),
	})
	s.options.Overrides.Exclude = []string{"*.zip"}
	_, entries := s.crawl()
	s.has(entries["/"], "Every attempt has", "!From disk")
	for _, request := range slices.Sorted(maps.Keys(s.asked)) {
		if regexp.MustCompile(`POST|away|private|zip`).MatchString(request) {
			t.Errorf("the site got %s", request)
		}
	}
}

func TestAPageThatNeverEndsIsCutOff(t *testing.T) {
	needChromium(t)
	s := newSite(t, map[string]string{
		"/":           `<p>Three pages: <a href="loops.html">one</a>, <a href="grows.html">two</a>, <a href="eats.html">three</a>.`,
		"/loops.html": app(`for (;;);`),
		"/grows.html": app(`setInterval(() => app.append(document.createElement("hr")), 10)`),
		"/eats.html":  app(`for (const all = []; ; ) all.push(new Array(1e7).fill(1.5))`),
	})
	s.options.Limits = native.DefaultLimits()
	s.options.Limits.FetchTimeout = 3 * time.Second
	outcome, entries := s.crawl()
	for _, page := range []string{"/loops.html", "/grows.html", "/eats.html"} {
		if entry := entries[page]; outcome.Manifest.Complete || entry.Drawn || entry.Reason != manifest.ReasonRenderFailed {
			t.Errorf("%s: got %+v", page, entry)
		}
	}
}
