package sim

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/snapshot/storetest"
)

const (
	storeLatency        = 5 * time.Millisecond
	maxSlicesForOneWait = 5000
)

// Host runs one channel in slices, as its Durable Object does.
type Host struct {
	*World
	Config  crawl.Config
	Journal storetest.Memory
	Room    crawl.Room
	// Fails, if set, is asked at each point where that fault could happen.
	Fails func(Fault) bool
	// Admit, if set, may decline a put.
	Admit func(snapshot.Op) error
	// Answered, if set, may change an answer, as a host that draws pages does.
	Answered func(crawl.Fetch, *crawl.Result)
	// Watch, if set, is called after each answer, while other work is still in flight.
	Watch func()
	// Published, if set, is given the current snapshot of each head that is written.
	Published func(*snapshot.Snapshot)

	// Puts counts successful puts, and JournalWrites and JournalBytes what went to the journal.
	Puts, JournalWrites, JournalBytes int

	crawler  *crawl.Crawler
	manifest []byte
	events   []event
	held     map[int][]byte
}

// event is an answer on its way.
type event struct {
	at     time.Time
	result *crawl.Result
	op     snapshot.Op
}

func (h *Host) fails(fault Fault) bool { return h.Fails != nil && h.Fails(fault) }

// Crawler is the one in memory, or else a new one.
func (h *Host) Crawler() *crawl.Crawler {
	h.Helper()
	if h.crawler == nil {
		var err error
		if h.crawler, err = crawl.Open(h.Config); err != nil {
			h.Fatal(err)
		}
	}
	return h.crawler
}

// Evict drops all that is in memory.
func (h *Host) Evict() { h.crawler, h.events, h.held = nil, nil, nil }

// Do calls one of the crawler's methods, again if a fault gets in the way.
func (h *Host) Do(call func(*crawl.Crawler) error) {
	for h.crashed(call(h.Crawler())) {
	}
}

func (h *Host) crashed(err error) bool {
	if err != nil && !errors.Is(err, errInjected) {
		h.Fatal(err)
	}
	if err != nil {
		h.Evict()
	}
	return err != nil
}

// Slice is one firing of the alarm.
func (h *Host) Slice() {
	h.Helper()
	if h.crashed(h.slice(h.Crawler())) || h.fails(Evicted) {
		h.Evict()
	}
	// No alarm follows another in no time at all.
	h.Now = h.Now.Add(time.Millisecond)
	if h.fails(AlarmRepeated) {
		h.Slice()
	}
}

func (h *Host) slice(c *crawl.Crawler) error {
	for room := h.Room; ; {
		work, err := c.Next(h.Now, room)
		if err != nil {
			return err
		}
		if parts := c.Manifest(); parts != nil {
			h.manifest = bytes.Join(parts, nil)
		}
		h.start(work, &room)
		if len(h.events) == 0 {
			return c.Checkpoint()
		}
		next := h.events[0]
		h.events = h.events[1:]
		h.advanceTo(next.at)
		if err := h.deliver(c, next); err != nil {
			return err
		}
		if h.Watch != nil {
			h.Watch()
		}
	}
}

func (h *Host) start(work crawl.Work, room *crawl.Room) {
	if room.Fetches -= len(work.Fetches); room.Fetches < 0 {
		h.Fatalf("a slice asked for more than its %d fetches", h.Room.Fetches)
	}
	for _, fetch := range work.Fetches {
		result, latency := h.Web.answer(h.Now, fetch)
		if h.Answered != nil {
			h.Answered(fetch, &result)
		}
		if fetch.MayHold && len(result.Body) >= crawl.HoldFrom && strings.HasSuffix(fetch.URL, ".bin") {
			result.SHA256, result.Held = sha256.Sum256(result.Body), len(result.Body)
		}
		h.expect(event{at: h.Now.Add(latency), result: &result})
	}
	for _, op := range work.Ops {
		if op.Held != 0 {
			op.Value = h.takeHeld(op.Held)
		} else if room.Ops--; room.Ops < 0 {
			h.Fatalf("a slice asked for more than its %d store calls", h.Room.Ops)
		}
		h.expect(event{at: h.Now.Add(storeLatency), op: op})
	}
	for _, id := range work.Release {
		h.takeHeld(id)
	}
	if len(h.held) > 0 {
		h.Fatal("a held body was neither written nor released")
	}
	if flying := h.InFlight(); flying > h.Config.Limits.InFlight {
		h.Fatalf("%d fetches are in flight", flying)
	}
}

// InFlight counts fetches.
func (h *Host) InFlight() int {
	count := 0
	for _, e := range h.events {
		if e.result != nil {
			count++
		}
	}
	return count
}

func (h *Host) takeHeld(id int) []byte {
	body, ok := h.held[id]
	if !ok {
		h.Fatalf("no body is held for fetch %d", id)
	}
	delete(h.held, id)
	return body
}

func (h *Host) expect(e event) {
	at := len(h.events)
	for at > 0 && h.events[at-1].at.After(e.at) {
		at--
	}
	h.events = slices.Insert(h.events, at, e)
}

func (h *Host) deliver(c *crawl.Crawler, e event) error {
	if e.result == nil {
		return h.store(c, e.op)
	}
	result := *e.result
	switch {
	case h.fails(CrashAfterFetch):
		return errInjected
	case h.fails(FetchCancelled):
		result = crawl.Result{ID: result.ID, Failure: crawl.Cancelled}
	case result.Held != 0:
		h.held, result.Body = map[int][]byte{result.ID: result.Body}, nil
	}
	// The crawl may not keep a body, and wiping it shows if it does.
	result.Body = bytes.Clone(result.Body)
	c.Fetched(h.Now, result)
	clear(result.Body)
	return nil
}

func (h *Host) store(c *crawl.Crawler, op snapshot.Op) error {
	if h.fails(CrashBeforeOp) {
		return errInjected
	}
	value, err := h.apply(op)
	if h.fails(CrashAfterOp) {
		return errInjected
	}
	if errors.Is(err, storetest.ErrQuota) {
		err = crawl.QuotaSpent(h.Now)
	}
	c.Stored(h.Now, op.ID, value, err)
	return nil
}

func (h *Host) apply(op snapshot.Op) ([]byte, error) {
	isPut := op.Kind == snapshot.OpPut
	switch {
	case h.fails(OpFails):
		return nil, errInjected
	case isPut && h.fails(QuotaSpent):
		return nil, storetest.ErrQuota
	case isPut && h.Admit != nil:
		if err := h.Admit(op); err != nil {
			return nil, err
		}
	}
	value, err := op.Apply(h.KV)
	if isPut && err == nil {
		h.Puts++
		h.checkNotReused(op)
		if head, err := snapshot.ParseHead(op.Value); err == nil && h.Published != nil && op.Key == snapshot.HeadKey(h.Config.ID) {
			h.Published(head.Current)
		}
	}
	if h.fails(OpFailsAfterAll) {
		return nil, errInjected
	}
	return value, err
}

func (h *Host) checkNotReused(op snapshot.Op) {
	sum := sha256.Sum256(op.Value)
	if before, ok := h.written[op.Key]; ok && before != sum && op.Key != snapshot.HeadKey(h.Config.ID) {
		h.Fatalf("the key %s was given a second value", op.Key)
	}
	h.written[op.Key] = sum
}

// Until fires the alarm whenever it is set for, until done.
func (h *Host) Until(done func(*crawl.Crawler) bool) {
	h.Helper()
	for slices := 0; !done(h.Crawler()); slices++ {
		wake := h.Crawler().Wake()
		if wake.IsZero() || slices > maxSlicesForOneWait {
			h.Fatalf("the crawl is stuck after %d slices, to wake at %v: %+v", slices, wake, h.Crawler().Status())
		}
		h.advanceTo(wake)
		h.Slice()
	}
}

// Finish runs the update that is running or asked for, and returns its manifest if there is one.
func (h *Host) Finish() *snapshot.Manifest {
	h.Helper()
	h.Until(func(c *crawl.Crawler) bool { return !c.Busy() })
	if h.manifest == nil {
		return nil
	}
	manifest, err := snapshot.ParseManifest(h.manifest)
	if h.manifest = nil; err != nil {
		h.Fatal(err)
	}
	return manifest
}

// Refresh is Finish for an update that is asked for now.
func (h *Host) Refresh(force bool) *snapshot.Manifest {
	h.Helper()
	h.Do(func(c *crawl.Crawler) error { return c.Refresh(force) })
	return h.Finish()
}

// NextUpdate waits for the next update that comes by itself, and runs it.
func (h *Host) NextUpdate() {
	h.Helper()
	next := h.Crawler().Status().NextUpdate
	if next == nil {
		h.Fatal("no update is planned")
	}
	h.Until(func(c *crawl.Crawler) bool {
		status := c.Status()
		return !c.Busy() && !status.LastChecked.Before(*next)
	})
}

// Served is the manifest of the snapshot that readers will settle on, checked to be whole, or nil.
func (h *Host) Served() *snapshot.Manifest {
	h.Helper()
	head, err := snapshot.ReadHead(h.KV.Settled(), h.Config.ID)
	if errors.Is(err, snapshot.ErrMissing) {
		return nil
	}
	var manifest *snapshot.Manifest
	if err == nil {
		manifest, err = h.Whole(h.KV.Settled(), head.Current)
	}
	if err != nil {
		h.Fatalf("the current snapshot is not whole: %v", err)
	}
	return manifest
}
