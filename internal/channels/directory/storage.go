package directory

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	storageRetry = 30 * time.Minute
	// giveWayFor lets the claimant try again first.
	giveWayFor = 2 * storageRetry
	// standBackFor is for an update that did not fit even alone. Each try costs it all its writes again.
	standBackFor = 12 * time.Hour
)

// claim names the update that the last free storage is kept for. Two that each kept what they had written would
// wait for each other, though either alone would finish.
type claim struct {
	ID      string    `json:"id"`
	Renewed time.Time `json:"renewed"`
	// Contested is when another update first gave way to it.
	Contested time.Time `json:"contested,omitzero"`
}

// storageFull says what an update whose writes do not fit is to do, once its own history has given way.
func (l *ledger) storageFull(report Report, now time.Time) *crawl.Wait {
	wait := func(duration time.Duration, giveUp bool) *crawl.Wait {
		why := "The storage is full, so the update waits until some is freed."
		if giveUp {
			why = "The storage is full, so the update has made room for another, and will start again."
		}
		return &crawl.Wait{Until: now.Add(duration), Why: why, Full: true, GiveUp: giveUp}
	}
	switch held := &l.Claim; {
	case report.Wants.Writes == 0:
	case held.ID == "" || now.Sub(held.Renewed) > 2*giveWayFor:
		*held = claim{ID: report.ID, Renewed: now}
	case held.ID != report.ID:
		if held.Contested.IsZero() {
			held.Contested = now
		}
		return wait(giveWayFor, true)
	case !held.Contested.IsZero() && now.Sub(held.Contested) >= storageRetry:
		*held = claim{}
		return wait(standBackFor, true)
	default:
		held.Renewed = now
	}
	return wait(storageRetry, false)
}

// dropClaim ends the claim of an update that is over.
func (l *ledger) dropClaim(report Report) {
	if l.Claim.ID == report.ID && (report.Gone || report.Status != nil && report.Status.State != api.Crawling) {
		l.Claim = claim{}
	}
}

// GiveWay asks a channel to drop its oldest history, up to that many bytes.
const GiveWay message.Kind[int, struct{}] = "give-way"

// historyToGo names the channels with the most history. A visitor's update costs the owner none.
func historyToGo(env *platform.Env, report Report) (ids []string, err error) {
	const most = 3
	all, err := entries(env)
	slices.SortStableFunc(all, func(a, b entry) int { return b.HistoryBytes - a.HistoryBytes })
	for _, other := range all {
		if other.HistoryBytes > 0 && other.id != report.ID && (other.ByVisitor || !report.ByVisitor) && len(ids) < most {
			ids = append(ids, other.id)
		}
	}
	return ids, err
}
