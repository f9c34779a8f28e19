package crawl_test

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
)

// released opens a journal and a store in the first format, as the first release left them after
// copying the harbour. The CDF's is in mid-update, and the first post has left the feed.
func released(t *testing.T, kind string) *sim.Host {
	var stored struct{ Journal, Store map[string][]byte }
	data, err := os.ReadFile("testdata/version1/" + kind + ".json")
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		t.Fatal(err)
	}
	world := sim.NewWorld(t)
	for key, value := range stored.Store {
		if err := world.KV.Put(key, value); err != nil {
			t.Fatal(err)
		}
	}
	world.Now = world.Now.Add(2 * time.Hour)
	publishHarbour(world.Web, home, topics)
	if kind == "feed" {
		publishHarbour(world.Web, home, topics[1:])
	}
	h := unsteady(subscribe(world, crawl.Subscription{URL: kinds[kind].URL}), 1)
	h.Journal, h.Config.Asker = stored.Journal, source.Owner
	return h
}

func TestAReleasedJournalOpensAndUpdates(t *testing.T) {
	for _, kind := range []string{"cdf", "feed", "links"} {
		t.Run(kind, func(t *testing.T) {
			h := released(t, kind)
			before := pagesOf(h.Served())
			if len(before) != 5 || h.Crawler().Due(h.Now) != (kind == "cdf") {
				t.Fatalf("%d pages, and %+v", len(before), h.Crawler().Status())
			}
			h.Web.Pages[home+"weather"] = inTemplate("Weather", `<p>Gales. <a href=deeper>More</a>`)
			h.Web.Pages[home+"deeper"] = article("depths")
			after := pagesOf(h.Refresh(false))
			expectReady(h)
			expectText(h, home+"weather", "Gales")
			if before[home+"weather"] = after[home+"weather"]; !cmp.Equal(before, after) {
				t.Errorf("the copy has changed its meaning: %s", cmp.Diff(before, after))
			}
			for _, request := range h.Web.TakeRequests() {
				if request.URL == home+"ferries" && request.Status != 304 || request.URL == kinds[kind].URL && request.Header.Get("accept") != "*/*" {
					t.Errorf("%+v", request)
				}
			}
		})
		t.Run(kind+" on a bad day", func(t *testing.T) {
			h := released(t, kind)
			before := pagesOf(h.Served())
			have(h, badDays["a challenge"])
			h.Refresh(false)
			if diff := cmp.Diff(before, pagesOf(h.Served())); diff != "" || h.Crawler().Status().LastError == "" {
				t.Error(diff, h.Crawler().Status())
			}
		})
	}
}
