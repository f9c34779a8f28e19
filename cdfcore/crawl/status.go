package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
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
	// Held is set while an update is not published because too much of the copy would go.
	Held *api.Held `json:"held,omitempty"`
	// Doubted counts the URLs whose last answer was not believed.
	Doubted int `json:"doubted,omitempty"`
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
}

// Progress counts the running update, or else the last one.
type Progress struct {
	// Done of the Total URLs found so far are dealt with.
	Done     int `json:"done"`
	Total    int `json:"total"`
	Bytes    int `json:"bytes"`
	Requests int `json:"requests"`
}
