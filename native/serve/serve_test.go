package serve_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/native/serve"
)

func TestBehindATLSProxyWithNoPages(t *testing.T) {
	t.Setenv("CHANNELBAR_PAGES", "")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listen := free.Addr().String()
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: listen})
	}})
	defer proxy.Close()
	_ = free.Close()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ready, ended := make(chan serve.Running), make(chan error)
	options := serve.Options{
		Listen: listen, Data: t.TempDir(), Variables: map[string]string{"PUBLIC_URL": proxy.URL},
		Log: slog.New(slog.DiscardHandler), Ready: func(running serve.Running) { ready <- running },
	}
	go func() { ended <- serve.Run(ctx, options) }()
	var running serve.Running
	select {
	case running = <-ready:
	case err := <-ended:
		t.Fatal(err)
	}

	browser := proxy.Client()
	browser.Jar, _ = cookiejar.New(nil)
	check := func(method, path, body string, status int, text string) (header http.Header, wasCompressed bool) {
		t.Helper()
		request, _ := http.NewRequest(method, running.Origin+path, strings.NewReader(body))
		request.Header.Set("Origin", proxy.URL)
		answer, err := browser.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer answer.Body.Close()
		if got, _ := io.ReadAll(answer.Body); answer.StatusCode != status || !strings.Contains(string(got), text) {
			t.Errorf("%s %s: %d %.200s", method, path, answer.StatusCode, got)
		}
		return answer.Header, answer.Uncompressed
	}
	if header, _ := check("POST", "/api/session", `{"token": "`+running.Token+`"}`, http.StatusNoContent, ""); !strings.HasPrefix(header.Get("Set-Cookie"), "__Host-") {
		t.Error(header)
	}
	check("POST", "/api/transfer", `{"version": 1}`, http.StatusOK, "channels")
	if _, wasCompressed := check("POST", "/api/export?to=opml", "<CHANNEL>"+strings.Repeat(`<ITEM HREF="https://a.test/"/>`, 100)+"</CHANNEL>", http.StatusOK, "<opml"); !wasCompressed {
		t.Error("a long answer was not compressed")
	}
	check("GET", "/guide.html", "", http.StatusNotFound, "CHANNELBAR_PAGES")
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}
