package crawl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// datedChannel lists so many pages under one LASTMOD, and has made its first copy.
func datedChannel(t *testing.T, count int, date, schedule string) *sim.Host {
	var items strings.Builder
	for i := range count {
		fmt.Fprintf(&items, `<ITEM HREF="%d" LASTMOD="%s"/>`, i, date)
	}
	h := channelOf(t, schedule+items.String())
	for i := range count {
		h.Web.Pages[fmt.Sprint(home, i)] = numberPage(i)
	}
	h.Finish()
	h.Web.TakeRequests()
	return h
}

func expectText(h *sim.Host, url, text string) {
	h.Helper()
	if _, _, body := served(h, url); !strings.Contains(string(body), text) {
		h.Errorf("%s is %q, and should say %q", url, body, text)
	}
}

func TestADateSparesNothingUntilItsDayIsOver(t *testing.T) {
	h := datedChannel(t, 1, sim.Epoch.Format(time.DateOnly), "")
	h.Web.Pages[home+"0"] = sim.Text("edited the same day")
	h.Refresh(false)
	expectText(h, home+"0", "edited")
	h.NextUpdate()
	h.Web.TakeRequests()
	if h.Refresh(false); pathsAsked(h) != "" || len(h.Crawler().Status().Notices) > 0 {
		t.Errorf("once confirmed after that day, the page was still asked for: %q", h.Crawler().Status().Notices)
	}
}

func TestSparedPagesAreAskedForInTurn(t *testing.T) {
	for interval, period := range map[string]time.Duration{`HOUR="2"`: 7 * day, `DAY="1"`: 7 * day, `DAY="7"`: 49 * day} {
		h := datedChannel(t, 70, "2026-06-01T10:15", `<SCHEDULE><INTERVALTIME `+interval+`/></SCHEDULE>`)
		for range 3 {
			h.Pass(period)
			requests := h.Web.TakeRequests()
			for i := range 70 {
				if asked := len(timesOf(requests, fmt.Sprint(home, i))); asked < 1 || asked > 2 {
					t.Fatalf("%s: page %d was asked for %d times in %v", interval, i, asked, period)
				}
			}
		}
	}
}

func TestAWrongDateEndsTheTrustForThirtyDays(t *testing.T) {
	h := unsteady(datedChannel(t, 30, "2026-06-01T10:15", ""), 1)
	for i := range 30 {
		h.Web.Pages[fmt.Sprint(home, i)] = sim.Text(fmt.Sprint("corrected page ", i))
	}
	h.NextUpdate()
	expectNotice(h, "changed while its date did not")
	for i := range 30 {
		expectText(h, fmt.Sprint(home, i), "corrected")
	}
	for _, want := range []struct {
		after time.Duration
		asked int
	}{{28 * day, 30}, {4 * day, 0}} {
		h.Pass(want.after)
		h.Web.TakeRequests()
		if h.Refresh(false); len(strings.Fields(pathsAsked(h))) != want.asked {
			t.Errorf("want %d requests at %v", want.asked, h.Now)
		}
	}
}

func rssOf(posts ...string) sim.Page {
	var items strings.Builder
	for _, post := range posts {
		name, text, _ := strings.Cut(post, ": ")
		fmt.Fprintf(&items, `<item><title>%s</title><link>%s%[1]s</link><description>%[3]s</description>`+
			`<pubDate>Fri, 01 Jan 2027 09:00:00 GMT</pubDate></item>`, name, home, text)
	}
	return xmlPage(`<rss version="2.0"><channel><title>Harbour</title>` + items.String() + `</channel></rss>`)
}

func feedOf(t *testing.T, posts ...string) *sim.Host {
	world := sim.NewWorld(t)
	publishHarbour(world.Web, home, topics)
	world.Web.Pages[home+"feed.xml"] = rssOf(posts...)
	h := unsteady(subscribe(world, kinds["feed"]), 1)
	h.Finish()
	h.Web.TakeRequests()
	return h
}

func TestACorrectionUnderTheSamePubDate(t *testing.T) {
	h := feedOf(t, "tides: Saturday")
	h.Web.Pages[home+"feed.xml"], h.Web.Pages[home+"tides"] = rssOf("tides: Sunday"), sim.Text("Sunday")
	h.Refresh(false)
	expectText(h, home+"tides", "Sunday")
}

func TestAPostIsAskedForAtDoublingIntervals(t *testing.T) {
	h := feedOf(t, "tides")
	h.Pass(70 * day)
	var days []int
	for _, at := range timesOf(h.Web.TakeRequests(), home+"tides") {
		days = append(days, int(at.Sub(sim.Epoch).Round(day)/day))
	}
	// Each waits for the next daily update.
	if diff := cmp.Diff([]int{1, 2, 5, 11, 22, 45}, days); diff != "" {
		t.Error(diff)
	}
}

func TestADepartedPostIsFrozenWithItsParts(t *testing.T) {
	h := feedOf(t, "tides", "ferries")
	h.Web.Pages[home+"feed.xml"] = rssOf("weather")
	for _, path := range []string{"tides", "tides.gif", "s.css"} {
		delete(h.Web.Pages, home+path)
	}
	for _, force := range []bool{false, true} {
		manifest := h.Refresh(force)
		if asked := pathsAsked(h); asked != "/s.css /weather /weather.gif" || len(manifest.Removed) > 0 || len(manifest.Entries) != 7 || !manifest.Complete {
			t.Fatalf("asked for %s, and got %+v", asked, manifest)
		}
	}
	for rule, shown := range map[string]bool{"/ferries": false, "/other": true} {
		h.Web.Pages[home+"robots.txt"] = sim.Text("User-agent: *\nDisallow: " + rule)
		h.Refresh(false)
		if expectText(h, home+"ferries", "sailor"); visitorsGet(h, home+"ferries") != shown {
			t.Errorf("with Disallow: %s, visitors get the post: %v", rule, !shown)
		}
	}
}

func TestALongFeedThatIsEmptyOnceLosesNothing(t *testing.T) {
	h := harbour(t, "feed", manyTopics(300))
	entries := len(h.Served().Entries)
	have(h, onlyAt([]string{"feed.xml"}, badDays["an empty listing"]))
	if got := len(h.Refresh(false).Entries); got != entries {
		t.Errorf("%d of %d entries are left", got, entries)
	}
}

func TestFreshPartsNeedNoRequest(t *testing.T) {
	h := channelOf(t, `<ITEM HREF="p"/>`)
	h.Web.Pages[home+"p"] = sim.Page{Header: "cache-control: max-age=9999999\n", Body: []byte(`<img src=far.gif><img src=aged.gif><img src=never.gif>`)}
	for path, header := range map[string]string{"far": "public, max-age=31536000", "aged": "max-age=7200\nage: 3700", "never": "no-cache, max-age=9999999"} {
		h.Web.Pages[home+path+".gif"] = sim.Page{Header: "cache-control: " + snapshot.Header(header) + "\n", Body: []byte(path)}
	}
	h.Finish()
	for _, step := range []struct {
		after time.Duration
		force bool
		want  string
	}{
		{0, false, "/never.gif /p"}, {time.Hour, false, "/aged.gif /never.gif /p"},
		{0, true, "/aged.gif /far.gif /never.gif /p"}, {7 * day, false, "/aged.gif /far.gif /never.gif /p"},
	} {
		h.Now = h.Now.Add(step.after)
		h.Web.TakeRequests()
		if h.Refresh(step.force); pathsAsked(h) != step.want {
			t.Errorf("%+v", step)
		}
	}
}

func TestOnePageInItsTurnShowsABadDayOfAll(t *testing.T) {
	for _, name := range []string{"404", "parked", "a login"} {
		h := harbour(t, "cdf", topics)
		h.Web.Pages[channelURL] = sim.Text(strings.ReplaceAll(string(h.Web.Pages[channelURL].Body), "<ITEM", `<ITEM LASTMOD="2026-01-01"`))
		before := pagesOf(h.Refresh(false))
		h.Fails = nil
		h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
			page, bad := badDays[name](fetch.URL, h.Now)
			return page, bad && fetch.URL != home
		}
		h.Pass(9 * day)
		if diff := cmp.Diff(before, pagesOf(h.Served())); diff != "" || h.Crawler().Status().Held == nil {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
