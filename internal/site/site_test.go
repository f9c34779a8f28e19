package site_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/internal/site"
)

// get serves static/, whose _headers and _redirects are those of the built site.
func get(t *testing.T, path string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	if err := errors.Join(archive.AddFS(os.DirFS("../../static")), archive.Close()); err != nil {
		t.Fatal(err)
	}
	pages, err := site.Read(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.Header = header
	pages.ServeHTTP(answer, request)
	return answer
}

func TestTheRulesForCloudflareAreFollowed(t *testing.T) {
	for _, test := range []struct{ path, header, want string }{
		{"/", "Content-Type", "text/html; charset=utf-8"},
		{"/", "Content-Security-Policy", "frame-ancestors 'none'"},
		{"/guide.html", "Content-Security-Policy", "frame-ancestors 'none'"},
		{"/samples/harbour/index.html", "Content-Security-Policy", ""},
		{"/samples/harbour/harbour.cdf", "Content-Type", "application/x-cdf"},
		{"/samples/harbour/harbour.cdf", "Access-Control-Allow-Origin", "*"},
		{"/styles/base.css", "X-Content-Type-Options", "nosniff"},
	} {
		if answer := get(t, test.path, nil); answer.Code != http.StatusOK || answer.Header().Get(test.header) != test.want {
			t.Errorf("%s: %d with %s: %q", test.path, answer.Code, test.header, answer.Header().Get(test.header))
		}
	}
	for _, path := range []string{"/_headers", "/styles/", "/styles/../guide.html"} {
		if answer := get(t, path, nil); answer.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, answer.Code)
		}
	}
}

func TestPagesAreSentCompressedToThoseWhoAsk(t *testing.T) {
	want, _ := os.ReadFile("../../static/styles/base.css")
	zipped := get(t, "/styles/base.css", http.Header{"Accept-Encoding": {"br, gzip;q=0.8"}})
	if zipped.Header().Get("Content-Encoding") != "gzip" || zipped.Body.Len() > len(want)/2 {
		t.Fatalf("%d of %d bytes were sent", zipped.Body.Len(), len(want))
	}
	reader, err := gzip.NewReader(zipped.Body)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the compressed file differs: %v", err)
	}
	if plain := get(t, "/styles/base.css", http.Header{"Accept-Encoding": {"gzip; q=0"}}); !bytes.Equal(plain.Body.Bytes(), want) {
		t.Error("the plain file differs")
	}
	if again := get(t, "/styles/base.css", http.Header{"If-None-Match": {zipped.Header().Get("ETag")}}); again.Code != http.StatusNotModified {
		t.Errorf("asked for again: %d", again.Code)
	}
}

func TestAProgramWithoutPagesSaysHowToGetThem(t *testing.T) {
	t.Setenv("CHANNELBAR_PAGES", "")
	if _, err := site.Open(); !errors.Is(err, site.ErrNoPages) {
		t.Error(err)
	}
	t.Setenv("CHANNELBAR_PAGES", "site.go")
	if _, err := site.Open(); err == nil || !strings.Contains(err.Error(), "is not channelbar-pages.zip") {
		t.Error(err)
	}
}
