package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/channelbar/channelbar/internal/channels"
)

func TestSubscribeThenReadStatusAndManifest(t *testing.T) {
	in := newInstance(t, nil)
	var status api.Status
	in.owner("POST /api/channels", "\uFEFF"+toJSON(api.Subscribe{URL: " HTTPS://A.test/news.cdf#top "})).want(http.StatusCreated).into(&status)
	path := "/api/channels/" + status.ID
	if status.State != api.Crawling || status.URL != testChannel || len(in.list().Channels) != 1 {
		t.Fatalf("the new status is %+v", status)
	}
	in.owner("GET "+path+"/manifest", "").refused(http.StatusServiceUnavailable, "still being made")
	in.owner("GET /api/manifest?url="+testChannel, "").refused(http.StatusServiceUnavailable, "still being made")

	in.Advance(time.Second)
	status = in.status(status.ID)
	if status.State != api.Ready || status.Title != "News" || status.Abstract != "All of it" || status.Entries != 3 ||
		status.NextUpdate == nil || status.StorageBytes == 0 || len(status.Logos) != 1 {
		t.Errorf("the status is %+v", status)
	}
	if listed := in.list().Channels[0]; toJSON(listed) != toJSON(status) {
		t.Errorf("the list has %+v", listed)
	}
	etag := in.owner("GET "+path+"/manifest", "").want(http.StatusOK, "one.html").Header().Get("ETag")
	in.owner("GET "+path+"/manifest", "", "If-None-Match", `"x", W/`+etag).want(http.StatusNotModified)

	asked := len(in.asked)
	if again := in.subscribe(api.Subscribe{URL: testChannel}); again.Snapshot != status.Snapshot || len(in.asked) != asked {
		t.Errorf("subscribing again fetched %v", in.asked[asked:])
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_CDF_BYTES": "1024"})
	withURL := func(fields string) string { return `{"url": "` + testChannel + `", ` + fields + `}` }
	for _, test := range []struct {
		request, body string
		status        int
		says          string
	}{
		{"POST /api/channels", "", 400, "empty"},
		{"POST /api/channels", "url=x", 400, "not the JSON"},
		{"POST /api/channels", "[]", 400, "JSON object"},
		{"POST /api/channels", "{}", 400, `"url" is missing`},
		{"POST /api/channels", `{"url": "a.test/news.cdf"}`, 400, "whole http or https"},
		{"POST /api/channels", `{"url": "file:///news.cdf"}`, 400, "whole http or https"},
		{"POST /api/channels", withURL(`"pubic": true`), 400, "pubic"},
		{"POST /api/channels", withURL(`"level": "1"`), 400, `"level" cannot be this string`},
		{"POST /api/channels", withURL(`"level": 101`), 400, "0 to 100"},
		{"POST /api/channels", withURL(`"intervalMinutes": 1`), 400, "15"},
		{"POST /api/channels", withURL(`"timeZone": "Mars/Olympus"`), 400, "not a time zone"},
		{"POST /api/channels", withURL(`"public": true, "username": "me"`), 400, "public"},
		{"POST /api/channels", `{"url": "http://me:secret@a.test/news.cdf"}`, 400, "HTTPS"},
		{"POST /api/channels", withURL(`"source": "` + strings.Repeat("x", 1025) + `"`), 413, "the limit is 1 KiB"},
		{"POST /api/channels?wait=61", withURL(`"public": true`), 400, "0 to 60"},
		{"POST /api/check", strings.Repeat("x", 1025), 413, "the limit is 1 KiB"},
		{"POST /api/check?url=nowhere", "<CHANNEL/>", 400, "whole URL"},
		{"POST /api/check?profile=ie3", "<CHANNEL/>", 400, "ie3"},
		{"GET /api/check", "", 405, "takes POST"},
		{"GET /api/nothing/100%", "", 404, "nothing at this address"},
		{"GET /api/channels/unknown", "", 404, "no such channel"},
	} {
		in.owner(test.request, test.body).refused(test.status, test.says)
	}
	if len(in.list().Channels) > 0 || len(in.asked) > 0 {
		t.Errorf("refused requests left %v and fetched %v", in.list().Channels, in.asked)
	}
	for name, value := range map[string]string{"PLAN": "gold", "MAX_LEVEL": "101", "MAX_URLS": "many", "DEV": "perhaps"} {
		in.configure(map[string]string{name: value})
		in.owner("GET /api/channels", "").refused(http.StatusInternalServerError, name)
	}
}

func TestWhatIsNoChannelNamesTheCause(t *testing.T) {
	for body, says := range map[string]string{
		"<html><title>502 Bad Gateway</title><body>nginx</body></html>": "HTML",
		"CDF\x01\x00\x00\x00\x00": "netCDF",
		"":                        "empty",
	} {
		in := newInstance(t, nil)
		in.files[testChannel] = body
		in.owner("POST /api/check", body).want(http.StatusOK, `"channel":null`, says)
		for _, route := range []string{"POST /api/channels?wait=60", "POST /api/preview"} {
			in.owner(route, toJSON(api.Subscribe{URL: testChannel})).refused(http.StatusBadGateway, says)
		}
		in.owner("GET /api/manifest?url="+testChannel, "").refused(http.StatusNotFound, says)
	}
}

func TestPreviewFetchesOneFileAndStoresNothing(t *testing.T) {
	in := newInstance(t, nil)
	in.files["https://a.test/home.html"] = `<html><link rel="alternate" type="application/x-cdf" href="news.cdf">`
	for _, url := range []string{testChannel, "https://a.test/home.html"} {
		in.owner("POST /api/preview", toJSON(api.Subscribe{URL: url})).
			want(http.StatusOK, `"url":"`+testChannel, "<TITLE>News</TITLE>", `"url":"https://a.test/one.html"`)
	}
	if slices.Contains(in.asked, "https://a.test/one.html") || in.RowsWritten > 0 || len(in.KV.(storetest.Memory)) > 0 {
		t.Errorf("a preview fetched %v and wrote %d rows", in.asked, in.RowsWritten)
	}
}

func TestSourceStandsInForThePublishedFile(t *testing.T) {
	in := newInstance(t, nil)
	// It is longer than a row, and than the front worker decodes.
	draft := `<CHANNEL HREF="two.html"><TITLE>Draft</TITLE><!--` + strings.Repeat("x", 3<<20) + `--></CHANNEL>`
	manifest := in.subscribe(api.Subscribe{URL: testChannel, Source: draft})
	in.Restart()
	in.owner("POST /api/channels/"+manifest.ID+"/refresh?wait=60", "").want(http.StatusOK, "Draft")
	if slices.Contains(in.asked, testChannel) {
		t.Error("the published file was fetched")
	}
	if title := in.subscribe(api.Subscribe{URL: testChannel}).Title; title != "News" {
		t.Errorf("without the source the title is %q", title)
	}
}

func TestOverrides(t *testing.T) {
	in := newInstance(t, nil)
	id := in.subscribe(api.Subscribe{URL: testChannel}).ID
	in.owner("PATCH /api/channels/"+id, `{"level": 1, "intervalMinutes": 20}`).want(http.StatusOK)
	in.Advance(time.Second)
	if status := in.status(id); status.Entries != 4 || status.NextUpdate.Sub(in.Now) > 40*time.Minute {
		t.Errorf("with overrides the status is %+v", status)
	}
	in.owner("PATCH /api/channels/"+id, `{"level": -1}`).want(http.StatusBadRequest)
	in.owner("PATCH /api/channels/"+id, `{"level": null}`).want(http.StatusOK, `"overrides":{"intervalMinutes":20}`)

	in.files["https://a.test/one.html"] = "changed"
	in.Restart()
	in.Advance(time.Hour)
	in.owner("GET /api/channels/"+id+"/manifest", "").want(http.StatusOK, `"changed"`)
	if entries := in.status(id).Entries; entries != 3 {
		t.Errorf("without the level there are %d entries", entries)
	}
}

func TestCredentialsAreAskedForAndNeverShown(t *testing.T) {
	in := newInstance(t, nil)
	in.handlers[testChannel] = func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.Header().Set("WWW-Authenticate", `Basic realm="news"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprint(w, in.files[testChannel])
	}
	var refusal api.Problem
	in.owner("POST /api/preview", toJSON(api.Subscribe{URL: testChannel})).want(http.StatusBadGateway, `"needsLogin":true`)
	in.owner("POST /api/channels?wait=60", toJSON(api.Subscribe{URL: testChannel})).want(http.StatusBadGateway, `"needsLogin":true`).into(&refusal)
	id := in.subscribe(api.Subscribe{URL: "https://me:hunter2@a.test/news.cdf"}).ID
	if id != refusal.Channel.ID {
		t.Errorf("credentials changed the id from %s to %s", refusal.Channel.ID, id)
	}
	for _, request := range append(channelRequests(id), "GET /api/channels") {
		if strings.HasPrefix(request, "GET") && strings.Contains(in.owner(request, "").Body.String(), "hunter2") {
			t.Errorf("%s shows the password", request)
		}
	}
}

func TestUnsubscribeFreesEverything(t *testing.T) {
	in := newInstance(t, nil)
	for range 2 {
		id := in.subscribe(api.Subscribe{URL: testChannel}).ID
		in.owner("DELETE /api/channels/"+id, "").want(http.StatusNoContent)
		for _, request := range channelRequests(id) {
			if strings.HasPrefix(request, "GET") || strings.HasPrefix(request, "DELETE") {
				in.owner(request, "").want(http.StatusNotFound)
			}
		}
		list := in.list()
		if left := len(in.KV.(storetest.Memory)) + len(in.Rows(channels.Partition(id))) + len(list.Channels) + list.Usage.StorageBytes; left > 0 {
			t.Errorf("left behind: %v, %v, %+v", in.KV, in.Rows(channels.Partition(id)), list)
		}
	}
}

func TestReadsWhileKVIsBehind(t *testing.T) {
	in := newInstance(t, nil)
	kv := in.KV.(storetest.Memory)
	first := in.subscribe(api.Subscribe{URL: testChannel})
	request := "GET /api/channels/" + first.ID + "/manifest"

	delete(kv, snapshot.HeadKey(first.ID))
	in.owner(request, "").want(http.StatusOK, first.Snapshot)

	in.files["https://a.test/one.html"] = "changed"
	in.owner("POST /api/channels/"+first.ID+"/refresh?wait=60", "").want(http.StatusOK)
	head, err := snapshot.ReadHead(kv, first.ID)
	if err != nil {
		t.Fatal(err)
	}
	delete(kv, head.Current.ManifestKeys()[0])
	if etag := in.owner(request, "").want(http.StatusOK, first.Snapshot).Header().Get("ETag"); etag != `"`+first.Snapshot+`"` {
		t.Errorf("the previous manifest came with the ETag %s", etag)
	}
	delete(kv, head.Previous.ManifestKeys()[0])
	in.Restart()
	answer := in.owner(request, "")
	if answer.refused(http.StatusServiceUnavailable, "not reached"); answer.Header().Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
}

func TestPanicInASliceKeepsTheCopyAndRecovers(t *testing.T) {
	in := newInstance(t, nil)
	first := in.subscribe(api.Subscribe{URL: testChannel})
	in.handlers["https://a.test/one.html"] = func(http.ResponseWriter, *http.Request) { panic("a fault") }
	in.owner("POST /api/channels/"+first.ID+"/refresh", "").want(http.StatusAccepted)
	in.Advance(time.Second)
	in.owner("GET /api/channels/"+first.ID, "").want(http.StatusOK, "broke off", first.Snapshot)

	clear(in.handlers)
	in.files["https://a.test/one.html"] = "changed"
	in.Advance(5 * time.Minute)
	if status := in.status(first.ID); status.State != api.Ready || status.LastError != "" || status.Snapshot == first.Snapshot {
		t.Errorf("afterwards the status is %+v", status)
	}
}

func TestNewerStoredFormatIsRefused(t *testing.T) {
	in := newInstance(t, nil)
	id := in.subscribe(api.Subscribe{URL: testChannel}).ID
	in.Rows(channels.Partition(id))["subscription"] = []byte(`{"version": 2}`)
	in.Restart()
	in.owner("GET /api/channels/"+id, "").refused(http.StatusInternalServerError, "newer version")
}
