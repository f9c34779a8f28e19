package hitlog

import (
	"cmp"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Count is the number of views of one item on one day.
type Count struct {
	URL string `json:"url"`
	// Day is yyyy-mm-dd on the viewers' own clocks.
	Day     string `json:"day"`
	Online  int    `json:"online"`
	Offline int    `json:"offline"`
}

// Filter picks out the views that a channel asks to have logged. The zero Filter picks none.
type Filter struct {
	scope  cdfcore.LogScope
	logged map[string]bool
}

// NewFilter makes the filter of a channel: its items with LOG, within its LOGTARGET's SCOPE.
func NewFilter(channel *cdfcore.Channel) Filter {
	filter := Filter{logged: map[string]bool{}}
	if channel.LogTarget != nil {
		filter.scope = channel.LogTarget.Scope
	}
	for node := range channel.All {
		if node.Log && node.Kind == cdfcore.KindItem {
			filter.logged[node.URL] = true
		}
	}
	return filter
}

// Wants reports whether the channel asks for the view.
func (f Filter) Wants(hit Hit) bool {
	if f.scope == cdfcore.ScopeOnline && hit.Offline || f.scope == cdfcore.ScopeOffline && !hit.Offline {
		return false
	}
	return f.logged[hit.URL]
}

// Count adds up the wanted hits by day and item, in that order, and says how many it left out.
func (f Filter) Count(hits []Hit) (counts []Count, ignored int) {
	type key struct{ url, day string }
	places := map[key]int{}
	var written, canonical string
	for _, hit := range hits {
		// A client may spell a URL as the file did. Hits come in runs of one URL.
		if hit.URL != written {
			written, canonical = hit.URL, hit.URL
			if url, err := weburl.Parse(written); err == nil {
				canonical = url.String()
			}
		}
		if hit.URL = canonical; !f.Wants(hit) {
			ignored++
			continue
		}
		at := key{hit.URL, hit.Time.Format(time.DateOnly)}
		place, ok := places[at]
		if !ok {
			place, places[at] = len(counts), len(counts)
			counts = append(counts, Count{URL: at.url, Day: at.day})
		}
		if hit.Offline {
			counts[place].Offline++
		} else {
			counts[place].Online++
		}
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.URL, b.URL)) })
	return counts, ignored
}
