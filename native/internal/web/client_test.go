package web_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/web"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func forSite(site string) web.Options {
	u, _ := weburl.Parse(site)
	return web.Options{Site: u, Guard: address.Policy{AllowLocal: true}.For(u)}
}

func get(t *testing.T, options web.Options, url string) (string, error) {
	client := web.NewClient(options)
	defer client.Close()
	outcome := client.Fetch(t.Context(), crawl.Fetch{URL: url, MaxBytes: 1 << 20, Header: "cookie: sid=new\n"})
	return string(outcome.Result.Body), outcome.Err
}

// Going round the check on the URL stands for a public name that resolves to this machine.
func TestTheAddressIsJudgedAsItIsDialled(t *testing.T) {
	site := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") })
	if _, err := get(t, web.Options{}, site); !errors.Is(err, driver.ErrBlocked) {
		t.Errorf("got %v", err)
	}
}

func TestADownloadTimesOutOnlyWhenItStalls(t *testing.T) {
	const stall, pieces = time.Second, 30
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for range pieces {
			_, _ = io.WriteString(w, r.URL.RawQuery)
			_ = http.NewResponseController(w).Flush()
			time.Sleep(stall / 20)
		}
	})
	options := forSite(site)
	options.Stall = stall
	for piece, want := range map[int]error{1000: nil, 1: driver.ErrTimeout, 0: driver.ErrTimeout} {
		t.Run(fmt.Sprint(piece), func(t *testing.T) {
			t.Parallel()
			if body, err := get(t, options, site+"/?"+strings.Repeat("x", piece)); !errors.Is(err, want) || err == nil && len(body) != piece*pieces {
				t.Errorf("got %d bytes and %v", len(body), err)
			}
		})
	}
}

func TestSecretsGoToTheSitesOwnOriginAlone(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%s|%s|%s", r.UserAgent(), r.Header.Get("X-Key"), r.Header.Get("Cookie"))
	}
	site, other := serve(t, echo), serve(t, echo)
	options := forSite(site)
	cookies, err := web.ReadCookies([]byte("127.0.0.1 FALSE / FALSE 0 sid old\n127.0.0.1 FALSE /in FALSE 0 deep 1\n"), options.Site, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	options.UserAgent, options.Secrets = "Mine", web.Secrets{Header: http.Header{"X-Key": {"k"}, "Cookie": {"a=b"}}, Cookies: cookies}
	for url, want := range map[string]string{
		site + "/inn":   "Mine|k|sid=new; a=b",
		site + "/in/x":  "Mine|k|sid=new; deep=1; a=b",
		other + "/in/x": "Mine||sid=new",
	} {
		if got, err := get(t, options, url); got != want {
			t.Errorf("%s: got %q and %v, want %q", url, got, err, want)
		}
	}
}

func TestAProxyIsAskedOnlyForAllowedTargets(t *testing.T) {
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
	site := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the proxy was passed by") })
	options := forSite(site)
	options.Proxy, _ = url.Parse(proxy)
	if got, err := get(t, options, site+"/a|b?c"); got != site+"/a|b?c" {
		t.Errorf("got %q and %v", got, err)
	}
	if got, err := get(t, options, strings.Replace(site, "127.0.0.1", "localhost", 1)); !errors.Is(err, driver.ErrBlocked) {
		t.Errorf("another local name: got %q and %v", got, err)
	}
}

func TestALargeBodyWaitsInAFile(t *testing.T) {
	body := strings.Repeat("tide", 5000)
	site := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
	options := forSite(site)
	options.SpoolFrom, options.SpoolDir = 100, t.TempDir()
	client := web.NewClient(options)
	defer client.Close()
	outcome := client.Fetch(t.Context(), crawl.Fetch{URL: site, MaxBytes: len(body), MayHold: true})
	if outcome.Body == nil || string(outcome.Body.Bytes()) != body || outcome.Result.SHA256 != sha256.Sum256([]byte(body)) {
		t.Fatalf("got %+v", outcome)
	}
	outcome.Body.Release()
	outcome = client.Fetch(t.Context(), crawl.Fetch{URL: site, MaxBytes: len(body) - 1, MayHold: true})
	if left, _ := os.ReadDir(options.SpoolDir); !errors.Is(outcome.Err, driver.ErrTooLarge) || len(left) > 0 {
		t.Errorf("past the limit: got %v, and %d files are left", outcome.Err, len(left))
	}
}
