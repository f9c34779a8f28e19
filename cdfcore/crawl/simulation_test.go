package crawl_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var simulationSeed = flag.Uint64("seed", 1, "the seed of the fault simulation")

func unlessShort(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a large site")
	}
}

// sameCopy ignores what depends on a channel's history.
var sameCopy = cmp.Options{
	cmpopts.IgnoreFields(snapshot.Entry{}, "State", "ChangedAt"),
	cmpopts.IgnoreFields(snapshot.Manifest{}, "ID", "CrawledAt", "Snapshot", "Removed", "Totals.Requests", "Totals.StoreWrites"),
}

var siteFaults = []struct {
	name string
	page sim.Page
}{
	{"a dropped connection", sim.Page{Failure: crawl.Network}},
	{"a timeout", sim.Page{Failure: crawl.Timeout, Latency: 30 * time.Second}},
	{"an endless body", sim.Page{Failure: crawl.TooLarge}},
	{"a 500", sim.Page{Status: 500}},
	{"a 429", sim.Page{Status: 429}},
	{"a short Retry-After", sim.Page{Status: 503, Header: "retry-after: 2\n"}},
	{"a long Retry-After", sim.Page{Status: 429, Header: "retry-after: 3000\n"}},
}

// storm makes every kind of step fail now and then, and counts what it has done.
type storm struct {
	random *rand.Rand
	calm   bool
	fired  map[string]int
}

func (s *storm) strikes(name string, oneIn int) bool {
	if s.calm || s.random.IntN(oneIn) != 0 {
		return false
	}
	s.fired[name]++
	return true
}

func (s *storm) hostFails(fault sim.Fault) bool {
	oneIn := map[sim.Fault]int{sim.Evicted: 3, sim.AlarmRepeated: 10, sim.CrashAfterFetch: 150, sim.QuotaSpent: 200}[fault]
	if oneIn == 0 {
		oneIn = 50
	}
	return s.strikes(string(fault), oneIn)
}

func (s *storm) siteFails(fetch crawl.Fetch) (sim.Page, bool) {
	if strings.HasSuffix(fetch.URL, ".cdf") && s.strikes("an error page for the channel file", 30) {
		return sim.Text("<html><body>Down for maintenance</body></html>"), true
	}
	fault := siteFaults[s.random.IntN(len(siteFaults))]
	return fault.page, s.strikes(fault.name, 50)
}

func TestThousandUpdatesWithFaults(t *testing.T) {
	world := sim.NewWorld(t)
	random := rand.New(rand.NewPCG(*simulationSeed, 0))
	weather := &storm{random: random, calm: true, fired: map[string]int{}}
	site := sim.NewSite(world.Web, "http://a.test", *simulationSeed, 16, 8<<10)
	h := world.Subscribe(site.URL())
	h.Room, h.Fails, world.Web.Intercept = crawl.Room{Fetches: 10, Ops: 30}, weather.hostFails, weather.siteFails
	world.Web.Latency = func() time.Duration { return time.Duration(1+random.IntN(400)) * time.Millisecond }
	world.KV.Lag = func(string) time.Duration { return time.Duration(random.Int64N(int64(storetest.Staleness))) }
	h.Admit = func(snapshot.Op) error {
		if weather.strikes("a full store", 400) {
			return &crawl.Wait{Until: h.Now.Add(time.Minute), Why: "Full.", Full: true, GiveUp: random.IntN(2) == 0}
		}
		return nil
	}
	h.Finish()
	world.Pass(2 * storetest.Staleness)

	fallbacks, stillCycles := 0, 0
	published := map[string]*snapshot.Manifest{}
	h.Published = func(s *snapshot.Snapshot) { remember(h, published, s) }
	remember(h, published, h.Crawler().Head().Current)
	read := func() {
		if readWhole(h) {
			fallbacks++
		}
	}
	h.Watch = func() {
		if random.IntN(100) == 0 {
			read()
		}
	}
	for cycle := 1; cycle <= unlessShort(1000, 40); cycle++ {
		weather.calm = false
		// When the copy is up to date and the site stands still, faults must remove nothing.
		before, changes := h.Served(), random.IntN(4)
		still := changes == 0 && cmp.Equal(freshCrawl(h, site).Served(), before, sameCopy)
		for range changes {
			site.Change()
		}
		h.NextUpdate()
		if after := h.Served(); still {
			expectNothingLost(t, before, after)
			stillCycles++
		}
		if cycle%5 == 0 {
			survive(h, weather)
		}
		world.Pass(time.Duration(random.IntN(60)) * time.Second)
		read()
		world.Pass(2 * storetest.Staleness)
		world.Web.TakeRequests()
		if weather.calm = cycle%unlessShort(100, 40) == 0; weather.calm {
			expectFreshCrawl(h, site)
			expectHistory(h, published)
		}
	}

	// A short run meets only the commoner faults.
	if !testing.Short() {
		expectAllFired(t, weather)
		if fallbacks == 0 || stillCycles == 0 {
			t.Errorf("%d reads fell back to the previous snapshot, and %d cycles had only faults", fallbacks, stillCycles)
		}
	}
	t.Logf("%d reads fell back; faults: %v", fallbacks, weather.fired)
	weather.calm = false
	expectDeletionFrees(h)
}

var simulatedBadDays = []string{"a challenge", "a login", "nothing", "404", "robots.txt", "an empty listing"}

// survive has the site be wrong without an error for some hours, while the host goes on failing.
func survive(h *sim.Host, weather *storm) {
	h.Helper()
	h.Web.Intercept = nil
	h.Refresh(true)
	acceptAnyLoss(h)
	before, name := pagesOf(h.Served()), simulatedBadDays[weather.random.IntN(len(simulatedBadDays))]
	// The download and two pages would be too few to doubt.
	if len(before) > 4 {
		weather.fired[name]++
		have(h, func(url string, now time.Time) (sim.Page, bool) {
			page, bad := badDays[name](url, now)
			if name == "404" {
				return page, !isListing(url)
			}
			return page, bad
		})
		h.Refresh(true)
		h.Pass(time.Duration(weather.random.IntN(4)) * time.Hour)
		h.Finish()
		if diff := cmp.Diff(before, pagesOf(h.Served())); diff != "" || h.Crawler().Status().Held == nil {
			h.Fatalf("after %s, with %+v: %s", name, h.Crawler().Status(), diff)
		}
		h.Web.Intercept = nil
		h.Refresh(false)
	}
	h.Web.Intercept = weather.siteFails
}

// remember keeps a snapshot's manifest as it was first published.
func remember(h *sim.Host, published map[string]*snapshot.Manifest, s *snapshot.Snapshot) {
	if published[s.ID] == nil {
		manifest, err := s.Manifest(h.KV.Settled())
		if err != nil {
			h.Fatal(err)
		}
		published[s.ID] = manifest
	}
}

// expectHistory reads every snapshot that is kept, with all its bodies.
func expectHistory(h *sim.Host, published map[string]*snapshot.Manifest) {
	h.Helper()
	h.Finish()
	history, err := h.Crawler().Head().Current.History(h.KV.Settled())
	if err != nil || len(history.Snapshots) < 2 {
		h.Fatalf("%+v, %v", history, err)
	}
	for _, kept := range history.Snapshots {
		s := *history.At(kept.ID)
		s.CopyPath = h.Config.CopyPath
		manifest, err := h.Whole(h.KV.Settled(), &s)
		if diff := cmp.Diff(published[kept.ID], manifest); diff != "" || err != nil {
			h.Fatalf("%s does not read back as it was published: %v, %s", kept.ID, err, diff)
		}
	}
}

func expectAllFired(t *testing.T, weather *storm) {
	names := append([]string{"an error page for the channel file", "a full store"}, simulatedBadDays...)
	for _, fault := range sim.Faults {
		names = append(names, string(fault))
	}
	for _, fault := range siteFaults {
		names = append(names, fault.name)
	}
	for _, name := range names {
		if weather.fired[name] == 0 {
			t.Errorf("this fault never fired: %s", name)
		}
	}
}

// readWhole reads as a visitor does, stale values and all, and reports whether it fell back.
func readWhole(h *sim.Host) (fellBack bool) {
	head, err := snapshot.ReadHead(h.KV, h.Config.ID)
	if err == nil {
		err = head.Read(func(s *snapshot.Snapshot) error {
			fellBack = s != head.Current
			_, err := h.Whole(h.KV, s)
			return err
		})
	}
	if err != nil {
		h.Fatalf("at %v no whole snapshot is served: %v", h.Now, err)
	}
	return fellBack
}

func expectNothingLost(t *testing.T, before, after *snapshot.Manifest) {
	t.Helper()
	kept := map[string]string{}
	for _, entry := range after.Entries {
		kept[entry.URL] = entry.SHA256
	}
	for _, entry := range before.Entries {
		if kept[entry.URL] != entry.SHA256 {
			t.Fatalf("%s was lost from %s, though the site had not changed", entry.URL, after.Snapshot)
		}
	}
}

// expectFreshCrawl checks that, once faults stop, the channel comes to equal a new subscription to
// the same site, and accounts for all that it stores.
func expectFreshCrawl(h *sim.Host, site *sim.Site) {
	h.Helper()
	h.Pass(25 * time.Hour)
	acceptAnyLoss(h)
	fresh := freshCrawl(h, site)
	if diff := cmp.Diff(fresh.Served(), h.Served(), sameCopy); diff != "" {
		h.Fatalf("the copy differs from a fresh crawl (-fresh +copy):\n%s", diff)
	}
	if stored, status := h.KV.Size(), h.Crawler().Status(); stored != status.StoredBytes+headSize(h) {
		h.Fatalf("%d bytes are stored, and %d accounted for", stored, status.StoredBytes)
	}
}

// acceptAnyLoss is for a site whose random changes may really have dropped most of it.
func acceptAnyLoss(h *sim.Host) {
	if status := h.Crawler().Status(); status.Held != nil || status.Doubted > 0 {
		h.Do((*crawl.Crawler).Accept)
		h.Pass(time.Hour)
	}
}

func freshCrawl(h *sim.Host, site *sim.Site) *sim.Host {
	world := sim.NewWorld(h.TB)
	world.Web.Pages = h.Web.Pages
	fresh := world.Subscribe(site.URL())
	fresh.Finish()
	return fresh
}

func headSize(h *sim.Host) int {
	head, _ := h.KV.Settled().Get(snapshot.HeadKey(h.Config.ID))
	return len(head)
}

func expectDeletionFrees(h *sim.Host) {
	h.Helper()
	h.Watch = nil
	h.Do((*crawl.Crawler).Delete)
	h.Until(func(c *crawl.Crawler) bool { return c.Status().State == crawl.Deleted })
	if keys := h.KV.Keys(); len(keys) > 0 {
		h.Errorf("after deletion the store has %q", keys)
	}
	if _, err := snapshot.ReadHead(h.KV.Settled(), h.Config.ID); !errors.Is(err, snapshot.ErrMissing) {
		h.Errorf("reading the head after deletion: %v", err)
	}
}

// TestStoppingAtEveryStep repeats one update, with one fault at each point in turn.
func TestStoppingAtEveryStep(t *testing.T) {
	for _, fault := range sim.Faults {
		t.Run(string(fault), func(t *testing.T) {
			at := 0
			for ; updateWithFault(t, fault, at); at += unlessShort(1, 23) {
			}
			if at == 0 {
				t.Fatal("the fault never fired")
			}
		})
	}
}

func updateWithFault(t *testing.T, fault sim.Fault, at int) (fired bool) {
	world := sim.NewWorld(t)
	site := sim.NewSite(world.Web, "http://a.test", 3, 6, 100)
	h := world.Subscribe(site.URL())
	h.Room = crawl.Room{Fetches: 4, Ops: 30}
	h.Finish()
	world.Pass(2 * storetest.Staleness)
	for range 10 {
		site.Change()
	}
	world.Web.Pages["http://a.test/download.bin"] = sim.Page{Body: make([]byte, crawl.HoldFrom)}
	h.Fails = func(asked sim.Fault) bool {
		if asked != fault {
			return false
		}
		if at--; at == -1 {
			h.Served()
			fired = true
		}
		return at == -1
	}
	h.Refresh(false)
	h.Fails = nil
	h.Served()
	expectFreshCrawl(h, site)
	return fired
}
