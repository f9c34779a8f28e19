package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

var tidePages = []string{"anchors", "buoys", "currents", "dredging", "estuary"}

func (in *testInstance) publishTides() {
	links := ""
	for _, name := range tidePages {
		in.files["https://tides.test/"+name+".html"] = fmt.Sprintf("<title>%s</title><h1>%[1]s</h1><p>%s", name, strings.Repeat("All about "+name+". ", 20))
		links += fmt.Sprintf(`<a href="%s.html">%[1]s</a> `, name)
	}
	in.files["https://tides.test/index.html"] = "<title>Tides</title><h1>Tides</h1><p>" + links
}

func TestAHeldUpdateKeepsTheCopyUntilTheOwnerAccepts(t *testing.T) {
	in := newInstance(t, nil)
	in.publishTides()
	first := in.subscribe(api.Subscribe{URL: "https://tides.test/index.html", Public: true})
	channel, page := "/api/channels/"+first.ID, "GET /copy/"+first.ID+"/https/tides.test/buoys.html"
	in.owner("POST "+channel+"/accept", "").refused(http.StatusConflict, "nothing to accept")

	in.files["https://tides.test/index.html"] = "<title>For sale</title><p>This name is for sale."
	in.owner("POST "+channel+"/refresh?wait=60", "").want(http.StatusBadGateway, `"held"`)
	if status := in.list().Channels[0]; status.State != api.Failed || status.Held == nil || status.Snapshot != first.Snapshot || status.As != "site" {
		t.Fatalf("the status is %+v", status)
	}
	in.visitor(page, "").want(http.StatusOK, "All about buoys")

	in.visitor("POST "+channel+"/accept", "").want(http.StatusUnauthorized)
	var accepted snapshot.Manifest
	in.owner("POST "+channel+"/accept?wait=60", "").want(http.StatusOK).into(&accepted)
	if status := in.status(first.ID); len(accepted.Entries) != 1 || status.State != api.Ready || status.Held != nil || len(status.Notices) == 0 {
		t.Errorf("with %d entries the status is %+v", len(accepted.Entries), status)
	}
}

func TestWhatASiteTakesDownLeavesVisitorsThoughTheUpdateIsHeld(t *testing.T) {
	in := newInstance(t, nil)
	in.publishTides()
	id := in.subscribe(api.Subscribe{URL: "https://tides.test/index.html", Public: true}).ID
	page := "GET /copy/" + id + "/https/tides.test/buoys.html"
	requests := []string{page, "GET /api/channels/" + id + "/export/warc"}
	for _, request := range requests {
		in.visitor(request, "").want(http.StatusOK, "All about buoys")
	}
	for _, name := range tidePages {
		delete(in.files, "https://tides.test/"+name+".html")
	}
	in.owner("POST /api/channels/"+id+"/refresh?wait=60", "").want(http.StatusBadGateway, `"held"`)
	for _, request := range requests {
		in.owner(request, "").want(http.StatusOK, "All about buoys")
	}
	for _, request := range append(requests, "GET /api/digest", "GET /api/channels/"+id+"/export/atom") {
		if answer := in.visitor(request, ""); strings.Contains(answer.Body.String(), "All about buoys") {
			t.Errorf("%s still shows the page to a visitor", request)
		}
	}
	in.visitor(page, "").want(http.StatusNotFound)

	in.publishTides()
	in.Advance(6 * time.Hour)
	in.visitor(page, "").want(http.StatusOK, "All about buoys")
	if status := in.status(id); status.State != api.Ready {
		t.Errorf("with the site back, the status is %+v", status)
	}
}
