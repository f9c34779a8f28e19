// Package schedule turns a SCHEDULE into update windows, and into words.
package schedule

import (
	"encoding/json"
	"math"
	"time"
)

// Day is 24 hours on a wall clock.
const Day = 24 * time.Hour

// Schedule is a SCHEDULE as the file wrote it, faults included.
type Schedule struct {
	// Start anchors the intervals at its midnight. Stop is the last day with updates.
	Start, Stop Date
	// Zone is nil when the schedule runs on the subscriber's clock.
	Zone     *Offset
	Interval time.Duration
	// Earliest and Latest are offsets into each interval, not times of day.
	Earliest, Latest time.Duration
	HasLatest        bool
}

// Daily is the schedule of a channel that has none: every midnight.
func Daily() *Schedule { return &Schedule{Interval: Day} }

// Effective is the schedule that is actually run. No schedule, or one without an interval, is
// daily; a window that would end before it starts shrinks to its start.
func (s *Schedule) Effective() Schedule {
	if s == nil {
		return *Daily()
	}
	effective := *s
	if s.Interval < time.Second {
		effective.Interval, effective.Earliest, effective.Latest = Day, 0, 0
	}
	effective.Latest = max(effective.Latest, effective.Earliest)
	return effective
}

// IE4Interval is the interval as Internet Explorer 4's documentation says it was rounded: up to an
// even fraction of a day, or past a day to the nearest whole day.
func (s *Schedule) IE4Interval() time.Duration {
	if s.Interval > Day {
		return s.Interval.Round(Day)
	}
	for _, hours := range []time.Duration{1, 2, 3, 4, 6, 8, 12} {
		if s.Interval <= hours*time.Hour {
			return hours * time.Hour
		}
	}
	return Day
}

type scheduleJSON struct {
	Interval float64  `json:"intervalMinutes"`
	Earliest float64  `json:"earliestMinutes"`
	Latest   *float64 `json:"latestMinutes,omitempty"`
	Start    string   `json:"startDate,omitempty"`
	Stop     string   `json:"stopDate,omitempty"`
	Zone     string   `json:"timeZone,omitempty"`
}

// MarshalJSON writes the lengths in minutes, and the dates and zone as CDF does.
func (s Schedule) MarshalJSON() ([]byte, error) {
	out := scheduleJSON{Interval: s.Interval.Minutes(), Earliest: s.Earliest.Minutes(), Start: s.Start.String(), Stop: s.Stop.String()}
	if s.HasLatest {
		out.Latest = new(s.Latest.Minutes())
	}
	if s.Zone != nil {
		out.Zone = s.Zone.String()
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (s *Schedule) UnmarshalJSON(data []byte) error {
	var in scheduleJSON
	if err := json.Unmarshal(data, &in); err != nil {
		return err
	}
	length := func(minutes float64) time.Duration { return time.Duration(math.Round(minutes*60)) * time.Second }
	*s = Schedule{Interval: length(in.Interval), Earliest: length(in.Earliest)}
	if in.Latest != nil {
		s.Latest, s.HasLatest = length(*in.Latest), true
	}
	s.Start, _ = ParseDate(in.Start)
	s.Stop, _ = ParseDate(in.Stop)
	if zone, ok := ParseOffset(in.Zone); ok {
		s.Zone = &zone
	}
	return nil
}
