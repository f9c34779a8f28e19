package crawl

import "github.com/channelbar/channelbar/cdfcore/snapshot"

// A site that hangs would cost a timeout for each of its URLs, which comes to hours. After
// suspectAfter timeouts in a row, the URLs that timed out last time too are passed over, and after
// giveUpAfter all the rest. Each update so gets further than the last, and pages that always hang
// cannot shut out those behind them.
const (
	suspectAfter = 12
	giveUpAfter  = 2 * suspectAfter
)

func (u *update) countTimeouts(s *site, result *Result) {
	switch {
	case result.Failure == Timeout:
		if u.run.Timeouts == nil {
			u.run.Timeouts = map[string]int{}
		}
		u.run.Timeouts[s.origin]++
	case u.run.Timeouts[s.origin] < giveUpAfter:
		delete(u.run.Timeouts, s.origin)
	}
}

// heldOff is the reason that a node's site is not to be asked for it now, or "".
func (u *update) heldOff(n *node) snapshot.Reason {
	switch timeouts := u.run.Timeouts[n.site.origin]; {
	case u.closed(n.site):
		return snapshot.ReasonRateLimited
	case timeouts >= suspectAfter && n.old != nil && n.old.reason == snapshot.ReasonTimeout:
		return snapshot.ReasonTimeout
	case timeouts >= giveUpAfter:
		return snapshot.ReasonUnresponsive
	}
	return ""
}
