package snapshot

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrNotKept reports a snapshot that never existed or is no longer kept.
var ErrNotKept = errors.New("no such snapshot is kept")

// Summary describes a snapshot that is kept.
type Summary struct {
	ID        string    `json:"id"`
	CrawledAt time.Time `json:"crawledAt"`
	// New, Changed and Removed compare it with the one that it replaced, leaving out minor changes.
	New     int `json:"new,omitempty"`
	Changed int `json:"changed,omitempty"`
	Removed int `json:"removed,omitempty"`
	// Pinned keeps it whatever the retention and the quota say.
	Pinned bool `json:"pinned,omitempty"`
	// Minor marks one in which a reader would find nothing new. It is kept only while it is current.
	Minor bool `json:"minor,omitempty"`

	URL           string         `json:"url"`
	Title         string         `json:"title"`
	Complete      bool           `json:"complete"`
	Totals        Totals         `json:"totals"`
	SkippedCounts map[Reason]int `json:"skippedCounts"`
	// Model is the channel's model, or zero if that is the current snapshot's.
	Model Ref `json:"model,omitzero"`

	// dropped stands for a snapshot of which only the last versions of removed pages are left.
	dropped bool
}

// Horizon is how far history has given way to a quota, in serials.
type Horizon struct {
	// Snapshots up to this one are gone, unless they are pinned.
	Snapshots int `json:"snapshots,omitempty"`
	// LastVersions of removed pages, from snapshots up to this one, are gone.
	LastVersions int `json:"lastVersions,omitempty"`
}

// History is the snapshots that are kept of a channel.
type History struct {
	// Snapshots are oldest first, and end with the current one.
	Snapshots []Summary
	// Retention is the rule by which they are kept.
	Retention Retention
	current   *Snapshot
}

type storedHistory struct {
	Version   int       `json:"version"`
	Retention Retention `json:"retention"`
	Snapshots []Summary `json:"snapshots"`
}

// History loads the list of snapshots that were kept when s was the current one.
func (s *Snapshot) History(store Getter) (*History, error) {
	stored := storedHistory{Retention: DefaultRetention, Snapshots: []Summary{s.format1Summary()}}
	if s.HistoryPart != 0 {
		data, err := store.Get(s.key(s.HistoryPart))
		if err != nil {
			return nil, err
		}
		stored = storedHistory{}
		if err := DecodeVersioned(data, Version, &stored); err != nil {
			return nil, err
		}
	}
	kept := slices.DeleteFunc(stored.Snapshots, func(kept Summary) bool {
		return !kept.Pinned && SerialOf(kept.ID) <= s.GivenUp.Snapshots
	})
	return &History{kept, stored.Retention, s}, nil
}

// ForVisitors is the history without the URLs that their site has taken down.
func (h *History) ForVisitors() *History {
	return &History{h.Snapshots, h.Retention, h.current.ForVisitors()}
}

// Current is the newest snapshot.
func (h *History) Current() *Snapshot { return h.current }

// At gives a snapshot that is kept, or nil.
func (h *History) At(id string) *Snapshot {
	at := indexOf(h.Snapshots, id)
	switch {
	case at < 0:
		return nil
	case SerialOf(id) == h.current.Serial():
		return h.current
	}
	return h.view(&h.Snapshots[at])
}

// Nearest gives that snapshot if it is kept, or else the newest before it, or else the oldest. It
// is nil for an ID that cannot have been this channel's.
func (h *History) Nearest(id string) *Snapshot {
	if h.At(id) == nil && h.Remains(id) == nil {
		return nil
	}
	after := slices.IndexFunc(h.Snapshots, func(s Summary) bool { return SerialOf(s.ID) > SerialOf(id) })
	if after < 0 {
		return h.current
	}
	return h.At(h.Snapshots[max(after-1, 0)].ID)
}

func (h *History) view(summary *Summary) *Snapshot {
	view := *h.current
	view.ID, view.URL, view.Title, view.CrawledAt = summary.ID, summary.URL, summary.Title, summary.CrawledAt
	view.Entries, view.Bytes = summary.Totals.Entries, summary.Totals.Bytes
	view.ManifestParts, view.VisitorParts, view.earlier = nil, nil, summary
	return &view
}

func seriesOf(id string) string {
	series, _, _ := strings.Cut(id, "-")
	return series
}

func idOf(series string, serial int) string { return series + "-" + strconv.Itoa(serial) }

func indexOf(snapshots []Summary, id string) int {
	return slices.IndexFunc(snapshots, func(s Summary) bool { return SerialOf(s.ID) == SerialOf(id) && seriesOf(s.ID) == seriesOf(id) })
}
