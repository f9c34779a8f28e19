package crawl_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func TestASiteThatHangsIsLeftForLater(t *testing.T) {
	skipIfShort(t)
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

func TestAThrottledSiteIsWholeInTheEnd(t *testing.T) {
	skipIfShort(t)
	for _, restarts := range []bool{false, true} {
		h := siteAt(t, "p0.html", nil)
		if restarts {
			unsteady(h, 1).Room.Fetches = 15
		}
		h.Config.Subscription.Exclude = []string{"*.gif"}
		endless(h, 500)
		const allowed = 60
		answer := h.Web.Intercept
		h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
			if len(h.Web.Requests) >= allowed {
				return sim.Page{Status: 429}, true
			}
			return answer(fetch)
		}
		for _, round := range []string{"the first copy", "its update"} {
			runs := 1
			for ; !h.Refresh(false).Complete; runs++ {
				if refused := len(h.Web.TakeRequests()) - allowed; refused >= 10 || runs == 11 {
					t.Fatalf("%s: run %d had %d requests refused, and %d pages", round, runs, refused, len(pagesOf(h.Served())))
				}
			}
			if h.Web.TakeRequests(); len(pagesOf(h.Served())) != 500 {
				t.Errorf("%s is complete with %d pages", round, len(pagesOf(h.Served())))
			}
			t.Logf("%s took %d runs", round, runs)
		}
	}
}

func TestA429SlowsTheCrawlToWhatTheSiteAllows(t *testing.T) {
	h := channelOfPages(t, 300, numberPage)
	var second time.Time
	allowed, refused := 0, 0
	interceptPages(h, func(crawl.Fetch) (sim.Page, bool) {
		if now := h.Now.Truncate(time.Second); now != second {
			second, allowed = now, 5
		}
		if allowed--; allowed < 0 {
			refused++
		}
		return sim.Page{Status: 429}, allowed < 0
	})
	if manifest := h.Finish(); !manifest.Complete || refused > 30 || h.Now.Sub(sim.Epoch) > 3*time.Minute {
		t.Errorf("complete: %v, after %v and %d refusals", manifest.Complete, h.Now.Sub(sim.Epoch), refused)
	}
}

func TestPagesThatAreAlwaysRefusedShutOutNoOthers(t *testing.T) {
	h := channelOfPages(t, 20, numberPage)
	for i := 3; i < 7; i++ {
		h.Web.Pages[fmt.Sprint(home, i)] = sim.Page{Status: 429}
	}
	h.Finish()
	h.Web.Pages[home+"19"] = sim.Text("changed")
	if h.Pass(2 * day); len(h.Served().Entries) != 16 {
		t.Errorf("the copy has %s", pathsOf(h.Served()))
	}
	expectText(h, home+"19", "changed")
}

func TestForceOverridesAStoredRetryAfter(t *testing.T) {
	h := channelOfPages(t, 2, numberPage)
	h.Web.Intercept = func(crawl.Fetch) (sim.Page, bool) { return sim.Page{Status: 429, Header: "retry-after: 86400\n"}, true }
	h.Finish()
	h.Web.Intercept = nil
	if h.Refresh(false) != nil || h.Refresh(true) == nil {
		t.Errorf("%+v", h.Crawler().Status())
	}
}

func TestConnectionsFollowHowASiteAnswers(t *testing.T) {
	for name, test := range map[string]struct {
		requests crawl.Requests
		// want is the most requests at once: at the start, while answers are prompt, and once they are slow.
		want [3]int
	}{
		"by default":  {crawl.Requests{}, [3]int{2, 6, 2}},
		"four":        {crawl.Requests{Connections: 4}, [3]int{4, 4, 4}},
		"with a wait": {crawl.Requests{Wait: time.Second}, [3]int{1, 1, 1}},
	} {
		h := channelOfPages(t, 200, numberPage)
		h.Config.Requests, h.Room = test.requests, crawl.Unlimited
		var got [3]int
		h.Web.Latency = func() time.Duration {
			if len(h.Web.Requests) > 100 {
				return 3 * time.Second
			}
			return 50 * time.Millisecond
		}
		h.Watch = func() {
			for stage, from := range [...][2]int{{3, max(5, 2+test.requests.Connections)}, {50, 100}, {150, 200}} {
				if count := len(h.Web.Requests); count >= from[0] && count <= from[1] {
					got[stage] = max(got[stage], h.InFlight()+1)
				}
			}
		}
		if h.Finish(); got != test.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestAConnectionIsUsedAgainWhileItsPageIsPrepared(t *testing.T) {
	for robots, want := range map[string][]int{"": {3, 3, 3, 0}, "User-agent: *\nCrawl-delay: 1": {0, 1, 0, 0}} {
		h := sim.NewWorld(t).Subscribe("https://a.test/c.cdf")
		h.Config.Requests.Connections, h.Config.Limits.InFlight = 3, 6
		h.Config.Subscription.Source = "<CHANNEL>"
		for i := range 40 {
			h.Config.Subscription.Source += fmt.Sprintf(`<ITEM HREF="%d.html"/>`, i)
		}
		h.Config.Subscription.Source += "</CHANNEL>"
		c, now := h.Crawler(), time.Unix(1e9, 0)
		next := func() []crawl.Fetch {
			now = now.Add(time.Minute)
			work, err := c.Next(now, crawl.Unlimited)
			if err != nil {
				t.Fatal(err)
			}
			return work.Fetches
		}
		c.Fetched(now, crawl.Result{ID: next()[0].ID, Status: 200, Body: []byte(robots)})
		var started []int
		for range want {
			fetches := next()
			started = append(started, len(fetches))
			for _, fetch := range fetches {
				c.Received(fetch.ID)
			}
		}
		if !slices.Equal(started, want) {
			t.Errorf("with %q, the rounds started %v fetches, and not %v", robots, started, want)
		}
	}
}
