package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Sentence says when updates happen, such as
// "Three times a day: 02:00-06:00, 10:00-14:00 and 18:00-22:00". The schedule may be nil.
func (s *Schedule) Sentence() string {
	e := s.Effective()
	sentence := e.rhythm()
	if e.Zone != nil {
		sentence += " (UTC" + e.Zone.String() + ")"
	}
	if !e.Start.IsZero() {
		sentence += ", from " + e.Start.words()
	}
	if !e.Stop.IsZero() {
		sentence += ", until " + e.Stop.words()
	}
	return sentence
}

var timesADay = []string{1: "Once", "Twice", "Three times", "Four times", "Five times", "Six times"}

func (s *Schedule) rhythm() string {
	count := int(Day / s.Interval)
	switch {
	case s.Latest-s.Earliest > Day:
		return s.everyInterval()
	case Day%s.Interval == 0 && count < len(timesADay):
		var windows []string
		for k := range time.Duration(count) {
			windows = append(windows, s.clockWindow(k*s.Interval))
		}
		slices.Sort(windows)
		return timesADay[count] + " a day: " + List(windows, "and")
	case s.Interval == 7*Day && !s.Start.IsZero():
		return "Every " + s.Start.midnight().Add(s.Earliest).Weekday().String() + ": " + s.clockWindow(0)
	case s.Interval%Day == 0 && s.Earliest < Day:
		return "Every " + Length(s.Interval) + ": " + s.clockWindow(0)
	}
	return s.everyInterval()
}

func (s *Schedule) everyInterval() string {
	every := "Every " + Length(s.Interval)
	if s.Interval == time.Hour {
		every = "Every hour"
	}
	switch {
	case s.Latest == 0:
		return every + ", counted from midnight"
	case s.Latest == s.Earliest:
		return every + ", " + Length(s.Earliest) + " into each interval"
	case s.Earliest == 0:
		return every + ", in the first " + Length(s.Latest) + " of each interval"
	}
	return every + ", between " + Length(s.Earliest) + " and " + Length(s.Latest) + " into each interval"
}

func (s *Schedule) clockWindow(intervalStart time.Duration) string {
	start, end := (intervalStart+s.Earliest)%Day, (intervalStart+s.Latest)%Day
	if s.Latest == s.Earliest {
		return clockText(start)
	}
	if end == 0 {
		end = Day
	}
	return clockText(start) + "-" + clockText(end)
}

func clockText(sinceMidnight time.Duration) string {
	seconds := int(sinceMidnight / time.Second)
	text := fmt.Sprintf("%02d:%02d", seconds/3600, seconds/60%60)
	if seconds%60 != 0 {
		text += fmt.Sprintf(":%02d", seconds%60)
	}
	return text
}

func (d Date) words() string {
	text := d.midnight().Format("2 January 2006")
	if d.HasClock {
		text += " at " + clockText(d.Clock)
	}
	return text
}

// Length writes a length of time in words, such as "1 day 12 hours".
func Length(length time.Duration) string {
	var parts []string
	for _, unit := range []struct {
		size time.Duration
		name string
	}{{Day, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}, {time.Second, "second"}} {
		if count := int(length / unit.size); count == 1 {
			parts = append(parts, "1 "+unit.name)
		} else if count > 1 {
			parts = append(parts, strconv.Itoa(count)+" "+unit.name+"s")
		}
		length %= unit.size
	}
	if parts == nil {
		return "0 hours"
	}
	return strings.Join(parts, " ")
}

// List joins words as a sentence does: "a, b and c".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}
