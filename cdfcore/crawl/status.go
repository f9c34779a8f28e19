package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// The states that only a host sees. Deleting means that values are still being removed from the
// store, and Deleted that none is left.
const (
	Deleting api.State = "deleting"
	Deleted  api.State = "deleted"
)

// Status is a channel's state, as the HTTP API shows it.
type Status struct {
	ID       string    `json:"id"`
	URL      string    `json:"url"`
	Title    string    `json:"title"`
	State    api.State `json:"state"`
	Progress Progress  `json:"progress"`
	// LastChecked is when the last update ended. NextUpdate is nil once the schedule has run out.
	LastChecked *time.Time `json:"lastChecked"`
	NextUpdate  *time.Time `json:"nextUpdate"`
	// LastError is a sentence on what went wrong in the last update, or "". A Ready channel has one
	// when some of its URLs could not be fetched.
	LastError string `json:"lastError"`
	// Waiting is a sentence on why the running update stands still, or "".
	Waiting string `json:"waiting,omitempty"`
	// MovedTo is the channel file's SELF, when that is not where it was fetched from.
	MovedTo string `json:"movedTo,omitempty"`
	// NeedsLogin says that the subscriber should be asked for a name and password.
	NeedsLogin bool `json:"needsLogin,omitempty"`
	// As is what a page's address was taken for: "site", "feed" or "links". It is "" for any other address.
	As string `json:"as,omitempty"`
	// Held is set while an update is not published because too much of the copy would go.
	Held *api.Held `json:"held,omitempty"`
	// Doubted counts the URLs whose last answer is in doubt, and that Accept would settle.
	Doubted int `json:"doubted,omitempty"`
	// ScriptedPages counts the pages that load scripts and are stored as they came.
	ScriptedPages int `json:"scriptedPages,omitempty"`
	// Notices are sentences on what the last update removed, doubted or left out.
	Notices []string `json:"notices,omitempty"`
	// Snapshot, Entries and Bytes describe the copy being served; Snapshot is "" without one.
	Snapshot string `json:"snapshot,omitempty"`
	Entries  int    `json:"entries"`
	Bytes    int    `json:"bytes"`
	// StoredBytes is what the channel takes up in the store, superseded values included.
	StoredBytes int `json:"storedBytes"`
	// UnpublishedBytes is the part of that which the running update has written.
	UnpublishedBytes int `json:"unpublishedBytes,omitempty"`
	// HistoryBytes is the part that GiveWay could free.
	HistoryBytes int `json:"historyBytes,omitempty"`
}

// Progress counts the running update, or else the last one.
type Progress struct {
	// Done of the Total URLs found so far are dealt with.
	Done     int `json:"done"`
	Total    int `json:"total"`
	Bytes    int `json:"bytes"`
	Requests int `json:"requests"`
}

// Status describes the channel.
func (c *Crawler) Status() Status {
	past, ledger := &c.state.History, &c.state.Ledger
	status := Status{
		ID: c.settings.ID, URL: c.settings.url.String(), Title: past.Title, State: c.phase(),
		Progress: past.Progress, LastChecked: optional(past.Ended), NextUpdate: optional(c.nextUpdate()),
		LastError: past.LastError, MovedTo: past.MovedTo, NeedsLogin: past.NeedsLogin, StoredBytes: ledger.StoredBytes(),
		As: past.As, Doubted: past.Doubted, Notices: past.Notices, ScriptedPages: past.Scripted,
		UnpublishedBytes: ledger.UnpublishedBytes(), HistoryBytes: ledger.HistoryBytes(),
	}
	if past.Held != nil && past.Held.Reason == past.LastError {
		status.Held = new(past.Held.Held)
	}
	if run := c.state.Run; run != nil {
		status.Progress, status.NextUpdate = run.Progress, nil
		if !run.IdleUntil.IsZero() {
			status.Waiting = "The site asks for a pause between requests."
		}
	}
	if u := c.update; u != nil {
		status.Progress = u.progress()
		if u.reader.title != "" {
			status.Title = u.reader.title
		}
	}
	if pause := c.state.Pause; pause != nil {
		status.Waiting, status.NextUpdate = pause.Why, optional(pause.Until)
	}
	if current := servedSnapshot(ledger); current != nil {
		status.Snapshot, status.Entries, status.Bytes = current.ID, current.Entries, current.Bytes
	}
	return status
}

func servedSnapshot(ledger *snapshot.Ledger) *snapshot.Snapshot {
	if ledger.HeadBehind {
		return ledger.Head.Previous
	}
	return ledger.Head.Current
}

func (c *Crawler) phase() api.State {
	switch {
	case c.state.Deleted && c.state.Ledger.Empty():
		return Deleted
	case c.state.Deleted:
		return Deleting
	case c.Busy():
		return api.Crawling
	case c.state.History.Failed:
		return api.Failed
	}
	return api.Ready
}

func optional(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}
