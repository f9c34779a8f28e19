package schedule

import (
	"iter"
	"math"
	"sort"
	"time"
)

const secondsPerDay = 24 * 60 * 60

// Window is a span in which a client updates once. Start and End may be the same instant.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// At is the moment that lies the given fraction, from 0 to 1, of the way through the window.
func (w Window) At(fraction float64) time.Time {
	return w.Start.Add(time.Duration(fraction * float64(w.End.Sub(w.Start))))
}

// Plan is a schedule fixed to a zone and a first day.
//
// In a zone with daylight saving, windows keep their place on the wall clock. A time that the
// clock skips becomes the moment of the change, and a time that it repeats is taken the first time.
type Plan struct {
	zone *time.Location
	// All in seconds, because a Duration cannot span an old start date. The anchor is wall-clock
	// time counted as if it were UTC; opens and closes are instants.
	anchor, interval, earliest, latest int64
	opens, closes                      int64
}

// In fixes the schedule, which may be nil, for one subscriber. Their zone applies unless the
// schedule names one; the day they subscribed applies unless it has a start date.
func (s *Schedule) In(zone *time.Location, subscribed time.Time) Plan {
	e := s.Effective()
	if e.Zone != nil {
		zone = e.Zone.Location()
	} else if zone == nil {
		zone = time.UTC
	}
	if e.Start.IsZero() {
		e.Start = DateOf(subscribed.In(zone))
	}
	p := Plan{
		zone:     zone,
		anchor:   e.Start.midnight().Unix(),
		interval: int64(e.Interval / time.Second),
		earliest: int64(e.Earliest / time.Second),
		latest:   int64(e.Latest / time.Second),
		closes:   math.MaxInt64,
	}
	p.opens = p.instantOf(e.Start)
	if !e.Stop.IsZero() {
		if !e.Stop.HasClock {
			e.Stop.Clock = Day
		}
		p.closes = p.instantOf(e.Stop)
	}
	return p
}

// Zone is the zone whose clock the plan runs on.
func (p Plan) Zone() *time.Location { return p.zone }

// Next is the window that is open at t, or else the first one after it.
func (p Plan) Next(t time.Time) (Window, bool) {
	for window := range p.Windows(t) {
		return window, true
	}
	return Window{}, false
}

// After is the first window that opens later than t: the one to wait for after updating at t.
func (p Plan) After(t time.Time) (Window, bool) { return p.window(p.firstOpeningAfter(t.Unix())) }

// Previous is the last window that opened at or before t.
func (p Plan) Previous(t time.Time) (Window, bool) {
	return p.window(p.firstOpeningAfter(min(t.Unix(), p.closes-1)) - 1)
}

// Last is the final window of a schedule that has a stop date.
func (p Plan) Last() (Window, bool) {
	if p.closes == math.MaxInt64 {
		return Window{}, false
	}
	return p.Previous(time.Unix(p.closes, 0))
}

// Windows yields the window that is open at from, if any, and all that follow.
func (p Plan) Windows(from time.Time) iter.Seq[Window] {
	return func(yield func(Window) bool) {
		t := max(from.Unix(), p.opens)
		k := p.search(t, func(k int64) bool { return p.end(k) > t || p.start(k) >= t })
		for ; t < p.closes; k++ {
			// Windows that fall in a skipped hour all open together; they count as one.
			if p.start(k) == p.start(k+1) {
				continue
			}
			if window, ok := p.window(k); !ok || !yield(window) {
				return
			}
		}
	}
}

func (p Plan) start(k int64) int64 { return p.instant(p.anchor + k*p.interval + p.earliest) }
func (p Plan) end(k int64) int64   { return p.instant(p.anchor + k*p.interval + p.latest) }

func (p Plan) window(k int64) (Window, bool) {
	start, end := max(p.start(k), p.opens), min(p.end(k), p.closes)
	if k < 0 || start >= p.closes || end < start {
		return Window{}, false
	}
	return Window{time.Unix(start, 0).In(p.zone), time.Unix(end, 0).In(p.zone)}, true
}

func (p Plan) firstOpeningAfter(t int64) int64 {
	return p.search(max(t, p.opens), func(k int64) bool { return p.end(k) >= p.opens && max(p.start(k), p.opens) > t })
}

// search finds the first interval that satisfies reached, which must turn true near the instant t.
// Division finds the place to within the zone's offset; bisection does the rest.
func (p Plan) search(t int64, reached func(k int64) bool) int64 {
	low := max(0, (t-p.anchor-p.latest-secondsPerDay)/p.interval)
	high := max(0, (t-p.anchor+secondsPerDay)/p.interval) + 2
	return low + int64(sort.Search(int(high-low), func(i int) bool { return reached(low + int64(i)) }))
}

func (p Plan) instantOf(d Date) int64 {
	if d.HasOffset {
		return d.UTC().Unix()
	}
	return p.instant(d.UTC().Unix())
}

// instant is the first moment at which the zone's clock shows the wall time, or a later one.
func (p Plan) instant(wall int64) int64 {
	dayBefore := time.Unix(wall-secondsPerDay, 0).In(p.zone)
	_, offset := dayBefore.Zone()
	_, change := dayBefore.ZoneBounds()
	if change.IsZero() || wall-int64(offset) < change.Unix() {
		return wall - int64(offset)
	}
	_, offset = change.Zone()
	return max(change.Unix(), wall-int64(offset))
}
