package channels

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
)

// The updates of all the objects in an isolate share its memory. Those that began first go on; one that does not
// fit beside them is checkpointed, leaves memory, and waits for its turn.
const (
	updatesBytes = 20 << 20
	// An update weighs its unwritten packs, and about this much besides.
	baseBytes   = 512 << 10
	bytesPerURL = 1200
	// turnLength is how long an update keeps its place before it goes to the back of the line.
	turnLength = 30 * time.Second
	turnPoll   = 100 * time.Millisecond
	// recountEvery spares asking for the whole status at every step.
	recountEvery = 64
)

// turn is an update's place in the line. The zero value has none.
type turn struct {
	number int
	// began is zero while it waits.
	began time.Time
	// urls and buffered are the most that the update has had.
	urls, buffered int
	steps          int
}

var lastTurn int

func (t *turn) weight() int { return baseBytes + t.buffered + t.urls*bytesPerURL }

func (t *turn) goToBack() {
	lastTurn++
	t.number, t.began = lastTurn, time.Time{}
}

func (t *turn) weigh(crawler *crawl.Crawler) {
	t.buffered = max(t.buffered, crawler.Buffered())
	if t.steps%recountEvery == 0 {
		status := crawler.Status()
		t.urls = max(t.urls, status.Progress.Total, status.Entries)
	}
	t.steps++
}

// crowded reports whether the update does not fit beside those ahead of it. The first always fits.
func (s *Subscription) crowded() bool {
	s.turn.weigh(s.use())
	ahead := 0
	for _, other := range residents {
		// One that should be running and is not has been moved or reset by the platform.
		silence := s.touched.Sub(other.touched)
		present := silence < shortWait || other.slicing && silence < residentFor
		if other.turn.number != 0 && other.turn.number < s.turn.number && present {
			ahead += other.turn.weight()
		}
	}
	return ahead > 0 && ahead+s.turn.weight() > updatesBytes && !s.record.Deleting
}

// awaitTurn gives false if the turn has not come within the time of a slice.
func (s *Subscription) awaitTurn() (bool, error) {
	if s.turn.number == 0 || !s.turn.began.IsZero() && s.host.Now().Sub(s.turn.began) > turnLength {
		s.turn.goToBack()
	}
	if s.crowded() && !s.use().Idle() {
		if err := s.reopen(); err != nil {
			return false, err
		}
	}
	for end := s.host.Now().Add(sliceTime); s.crowded(); s.touched = s.host.Now() {
		s.turn.began = time.Time{}
		if s.touched.After(end) {
			return false, nil
		}
		s.host.Wait(turnPoll)
	}
	if s.turn.began.IsZero() {
		s.turn.began = s.host.Now()
	}
	return true, nil
}
