package crawl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/google/go-cmp/cmp"
)

const day = 24 * time.Hour

// channelOf subscribes to a channel with that content, in a new world. If that lists no page, it gets one.
func channelOf(t *testing.T, content string) *sim.Host {
	world := sim.NewWorld(t)
	if !strings.Contains(content, "<ITEM") {
		content += `<ITEM HREF="only"/>`
		world.Web.Pages["http://a.test/only"] = sim.Text("only")
	}
	world.Web.Pages[channelURL] = sim.Text("<CHANNEL>" + content + "</CHANNEL>")
	return world.Subscribe(channelURL)
}

// channelOfPages lists the pages /0, /1 and so on, and puts them on the web.
func channelOfPages(t *testing.T, count int, page func(i int) sim.Page) *sim.Host {
	var items strings.Builder
	for i := range count {
		fmt.Fprintf(&items, `<ITEM HREF="%d" LEVEL="1"/>`, i)
	}
	h := channelOf(t, items.String())
	for i := range count {
		h.Web.Pages[fmt.Sprint("http://a.test/", i)] = page(i)
	}
	return h
}

func numberPage(i int) sim.Page { return sim.Text(fmt.Sprint("page ", i)) }

func timesOf(requests []sim.Request, url string) (times []time.Time) {
	for _, request := range requests {
		if request.URL == url {
			times = append(times, request.At)
		}
	}
	return times
}

// updatesIn returns when each update began while so much time passed, after the first crawl.
func updatesIn(h *sim.Host, d time.Duration) []time.Time {
	h.Finish()
	h.Web.TakeRequests()
	h.Pass(d)
	return timesOf(h.Web.TakeRequests(), channelURL)
}

func formatted(times []time.Time, zone *time.Location, layout string) (texts []string) {
	for _, t := range times {
		texts = append(texts, t.In(zone).Format(layout))
	}
	return texts
}

const threeADay = `<SCHEDULE><INTERVALTIME HOUR="8"/><EARLIESTTIME HOUR="2"/><LATESTTIME HOUR="6"/></SCHEDULE>`

func TestOneUpdateAtARandomMomentOfEachWindow(t *testing.T) {
	offsets := map[time.Duration]bool{}
	for seed := range uint64(3) {
		h := unsteady(channelOf(t, threeADay), seed)
		h.Config.Seed = seed
		updates := updatesIn(h, 10*day)
		if len(updates) != 30 {
			t.Fatalf("%d updates in 30 windows", len(updates))
		}
		for i, at := range updates {
			offset := at.Sub(sim.Epoch.Truncate(day).Add(time.Duration(i) * 8 * time.Hour))
			if offset < 2*time.Hour || offset > 6*time.Hour {
				t.Errorf("update %d at %v is outside its window", i, at)
			}
			offsets[offset] = true
		}
	}
	if len(offsets) < 80 {
		t.Errorf("90 updates had only %d different offsets into their windows", len(offsets))
	}
}

func TestMissedWindowsAreCaughtUpOnce(t *testing.T) {
	h := channelOf(t, threeADay)
	h.Finish()
	// The host is off for three days, and comes back just as a window opens.
	back := sim.Epoch.Truncate(day).Add(3*day + 2*time.Hour + time.Second)
	h.Now = back
	if updates := updatesIn(h, 7*time.Hour); len(updates) != 1 || !updates[0].Equal(back) {
		t.Fatalf("updates at %v, want one at %v", updates, back)
	}
}

func TestStartAndStopDatesHold(t *testing.T) {
	h := channelOf(t, `<SCHEDULE STARTDATE="2027-01-10" STOPDATE="2027-01-12" TIMEZONE="-0500">
		<INTERVALTIME DAY="1"/><EARLIESTTIME HOUR="2"/></SCHEDULE>`)
	got := formatted(updatesIn(h, 30*day), time.UTC, "Jan 2 15:04")
	if diff := cmp.Diff([]string{"Jan 10 07:00", "Jan 11 07:00", "Jan 12 07:00"}, got); diff != "" {
		t.Error(diff)
	}
	if wake := h.Crawler().Wake(); !wake.IsZero() {
		t.Errorf("a channel whose schedule has run out wakes at %v", wake)
	}
}

func TestUpdatesKeepTheMinimumInterval(t *testing.T) {
	updates := updatesIn(channelOf(t, `<SCHEDULE><INTERVALTIME MIN="1"/></SCHEDULE>`), time.Hour)
	if diff := cmp.Diff([]string{"00:45", "01:00", "01:15", "01:30"}, formatted(updates, time.UTC, "15:04")); diff != "" {
		t.Error(diff)
	}
}

func TestAnUpdateThatOutlastsItsIntervalStillGivesItsManifest(t *testing.T) {
	h := channelOf(t, `<SCHEDULE><INTERVALTIME MIN="15"/></SCHEDULE><ITEM HREF="p"/>`)
	h.Web.Pages["http://a.test/p"] = sim.Text("p")
	h.Finish()
	h.Web.Pages["http://a.test/p"] = sim.Page{Body: []byte("p"), Latency: time.Hour}
	if h.Refresh(false) == nil || len(timesOf(h.Web.Requests, channelURL)) != 2 {
		t.Fatal("the next update began before the host could see this one end")
	}
}

func TestDaylightSaving(t *testing.T) {
	newYork, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name, attributes, hour string
		from                   time.Time
		layout                 string
		want                   []string
	}{
		{"a skipped window", "", "2", time.Date(2027, 3, 12, 12, 0, 0, 0, newYork), "2 15h MST", []string{"13 02h EST", "14 03h EDT", "15 02h EDT"}},
		{"a repeated window", "", "1", time.Date(2027, 11, 5, 12, 0, 0, 0, newYork), "2 15h MST", []string{"6 01h EDT", "7 01h EDT", "8 01h EST"}},
		{"a fixed zone", `TIMEZONE="-0500"`, "4", time.Date(2027, 3, 12, 12, 0, 0, 0, newYork), "2 15h MST", []string{"13 04h EST", "14 05h EDT", "15 05h EDT"}},
	} {
		h := channelOf(t, fmt.Sprintf(`<SCHEDULE %s><INTERVALTIME DAY="1"/>
			<EARLIESTTIME HOUR="%s" MIN="15"/><LATESTTIME HOUR="%[2]s" MIN="45"/></SCHEDULE>`, test.attributes, test.hour))
		h.Now, h.Config.Zone = test.from, newYork
		if diff := cmp.Diff(test.want, formatted(updatesIn(h, 3*day), newYork, test.layout)); diff != "" {
			t.Errorf("%s: %s", test.name, diff)
		}
	}
}

func TestFailedPageIsRetriedOnlySoOften(t *testing.T) {
	h := channelOf(t, `<SCHEDULE><INTERVALTIME DAY="7"/></SCHEDULE><ITEM HREF="p"/><ITEM HREF="q"/>`)
	h.Web.Pages["http://a.test/p"], h.Web.Pages["http://a.test/q"] = sim.Page{Status: 500}, sim.Text("q")
	got := formatted(updatesIn(h, 7*day), time.UTC, "Mon 15:04")
	if diff := cmp.Diff([]string{"Mon 00:45", "Mon 01:15", "Mon 02:15", "Mon 04:15", "Mon 08:15", "Mon 00:00"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestCrawlDelay(t *testing.T) {
	for _, h := range []*sim.Host{channelOfPages(t, 5, numberPage), unsteady(channelOfPages(t, 5, numberPage), 1)} {
		h.Web.Pages["http://a.test/robots.txt"] = sim.Text("User-agent: *\nCrawl-delay: 20")
		h.Web.Pages["http://a.test/0"] = sim.Text(`<img src="http://b.test/i.gif">`)
		h.Until(func(c *crawl.Crawler) bool { return c.Status().Progress.Done > 0 && c.Status().Waiting != "" })
		if got := len(h.Finish().Entries); got != 5 {
			t.Fatalf("%d entries, want 5", got)
		}
		all := h.Web.TakeRequests()
		own := slices.DeleteFunc(slices.Clone(all[1:]), func(r sim.Request) bool { return strings.Contains(r.URL, "b.test") })
		for i := 1; i < len(own); i++ {
			if gap := own[i].At.Sub(own[i-1].At); gap < 20*time.Second || gap > 21*time.Second {
				t.Errorf("%s came %v after %s", own[i].URL, gap, own[i-1].URL)
			}
		}
		if other := timesOf(all, "http://b.test/i.gif")[0]; !other.Before(own[2].At) {
			t.Error("one site's delay held up another")
		}
	}
}

func TestShortRetryAfterIsWaitedOut(t *testing.T) {
	h := channelOfPages(t, 20, numberPage)
	var refused time.Time
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
		first := refused.IsZero() && fetch.URL == "http://a.test/3"
		if first {
			refused = h.Now.Add(20 * time.Millisecond)
		}
		return sim.Page{Status: 429, Header: "retry-after: 5\n"}, first
	}
	if manifest := h.Finish(); !manifest.Complete || len(manifest.Entries) != 20 {
		t.Fatalf("complete: %v, with %d entries", manifest.Complete, len(manifest.Entries))
	}
	for _, request := range h.Web.Requests {
		if since := request.At.Sub(refused); since > 0 && since < 5*time.Second {
			t.Errorf("%s was asked for %v after the 429", request.URL, since)
		}
	}
}

func TestSlowAnswerLeavesNoSlotIdle(t *testing.T) {
	h := channelOfPages(t, 2, func(int) sim.Page { return sim.Page{Body: []byte("slow"), Latency: 10 * time.Second} })
	var links strings.Builder
	for i := range 20 {
		fmt.Fprintf(&links, `<a href="p%d">more</a>`, i)
		h.Web.Pages[fmt.Sprint("http://a.test/p", i)] = sim.Text(fmt.Sprintf(`<img src="%d.gif">`, i))
		h.Web.Pages[fmt.Sprintf("http://a.test/%d.gif", i)] = numberPage(i)
	}
	h.Web.Pages["http://a.test/1"] = sim.Text(links.String())
	if got := len(h.Finish().Entries); got != 42 || len(h.Web.Requests) != 44 {
		t.Fatalf("%d entries from %d requests", got, len(h.Web.Requests))
	}
	if last := h.Web.Requests[43].At.Sub(sim.Epoch); last > time.Second {
		t.Errorf("the last request went out after %v, behind the slow one", last)
	}
}

func TestAnotherZoneMovesTheNextUpdate(t *testing.T) {
	h := channelOf(t, `<SCHEDULE><INTERVALTIME DAY="1"/><EARLIESTTIME HOUR="12"/></SCHEDULE>`)
	h.Finish()
	h.Config.Zone = time.FixedZone("five ahead", 5*60*60)
	h.Do(func(c *crawl.Crawler) error { return c.Adjust(h.Config) })
	h.Finish()
	if next := h.Crawler().Status().NextUpdate.In(h.Config.Zone); next.Hour() != 12 {
		t.Errorf("the next update is at %v", next)
	}
}

func TestAnotherUserIsNotShownTheLastOnesPages(t *testing.T) {
	const url = "https://a.test/c.cdf"
	h := sim.NewWorld(t).Subscribe(url)
	h.Web.Pages[url] = sim.Text(`<CHANNEL><ITEM HREF="mine" LASTMOD="2027-01-01"/></CHANNEL>`)
	for _, name := range []string{"ann", "bob"} {
		h.Web.Pages["https://a.test/mine"] = sim.Text(name)
		// The command line opens its journal anew with each run's name.
		h.Config.Subscription.Username = name
		h.Evict()
		h.Refresh(false)
		if _, _, body := served(h, "https://a.test/mine"); string(body) != name {
			t.Errorf("%s is shown the page of %s", name, body)
		}
	}
}

func TestOnRequestOnlySaysWhenAnUpdateIsDue(t *testing.T) {
	h := channelOf(t, "")
	h.Config.OnRequest = true
	if updates := updatesIn(h, time.Hour); len(updates) > 0 || h.Crawler().Due(h.Now) {
		t.Fatalf("updates at %v, and due: %v", updates, h.Crawler().Due(h.Now))
	}
	h.Now = h.Now.Add(2 * day)
	if h.Slice(); len(h.Web.Requests) > 0 || !h.Crawler().Due(h.Now) || !h.Crawler().Wake().IsZero() {
		t.Errorf("%d requests, and %+v", len(h.Web.Requests), h.Crawler().Status())
	}
}
