package crawl_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

func pageOfSize(size int) func(int) sim.Page {
	return func(i int) sim.Page {
		return sim.Page{Header: "content-type: image/gif\n", Body: append(fmt.Append(nil, i), make([]byte, size)...)}
	}
}

func TestFirstCrawlPacksAndAnUnchangedUpdateIsFree(t *testing.T) {
	skipIfShort(t)
	h := channelOfPages(t, 1600, pageOfSize(15<<10))
	h.Fails = func(fault sim.Fault) bool { return fault == sim.Evicted }
	totals := h.Finish().Totals
	if want := (snapshot.Totals{Entries: 1600, Bytes: totals.Bytes, Requests: 1602, StoreWrites: h.Puts}); totals != want || h.Puts > 1600/50 {
		t.Fatalf("totals %+v after %d puts", totals, h.Puts)
	}
	if h.JournalWrites > 1600/5 || h.JournalBytes > totals.Bytes {
		t.Errorf("the journal took %d writes and %d bytes", h.JournalWrites, h.JournalBytes)
	}
	if len(h.Journal) != 3 {
		t.Errorf("the journal is left with %d values, want the state, the records and the channel", len(h.Journal))
	}

	h.Web.TakeRequests()
	puts, journalBytes := h.Puts, h.JournalBytes
	h.NextUpdate()
	for _, request := range h.Web.TakeRequests() {
		if request.Bytes > 0 {
			t.Fatalf("%s was downloaded again", request.URL)
		}
	}
	if h.Puts != puts || h.JournalBytes-journalBytes > 100*1600 {
		t.Errorf("an unchanged update made %d puts, and gave the journal %d bytes", h.Puts-puts, h.JournalBytes-journalBytes)
	}

	h.Web.Pages["http://a.test/7"] = pageOfSize(10)(7)
	if got := h.Refresh(false).Totals.StoreWrites; got != 5 {
		t.Errorf("one changed page took %d writes, want a pack, a shard, the manifest, the list of snapshots and the head", got)
	}
}

func TestABodyIsStoredOnce(t *testing.T) {
	same := func(int) sim.Page { return pageOfSize(100 << 10)(0) }
	h := channelOfPages(t, 10, same)
	h.Finish()
	h.Web.Pages[channelURL] = sim.Text(`<CHANNEL><ITEM HREF="renamed"/></CHANNEL>`)
	h.Web.Pages["http://a.test/renamed"] = same(0)
	h.Refresh(false)
	if h.Served(); h.KV.Size() > 120<<10 {
		t.Errorf("eleven URLs with one body of 100 KiB take %d bytes", h.KV.Size())
	}
}

func TestChangedAtIsTheLastChange(t *testing.T) {
	h := channelOfPages(t, 2, numberPage)
	first := h.Finish()
	h.Pass(time.Hour)
	h.Web.Pages["http://a.test/1"] = sim.Text("new")
	second := h.Refresh(true)
	got := []time.Time{second.Entries[0].ChangedAt, second.Entries[1].ChangedAt}
	if diff := cmp.Diff([]time.Time{first.CrawledAt, second.CrawledAt}, got); diff != "" || first.CrawledAt.Equal(second.CrawledAt) {
		t.Errorf("crawled at %v and %v: %s", first.CrawledAt, second.CrawledAt, diff)
	}
}

func keepNoHistory(h *sim.Host) {
	h.Do(func(c *crawl.Crawler) error {
		return c.EditHistory(func(l *snapshot.Ledger) error { return l.Keep(snapshot.Retention{}) })
	})
}

func TestThinPacksAreCompactedAfterTheGrace(t *testing.T) {
	const size = 50 << 10
	h := channelOfPages(t, 100, pageOfSize(size))
	keepNoHistory(h)
	h.Finish()
	previous := h.Crawler().Head().Current
	for i := range 100 {
		if i%10 != 0 {
			h.Web.Pages[fmt.Sprint("http://a.test/", i)] = pageOfSize(10)(i)
		}
	}
	h.Pass(2 * storetest.Staleness)
	live := h.Refresh(false).Totals.Bytes
	h.Pass(14 * time.Minute)
	if _, err := h.Whole(h.KV.Settled(), previous); err != nil {
		t.Fatalf("the previous snapshot went before its grace was over: %v", err)
	}
	h.Pass(2 * time.Minute)
	if h.Served(); h.KV.Size() > 2*live {
		t.Errorf("%d bytes are stored for %d that are live", h.KV.Size(), live)
	}
}

func TestSmallPacksAreMerged(t *testing.T) {
	skipIfShort(t)
	h := channelOfPages(t, 100, numberPage)
	keepNoHistory(h)
	for i := range 100 {
		h.Web.Pages[fmt.Sprint("http://a.test/", i)] = pageOfSize(100)(i)
		h.Refresh(false)
		h.Pass(20 * time.Minute)
	}
	if h.Served(); len(h.KV.Keys()) > 40 {
		t.Errorf("a hundred small updates left %d values", len(h.KV.Keys()))
	}
}

func TestDeletingInMidCrawl(t *testing.T) {
	for stop := 1; stop < 80; stop += 7 {
		h := channelOfPages(t, 60, pageOfSize(100<<10))
		answers := 0
		h.Watch = func() {
			if answers++; answers == stop {
				h.Do((*crawl.Crawler).Delete)
			}
		}
		h.Until(func(c *crawl.Crawler) bool { return c.Status().State == crawl.Deleted || !c.Busy() && answers < stop })
		expectDeletionFrees(h)
		if len(h.Journal) != 1 || !h.Crawler().Wake().IsZero() {
			t.Fatalf("a deleted channel has %d values in its journal, and wakes at %v", len(h.Journal), h.Crawler().Wake())
		}
		if stop == 1 && (h.Refresh(false) == nil || len(h.Served().Entries) != 60) {
			t.Fatal("subscribing again did not bring the channel back")
		}
	}
}

func TestADayOfTenBusyChannelsOnTheFreePlan(t *testing.T) {
	skipIfShort(t)
	world := sim.NewWorld(t)
	world.KV = storetest.NewFreeKV(func() time.Time { return world.Now })
	var sites []*sim.Site
	var hosts []*sim.Host
	for i := range 10 {
		site := sim.NewSite(world.Web, fmt.Sprintf("http://s%d.test", i), uint64(i), 10, 1000)
		site.Schedule = `<SCHEDULE><INTERVALTIME MIN="15"/></SCHEDULE>`
		h := world.Subscribe(site.URL())
		h.Admit = func(snapshot.Op) error {
			if world.KV.Today().Writes >= world.KV.Quota.Writes {
				return crawl.QuotaSpent(world.Now)
			}
			return nil
		}
		sites, hosts = append(sites, site), append(hosts, h)
	}
	for midnight := sim.Epoch.Truncate(day).Add(day); world.Now.Before(midnight.Add(-time.Hour)); world.Pass(15 * time.Minute) {
		for _, site := range sites {
			site.Change()
			site.Change()
		}
	}
	for _, h := range hosts {
		status := h.Crawler().Status()
		if !strings.Contains(status.Waiting, "quota") || status.NextUpdate.Format("Mon 15:04") != "Tue 00:00" || h.Served() == nil {
			t.Errorf("with the quota spent: %+v", status)
		}
	}
	world.Pass(2 * time.Hour)
	for i, h := range hosts {
		acceptAnyLoss(h)
		if diff := cmp.Diff(freshCrawl(h, sites[i]).Served(), h.Served(), sameCopy); diff != "" || h.Crawler().Status().Waiting != "" {
			t.Errorf("after midnight, %s has not caught up: %s", sites[i].URL(), diff)
		}
	}
	if world.KV.Refused > 0 {
		t.Errorf("%d calls met a quota", world.KV.Refused)
	}
}

func TestRefusedPutsTakeNoStorage(t *testing.T) {
	h := unsteady(channelOfPages(t, 3, pageOfSize(1000)), 1)
	h.Admit = func(snapshot.Op) error { return &crawl.Wait{Until: h.Now.Add(time.Minute), Why: "Full."} }
	h.Pass(time.Hour)
	if status := h.Crawler().Status(); status.StoredBytes != 0 || status.Waiting != "Full." || status.State != api.Crawling {
		t.Fatalf("%+v", status)
	}
	h.Admit = nil
	if h.Finish(); len(h.Served().Entries) != 3 || len(h.Web.Requests) != 5 {
		t.Errorf("after the wait, %d requests had made %d entries", len(h.Web.Requests), len(h.Served().Entries))
	}
}

func TestNewerJournalIsRefused(t *testing.T) {
	h := channelOfPages(t, 1, numberPage)
	h.Finish()
	h.Journal["state"] = []byte(`{"version": 3, "ledger": "in some new form"}`)
	if _, err := crawl.Open(h.Config); !errors.Is(err, snapshot.ErrNewer) {
		t.Fatalf("got %v", err)
	}
}

func TestDamagedRowsCostOnlyAFreshCrawl(t *testing.T) {
	for _, damage := range []func(storetest.Memory, string){
		func(journal storetest.Memory, key string) { delete(journal, key) },
		func(journal storetest.Memory, key string) { journal[key] = journal[key][:len(journal[key])/2] },
		func(journal storetest.Memory, key string) { journal[key][len(journal[key])/3] ^= 1 },
	} {
		h := unsteady(channelOfPages(t, 9, numberPage), 1)
		want := h.Finish()
		h.Do(func(c *crawl.Crawler) error { return c.Refresh(true) })
		h.Until(func(c *crawl.Crawler) bool { return c.Status().Progress.Done == 4 })
		for key := range h.Journal {
			if key != "state" {
				damage(h.Journal, key)
			}
		}
		h.Finish()
		if diff := cmp.Diff(want, h.Served(), sameCopy); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNoPasswordIsStored(t *testing.T) {
	world := sim.NewWorld(t)
	h := unsteady(world.Subscribe("https://ann:s3cret@a.test/c.cdf"), 1)
	world.Web.Pages["https://a.test/c.cdf"] = sim.Text(`<CHANNEL HREF="p"><LOGIN USER="ann" PASS="published"/></CHANNEL>`)
	world.Web.Pages["https://a.test/p"] = sim.Page{Header: "set-cookie: session=crumb\nauthorization: Basic YW5uOnMzY3JldA==\n"}
	h.Finish()
	expectAbsent := func(where string, value []byte, secrets ...string) {
		for _, secret := range secrets {
			if bytes.Contains(value, []byte(secret)) {
				t.Errorf("%s holds %q", where, secret)
			}
		}
	}
	for _, key := range h.KV.Keys() {
		value, _ := h.KV.Settled().Get(key)
		expectAbsent(key, value, "s3cret", "YW5uOnMzY3JldA", "crumb", "published")
	}
	for key, value := range h.Journal {
		expectAbsent(key, value, "s3cret", "YW5uOnMzY3JldA", "crumb")
	}
	expectAbsent("the status", fmt.Append(nil, h.Crawler().Status()), "s3cret")
}
