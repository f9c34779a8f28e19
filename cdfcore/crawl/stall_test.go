package crawl_test

import (
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func TestASiteThatHangsIsLeftForLater(t *testing.T) {
	inBothHosts(t, 500, func(t *testing.T, h *sim.Host) {
		h.Finish()
		hangs := true
		interceptPages(h, func(crawl.Fetch) (sim.Page, bool) {
			return sim.Page{Failure: crawl.Timeout, Latency: 30 * time.Second}, hangs
		})
		for range 3 {
			h.Web.TakeRequests()
			manifest := h.Refresh(false)
			if len(manifest.Entries) != 500 || manifest.Entries[499].State != snapshot.StateStale || len(h.Web.Requests) > 32 {
				t.Fatalf("%d entries after %d requests", len(manifest.Entries), len(h.Web.Requests))
			}
		}
		hangs = false
		if h.NextUpdate(); !h.Served().Complete {
			t.Error("the copy did not recover")
		}
	})
}

func TestPagesThatAlwaysHangShutOutNoOthers(t *testing.T) {
	inBothHosts(t, 100, func(t *testing.T, h *sim.Host) {
		hanging := map[string]bool{}
		interceptPages(h, func(fetch crawl.Fetch) (sim.Page, bool) {
			if len(hanging) < 50 {
				hanging[fetch.URL] = true
			}
			return sim.Page{Failure: crawl.Timeout, Latency: 30 * time.Second}, hanging[fetch.URL]
		})
		h.Finish()
		for range 4 {
			h.NextUpdate()
		}
		if got := h.Served(); len(got.Entries) != 50 || got.SkippedCounts[snapshot.ReasonTimeout] != 50 {
			t.Errorf("%d entries and skips %v", len(got.Entries), got.SkippedCounts)
		}
	})
}
