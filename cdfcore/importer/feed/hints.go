package feed

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/importer/internal/pace"
	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// hints are what a feed says about when to fetch it, as written.
type hints struct {
	// minutes is RSS's ttl; period and frequency are the syndication module's.
	minutes, period, frequency string
	skipHours, skipDays        []string
	expired                    bool
}

const (
	week = 7 * schedule.Day
	year = 365 * schedule.Day
)

var periods = map[string]time.Duration{
	"hourly": time.Hour, "daily": schedule.Day, "weekly": week, "monthly": 30 * schedule.Day, "yearly": year,
}

func (h hints) interval() time.Duration {
	if minutes, _ := strconv.Atoi(strings.TrimSpace(h.minutes)); minutes > 0 {
		return time.Duration(min(minutes, int(year/time.Minute))) * time.Minute
	}
	period, named := periods[strings.ToLower(strings.TrimSpace(h.period))]
	if !named {
		period = schedule.Day
	}
	if h.expired {
		period = week
	}
	times, _ := strconv.Atoi(strings.TrimSpace(h.frequency))
	return max(time.Minute, (period / time.Duration(max(times, 1))).Round(time.Minute))
}

// follow sets the schedule that comes nearest to the hints.
func (f *Feed) follow(h hints) {
	plan := pace.Every(h.interval())
	hours := allowed(24, h.skipHours, strconv.Itoa)
	days := allowed(7, h.skipDays, func(day int) string { return time.Weekday(day).String() })
	if len(days) == 1 {
		// This is a Sunday, and the start date fixes the weekday.
		plan.Start = schedule.DateOf(time.Date(2000, time.January, 2+days[0], 0, 0, 0, 0, time.UTC))
		plan.Interval, plan.Zone = max(week, plan.Interval.Round(week)), new(schedule.Offset(0))
	}
	if len(hours) == 1 {
		plan.Interval = max(plan.Interval, schedule.Day)
	}
	if len(hours) < 24 && plan.Interval%schedule.Day == 0 {
		first, count := longestRun(hours)
		plan.Earliest, plan.Zone = time.Duration(first)*time.Hour, new(schedule.Offset(0))
		plan.Latest, plan.HasLatest = plan.Earliest+min(time.Duration(count)*time.Hour-time.Minute, pace.Widest), true
	} else if len(hours) < 24 {
		f.Notes = append(f.Notes, "The feed's skipHours were left out: a SCHEDULE cannot skip some hours and repeat in the others.")
	}
	if len(days) > 1 && len(days) < 7 {
		f.Notes = append(f.Notes, "The feed's skipDays were left out: a SCHEDULE cannot skip some days and repeat on the others.")
	}
	f.Schedule = plan
}

// allowed lists the numbers below count whose names are not skipped. To skip all is to skip none.
func allowed(count int, skipped []string, name func(int) string) []int {
	var left []int
	for i := range count {
		if !slices.ContainsFunc(skipped, func(s string) bool { return strings.EqualFold(s, name(i)) }) {
			left = append(left, i)
		}
	}
	if left == nil {
		return allowed(count, nil, name)
	}
	return left
}

func longestRun(sorted []int) (first, count int) {
	start := 0
	for i := range sorted {
		if i > 0 && sorted[i] != sorted[i-1]+1 {
			start = i
		}
		if i-start+1 > count {
			first, count = sorted[start], i-start+1
		}
	}
	return first, count
}
