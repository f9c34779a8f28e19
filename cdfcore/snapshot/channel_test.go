package snapshot_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

const grace = time.Minute

func copyPath(url, _ string) string { return "/copy/" + url }

// channel plays the crawl's part: it publishes a site's pages, and remembers what it published.
type channel struct {
	testing.TB
	now    time.Time
	store  storetest.Memory
	ledger *snapshot.Ledger
	writer *snapshot.Writer
	// saved is the ledger as a restart would find it.
	saved          []byte
	saves, puts    int
	quota, gaveWay int
	crash          func() bool
	site           map[string]string
	known          map[string]snapshot.Content
	publications   map[string]publication
	// adjust, unless nil, changes the next draft.
	adjust func(*snapshot.Draft)
}

type publication struct {
	manifest *snapshot.Manifest
	channel  []byte
	site     map[string]string
}

func newChannel(t testing.TB) *channel {
	c := &channel{
		TB: t, now: time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC), store: storetest.Memory{},
		site: map[string]string{}, known: map[string]snapshot.Content{}, publications: map[string]publication{},
	}
	c.ledger = new(snapshot.NewLedger("c", 1))
	c.save()
	c.restart()
	return c
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c *channel) save() { c.saved, c.saves = must(json.Marshal(c.ledger)), c.saves+1 }

func (c *channel) restart() {
	c.ledger = new(snapshot.Ledger)
	if err := json.Unmarshal(c.saved, c.ledger); err != nil {
		c.Fatal(err)
	}
	c.writer = snapshot.NewWriter(c.ledger, grace)
	c.writer.CopyPath = copyPath
}

func pageURL(i int) string { return fmt.Sprintf("https://a.test/some/folder/page-%d.html", i) }

// prose compresses about as well as a real page.
func prose(random *rand.Rand, size int) string {
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "<p class=text>word%d and word%d</p>", random.IntN(3000), random.IntN(3000))
	}
	return text.String()
}

func (c *channel) draft() *snapshot.Draft {
	urls := slices.Sorted(maps.Keys(c.site))
	model := &cdfcore.Channel{Node: cdfcore.Node{Title: "Harbour"}}
	draft := &snapshot.Draft{URL: "https://a.test/c.cdf", Title: model.Title, Public: true, CrawledAt: c.now, Complete: true}
	for _, url := range urls {
		body := []byte(c.site[url])
		item := snapshot.Item{URL: url, Via: draft.URL, Role: snapshot.RolePage, State: snapshot.StateUnchanged, Content: new(c.known[url])}
		if sum := sha256.Sum256(body); sum != item.SHA256 || !c.writer.Has(item.Headers) {
			if item.State = snapshot.StateChanged; item.Status == 0 {
				item.State = snapshot.StateNew
			}
			const contentType = "Text/HTML; charset=utf-8"
			item.Content = &snapshot.Content{
				Status: 200, ContentType: contentType, SHA256: sum, FetchedAt: c.now, ChangedAt: c.now,
				Body: c.writer.AddBody(body, snapshot.Compress(contentType, body)), Headers: c.writer.Add([]byte("server: test\n")),
			}
		}
		draft.Items = append(draft.Items, item)
		model.Children = append(model.Children, &cdfcore.Node{URL: url, Title: item.ChangedAt.Format(time.DateOnly)})
	}
	for _, url := range slices.Sorted(maps.Keys(c.known)) {
		if _, stays := c.site[url]; !stays {
			draft.Removed = append(draft.Removed, url)
		}
	}
	draft.Channel = must(snapshot.EncodeChannel(model))
	if c.adjust != nil {
		c.adjust(draft)
	}
	return draft
}

// update publishes the site, starting again after each crash, and gives the current snapshot.
func (c *channel) update() *snapshot.Snapshot {
	for c.revise(); ; {
		draft := c.draft()
		if !c.writer.Stage(draft) {
			c.writer.Abandon(c.now)
			break
		}
		if !c.drain() {
			continue
		}
		if !c.writer.Staged() {
			c.Fatal("the staging is stuck")
		}
		manifest := must(snapshot.ParseManifest(slices.Concat(slices.Collect(c.writer.Publish(c.now))...)))
		c.publications[manifest.Snapshot] = publication{manifest, draft.Channel, maps.Clone(c.site)}
		clear(c.known)
		for _, item := range draft.Items {
			c.known[item.URL] = *item.Content
		}
		break
	}
	c.adjust = nil
	c.revise()
	return c.current()
}

// revise carries out edits to the history, and writes the head.
func (c *channel) revise() {
	for c.save(); ; {
		if c.writer.Revise(c.now); c.drain() && !c.ledger.Revising() {
			c.save()
			return
		}
	}
}

// wait lets time pass, and whatever is due be deleted.
func (c *channel) wait(d time.Duration) {
	c.now = c.now.Add(d)
	c.revise()
}

// drain makes calls until none is wanted. It reports false after a crash.
func (c *channel) drain() bool {
	for ops := c.writer.Ops(c.now, 9, false); len(ops) > 0; ops = c.writer.Ops(c.now, 9, false) {
		if c.writer.MustSave() {
			c.save()
		}
		for _, op := range ops {
			value, failure := c.apply(op)
			if c.crash != nil && c.crash() {
				c.restart()
				return false
			}
			c.writer.Done(c.now, op.ID, value, failure)
		}
	}
	return true
}

func (c *channel) apply(op snapshot.Op) ([]byte, *snapshot.Failure) {
	if op.Kind == snapshot.OpPut && op.Key != snapshot.HeadKey("c") {
		if _, used := c.store[op.Key]; used {
			c.Fatalf("%s is written twice", op.Key)
		}
		if over := c.size() + len(op.Value) - c.quota; c.quota > 0 && over > 0 {
			before := slices.Clone(c.ledger.Snapshots)
			if c.writer.GiveWay(over) > 0 {
				c.gaveWay++
				if kept := c.ledger.Snapshots[1:]; kept[0].ID != before[len(before)-len(kept)].ID {
					c.Fatalf("of %v, history kept %v", before, kept)
				}
			} else {
				if len(c.ledger.Retired) == 0 {
					c.Fatalf("the quota stops the update, with %d bytes of history", c.ledger.HistoryBytes())
				}
				c.now = c.now.Add(grace)
			}
			return nil, &snapshot.Failure{Refused: true}
		}
	}
	if op.Kind == snapshot.OpPut {
		c.puts++
	}
	value, err := op.Apply(c.store)
	if err != nil {
		c.now = c.now.Add(time.Second)
		return nil, &snapshot.Failure{Missing: errors.Is(err, snapshot.ErrMissing)}
	}
	return value, nil
}

func (c *channel) size() (total int) {
	for _, value := range c.store {
		total += len(value)
	}
	return total
}

func (c *channel) current() *snapshot.Snapshot { return must(snapshot.ReadHead(c.store, "c")).Current }

func (c *channel) history() *snapshot.History { return must(c.current().History(c.store)) }

func (c *channel) ids() (ids []string) {
	for _, kept := range c.history().Snapshots {
		ids = append(ids, kept.ID)
	}
	return ids
}

// body is "" for a URL that the snapshot lacks, and the reason for one that it skips.
func (c *channel) body(s *snapshot.Snapshot, url string) string {
	file := must(s.Find(c.store, url))
	if file == nil {
		return ""
	}
	return cmp.Or(string(file.Skipped), string(must(file.Body.Load(c.store))))
}

// checkHistory reads every snapshot that is kept, and compares it with what was published.
func (c *channel) checkHistory() {
	c.Helper()
	history := c.history()
	for _, kept := range history.Snapshots {
		s, want := history.At(kept.ID), c.publications[kept.ID]
		s.CopyPath = copyPath
		if got := must(s.Manifest(c.store)); !reflect.DeepEqual(want.manifest, got) {
			c.Fatalf("%s: %s", kept.ID, gocmp.Diff(want.manifest, got))
		}
		if string(must(s.ChannelJSON(c.store))) != string(want.channel) {
			c.Fatalf("%s has another channel", kept.ID)
		}
		files := must(s.Files(c.store))
		if len(files) != len(want.site) {
			c.Fatalf("%s has %d files, want %d", kept.ID, len(files), len(want.site))
		}
		for _, file := range files {
			if string(must(file.Body.Load(c.store))) != want.site[file.URL] || must(file.Header(c.store)) != "server: test\n" {
				c.Fatalf("%s has another %s", kept.ID, file.URL)
			}
		}
	}
}

// checkNothingIsLeft deletes the channel, which finds every key only if the ledger had them all.
func (c *channel) checkNothingIsLeft() {
	c.Helper()
	c.writer.Erase()
	if c.revise(); len(c.store) > 0 || !c.ledger.Empty() {
		c.Errorf("left behind: %v", slices.Collect(maps.Keys(c.store)))
	}
}
