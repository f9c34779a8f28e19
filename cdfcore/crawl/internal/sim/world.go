package sim

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

// Epoch is when every World begins, a Monday.
var Epoch = time.Date(2027, 1, 4, 0, 30, 0, 0, time.UTC)

// World is what channels share.
type World struct {
	testing.TB
	Now time.Time
	Web *Web
	KV  *storetest.KV

	hosts []*Host
	// written remembers every immutable key, to catch one being used for something else.
	written map[string][sha256.Size]byte
}

// NewWorld has an empty web, and a KV with no quotas.
func NewWorld(t testing.TB) *World {
	w := &World{TB: t, Now: Epoch, Web: &Web{Pages: map[string]Page{}}, written: map[string][sha256.Size]byte{}}
	w.KV = storetest.NewKV(func() time.Time { return w.Now })
	return w
}

// Subscribe adds a host for the channel at a URL. Its Config may be changed until it first runs.
func (w *World) Subscribe(url string) *Host {
	h := &Host{World: w, Journal: storetest.Memory{}, Room: crawl.Room{Fetches: 50, Ops: 1000}}
	h.Config = crawl.Config{
		ID: fmt.Sprint("c", len(w.hosts)+1), Subscription: crawl.Subscription{URL: url}, Limits: crawl.DefaultLimits(),
		Journal: journal{h}, Seed: 7, CopyPath: func(url, _ string) string { return "/copy/" + url },
	}
	w.hosts = append(w.hosts, h)
	return h
}

// Pass lets time go by, with every host's alarm firing when it should.
func (w *World) Pass(d time.Duration) {
	w.Helper()
	end := w.Now.Add(d)
	for {
		var first *Host
		at := end
		for _, h := range w.hosts {
			if wake := h.Crawler().Wake(); !wake.IsZero() && !wake.After(at) {
				first, at = h, wake
			}
		}
		if w.advanceTo(at); first == nil || w.Now.After(end) {
			return
		}
		first.Slice()
	}
}

func (w *World) advanceTo(t time.Time) {
	if t.After(w.Now) {
		w.Now = t
	}
}

// Whole reads all of a snapshot and checks it against its own manifest. A value that does not show
// gives snapshot.ErrMissing; anything else that is wrong fails the test.
func (w *World) Whole(store snapshot.Getter, s *snapshot.Snapshot) (*snapshot.Manifest, error) {
	w.Helper()
	manifest, err := s.Manifest(store)
	if err != nil {
		return nil, err
	}
	if _, err := s.Channel(store); err != nil {
		return nil, err
	}
	for _, entry := range manifest.Entries {
		file, err := s.Find(store, entry.URL)
		if err != nil {
			return nil, err
		}
		if file == nil || file.Skipped != "" {
			w.Fatalf("%s is in the manifest of %s, but its index has %+v", entry.URL, s.ID, file)
		}
		body, err := file.Body.Load(store)
		if err != nil {
			return nil, err
		}
		if sum := fmt.Sprintf("%x", sha256.Sum256(body)); sum != entry.SHA256 || len(body) != entry.Size {
			w.Fatalf("the body of %s in %s is not the one in the manifest", entry.URL, s.ID)
		}
		if _, err := file.Header(store); err != nil {
			return nil, err
		}
	}
	return manifest, nil
}
