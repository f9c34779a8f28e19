package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
)

// copied subscribes to a channel of these pages, and gives the request for the folder of their copies.
func copied(in *testInstance, public bool, names ...string) (get string) {
	var items strings.Builder
	for _, name := range names {
		fmt.Fprintf(&items, `<ITEM HREF="%s"/>`, name)
	}
	in.files[testChannel] = "<CHANNEL>" + items.String() + "</CHANNEL>"
	manifest := in.subscribe(api.Subscribe{URL: testChannel, Public: public})
	return "GET " + replay.Copy(manifest.ID).Root() + "https/a.test/"
}

func (a testAnswer) header(name, want string) testAnswer {
	a.t.Helper()
	if got := a.Header().Get(name); got != want {
		a.t.Errorf("%s answered with %s: %q, want %q", a.request, name, got, want)
	}
	return a
}

func (a testAnswer) body(want string) {
	a.t.Helper()
	if got := a.Body.String(); got != want {
		a.t.Errorf("%s answered %.200q, want %.200q", a.request, got, want)
	}
}

func TestCopiesAnswerHeadConditionsAndRanges(t *testing.T) {
	in := newInstance(t, nil)
	get := copied(in, true, "one.html", "logo.gif")
	page := `<title>One</title><a href="` + strings.TrimPrefix(get, "GET ") + `two.html">two</a>`
	for name, body := range map[string]string{"one.html": page, "logo.gif": "GIF89a"} {
		request, size := get+name, len(body)
		whole := in.visitor(request, "").want(http.StatusOK).header("Accept-Ranges", "bytes")
		whole.body(body)
		etag, modified := whole.Header().Get("ETag"), whole.Header().Get("Last-Modified")

		in.visitor("HEAD"+strings.TrimPrefix(request, "GET"), "").want(http.StatusOK).header("Content-Length", fmt.Sprint(size)).body("")
		in.visitor(request, "", "If-None-Match", "W/"+etag).want(http.StatusNotModified).header("ETag", etag).body("")
		in.visitor(request, "", "If-Modified-Since", modified).want(http.StatusNotModified).body("")
		in.visitor(request, "", "If-None-Match", `"old"`, "If-Modified-Since", modified).want(http.StatusOK)
		in.visitor(request, "", "If-Match", `"old"`).refused(http.StatusPreconditionFailed, "not the version")

		in.visitor(request, "", "Range", "bytes=1-3").want(http.StatusPartialContent).
			header("Content-Range", fmt.Sprintf("bytes 1-3/%d", size)).body(body[1:4])
		in.visitor(request, "", "Range", "bytes=-2", "If-Range", etag).want(http.StatusPartialContent).body(body[size-2:])
		in.visitor(request, "", "Range", "bytes=1-3", "If-Range", `"old"`).want(http.StatusOK).body(body)
		in.visitor(request, "", "Range", "bytes=0-0,2-3").want(http.StatusOK).body(body)
		in.visitor(request, "", "Range", "bytes=999-").header("Content-Range", fmt.Sprintf("bytes */%d", size)).
			refused(http.StatusRequestedRangeNotSatisfiable, "not within")
	}
}

func TestEveryAnswerOfACopyButAPageIsSandboxed(t *testing.T) {
	in := newInstance(t, nil)
	in.files["https://a.test/app.js"] = "f()"
	in.handlers["https://a.test/old"] = func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
		http.Redirect(w, r, "/one.html#end", http.StatusMovedPermanently)
	}
	get := copied(in, false, "app.js", "old")
	for _, answer := range []testAnswer{
		in.owner(get+"app.js", "").want(http.StatusOK).header("Content-Type", "text/plain; charset=utf-8"),
		in.owner(get+"old", "").want(http.StatusFound).header("Location", strings.TrimPrefix(get, "GET ")+"one.html#end"),
		in.owner(get+"two.html", "").want(http.StatusNotFound, "LEVEL", `href="https://a.test/two.html"`),
		in.owner(get+"never?a&b", "").want(http.StatusNotFound, "did not copy it", `href="https://a.test/never?a&amp;b"`),
		in.owner(strings.Replace(get, "/https/", "/javascript/", 1), "").want(http.StatusNotFound, "A copied file is at"),
	} {
		answer.header("X-Content-Type-Options", "nosniff").header("Referrer-Policy", "no-referrer").
			header("Cache-Control", "private, no-store").header("Set-Cookie", "")
		if policy := answer.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "sandbox allow-same-origin") ||
			strings.Contains(policy, "allow-scripts") || strings.Contains(policy, "allow-forms") {
			t.Errorf("%s has the policy %q", answer.request, policy)
		}
	}
	in.owner(get+"one.html", "").want(http.StatusOK)
	in.visitor(get+"one.html", "").want(http.StatusNotFound).header("Content-Type", "application/problem+json")
}

func TestAChangedPageIsNotServedFromMemory(t *testing.T) {
	in := newInstance(t, nil)
	get := copied(in, true, "two.html")
	first := in.owner(get+"two.html", "").want(http.StatusOK, "Two")
	in.files["https://a.test/two.html"] = `<meta http-equiv=refresh content="3; url=one.html">`
	id := strings.Split(get, "/")[2]
	in.owner("POST /api/channels/"+id+"/refresh?wait=60", "").want(http.StatusOK)
	for range 2 {
		in.owner(get+"two.html", "", "If-None-Match", first.Header().Get("ETag")).want(http.StatusOK, "refresh").
			header("Refresh", "3; url="+strings.TrimPrefix(get, "GET ")+"one.html")
	}
}

func TestLargePages(t *testing.T) {
	in := newInstance(t, nil)
	const link = `<a href="/one.html">`
	in.files["https://a.test/large.html"] = link + strings.Repeat(" ", frontBytes)
	in.files["https://a.test/huge.html"] = link + strings.Repeat(" ", 5<<20)
	get := copied(in, true, "large.html", "huge.html")
	in.visitor(get+"large.html", "").want(http.StatusOK, `href="/copy/`).header("Content-Disposition", "")
	in.visitor(get+"huge.html", "").want(http.StatusOK, link).header("Content-Disposition", "attachment")
}
