package crawl_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// badDay is how a site is wrong without an error. Unless it says false, its page replaces the real one.
type badDay func(url string, now time.Time) (sim.Page, bool)

func isListing(url string) bool {
	return strings.HasSuffix(url, ".cdf") || strings.HasSuffix(url, ".xml") || strings.HasSuffix(url, ".txt")
}

func everyPage(page func(url string, now time.Time) sim.Page) badDay {
	return func(url string, now time.Time) (sim.Page, bool) { return page(url, now), !isListing(url) }
}

var badDays = map[string]badDay{
	"parked": everyPage(func(string, time.Time) sim.Page {
		return sim.Text(`<title>For sale</title><h1>This domain is for sale</h1><a href=/buy>Buy</a>`)
	}),
	"a login": everyPage(func(from string, _ time.Time) sim.Page {
		if _, back, isLogin := strings.Cut(from, "/login?next="); isLogin {
			back, _ = url.QueryUnescape(back)
			return sim.Text(`<title>Anmelden</title><p>Bitte anmelden, um ` + back + ` zu sehen.<form><input name=user></form>`)
		}
		return redirectTo("/login?next="+url.QueryEscape(from), "")
	}),
	"a login elsewhere": func(from string, _ time.Time) (sim.Page, bool) {
		if strings.HasPrefix(from, "http://sso.test/") {
			return sim.Text(`<h1>Sign in</h1>`), !isListing(from)
		}
		return redirectTo("http://sso.test/in?to="+url.QueryEscape(from), ""), !isListing(from)
	},
	"a challenge": everyPage(func(url string, now time.Time) sim.Page {
		return sim.Text(fmt.Sprintf(`<title>Un instant</title><p>Vérification pour %s<p>Ray %x, %s`, url, now.UnixNano(), now.Format(time.TimeOnly)))
	}),
	"a challenge by its headers": everyPage(func(url string, _ time.Time) sim.Page {
		return sim.Page{Header: "cf-mitigated: challenge\n", Body: []byte("<p>Solve " + strings.ToUpper(url))}
	}),
	"an error in the template": everyPage(func(string, time.Time) sim.Page { return inTemplate("Error", "<p>The database is away.") }),
	"an error under each page's own heading": func(url string, _ time.Time) (sim.Page, bool) {
		topic := strings.TrimPrefix(url, home)
		return inTemplate(topic, "<h1>About "+topic+"</h1><p>The database is away, and we are looking for it."), isTopic(url)
	},
	"nothing": everyPage(func(string, time.Time) sim.Page { return sim.Text("") }),
	"404":     func(url string, _ time.Time) (sim.Page, bool) { return sim.Page{Status: 404}, isTopic(url) },
	"robots.txt": func(url string, _ time.Time) (sim.Page, bool) {
		return sim.Text("User-agent: *\nDisallow: /"), url == home+"robots.txt"
	},
	"an empty listing": func(url string, _ time.Time) (sim.Page, bool) {
		page, found := map[string]sim.Page{
			channelURL:        sim.Text(`<CHANNEL></CHANNEL>`),
			home + "feed.xml": xmlPage(`<rss version="2.0"><channel><title>Harbour</title><link>` + home + `</link></channel></rss>`),
			home + "map.xml":  xmlPage(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"></urlset>`),
			home:              sim.Text(`<title>Back soon</title><p>We are working on it. <a href=/status>Status</a>`),
			home + "status":   sim.Text(`<p>Still working`),
		}[url]
		return page, found
	},
}

func have(h *sim.Host, day badDay) {
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) { return day(fetch.URL, h.Now) }
}

func TestABadDayLosesNoPage(t *testing.T) {
	for kind := range kinds {
		for name, bad := range badDays {
			t.Run(kind+"/"+name, func(t *testing.T) {
				h := harbour(t, kind, topics)
				before := pagesOf(h.Served())
				have(h, bad)
				h.Refresh(false)
				status, during := h.Crawler().Status(), pagesOf(h.Served())
				if kind == "feed" && name == "an empty listing" {
					// Its posts stay anyway, so the update is ordinary.
					during[home] = before[home]
				} else if status.State != api.Failed || status.LastError == "" {
					t.Errorf("%+v", status)
				}
				if diff := cmp.Diff(before, during); diff != "" {
					t.Fatal(diff)
				}
				t.Log(status.LastError)
				takenDown := name == "404" || name == "robots.txt"
				if visitorsGet(h, home+"tides") == takenDown {
					t.Errorf("visitors get the page: %v", takenDown)
				}

				h.Pass(time.Hour)
				h.Web.Intercept = nil
				h.Pass(25 * time.Hour)
				expectReady(h)
				if diff := cmp.Diff(before, pagesOf(h.Served())); diff != "" || !visitorsGet(h, home+"tides") {
					t.Errorf("after the site has recovered: %s", diff)
				}
			})
		}
	}
}

func moveTo(web *sim.Web, root string, move func(to string) sim.Page) {
	for _, path := range append([]string{""}, topics...) {
		web.Pages[home+path] = move(root + path)
	}
	publishHarbour(web, root, topics)
}

func TestOrdinaryChangesArePublishedAtOnce(t *testing.T) {
	permanently := func(to string) sim.Page {
		return sim.Page{Status: 301, Header: snapshot.Header("").With("location", to)}
	}
	for name, test := range map[string]struct {
		change func(*sim.Web)
		want   string
	}{
		"a redesign": {func(web *sim.Web) {
			for url, page := range web.Pages {
				page.Body = []byte(strings.NewReplacer("div>", "section>", "great storm", "flood", "h1>", "h2>").Replace(string(page.Body)))
				web.Pages[url] = page
			}
		}, home + "tides"},
		"every page is rewritten": {func(web *sim.Web) {
			for i, topic := range topics {
				web.Pages[home+topic] = inTemplate("News", fmt.Sprint("<p>Story ", i))
			}
		}, home + "tides"},
		"all items are replaced": {func(web *sim.Web) {
			clear(web.Pages)
			publishHarbour(web, home, []string{"fish", "gulls", "ropes"})
		}, home + "gulls"},
		"a move to www":   {func(web *sim.Web) { moveTo(web, "http://www.a.test/", permanently) }, "http://www.a.test/tides"},
		"a move to https": {func(web *sim.Web) { moveTo(web, "https://a.test/", permanently) }, "https://a.test/tides"},
		"two pages go": {func(web *sim.Web) {
			delete(web.Pages, home+"weather")
			delete(web.Pages, home+"ferries")
		}, home + "tides"},
	} {
		for kind := range kinds {
			t.Run(kind+"/"+name, func(t *testing.T) {
				h := harbour(t, kind, topics)
				before := h.Served().Snapshot
				test.change(h.Web)
				h.Refresh(false)
				expectReady(h)
				if after := h.Served(); after.Snapshot == before || pagesOf(after)[test.want] == "" {
					t.Errorf("the copy has %s", pathsOf(after))
				}
				if name == "two pages go" {
					expectNotice(h, "because the site answers 404 or 410 for them")
					if visitorsGet(h, home+"weather") {
						t.Error("visitors still get a page that was taken down")
					}
				}
			})
		}
	}
}

func manyTopics(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("berth", i))
	}
	return names
}

func TestAHeldUpdateIsAcceptedByTheOwnerOrByTime(t *testing.T) {
	gone := func(left int) badDay {
		return func(url string, _ time.Time) (sim.Page, bool) {
			return sim.Page{Status: 410}, slices.Contains(manyTopics(12)[left:], strings.TrimPrefix(url, home))
		}
	}
	for name, test := range map[string]struct {
		bad     badDay
		unasked bool
		left    int
	}{
		"most pages go":       {gone(3), true, 4},
		"all but two go":      {gone(1), false, 2},
		"they are in doubt":   {badDays["parked"], false, 13},
		"they become nothing": {badDays["nothing"], false, 13},
	} {
		t.Run(name, func(t *testing.T) {
			h := harbour(t, "cdf", manyTopics(12))
			before := h.Served().Snapshot
			h.Fails, h.Room = nil, crawl.Unlimited
			have(h, test.bad)
			h.Refresh(false)
			h.Pass(6 * day)
			held := h.Crawler().Status().Held
			if held == nil || held.Pages != 13 || held.AcceptAt.IsZero() == test.unasked || len(pagesOf(h.Served())) != 13 {
				t.Fatalf("after six days: %+v", held)
			}
			if h.Pass(2 * day); (h.Crawler().Status().Held == nil) != test.unasked {
				t.Fatalf("after eight days: %+v", h.Crawler().Status())
			}
			if !test.unasked {
				h.Do((*crawl.Crawler).Accept)
				h.Finish()
			}
			h.Pass(2 * day)
			if expectReady(h); len(pagesOf(h.Served())) != test.left {
				t.Errorf("the copy has %s", pathsOf(h.Served()))
			}
			if first := h.Crawler().History().Snapshots[0]; !strings.HasPrefix(first.ID, before) || !first.Pinned {
				t.Errorf("the snapshot before is not pinned: %+v", first)
			}
		})
	}
}

func TestPagesThatAreDeletedWithTheirLinksAreTakenDownWhileHeld(t *testing.T) {
	h := harbour(t, "site", topics)
	clear(h.Web.Pages)
	publishHarbour(h.Web, home, topics[:1])
	h.Refresh(false)
	if held := h.Crawler().Status().Held; held == nil || !strings.Contains(held.Reason, "3 of its 5 pages, because the site answers 404") {
		t.Fatalf("%+v", held)
	}
	h.Web.Pages[home+"ferries"] = article("ferries")
	h.Pass(time.Hour)
	if visitorsGet(h, home+"weather") || !visitorsGet(h, home+"tides") || !visitorsGet(h, home+"ferries") {
		t.Error("visitors should get the pages that answer, and no others")
	}
}

func TestNarrowingTheOptionsIsNotHeld(t *testing.T) {
	for name, narrow := range map[string]func(*crawl.Overrides){
		"level":   func(o *crawl.Overrides) { o.Level = new(0) },
		"exclude": func(o *crawl.Overrides) { o.Exclude = []string{"/berth*"} },
		"size":    func(o *crawl.Overrides) { o.MaxBytes = 1500 },
	} {
		h := harbour(t, "site", manyTopics(12))
		narrow(&h.Config.Subscription.Overrides)
		h.Evict()
		if manifest := h.Finish(); manifest == nil || len(pagesOf(manifest)) > 2 {
			t.Errorf("%s: %+v", name, h.Crawler().Status())
		}
	}
}

func TestDamagedRecordsDoNotLetABadDayThrough(t *testing.T) {
	h := harbour(t, "cdf", topics)
	for key := range h.Journal {
		if key != "state" {
			delete(h.Journal, key)
		}
	}
	have(h, badDays["parked"])
	if h.Refresh(false); h.Crawler().Status().Held == nil {
		t.Errorf("%+v", h.Crawler().Status())
	}
}
