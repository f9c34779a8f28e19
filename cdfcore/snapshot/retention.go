package snapshot

import (
	"errors"
	"slices"
	"time"
)

// Retention says which snapshots are kept. A snapshot's age runs from when it was replaced, and of
// those in one week or month the newest is kept.
type Retention struct {
	// Days is how long every snapshot is kept.
	Days int `json:"days"`
	// Weeks is how long one a week is kept.
	Weeks int `json:"weeks"`
	// Months is how long one a month is kept, or Forever.
	Months int `json:"months"`
}

// Forever is the Months of a Retention that has no end.
const Forever = -1

// DefaultRetention keeps every snapshot for a week, one a week for three months, and then one a month.
var DefaultRetention = Retention{Days: 7, Weeks: 13, Months: Forever}

// ErrRetention refuses a Retention.
var ErrRetention = errors.New("days, weeks and months must each be from 0 to 10,000")

// listRoom is roughly how many bytes the list of snapshots may take, as part of the journal's state.
// Past it, Days counts for nothing.
const listRoom = 600 << 10

func (r Retention) check() error {
	const most = 10_000
	if min(r.Days, r.Weeks, r.Months+1) < 0 || max(r.Days, r.Weeks, r.Months) > most {
		return ErrRetention
	}
	return nil
}

// apply gives the snapshots to keep now. The current one and the newest that is not minor always are.
func (r Retention) apply(snapshots []Summary, now time.Time) []Summary {
	var kept []Summary
	var next *Summary
	room := listRoom
	for i, s := range slices.Backward(snapshots) {
		current := i == len(snapshots)-1
		if current || s.Pinned || !s.Minor && (next == nil || r.keeps(s.CrawledAt.UTC(), next.CrawledAt.UTC(), now)) {
			kept = append(kept, s)
			if room -= 300 + 3*(len(s.Title)+len(s.URL)); room < 0 {
				r.Days = 0
			}
		}
		if !s.Minor {
			next = &snapshots[i]
		}
	}
	slices.Reverse(kept)
	return kept
}

func (r Retention) keeps(crawled, replaced, now time.Time) bool {
	within := func(months, days int) bool { return replaced.AddDate(0, months, days).After(now) }
	year, week := crawled.ISOWeek()
	nextYear, nextWeek := replaced.ISOWeek()
	switch {
	case r.Days > 0 && within(0, r.Days):
		return true
	case r.Weeks > 0 && within(0, 7*r.Weeks):
		return year != nextYear || week != nextWeek
	}
	return (r.Months == Forever || r.Months > 0 && within(r.Months, 0)) && (crawled.Year() != replaced.Year() || crawled.Month() != replaced.Month())
}
