// Package hits keeps a channel's page-view counts in its partition. It stores nothing about who posted them.
package hits

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/internal/platform"
)

// Anyone may post a log, so what a channel stores and writes for them is bounded.
const (
	// MaxCounts is how many pairs of item and day a channel keeps.
	MaxCounts = 100_000
	// MaxDaysPerLog is how many different days one log may cover.
	MaxDaysPerLog = 400
	// FreeRowsPerDay is one channel's share of the free plan's 100,000 daily row writes.
	FreeRowsPerDay = 10_000
)

const (
	usageKey  = "hits/usage"
	dayPrefix = "hits/day/"

	// firstDay is generous to the clocks of old computers.
	firstDay = "1980-01-01"
	// markLength is how much of a log's fingerprint is kept, in hex digits.
	markLength = 16
)

type usage struct {
	Counts int `json:"counts"`
	// RowsWritten is for Day, in UTC.
	Day         string `json:"day"`
	RowsWritten int    `json:"rowsWritten"`
}

type day struct {
	// Views has the online and the offline count of each URL.
	Views map[string][2]int `json:"views"`
	// Marks joins the fingerprints of the logs whose newest hit was on this day.
	Marks string `json:"marks,omitempty"`
}

// Receipt says what became of a log.
type Receipt struct {
	Counted int `json:"counted"`
	// Ignored are views of pages that the channel does not log, or with impossible dates.
	Ignored int `json:"ignored"`
	// Repeated is set when the same log had been counted before.
	Repeated bool `json:"repeated"`
}

// Book is one channel's counts.
type Book struct {
	Storage platform.Rows
	// RowsPerDay is 0 for no limit.
	RowsPerDay int
}

// Add counts the views that the filter wants: all of them or, with an error, none.
func (b Book) Add(log hitlog.Log, filter hitlog.Filter, now time.Time) (Receipt, error) {
	counts, _ := filter.Count(log.Hits)
	lastDay := now.AddDate(0, 0, 2).Format(time.DateOnly)
	counts = slices.DeleteFunc(counts, func(c hitlog.Count) bool { return c.Day < firstDay || c.Day > lastDay })
	receipt := Receipt{Ignored: len(log.Hits)}
	if len(counts) == 0 {
		return receipt, nil
	}
	days, err := b.load(counts)
	if err != nil {
		return Receipt{}, err
	}
	newest, mark := days[counts[len(counts)-1].Day], log.Fingerprint()[:markLength]
	if strings.Contains(newest.Marks, mark) {
		return Receipt{Repeated: true}, nil
	}
	newest.Marks += mark

	added := 0
	for _, count := range counts {
		views, known := days[count.Day].Views[count.URL]
		days[count.Day].Views[count.URL] = [2]int{views[0] + count.Online, views[1] + count.Offline}
		receipt.Counted += count.Online + count.Offline
		if !known {
			added++
		}
	}
	receipt.Ignored -= receipt.Counted
	if err := b.spend(added, len(days)+1, now); err != nil {
		return Receipt{}, err
	}
	for name, changed := range days {
		if err := rows.Put(b.Storage, dayPrefix+name, changed); err != nil {
			return Receipt{}, err
		}
	}
	return receipt, nil
}

func (b Book) load(counts []hitlog.Count) (map[string]*day, error) {
	days := map[string]*day{}
	for _, count := range counts {
		days[count.Day] = nil
	}
	if len(days) > MaxDaysPerLog {
		return nil, api.Problemf(http.StatusRequestEntityTooLarge, "The log covers %d days, and the limit is %d.", len(days), MaxDaysPerLog)
	}
	for name := range days {
		days[name] = &day{Views: map[string][2]int{}}
		if _, err := rows.Get(b.Storage, dayPrefix+name, days[name]); err != nil {
			return nil, err
		}
	}
	return days, nil
}

// spend refuses with a status that tells a client to keep its log for later.
func (b Book) spend(counts, rowsWritten int, now time.Time) error {
	var used usage
	if _, err := rows.Get(b.Storage, usageKey, &used); err != nil {
		return err
	}
	if today := now.UTC().Format(time.DateOnly); used.Day != today {
		used.Day, used.RowsWritten = today, 0
	}
	if used.Counts += counts; used.Counts > MaxCounts {
		return api.Problemf(http.StatusInsufficientStorage, "The channel has its limit of %d counts. Its owner can export and clear them.", MaxCounts)
	}
	if used.RowsWritten += rowsWritten; b.RowsPerDay > 0 && used.RowsWritten > b.RowsPerDay {
		refusal := api.Problemf(http.StatusTooManyRequests, "The channel has taken all the logs that it may for today. Post this one again after 00:00 UTC.")
		refusal.RetryAfter = int(now.Truncate(24*time.Hour).Add(24*time.Hour).Sub(now).Seconds()) + 1
		return refusal
	}
	return rows.Put(b.Storage, usageKey, used)
}

// Counts lists them all, by day and then by URL.
func (b Book) Counts() ([]hitlog.Count, error) {
	counts := []hitlog.Count{}
	for _, key := range b.Storage.Keys(dayPrefix) {
		var stored day
		if _, err := rows.Get(b.Storage, key, &stored); err != nil {
			return nil, err
		}
		for _, url := range slices.Sorted(maps.Keys(stored.Views)) {
			counts = append(counts, hitlog.Count{URL: url, Day: key[len(dayPrefix):], Online: stored.Views[url][0], Offline: stored.Views[url][1]})
		}
	}
	return counts, nil
}

// Clear removes every count.
func (b Book) Clear() {
	for _, key := range append(b.Storage.Keys(dayPrefix), usageKey) {
		rows.Delete(b.Storage, key)
	}
}
