package snapshot_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
	"github.com/google/go-cmp/cmp"
)

var now = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

// shelf is a channel in a store.
type shelf struct {
	testing.TB
	store  storetest.Memory
	writer *snapshot.Writer
}

func newShelf(t testing.TB) *shelf {
	return &shelf{t, storetest.Memory{}, snapshot.NewWriter(new(snapshot.NewLedger("c", 1)), time.Minute)}
}

func pageURL(i int) string { return fmt.Sprintf("https://a.test/some/folder/page-%d.html", i) }

func (s *shelf) draft(title string, pages int) *snapshot.Draft {
	channel, err := snapshot.EncodeChannel(&cdfcore.Channel{Node: cdfcore.Node{Title: title}})
	if err != nil {
		s.Fatal(err)
	}
	draft := &snapshot.Draft{Title: title, CrawledAt: now, Channel: channel, CopyPath: func(url, _ string) string { return "/copy/" + url }}
	for i := range pages {
		body := fmt.Append(nil, title, i)
		draft.Items = append(draft.Items, snapshot.Item{URL: pageURL(i), Role: snapshot.RolePage, State: snapshot.StateNew, Content: &snapshot.Content{
			Status: 200, ContentType: "Text/HTML; charset=utf-8", SHA256: sha256.Sum256(body), FetchedAt: now, ChangedAt: now,
			Body: s.writer.Add(body), Headers: s.writer.Add([]byte("server: test\n")),
		}})
	}
	return draft
}

func (s *shelf) publish(draft *snapshot.Draft) *snapshot.Head {
	if !s.writer.Stage(draft) {
		s.Fatal("the draft was taken for the current snapshot")
	}
	s.drain()
	s.writer.Publish(now)
	s.drain()
	head, err := snapshot.ReadHead(s.store, "c")
	if err != nil {
		s.Fatal(err)
	}
	return head
}

func (s *shelf) drain() {
	for ops := s.writer.Ops(now, 9, false); len(ops) > 0; ops = s.writer.Ops(now, 9, false) {
		for _, op := range ops {
			value, err := op.Apply(s.store)
			if err != nil {
				s.Fatal(err)
			}
			s.writer.Done(now, op.ID, value, nil)
		}
	}
}

func TestALargeSnapshotIsSearchedOneSmallValueAtATime(t *testing.T) {
	const pages = 20_000
	s := newShelf(t)
	current := s.publish(s.draft("big", pages)).Current
	for i := range pages + 10 {
		loaded := 0
		file, err := current.Find(snapshot.GetterFunc(func(key string) ([]byte, error) {
			loaded += len(s.store[key])
			return s.store.Get(key)
		}), pageURL(i))
		if err != nil || (file != nil) != (i < pages) || loaded > 160<<10 {
			t.Fatalf("page %d: %+v, %v, after loading %d bytes", i, file, err, loaded)
		}
		if file != nil {
			if body, err := file.Body.Load(s.store); err != nil || string(body) != fmt.Sprint("big", i) {
				t.Fatalf("page %d has the body %q, %v", i, body, err)
			}
		}
	}
	files, err := current.Files(s.store)
	if err != nil || len(files) != pages || files[7].URL != pageURL(7) {
		t.Errorf("Files gave %d, %v", len(files), err)
	}
	manifest, err := current.Manifest(s.store)
	if err != nil || len(current.ManifestKeys()) < 2 || len(manifest.Entries) != pages || manifest.Totals.StoreWrites != len(s.store) {
		t.Fatalf("a manifest in %d parts, in a store of %d values: %v", len(current.ManifestKeys()), len(s.store), err)
	}
}

func TestManifestIsJSONWhateverItHolds(t *testing.T) {
	const awkward = "\"quoted\\\n\x00</script>é\u2028"
	s := newShelf(t)
	draft := s.draft(awkward, 1)
	draft.Items[0].Via, draft.Items[0].Redirect, draft.Items[0].Reason, draft.Items[0].StandIn = awkward, awkward, snapshot.ReasonTimeout, true
	draft.Removed, draft.Skipped = []string{awkward}, []snapshot.Skip{{URL: awkward, Reason: snapshot.ReasonNotFound, Status: 404}}
	draft.SkippedCounts = map[snapshot.Reason]int{snapshot.ReasonNotFound: 1}
	current := s.publish(draft).Current
	got, err := current.Manifest(s.store)
	if err != nil {
		t.Fatal(err)
	}
	size := len(awkward) + 1
	want := &snapshot.Manifest{
		Version: 1, ID: "c", Title: awkward, CrawledAt: now, Snapshot: current.ID,
		Totals: snapshot.Totals{Entries: 1, Bytes: size, StoreWrites: 6},
		Entries: []snapshot.Entry{{
			URL: pageURL(0), Role: "page", State: "new", Type: "text/html", Size: size, SHA256: fmt.Sprintf("%x", draft.Items[0].SHA256),
			ChangedAt: now, Via: awkward, Copy: "/copy/" + pageURL(0), Redirect: awkward, Reason: "timeout", StandIn: true,
		}},
		Removed: draft.Removed, Skipped: draft.Skipped, SkippedCounts: draft.SkippedCounts,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadFallsBackOnlyForAMissingValue(t *testing.T) {
	s := newShelf(t)
	s.publish(s.draft("settled", 1))
	s.publish(s.draft("old", 1))
	head := s.publish(s.draft("new", 1))
	title := func(store snapshot.Getter) (title string, err error) {
		err = head.Read(func(snap *snapshot.Snapshot) error {
			channel, err := snap.Channel(store)
			if err == nil {
				title = channel.Title
			}
			return err
		})
		return title, err
	}
	errLoad := errors.New("load it first")
	if _, err := title(snapshot.GetterFunc(func(string) ([]byte, error) { return nil, errLoad })); !errors.Is(err, errLoad) {
		t.Errorf("the getter's own error became %v", err)
	}
	for _, step := range []struct {
		want string
		drop *snapshot.Snapshot
	}{{"new", head.Current}, {"old", head.Previous}, {"settled", head.Settled}} {
		if got, err := title(s.store); got != step.want || err != nil {
			t.Errorf("got %q, %v, want %q", got, err, step.want)
		}
		delete(s.store, step.drop.ChannelKey())
	}
	if _, err := title(s.store); !errors.Is(err, snapshot.ErrMissing) {
		t.Errorf("with no snapshot: %v", err)
	}
}

func TestNewerFormatsAreRefused(t *testing.T) {
	s := newShelf(t)
	current := s.publish(s.draft("title", 1)).Current
	for key, value := range s.store {
		s.store[key] = bytes.Replace(value, []byte(`"version":`), []byte(`"version":1`), 1)
	}
	s.store[current.ShardKey(pageURL(0))][0] = 3
	_, headErr := snapshot.ReadHead(s.store, "c")
	_, indexErr := current.Find(s.store, pageURL(0))
	_, manifestErr := current.Manifest(s.store)
	_, channelErr := current.Channel(s.store)
	for i, err := range []error{headErr, indexErr, manifestErr, channelErr} {
		if !errors.Is(err, snapshot.ErrNewer) {
			t.Errorf("format %d: %v", i, err)
		}
	}
}

func TestHeaderLinesCannotBeForged(t *testing.T) {
	header := snapshot.Header("").With("ETag", "a\r\nCookie: b").With("etag", "second")
	if header.Get("cookie") != "" || header.Get("etag") != "a  Cookie: b" || strings.Count(string(header), "\n") != 2 {
		t.Errorf("%q", header)
	}
}

func FuzzDamagedShardGivesNoWrongURL(f *testing.F) {
	s := newShelf(f)
	current := s.publish(s.draft("title", 3)).Current
	key := current.ShardKey(pageURL(0))
	f.Add(s.store[key])
	f.Fuzz(func(t *testing.T, shard []byte) {
		s.store[key] = shard
		if file, err := current.Find(s.store, pageURL(0)); err == nil && file != nil && file.URL != pageURL(0) {
			t.Errorf("found %s", file.URL)
		}
		files, _ := current.Files(s.store)
		for _, file := range files {
			if body, err := file.Body.Load(s.store); err == nil && len(body) != file.Body.Length {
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
