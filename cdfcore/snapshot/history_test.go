package snapshot_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

const day = 24 * time.Hour

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func (c *channel) fill(random *rand.Rand, pages, size int) {
	for i := range pages {
		c.site[pageURL(i)] = prose(random, size)
	}
}

func TestAYearOfDailyChangesKeepsThirtySnapshotsInTwiceTheSpace(t *testing.T) {
	c, random := newChannel(t), seeded(1)
	c.fill(random, 100, 8000)
	c.update()
	first, mostPuts, mostSize := c.size(), 0, 0
	for range 365 {
		c.wait(day)
		before := c.puts
		mostSize = max(mostSize, c.size())
		c.fill(random, 1, 8000)
		c.update()
		mostPuts = max(mostPuts, c.puts-before)
		if len(c.ledger.Snapshots) > 30 {
			t.Fatalf("%d snapshots are kept on %v", len(c.ledger.Snapshots), c.now)
		}
	}
	t.Logf("%d snapshots in at most %.2f times the first one's space, with at most %d writes a day", len(c.ids()), float64(mostSize)/float64(first), mostPuts)
	if len(c.ids()) < 27 || mostSize > 2*first || mostPuts > 10 {
		t.Fail()
	}
	c.checkHistory()
}

func TestEveryKeptSnapshotReadsBackThroughCrashesAndQuotas(t *testing.T) {
	for seed, quota := range []int{0, 500_000} {
		c, random := newChannel(t), seeded(uint64(seed))
		c.quota, c.crash = quota, func() bool { return random.IntN(40) == 0 }
		c.fill(random, 40, 6000)
		pinned := c.update().ID
		if err := c.ledger.Pin(pinned, true); err != nil {
			t.Fatal(err)
		}
		for round := range 70 {
			c.wait(time.Duration(1+random.IntN(30)) * time.Hour)
			for range 1 + random.IntN(12) {
				if url := pageURL(random.IntN(60)); random.IntN(5) == 0 {
					delete(c.site, url)
				} else {
					c.site[url] = prose(random, random.IntN(20_000))
				}
			}
			c.adjust = func(d *snapshot.Draft) {
				d.Skipped = []snapshot.Skip{{URL: pageURL(100 + round/3), Reason: snapshot.ReasonLevel, Via: pageURL(0)}}
			}
			c.update()
			if ids := c.ids(); round%20 == 19 && len(ids) > 2 {
				if err := c.ledger.Forget(ids[len(ids)-2]); err != nil {
					t.Fatal(err)
				}
			}
			if c.wait(grace); round%11 == 0 {
				c.checkHistory()
			}
		}
		if c.ids()[0] != pinned || (quota > 0) != (c.gaveWay > 0) || len(c.ids()) < 10 {
			t.Errorf("quota %d: kept %v", quota, c.ids())
		}
		c.checkNothingIsLeft()
	}
}

func TestASnapshotsAgeRunsFromWhenItWasReplaced(t *testing.T) {
	c := newChannel(t)
	if err := c.ledger.Keep(snapshot.Retention{Days: 7}); err != nil {
		t.Fatal(err)
	}
	c.site[pageURL(0)] = "good"
	good := c.update().ID
	c.wait(200 * day)
	c.site[pageURL(0)] = "bad"
	c.update()
	c.wait(6 * day)
	if c.update(); c.body(c.history().At(good), pageURL(0)) != "good" {
		t.Error("the good snapshot has gone")
	}
	c.wait(2 * day)
	if c.update(); len(c.ids()) != 1 {
		t.Errorf("an update that changed nothing left %v", c.ids())
	}
}

func describe(events []snapshot.Event, c *channel) (texts []string) {
	for _, event := range events {
		text := "removed"
		if event.After != nil {
			text = string(must(event.After.Body.Load(c.store)))
		}
		texts = append(texts, text)
	}
	return texts
}

func TestTheLastVersionOfARemovedPageOutlastsItsSnapshot(t *testing.T) {
	c := newChannel(t)
	if err := c.ledger.Keep(snapshot.Retention{}); err != nil {
		t.Fatal(err)
	}
	c.site[pageURL(0)], c.site[pageURL(1)] = "stays", "first"
	c.update()
	c.site[pageURL(1)] = "last"
	last := c.update().ID
	delete(c.site, pageURL(1))
	for i := range 40 {
		c.site[pageURL(0)] = fmt.Sprint(i)
		c.update()
		c.wait(30 * day)
	}
	history := c.history()
	events := must(history.Events(c.store, pageURL(1)))
	if got := describe(events, c); len(history.Snapshots) != 1 || !slices.Equal(got, []string{"last", "removed"}) || events[0].Snapshot != last {
		t.Fatalf("%d snapshots, and the versions %q", len(history.Snapshots), got)
	}
	left := must(history.RemovedAfter(c.store, last))
	if c.body(left, pageURL(1)) != "last" || c.body(left, pageURL(0)) != "" || len(must(left.Manifest(c.store)).Entries) != 1 {
		t.Error("what is left of the snapshot is not its removed page alone")
	}
}

func TestAMinorChangeIsServedButIsNoVersion(t *testing.T) {
	c := newChannel(t)
	c.site[pageURL(0)] = "text 1"
	first := c.update().ID
	for _, token := range []string{"text 2", "text 3"} {
		c.site[pageURL(0)], c.adjust = token, func(d *snapshot.Draft) { d.Items[0].Minor = true }
		if got := c.body(c.update(), pageURL(0)); got != token {
			t.Errorf("%q is served", got)
		}
	}
	history := c.history()
	if len(history.Snapshots) != 2 || !history.Snapshots[1].Minor || len(must(history.Changes(c.store, history.At(first), c.current()))) > 0 {
		t.Errorf("%+v", history.Snapshots)
	}
	c.site[pageURL(0)] = "news"
	c.update()
	if got := describe(must(c.history().Events(c.store, pageURL(0))), c); !slices.Equal(got, []string{"text 1", "news"}) || len(c.ids()) != 2 {
		t.Errorf("%q in %v", got, c.ids())
	}
	c.checkHistory()
}

func TestVisitorsLoseWhatIsTakenDownInEverySnapshot(t *testing.T) {
	c := newChannel(t)
	c.site[pageURL(0)], c.site[pageURL(1)] = "stays", "old"
	first := c.update().ID
	c.site[pageURL(1)] = "new"
	second := c.update()
	check := func(when, wantFirst, wantNow string) {
		t.Helper()
		visitors := c.history().ForVisitors()
		for s, want := range map[*snapshot.Snapshot]string{visitors.At(first): wantFirst, visitors.Current(): wantNow} {
			listed := slices.ContainsFunc(must(s.Manifest(c.store)).Entries, func(e snapshot.Entry) bool { return e.URL == pageURL(1) })
			named := bytes.Contains(must(s.ChannelJSON(c.store)), []byte(pageURL(1)))
			if got := c.body(s, pageURL(1)); got != want || listed != (want != "robots") || named != listed || len(must(s.Files(c.store))) != len(must(s.Manifest(c.store)).Entries) {
				t.Errorf("%s, %s gives visitors %q, listed %v, named %v", when, s.ID, got, listed, named)
			}
		}
		if c.body(c.history().At(first), pageURL(1)) != "old" {
			t.Errorf("%s, the owner has lost it", when)
		}
	}

	for c.writer.TakeDown(c.now, map[string]snapshot.Reason{pageURL(1): snapshot.ReasonRobots}) {
		c.drain()
	}
	check("while held", "robots", "robots")
	if held := c.current(); held.ID == second.ID || held.Tag() == held.ForVisitors().Tag() || c.body(held, pageURL(1)) != "new" || len(c.ids()) != 2 {
		t.Errorf("held as %s, with %v", held.Tag(), c.ids())
	}

	c.update()
	check("once the site has mended", "old", "new")

	delete(c.site, pageURL(1))
	c.adjust = func(d *snapshot.Draft) { d.Skipped = []snapshot.Skip{{URL: pageURL(1), Reason: snapshot.ReasonRobots}} }
	c.update()
	c.site[pageURL(0)] = "no longer links to it"
	c.update()
	if got := c.body(c.history().ForVisitors().At(first), pageURL(1)); got != "robots" {
		t.Errorf("once it is no longer mentioned, visitors get %q", got)
	}
}

func TestErasingLeavesNoTraceAndHarmsNothingElse(t *testing.T) {
	c, random := newChannel(t), seeded(3)
	c.crash = func() bool { return random.IntN(15) == 0 }
	c.fill(random, 20, 3000)
	secret := pageURL(7)
	for i := range 5 {
		c.site[secret], c.site[pageURL(i)] = fmt.Sprint("confidential ", i), prose(random, 500)
		if id := c.update().ID; i == 1 {
			if err := c.ledger.Forget(c.ids()[0]); err != nil || !errors.Is(c.ledger.Forget(id), snapshot.ErrCurrent) {
				t.Fatal(err)
			}
		}
	}
	if err := c.ledger.EraseURL(secret); err != nil {
		t.Fatal(err)
	}
	c.revise()
	c.wait(grace)
	for key, value := range c.store {
		if bytes.Contains(value, []byte("confidential")) {
			t.Errorf("%s still holds it", key)
		}
	}
	history := c.history()
	for _, kept := range history.Snapshots {
		s := history.At(kept.ID)
		published, _, _ := strings.Cut(kept.ID, "r")
		want := c.publications[published]
		wantEntries := slices.DeleteFunc(slices.Clone(want.manifest.Entries), func(e snapshot.Entry) bool { return e.URL == secret })
		s.CopyPath = copyPath
		if !slices.Equal(must(s.Manifest(c.store)).Entries, wantEntries) || c.body(s, secret) != "" || len(must(s.Channel(c.store)).Children) != 20 {
			t.Errorf("%s is not as it was, less the page", kept.ID)
		}
		for _, entry := range wantEntries {
			if c.body(s, entry.URL) != want.site[entry.URL] {
				t.Errorf("%s has another %s", kept.ID, entry.URL)
			}
		}
	}
	if current := c.update(); c.body(current, secret) != "confidential 4" || c.body(current, pageURL(9)) != c.site[pageURL(9)] {
		t.Error("the next update did not copy the site afresh")
	}
	c.checkNothingIsLeft()
}

func TestADrawnPageKeepsItsResponseThroughCompaction(t *testing.T) {
	c, random := newChannel(t), seeded(4)
	c.fill(random, 10, 5000)
	c.adjust = func(d *snapshot.Draft) {
		sent := []byte("Loading…")
		d.Items[0].Response = &snapshot.StoredResponse{ContentType: "text/html", SHA256: sha256.Sum256(sent), Body: c.writer.Add(sent)}
	}
	before := must(c.update().Find(c.store, pageURL(0)))
	drawn := c.site[pageURL(0)]
	c.fill(random, 10, 100)
	c.site[pageURL(0)] = drawn
	c.update()
	c.wait(grace)
	after := must(c.current().Find(c.store, pageURL(0)))
	if after.Response.Body.Key == before.Response.Body.Key || string(must(after.Response.Body.Load(c.store))) != "Loading…" {
		t.Errorf("%+v, before %+v", after.Response, before.Response)
	}
	c.checkHistory()
}

func TestALostShardCostsHistoryButStopsNoUpdate(t *testing.T) {
	c := newChannel(t)
	c.site[pageURL(0)], c.site[pageURL(1)] = "a", "b"
	first := c.update()
	values := len(c.store)
	delete(c.store, first.ShardKey(pageURL(0)))
	if err := c.ledger.Pin(first.ID, true); err != nil {
		t.Fatal(err)
	}
	c.revise()
	if c.wait(day); len(c.store) != values-1 || !c.ledger.Pending() {
		t.Error("a revision went on without the index")
	}
	c.site[pageURL(0)] = "c"
	if current := c.update(); c.body(current, pageURL(0))+c.body(current, pageURL(1)) != "cb" {
		t.Error("the new snapshot is not whole")
	}
	if _, err := c.history().At(first.ID).Manifest(c.store); err == nil {
		t.Error("the damaged snapshot passes for a whole one")
	}
}

func TestALargeLedgerIsSavedSeldom(t *testing.T) {
	c := newChannel(t)
	const packs = 4000
	for i := range packs {
		c.writer.AddHeld(i+1, 1)
		c.drain()
	}
	if c.saves > packs/6 {
		t.Errorf("%d saves for %d packs", c.saves, packs)
	}
	c.restart()
	c.checkNothingIsLeft()
}

func TestTheListOfSnapshotsFitsTheJournalAndKeepsItsOldOnes(t *testing.T) {
	c := newChannel(t)
	c.site[pageURL(0)] = "first"
	first := c.update().ID
	c.wait(60 * day)
	for i := range 75 {
		c.site[pageURL(0)], c.adjust = fmt.Sprint(i), func(d *snapshot.Draft) { d.Title = strings.Repeat("€", 1000) }
		c.update()
	}
	if ids := c.ids(); len(c.saved) > 300<<10 || ids[0] != first || len(ids) < 50 || len(ids) > 70 {
		t.Errorf("%d bytes for %v", len(c.saved), ids)
	}
}
