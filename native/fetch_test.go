package native_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/native"
)

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func echo(w http.ResponseWriter, r *http.Request) {
	name, _, _ := r.BasicAuth()
	fmt.Fprintf(w, "%s as %q", r.RequestURI, name)
}

func TestFetch(t *testing.T) {
	other := serve(t, echo)
	origin := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/go":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/s.xml.gz":
			http.Error(w, "nope", http.StatusNotFound)
		case "/half":
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "half")
		case "/gzip":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			_, _ = io.WriteString(zipped, strings.Repeat(r.URL.RawQuery, 600))
			_ = zipped.Close()
		default:
			echo(w, r)
		}
	})
	withName := strings.Replace(origin.URL, "//", "//ann:secret@", 1)
	for url, want := range map[string]string{
		origin.URL + "/a|b%2F%7e?u=a%2Fb&c#d": `/a|b%2F%7e?u=a%2Fb&c as ""`,
		origin.URL + "//a":                    `//a as ""`,
		origin.URL + "/gzip?z":                strings.Repeat("z", 600),
		withName + "/go?/b":                   `/b as "ann"`,
		withName + "/go?" + other.URL:         `/ as ""`,

		origin.URL + "/gzip?zz":  "larger than the limit of 1000 B",
		withName + "/s.xml.gz":   "cannot fetch " + origin.URL + "/s.xml.gz: the site answered 404 Not Found",
		origin.URL + "/half":     "the answer broke off",
		origin.URL + "/loop":     "redirects too many times",
		origin.URL + "/go?tel:1": "only http and https",
		"http://[":               "not a valid URL",
		origin.URL + "/go?" + strings.Replace(other.URL, "127.0.0.1", "localhost", 1): "private or local address",
	} {
		file, err := native.Fetch(t.Context(), url, 1000)
		if err == nil && string(file.Body) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v, %v, want %q", url, file, err, want)
		}
	}
}
