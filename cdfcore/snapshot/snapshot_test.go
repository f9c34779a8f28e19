package snapshot_test

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/google/go-cmp/cmp"
)

func TestALargeSnapshotIsSearchedOneSmallValueAtATime(t *testing.T) {
	const pages = 20_000
	c := newChannel(t)
	for i := range pages {
		c.site[pageURL(i)] = fmt.Sprint("big", i)
	}
	current := c.update()
	for i := range pages + 10 {
		loaded := 0
		file, err := current.Find(snapshot.GetterFunc(func(key string) ([]byte, error) {
			loaded += len(c.store[key])
			return c.store.Get(key)
		}), pageURL(i))
		if err != nil || (file != nil) != (i < pages) || loaded > 160<<10 {
			t.Fatalf("page %d: %+v, %v, after loading %d bytes", i, file, err, loaded)
		}
	}
	manifest, err := current.Manifest(c.store)
	if err != nil || len(current.ManifestKeys()) < 2 || len(manifest.Entries) != pages || manifest.Totals.StoreWrites != len(c.store) {
		t.Fatalf("a manifest in %d parts, in a store of %d values: %v", len(current.ManifestKeys()), len(c.store), err)
	}
	// The index shrinks to fewer shards, and grows again.
	if err := c.ledger.Keep(snapshot.Retention{}); err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(c.site, func(url, _ string) bool { return !strings.HasSuffix(url, "00.html") })
	c.adjust = func(d *snapshot.Draft) { d.Removed = nil }
	small := len(c.update().Shards)
	c.fill(seeded(1), 3000, 10)
	if larger := len(c.update().Shards); small != 1 || larger < 4 {
		t.Errorf("%d shards, and then %d", small, larger)
	}
	c.checkHistory()
}

func TestManifestIsJSONWhateverItHolds(t *testing.T) {
	const awkward = "\"quoted\\\n\x00</script>é\u2028"
	c := newChannel(t)
	c.site[pageURL(0)] = "body"
	skips := []snapshot.Skip{{URL: awkward, Reason: snapshot.ReasonNotFound, Status: 404}}
	counts := map[snapshot.Reason]int{snapshot.ReasonNotFound: 1}
	c.adjust = func(d *snapshot.Draft) {
		d.Items[0].Via, d.Items[0].Redirect, d.Items[0].Reason, d.Items[0].StandIn = awkward, awkward, snapshot.ReasonTimeout, true
		d.Title, d.Removed, d.Skipped, d.SkippedCounts = awkward, []string{awkward}, skips, counts
	}
	current := c.update()
	want := &snapshot.Manifest{
		Version: 1, ID: "c", URL: current.URL, Title: awkward, CrawledAt: c.now, Snapshot: current.ID, Complete: true,
		Totals: snapshot.Totals{Entries: 1, Bytes: 4, StoreWrites: 6},
		Entries: []snapshot.Entry{{
			URL: pageURL(0), Role: "page", State: "new", Type: "text/html", Size: 4, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("body"))),
			ChangedAt: c.now, Via: awkward, Copy: "/copy/" + pageURL(0), Redirect: awkward, Reason: "timeout", StandIn: true,
		}},
		Removed: []string{awkward}, Skipped: skips, SkippedCounts: counts,
	}
	if diff := cmp.Diff(want, must(current.Manifest(c.store))); diff != "" {
		t.Error(diff)
	}
}

func TestReadFallsBackOnlyForAMissingValue(t *testing.T) {
	c := newChannel(t)
	for _, text := range []string{"settled", "old", "new"} {
		c.site[pageURL(0)] = text
		c.update()
	}
	head := must(snapshot.ReadHead(c.store, "c"))
	read := func(store snapshot.Getter) (body []byte, err error) {
		err = head.Read(func(s *snapshot.Snapshot) error {
			file, err := s.Find(store, pageURL(0))
			if err == nil {
				body, err = file.Body.Load(store)
			}
			return err
		})
		return body, err
	}
	errLoad := errors.New("load it first")
	if _, err := read(snapshot.GetterFunc(func(string) ([]byte, error) { return nil, errLoad })); !errors.Is(err, errLoad) {
		t.Errorf("the getter's own error became %v", err)
	}
	for _, step := range []struct {
		want string
		drop *snapshot.Snapshot
	}{{"new", head.Current}, {"old", head.Previous}, {"settled", head.Settled}} {
		if got, err := read(c.store); string(got) != step.want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, step.want)
		}
		delete(c.store, step.drop.ShardKey(pageURL(0)))
	}
	if _, err := read(c.store); !errors.Is(err, snapshot.ErrMissing) {
		t.Errorf("with no snapshot: %v", err)
	}
}

func TestNewerFormatsAreRefused(t *testing.T) {
	c := newChannel(t)
	current := c.update()
	for key, value := range c.store {
		c.store[key] = bytes.Replace(value, []byte(`"version":`), []byte(`"version":1`), 1)
	}
	c.store[current.ShardKey(pageURL(0))][0] = snapshot.Version + 1
	_, headErr := snapshot.ReadHead(c.store, "c")
	_, indexErr := current.Find(c.store, pageURL(0))
	_, manifestErr := current.Manifest(c.store)
	_, channelErr := current.Channel(c.store)
	_, historyErr := current.History(c.store)
	for i, err := range []error{headErr, indexErr, manifestErr, channelErr, historyErr} {
		if !errors.Is(err, snapshot.ErrNewer) {
			t.Errorf("format %d: %v", i, err)
		}
	}
}

// ranges is a store that refuses to load a value whole.
type ranges struct{ storetest.Memory }

func (ranges) Get(string) ([]byte, error) { return nil, errors.ErrUnsupported }

func (r ranges) GetRange(key string, offset, length int) ([]byte, error) {
	if length > snapshot.PackSize {
		return nil, errors.ErrUnsupported
	}
	return r.Memory[key][offset:][:length], nil
}

func TestTextIsStoredAsGzipAndLargeFilesAreStreamed(t *testing.T) {
	c, random := newChannel(t), seeded(1)
	noise := make([]byte, 3*snapshot.PackSize+5)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	c.site[pageURL(0)], c.site[pageURL(1)] = prose(random, 50_000), string(noise)
	current := c.update()
	for url, want := range c.site {
		var got strings.Builder
		if err := must(current.Find(c.store, url)).Body.Copy(&got, ranges{c.store}); err != nil || got.String() != want {
			t.Errorf("%s: %d bytes, %v", url, got.Len(), err)
		}
	}
	text := must(current.Find(c.store, pageURL(0))).Body
	stored := must(text.LoadStored(c.store))
	if sent := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(stored))))); string(sent) != c.site[pageURL(0)] || len(stored) > len(sent)/3 {
		t.Errorf("%d stored bytes give %d", len(stored), len(sent))
	}
	stored[len(stored)/2]++
	if _, err := text.Load(c.store); err == nil {
		t.Error("a damaged body was loaded")
	}
	if snapshot.Compress("image/png", []byte(c.site[pageURL(0)])) != nil {
		t.Error("an image was compressed")
	}
}

func TestHeaderLinesCannotBeForged(t *testing.T) {
	header := snapshot.Header("").With("ETag", "a\r\nCookie: b").With("etag", "second")
	if header.Get("cookie") != "" || header.Get("etag") != "a  Cookie: b" || strings.Count(string(header), "\n") != 2 {
		t.Errorf("%q", header)
	}
}

func FuzzDamagedShardGivesNoWrongURL(f *testing.F) {
	c := newChannel(f)
	for seed := range uint64(2) {
		c.fill(seeded(seed), 3, 400)
		c.update()
	}
	history := c.history()
	current, earlier := history.Current(), history.At(c.ids()[0])
	key := current.ShardKey(pageURL(0))
	f.Add(c.store[key])
	f.Fuzz(func(t *testing.T, shard []byte) {
		c.store[key] = shard
		if file, err := current.Find(c.store, pageURL(0)); err == nil && file != nil && file.URL != pageURL(0) {
			t.Errorf("found %s", file.URL)
		}
		_, _ = earlier.Manifest(c.store)
		_, _ = history.Events(c.store, pageURL(0))
		files, _ := current.Files(c.store)
		for _, file := range files {
			if body, err := file.Body.Load(c.store); err == nil && len(body) != file.Body.Length {
				t.Errorf("%+v gave %d bytes", file.Body, len(body))
			}
		}
	})
}

func TestEveryReasonIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/crawling.md")
	if err != nil {
		t.Fatal(err)
	}
	for reason := range snapshot.Reasons {
		row := regexp.MustCompile("(?m)^\\| `" + string(reason) + "` \\|.*$").Find(page)
		if row == nil || bytes.HasSuffix(row, []byte("yes |")) != reason.Incomplete() {
			t.Errorf("%s has the row %q", reason, row)
		}
	}
}
