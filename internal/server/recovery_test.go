package server

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/driver"
)

func (in *testInstance) startCrawl(url string) (status api.Status) {
	in.t.Helper()
	in.owner("POST /api/channels", toJSON(api.Subscribe{URL: url})).want(http.StatusCreated).into(&status)
	return status
}

func TestAnUpdateWhoseAlarmWasDroppedGoesOnInSmallerSlices(t *testing.T) {
	in := newInstance(t, nil)
	url := in.addBusyChannel("busy", 100)
	id := in.startCrawl(url).ID
	in.DropAlarm(channels.Partition(id))
	in.Restart()
	var notices []string
	page := in.handlers["https://busy.test/99.html"]
	in.handlers["https://busy.test/99.html"] = func(w http.ResponseWriter, r *http.Request) {
		notices = in.list().Channels[0].Notices
		page(w, r)
	}
	in.Advance(35 * time.Minute)
	if status := in.status(id); status.State != api.Ready || status.Entries != 100 || len(status.Notices) > 0 {
		t.Errorf("the status is %+v", status)
	}
	if in.MostFetches != 24 || !strings.Contains(strings.Join(notices, ""), "smaller steps") {
		t.Errorf("the longest slice made %d fetches, and the list said %q", in.MostFetches, notices)
	}
}

func TestAScheduleOutlastsADroppedAlarm(t *testing.T) {
	in := newInstance(t, nil)
	first := in.subscribe(api.Subscribe{URL: testChannel})
	in.DropAlarm(channels.Partition(first.ID))
	in.files["https://a.test/one.html"] = "<title>One</title>Changed"
	in.Advance(49 * time.Hour)
	if status := in.status(first.ID); status.Snapshot == first.Snapshot {
		t.Errorf("two days later the status is %+v", status)
	}
}

func TestASliceThatWasKilledIsFollowedBySmallerOnes(t *testing.T) {
	in := newInstance(t, nil)
	id := in.startCrawl(in.addBusyChannel("busy", 100)).ID
	in.Interrupt(channels.Partition(id))
	if in.Advance(time.Minute); in.MostFetches != 24 || in.status(id).State != api.Ready {
		t.Errorf("the longest slice made %d fetches, and the status is %+v", in.MostFetches, in.status(id))
	}
	if in.Advance(time.Hour); in.MostFetches != 48 {
		t.Errorf("the next update's longest slice made %d fetches", in.MostFetches)
	}
}

func TestAConnectionClosedUnderARequestIsTriedAgainAtOnce(t *testing.T) {
	for _, room := range []string{"48", "3"} {
		in := newInstance(t, map[string]string{"SLICE_REQUESTS": room})
		closed := 0
		in.handlers["https://a.test/one.html"] = func(w http.ResponseWriter, _ *http.Request) {
			if closed++; closed <= 2 {
				panic(driver.ErrClosed)
			}
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write([]byte("<p>One"))
		}
		if manifest := in.subscribe(api.Subscribe{URL: testChannel}); !manifest.Complete || len(manifest.Entries) != 3 {
			t.Errorf("with %s requests a slice, the manifest is %+v", room, manifest)
		}
	}
}

func TestABrowserGetsAnErrorAsAPage(t *testing.T) {
	in := newInstance(t, nil)
	in.owner("GET /api/channels/s"+strings.Repeat("a", 24)+"/export/<b>", "", "Accept", "text/html,*/*").
		want(http.StatusNotFound, "<h1", "&lt;b&gt;").header("Content-Type", "text/html; charset=utf-8")
}
