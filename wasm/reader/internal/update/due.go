package update

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

const (
	shortestIntervalMinutes = 15
	longestIntervalMinutes  = 365 * 24 * 60

	// Retry is the wait after an update that failed.
	Retry = 5 * time.Minute
	// CatchUp is the wait for an instance that does not serve its newest snapshot everywhere yet.
	CatchUp = 10 * time.Second
	// CrawlPoll is how often a running crawl is looked at.
	CrawlPoll = time.Second
	// crawlAllowance is left after the instance's planned update, for its crawl to end.
	crawlAllowance = time.Minute
)

// DueOnOpening reports whether the reader updates a subscription when it opens. One that is just
// listed is read only until it has the listing of the instance's copy.
func DueOnOpening(subscription records.Subscription) bool {
	return subscription.Mode != records.List || subscription.Imported || subscription.OfFolder || subscription.ID != "" && subscription.Snapshot == ""
}

// Wait is how long an open reader leaves a subscription alone after a good update, or false for
// ever. The fraction, from 0 to 1, picks the moment within the schedule's window.
func Wait(subscription records.Subscription, channel *cdfcore.Channel, status api.Status, now time.Time, fraction float64) (time.Duration, bool) {
	switch {
	case status.State == api.Crawling && status.Waiting == "":
		return CrawlPoll, true
	case subscription.Mode == records.List:
		return 0, false
	case status.Waiting != "":
		return Retry, true
	case subscription.IntervalMinutes > 0:
		return time.Duration(subscription.IntervalMinutes) * time.Minute, true
	case status.NextUpdate != nil:
		return max(status.NextUpdate.Sub(now), 0) + crawlAllowance, true
	}
	window, ok := channel.Schedule.In(now.Location(), subscription.Added).After(now)
	return max(window.At(fraction).Sub(now), shortestIntervalMinutes*time.Minute), ok
}
