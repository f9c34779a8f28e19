package server

import (
	"cmp"
	"net/http"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
)

func TestABundleHoldsWhatEachPathWouldAnswer(t *testing.T) {
	in := newInstance(t, nil)
	in.files["https://a.test/two.html"] = `<meta http-equiv=refresh content="3; url=one.html">`
	in.files["https://a.test/app.js"] = "f()"
	in.files["https://a.test/large.html"] = strings.Repeat(" ", api.MaxBundledFile+1)
	names := []string{"two.html", "one.html", "logo.gif", "app.js", "large.html", "absent.html"}
	get := copied(in, true, names...)
	request := api.BundleRequest{Snapshot: in.visitor(get+"one.html", "").Header().Get(api.SnapshotHeader)}
	for _, name := range names {
		request.Paths = append(request.Paths, strings.TrimPrefix(get, "GET ")+name)
	}
	post := "POST /api/channels/" + strings.Split(get, "/")[2] + "/bundle"

	bundle := in.visitor(post, toJSON(request)).want(http.StatusOK).header("Refresh", "")
	files, err := api.ReadBundle(bundle.Body.Bytes(), len(names))
	if err != nil || len(files) != 4 {
		t.Fatalf("got %d files and %v, want the first 4", len(files), err)
	}
	for _, file := range files {
		single := in.visitor(get+names[file.Index], "").want(http.StatusOK)
		single.header("Content-Type", file.Headers["Content-Type"]).header("Refresh", file.Headers["Refresh"]).body(string(file.Body))
		for _, shared := range []string{"Content-Security-Policy", "X-Content-Type-Options", "Referrer-Policy", api.SnapshotHeader} {
			single.header(shared, cmp.Or(file.Headers[shared], bundle.Header().Get(shared)))
		}
	}

	in.visitor(post, toJSON(api.BundleRequest{Snapshot: "older"})).header(api.SnapshotHeader, request.Snapshot).refused(http.StatusConflict, "newest")
	request.Paths = make([]string, api.MaxBundlePaths+1)
	in.visitor(post, toJSON(request)).refused(http.StatusRequestEntityTooLarge, "at most 100")
}
