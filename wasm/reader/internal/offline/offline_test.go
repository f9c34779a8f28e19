package offline_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/wasm/reader/internal/devicetest"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/offline"
)

// site is a snapshot's bodies by path.
type site map[string]string

type fixture struct {
	t          *testing.T
	device     *devicetest.Device
	cache      *devicetest.Cache
	snapshots  int
	downloaded []string
	progress   offline.Progress
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, device: &devicetest.Device{}}
	_, _ = f.device.Open("id")
	f.cache = f.device.Caches["id"]
	return f
}

func (f *fixture) sync(files site, more ...manifest.Entry) error {
	f.snapshots++
	copied := &manifest.Manifest{Snapshot: fmt.Sprint(f.snapshots), Entries: more}
	for path, body := range files {
		copied.Entries = append(copied.Entries, manifest.Entry{URL: "http://a.test" + path, Copy: path, SHA256: body, Size: len(body)})
	}
	f.downloaded = nil
	f.device.Serve = func(path, _ string) (string, error) {
		f.downloaded = append(f.downloaded, path)
		return files[path], nil
	}
	defer func() { slices.Sort(f.downloaded) }()
	return offline.Sync(f.t.Context(), f.cache, copied, func(progress offline.Progress) { f.progress = progress })
}

// served is what the service worker would answer.
func (f *fixture) served() site {
	var index struct{ Files, Redirects map[string]string }
	_ = json.Unmarshal([]byte(f.cache.Values["index"].Body), &index)
	served := site{}
	for path, key := range index.Files {
		served[path] = f.cache.Values[key].Body
	}
	for path, target := range index.Redirects {
		served[path] = "see " + target
	}
	return served
}

func (f *fixture) failAfter(operation string, count int, err error) {
	f.device.Fault = func(now string) error {
		if operation == "" || now == operation {
			if count--; count < 0 {
				return err
			}
		}
		return nil
	}
}

func check[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func TestOnlyChangedFilesAreFetched(t *testing.T) {
	f := newFixture(t)
	next := site{"/same": "1", "/changed": "three", "/new": "four"}
	check(t, "errors", nil, errors.Join(f.sync(site{"/same": "1", "/changed": "2", "/gone": "x"}), f.sync(next)))
	check(t, "downloads", []string{"/changed", "/new"}, f.downloaded)
	check(t, "progress", offline.Progress{Done: 2, Total: 2, DoneBytes: 9, TotalBytes: 9}, f.progress)
	check(t, "served", next, f.served())
	check(t, "values, with the index", 4, len(f.cache.Values))
}

func TestRedirectsAreKeptAsRedirectsToTheirEnd(t *testing.T) {
	f := newFixture(t)
	redirect := func(from, to string) manifest.Entry {
		return manifest.Entry{URL: "http://a.test" + from, Copy: from, Redirect: "http://a.test" + to}
	}
	check(t, "error", nil, f.sync(site{"/d/": "page"}, redirect("/old", "/d"), redirect("/d", "/d/"), redirect("/loop", "/loop"), redirect("/out", "/absent")))
	check(t, "served", site{"/d/": "page", "/d": "see /d/", "/old": "see /d/"}, f.served())
	check(t, "downloads", []string{"/d/"}, f.downloaded)
}

func TestABrokenSyncGoesOnWhereItStopped(t *testing.T) {
	f := newFixture(t)
	files := site{"/a": "1", "/b": "2", "/c": "3"}
	f.failAfter("download", 2, instance.ErrUnreachable)
	check(t, "unreachable", true, errors.Is(f.sync(files), instance.ErrUnreachable))
	check(t, "served", site{}, f.served())
	f.device.Fault = nil
	check(t, "error", nil, f.sync(files))
	check(t, "downloads", 1, len(f.downloaded))
	check(t, "served", files, f.served())
}

func TestAFullDiskKeepsTheOldCopyAndGivesBackTheRoom(t *testing.T) {
	f := newFixture(t)
	old := site{"/a": "1", "/b": "2", "/c": "3"}
	check(t, "error", nil, f.sync(old))
	f.failAfter("download", 2, offline.ErrFull)
	check(t, "full", true, errors.Is(f.sync(site{"/a": "4", "/b": "5", "/c": "6"}), offline.ErrFull))
	check(t, "served", old, f.served())
	check(t, "values, with the index and the journal", 5, len(f.cache.Values))
}

func TestEverySyncLeavesAWholeSnapshotAndNoLitter(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	current, failures := site{}, 0
	for range 1000 {
		next := site{}
		for range 8 {
			next[fmt.Sprint("/", random.IntN(12))] = fmt.Sprint(random.IntN(3))
		}
		f.failAfter("", random.IntN(30), []error{offline.ErrFull, errors.New("the tab was closed")}[random.IntN(2)])
		err := f.sync(next)
		if err == nil || cmp.Equal(next, f.served()) {
			current = next
		}
		check(t, "served", current, f.served())
		if err != nil {
			failures++
		} else {
			check(t, "values, with the index", len(next)+1, len(f.cache.Values))
		}
	}
	if failures < 100 || failures > 900 {
		t.Errorf("%d of 1000 syncs failed, which tests too little", failures)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	f := newFixture(t)
	f.cache.Values["index"] = devicetest.Value{Body: `{"version": 3, "files": []}`}
	if err := f.sync(site{"/a": "1"}); err == nil || !strings.Contains(err.Error(), "newer Channelbar") || len(f.cache.Values) != 1 {
		t.Errorf("got %v, and %d values", err, len(f.cache.Values))
	}
}

func TestEveryFileIsFetchedOnceWhateverItsBatch(t *testing.T) {
	f, files := newFixture(t), site{"/" + strings.Repeat("long", 10_000): "1"}
	for i := range 450 {
		files[fmt.Sprint("/", i)] = strings.Repeat("x", 1+i*i*2%400_000*(i%2))
	}
	check(t, "error", nil, f.sync(files))
	check(t, "downloads", len(files), len(f.downloaded))
	check(t, "served whole", true, maps.Equal(files, f.served()))
}

func TestAPageIsFoundByItsOtherSpellings(t *testing.T) {
	f := newFixture(t)
	page := manifest.Entry{URL: "http://a.test/d/index.html", Copy: "/d/index.html", Role: manifest.RolePage}
	check(t, "error", nil, f.sync(site{}, page))
	check(t, "served", site{"/d/index.html": "", "/d/": "see /d/index.html", "/d": "see /d/index.html"}, f.served())
}

func TestALockedCopyServesNothingAndLosesNothing(t *testing.T) {
	f, files := newFixture(t), site{"/a": "1"}
	check(t, "errors", nil, errors.Join(f.sync(files), offline.SetLocked(f.cache, true), offline.SetLocked(f.cache, true)))
	check(t, "served", site{}, f.served())
	check(t, "errors", nil, errors.Join(offline.SetLocked(f.cache, false), offline.SetLocked(f.cache, false)))
	check(t, "served", files, f.served())
}
