package server

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
)

// Cloudflare allows one invocation 1,000 calls of KV and of objects. Half of these pages share one body, so that
// reading them in order goes back and forth between packs.
func TestNoRouteMakesMoreOperationsThanCloudflareAllows(t *testing.T) {
	in := newInstance(t, map[string]string{"PLAN": "paid"})
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 20_000)
	var items strings.Builder
	for page := range 1400 {
		if page%2 == 0 {
			_, _ = random.Read(noise)
			in.files[fmt.Sprintf("https://a.test/%d.html", page)] = fmt.Sprintf("<title>Page %d</title><p>Tides on day %[1]d<!-- %x -->", page, noise)
		} else {
			in.files[fmt.Sprintf("https://a.test/%d.html", page)] = "<title>Moved</title><p>See the index"
		}
		fmt.Fprintf(&items, `<ITEM HREF="%d.html"/>`, page)
	}
	in.files[testChannel] = "<CHANNEL>" + items.String() + "</CHANNEL>"
	first := in.subscribe(api.Subscribe{URL: testChannel})
	id := first.ID
	for page := 0; page < 1400; page += 4 {
		in.files[fmt.Sprintf("https://a.test/%d.html", page)] += "<p>Changed"
	}
	in.owner("POST /api/channels/"+id+"/refresh?wait=60", "").want(http.StatusOK)
	in.Advance(time.Hour)
	if in.MostOperations > 1000 {
		t.Errorf("an alarm made %d operations", in.MostOperations)
	}

	bundle := api.BundleRequest{Snapshot: in.status(id).Snapshot}
	for page := range api.MaxBundlePaths {
		bundle.Paths = append(bundle.Paths, replay.Copy(id).EntryPath(fmt.Sprintf("https://a.test/%d.html", page*13), ""))
	}
	requests := map[string]string{"POST /api/channels/" + id + "/bundle": toJSON(bundle)}
	for _, rt := range routes() {
		if strings.HasPrefix(rt.pattern, "GET") {
			requests[fillPattern(rt.pattern, id)+"?q=tides"] = ""
		}
	}
	for request, body := range requests {
		in.Restart()
		in.MostOperations = 0
		if answer := in.owner(request, body); in.MostOperations > 1000 || answer.Code >= 500 {
			t.Errorf("%s made %d operations, and answered %d", request, in.MostOperations, answer.Code)
		}
	}
}
