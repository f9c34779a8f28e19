package crawl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func TestOrderOfAnswersChangesNothing(t *testing.T) {
	for name, limit := range map[string]func(*crawl.Limits){
		"no limit":   func(*crawl.Limits) {},
		"URL limit":  func(l *crawl.Limits) { l.MaxURLs = 70 },
		"size limit": func(l *crawl.Limits) { l.MaxBytes = 40_000 },
	} {
		var want *snapshot.Manifest
		for seed := range uint64(unlessShort(12, 4)) {
			world := sim.NewWorld(t)
			site := sim.NewSite(world.Web, "http://a.test", 5, 60, 3000)
			for range 40 {
				site.Change()
			}
			h := unsteady(world.Subscribe(site.URL()), seed)
			h.Room.Fetches = 1 + int(seed*seed)
			limit(&h.Config.Limits)
			got := h.Finish()
			if want == nil {
				want = got
			}
			if diff := cmp.Diff(want, got, sameCopy); diff != "" || got.Complete != (name == "no limit") {
				t.Fatalf("%s, seed %d, complete %v: %s", name, seed, got.Complete, diff)
			}
			seen := map[string]bool{}
			for _, request := range world.Web.Requests {
				if seen[request.URL] {
					t.Fatalf("%s, seed %d: %s was fetched twice", name, seed, request.URL)
				}
				seen[request.URL] = true
			}
		}
	}
}

func TestSizeLimitStopsTheFetching(t *testing.T) {
	h := channelOfPages(t, 500, pageOfSize(1000))
	h.Config.Subscription.MaxBytes = 10_500
	manifest := h.Finish()
	if len(manifest.Entries) != 10 || manifest.SkippedCounts[snapshot.ReasonSizeLimit] != 490 || len(h.Web.Requests) > 30 {
		t.Errorf("%d entries and skips %v, after %d requests", len(manifest.Entries), manifest.SkippedCounts, len(h.Web.Requests))
	}
}

func linksTo(format string, page, count int) sim.Page {
	var body strings.Builder
	fmt.Fprint(&body, "Page ", page)
	for i := range count {
		fmt.Fprintf(&body, `<a href="`+format+`">x</a>`, page, i)
	}
	return sim.Text(body.String())
}

func TestSkipsPastTheLimitAreCountedAndFailuresComeFirst(t *testing.T) {
	h := channelOfPages(t, 2, func(i int) sim.Page { return linksTo("http://b.test/%d/%d", i, 10) })
	h.Web.Pages["http://a.test/1"] = sim.Page{Status: 404}
	h.Config.Limits.MaxSkips = 3
	manifest := h.Finish()
	wantCounts := map[snapshot.Reason]int{snapshot.ReasonOffSite: 10, snapshot.ReasonNotFound: 1}
	if diff := cmp.Diff(wantCounts, manifest.SkippedCounts); diff != "" || len(manifest.Skipped) != 3 || manifest.Skipped[2].Status != 404 {
		t.Errorf("skipped %+v: %s", manifest.Skipped, diff)
	}
}

func TestLinksPastWhatMemoryAllowsAreStillCounted(t *testing.T) {
	skipIfShort(t)
	h := channelOfPages(t, 18, func(i int) sim.Page { return linksTo("/%d/%d", i, 10_000) })
	h.Config.Subscription.Level = new(0)
	first := h.Finish()
	h.Web.TakeRequests()
	puts := h.Puts
	second := h.Refresh(false)
	if first.SkippedCounts[snapshot.ReasonLevel] != 180_000 || !first.Complete || !cmp.Equal(first.SkippedCounts, second.SkippedCounts) || h.Puts != puts {
		t.Errorf("skips %v, then %v", first.SkippedCounts, second.SkippedCounts)
	}
	if last := h.Web.TakeRequests()[19]; last.Status != 304 {
		t.Errorf("%s was downloaded again", last.URL)
	}
}

func TestLongURLsMeetTheURLLimitSooner(t *testing.T) {
	skipIfShort(t)
	h := channelOfPages(t, 1, func(i int) sim.Page { return linksTo("/%d/%d?"+strings.Repeat("q", 7000), i, 700) })
	counts := h.Finish().SkippedCounts
	if counts[snapshot.ReasonURLLimit] == 0 || counts[snapshot.ReasonURLLimit]+counts[snapshot.ReasonNotFound] != 700 {
		t.Errorf("skips: %v", counts)
	}
}

func TestAChannelOnThousandsOfHosts(t *testing.T) {
	var items strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&items, `<ITEM HREF="http://h%d.test/"/>`, i)
	}
	h := channelOf(t, items.String())
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) { return sim.Text("hello"), fetch.URL != channelURL }
	if manifest := h.Finish(); len(manifest.Entries) != 3000 || manifest.Totals.Requests != 6001 {
		t.Errorf("%+v", manifest.Totals)
	}
}

func TestCheck(t *testing.T) {
	visitor := address.Policy{Restricted: true, Hosts: address.ParseHosts("a.test")}
	for _, test := range []struct {
		sub    crawl.Subscription
		policy address.Policy
		want   string
		is     error
	}{
		{sub: crawl.Subscription{URL: " https://ann:pw@A.test/c.cdf#x "}},
		{sub: crawl.Subscription{URL: "http://ann:pw@localhost:8/c.cdf"}, policy: address.Policy{AllowLocal: true}},
		{sub: crawl.Subscription{URL: "a.test/c.cdf"}, want: "whole http or https URL"},
		{sub: crawl.Subscription{URL: "ftp://ann:pw@a.test/"}, want: "whole http or https URL"},
		{sub: crawl.Subscription{URL: "http://ann:pw@10.0.0.1/"}, want: "private or local", is: crawl.ErrNotAllowed},
		{sub: crawl.Subscription{URL: "http://b.test/"}, policy: visitor, want: "does not carry", is: crawl.ErrNotAllowed},
		{sub: crawl.Subscription{URL: "http://a.test/", Password: "pw"}, want: "only over HTTPS"},
		{sub: crawl.Subscription{URL: "https://ann@a.test/", Public: true}, want: "cannot be public"},
		{sub: crawl.Subscription{URL: "https://a.test/", Username: "a:b"}, want: "colon"},
		{sub: crawl.Subscription{URL: channelURL, Source: strings.Repeat(" ", 8<<20+1)}, want: "8 MiB", is: crawl.ErrTooLarge},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{IntervalMinutes: 14}}, want: "at least 15 minutes"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{IntervalMinutes: 1e300}}, want: "ten years"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{Level: new(101)}}, want: "from 0 to 100"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{As: "blog"}}, want: "site, feed or links"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{Render: "yes"}}, want: "auto, always or never"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{Exclude: []string{"[a"}}}, want: "[a"},
		{sub: crawl.Subscription{URL: channelURL, Overrides: crawl.Overrides{MaxBytes: -1}}, want: "250 MiB"},
	} {
		err := crawl.Check(test.sub, crawl.DefaultLimits(), test.policy)
		message := fmt.Sprint(err)
		if (err == nil) != (test.want == "") || !strings.Contains(message, test.want) || test.is != nil && !errors.Is(err, test.is) || strings.Contains(message, "pw") {
			t.Errorf("%s: got %v, want %q", test.sub.URL, err, test.want)
		}
	}
}

func TestAdjustingDuringAnUpdateStartsAnother(t *testing.T) {
	h := channelOfPages(t, 3, func(i int) sim.Page { return linksTo("/%d-%d", i, 1) })
	h.Watch = func() {
		if h.Watch = nil; h.Crawler().Busy() {
			h.Config.Subscription.Level = new(0)
			h.Do(func(c *crawl.Crawler) error { return c.Adjust(h.Config) })
		}
	}
	manifest := h.Finish()
	want := []snapshot.Skip{{URL: "http://a.test/0-0"}, {URL: "http://a.test/1-0"}, {URL: "http://a.test/2-0"}}
	if diff := cmp.Diff(want, manifest.Skipped, cmpopts.IgnoreFields(snapshot.Skip{}, "Via", "Reason")); diff != "" || manifest.SkippedCounts[snapshot.ReasonLevel] != 3 {
		t.Errorf("skips %v: %s", manifest.SkippedCounts, diff)
	}

	h.Config.Subscription.IntervalMinutes = 20
	h.Do(func(c *crawl.Crawler) error { return c.Adjust(h.Config) })
	if status := h.Crawler().Status(); status.State != api.Ready || status.NextUpdate.Format("15:04") != "00:50" {
		t.Errorf("after a new interval: %+v", status)
	}
}
