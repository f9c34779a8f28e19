// Package pace makes the schedule of a channel whose source gives at most an interval.
package pace

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/schedule"
)

// Widest is the longest window that is made up.
const Widest = 6 * time.Hour

// Every updates in the first half of each interval, so that subscribers do not all call at once.
func Every(interval time.Duration) *schedule.Schedule {
	width := min(interval/2, Widest).Truncate(time.Minute)
	return &schedule.Schedule{Interval: interval, Latest: width, HasLatest: width > 0}
}
