package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

// addBusyChannel makes a channel that asks for an update every 15 minutes, and whose pages have changed at each.
func (in *testInstance) addBusyChannel(name string, pages int) string {
	url, items := "https://"+name+".test/news.cdf", ""
	for page := range pages {
		items += fmt.Sprintf(`<ITEM HREF="%d.html"/>`, page)
		in.handlers[fmt.Sprintf("https://%s.test/%d.html", name, page)] = func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, "<p>Page %d at %s", page, in.Now)
		}
	}
	in.files[url] = `<CHANNEL><SCHEDULE><INTERVALTIME MIN="15"/></SCHEDULE>` + items + `</CHANNEL>`
	return url
}

// useStrictKV starts a day on a KV with the free plan's quotas, stale reads and cached misses.
func (in *testInstance) useStrictKV() *storetest.KV {
	kv := storetest.NewFreeKV(func() time.Time { return in.Now })
	in.KV, in.Now = kv, in.Now.Truncate(24*time.Hour)
	return kv
}

func TestADayOfTenBusyChannelsFitsTheFreePlan(t *testing.T) {
	in := newInstance(t, nil)
	kv := in.useStrictKV()
	for i := range 10 {
		in.subscribe(api.Subscribe{URL: in.addBusyChannel(fmt.Sprint("busy", i), 120)})
	}
	in.Advance(23*time.Hour + 58*time.Minute)
	t.Logf("%d writes, %d deletes, %d object requests, %d rows written", kv.Today().Writes, kv.Today().Deletes, in.ObjectRequests, in.RowsWritten)
	if kv.Today().Writes < 900 || kv.Refused > 0 || in.ObjectRequests > 100_000 || in.RowsWritten > 100_000 || in.MostFetches > 50 {
		t.Errorf("the day was not spent inside the quotas; the longest slice made %d fetches", in.MostFetches)
	}
	list := in.list()
	if list.Usage.WritesToday != kv.Today().Writes {
		t.Errorf("the directory counted %d writes of %d", list.Usage.WritesToday, kv.Today().Writes)
	}
	for _, status := range list.Channels {
		if !strings.Contains(status.Waiting, "quota") {
			t.Errorf("the status does not say that it waits: %+v", status)
		}
		in.owner("GET /api/channels/"+status.ID+"/manifest", "").want(http.StatusOK, status.Snapshot)
	}
	in.Advance(30 * time.Minute)
	for i, status := range in.list().Channels {
		if status.Waiting != "" || status.Snapshot == list.Channels[i].Snapshot {
			t.Errorf("after midnight the status is %+v", status)
		}
	}
}

func TestVisitorsGetAQuarterOfTheWrites(t *testing.T) {
	in := newInstance(t, map[string]string{"PUBLIC_HOSTS": "*.test", "MAX_DAILY_WRITES": "200"})
	kv := in.useStrictKV()
	for i := range 3 {
		in.visitor("POST /api/channels", toJSON(api.Subscribe{URL: in.addBusyChannel(fmt.Sprint("busy", i), 1)})).want(http.StatusCreated)
	}
	in.Advance(12 * time.Hour)
	if kv.Today().Writes < 40 || kv.Today().Writes > 50 {
		t.Errorf("visitors' channels made %d of 200 writes", kv.Today().Writes)
	}
	in.subscribe(api.Subscribe{URL: testChannel})
}

func TestFullStorageWaitsUntilSomeIsFreed(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_STORAGE_BYTES": "150000"})
	in.files["https://a.test/logo.gif"] = strings.Repeat("x", 100_000)
	first := in.subscribe(api.Subscribe{URL: testChannel})
	var second api.Status
	in.owner("POST /api/channels?wait=60", toJSON(api.Subscribe{URL: testChannel, Public: true})).want(http.StatusAccepted, "storage is full").into(&second)
	in.owner("DELETE /api/channels/"+first.ID, "").want(http.StatusNoContent)
	in.Advance(time.Hour)
	if status := in.status(second.ID); status.State != api.Ready {
		t.Errorf("with room again the status is %+v", status)
	}
}

func TestSpentSlicesPauseUpdatesButNotDeletion(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_DAILY_SLICES": "10"})
	kv := in.useStrictKV()
	id := in.subscribe(api.Subscribe{URL: in.addBusyChannel("busy", 60)}).ID
	in.Advance(12 * time.Hour)
	// Alarms that change no status, such as those that index, are reported sixteen at a time.
	if status := in.status(id); in.Alarms > 10+16 || !strings.Contains(status.Waiting, "quota of crawling") {
		t.Errorf("after %d alarms the status is %+v", in.Alarms, status)
	}
	in.owner("DELETE /api/channels/"+id, "").want(http.StatusNoContent)
	if len(kv.Keys()) > 0 {
		t.Errorf("%d values are left", len(kv.Keys()))
	}
}

func TestTimeSpentOnCrawlDelayCountsAsSlices(t *testing.T) {
	in := newInstance(t, map[string]string{"MAX_DAILY_SLICES": "100"})
	in.useStrictKV()
	in.files["https://slow.test/robots.txt"] = "User-agent: *\nCrawl-delay: 9\n"
	in.owner("POST /api/channels", toJSON(api.Subscribe{URL: in.addBusyChannel("slow", 300)})).want(http.StatusCreated)
	in.Advance(2 * time.Hour)
	if waiting := in.list().Channels[0].Waiting; len(in.asked) > 130 || !strings.Contains(waiting, "quota of crawling") {
		t.Errorf("after %d requests nine seconds apart, the status says %q", len(in.asked), waiting)
	}
}
