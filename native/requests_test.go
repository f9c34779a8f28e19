package native_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/native"
)

func asSite() native.Options {
	return native.Options{Read: importer.ForCrawl, Asker: source.CommandLine}
}

func TestAFolderRemembersWhereSecretsAreAndNeverWhat(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "mizzen1" || r.Header.Get("Cookie") != "sid=mizzen2" || r.Header.Get("Proxy-Authorization") == "" {
			w.WriteHeader(http.StatusForbidden)
		} else {
			fmt.Fprintf(w, `<html><title>%s</title><p>For members, in %s. <a href="%[1]sa">On</a>`, r.URL.Path, r.Header.Get("Accept-Language"))
		}
	})
	dir, secrets, options := t.TempDir(), t.TempDir(), asSite()
	proxy := strings.Replace(site.URL, "//", "//ann:mizzen3@", 1)
	for name, text := range map[string]string{"key": "\ufeffX-Key: mizzen1\r\n", "cookies": "127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tmizzen2\n", "proxy": proxy + "\n"} {
		must(t, os.WriteFile(filepath.Join(secrets, name), []byte(text), 0o600))
	}
	t.Chdir(secrets)
	again := func(change func(*native.Requests)) error {
		url, remembered, err := native.Remembered(dir)
		must(t, err)
		options.Requests = remembered.Requests
		change(&options.Requests)
		_, err = native.Crawl(t.Context(), url, dir, options)
		for name, body := range filesUnder(t, dir) {
			if strings.Contains(body, "mizzen") {
				t.Errorf("%s holds a secret", name)
			}
		}
		return err
	}

	options.Requests = native.Requests{Headers: []string{"x-key: mizzen1", "Accept-Language: cy"}, CookiesFile: "cookies", Proxy: proxy}
	outcome, err := native.Crawl(t.Context(), site.URL, dir, options)
	if must(t, err); outcome.Status.As != "links" || outcome.Manifest.Totals.Entries != 2 {
		t.Errorf("with cookies, a page's address was taken for %q", outcome.Status.As)
	}
	if err := again(func(*native.Requests) {}); err == nil || !strings.Contains(err.Error(), "header X-Key, whose value it does not store") {
		t.Errorf("without the header: %v", err)
	}
	if err := again(func(r *native.Requests) { r.Headers[0] = "@key" }); err == nil || !strings.Contains(err.Error(), "whose password it does not store") {
		t.Errorf("without the proxy's password: %v", err)
	}
	must(t, again(func(r *native.Requests) { r.Headers[0], r.Proxy = "@key", "@proxy" }))
	t.Chdir(dir)
	must(t, again(func(*native.Requests) {}))
	for name, page := range pages(t, dir) {
		if !strings.Contains(page, "For members, in cy.") {
			t.Errorf("%s: %s", name, page)
		}
	}
}

func TestEncodedAndLargeFiles(t *testing.T) {
	film := bytes.Repeat([]byte("frame"), 1<<20)
	var packed bytes.Buffer
	w := brotli.NewWriter(&packed)
	_, _ = io.WriteString(w, `<html><p>Packed without being asked: <a href="film.mp4">film</a>, <a href="cut.html">cut</a>.`)
	must(t, w.Close())
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/film.mp4" {
			http.ServeContent(w, r, "film.mp4", time.Time{}, bytes.NewReader(film))
			return
		}
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Content-Encoding", "br")
		if r.URL.Path == "/cut.html" {
			_, _ = w.Write(packed.Bytes()[:packed.Len()/2])
		} else {
			_, _ = w.Write(packed.Bytes())
		}
	})
	dir, options := t.TempDir(), asSite()
	options.Limits = native.DefaultLimits()
	options.Limits.MaxScan = 2 << 20
	outcome, err := native.Crawl(t.Context(), site.URL, dir, options)
	if must(t, err); len(outcome.Manifest.Entries) != 2 || outcome.Manifest.Complete || !strings.Contains(outcome.Status.LastError, "broke off") {
		t.Fatalf("got %+v and %q", outcome.Manifest, outcome.Status.LastError)
	}
	if saved, err := os.ReadFile(filepath.Join(dir, outcome.Manifest.Entries[1].Copy)); !bytes.Equal(saved, film) {
		t.Errorf("%d of the film's %d bytes were saved: %v", len(saved), len(film), err)
	}
}
