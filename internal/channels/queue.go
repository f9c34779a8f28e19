package channels

import (
	"maps"
	"sync"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
)

const (
	// An update weighs its unwritten packs, and about this much besides.
	baseBytes   = 512 << 10
	bytesPerURL = 1200
	// drawingBytes are the answers that an update keeps in case a page has to be drawn.
	drawingBytes = 2 << 20
	// recountEvery spares asking for the whole status at every step.
	recountEvery = 64

	// turnLength is how long an update keeps its place while others wait.
	turnLength = 30 * time.Second
	turnPoll   = 100 * time.Millisecond
	// A place whose update has been silent this long, in a slice or between two, was moved or reset by the platform.
	silenceInSlice = 2 * time.Minute
	silenceBetween = 10 * time.Second
)

// weight estimates an update's memory from the most that it has had.
type weight struct{ urls, buffered, steps int }

func (w *weight) of(crawler *crawl.Crawler) int {
	w.buffered = max(w.buffered, crawler.Buffered())
	if w.steps%recountEvery == 0 {
		status := crawler.Status()
		w.urls = max(w.urls, status.Progress.Total, status.Entries)
	}
	w.steps++
	return baseBytes + w.buffered + w.urls*bytesPerURL
}

// queue shares a process's memory between updates. Those that began first go on; one that does not fit beside them
// is checkpointed, leaves memory, and waits for its turn.
type queue struct {
	capacity int

	mutex  sync.Mutex
	places map[string]*place
	last   int
}

type place struct {
	number, bytes int
	// began is zero while it waits.
	began, expires time.Time
}

func newQueue(capacity int) *queue { return &queue{capacity: capacity, places: map[string]*place{}} }

// fits notes an update's weight, and reports whether it fits beside those ahead of it. The first always does.
func (q *queue) fits(id string, bytes int, now time.Time) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	own := q.places[id]
	if own == nil {
		maps.DeleteFunc(q.places, func(_ string, other *place) bool { return now.After(other.expires) })
		q.last++
		own = &place{number: q.last}
		q.places[id] = own
	}
	own.bytes, own.expires = bytes, now.Add(silenceInSlice)
	ahead := 0
	for _, other := range q.places {
		if other.number < own.number && !now.After(other.expires) {
			ahead += other.bytes
		}
	}
	if ahead > 0 && ahead+bytes > q.capacity {
		own.began = time.Time{}
		return false
	}
	if own.began.IsZero() {
		own.began = now
	}
	return true
}

// pause keeps the place for the next slice, unless the update has had its turn.
func (q *queue) pause(id string, now time.Time) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if own := q.places[id]; own != nil {
		own.expires = now.Add(silenceBetween)
		if !own.began.IsZero() && now.Sub(own.began) > turnLength {
			delete(q.places, id)
		}
	}
}

func (q *queue) leave(id string) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	delete(q.places, id)
}
