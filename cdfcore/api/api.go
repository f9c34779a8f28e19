// Package api holds the JSON that the worker and its clients exchange. docs/api.md describes each field.
package api

import (
	"fmt"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
)

// Instance is the answer of GET instance.json. From a plain file server, Worker is false and the rest is empty.
type Instance struct {
	Worker             bool     `json:"worker"`
	Owner              bool     `json:"owner"`
	PublicHosts        []string `json:"publicHosts"`
	Plan               string   `json:"plan"`
	MinIntervalMinutes float64  `json:"minIntervalMinutes"`
	// Folder says that the instance is `channelbar open`, whose channels a reader shows unasked.
	Folder bool `json:"folder,omitempty"`
	// MaySubscribe and Reason answer ?url=.
	MaySubscribe *bool  `json:"maySubscribe,omitempty"`
	Reason       string `json:"reason,omitempty"`
}

// Overrides are the subscriber's choices. A zero or nil one leaves the matter to the channel.
type Overrides struct {
	// IntervalMinutes replaces every schedule.
	IntervalMinutes float64 `json:"intervalMinutes,omitempty"`
	// Level replaces every LEVEL.
	Level *int `json:"level,omitempty"`
	// MaxBytes lowers the size limit.
	MaxBytes int `json:"maxBytes,omitempty"`
	// As says what a page's address stands for: "site", "feed" or "links".
	As string `json:"as,omitempty"`
	// Include and Exclude are globs that widen and narrow what is copied.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Render says which pages are drawn by a browser first: "auto", "always" or "never".
	Render string `json:"render,omitempty"`
	// Enclosures also stores the sound and video files of a feed's posts.
	Enclosures bool `json:"enclosures,omitempty"`
}

// Subscribe is the body of POST /api/channels. POST /api/preview reads its URL and credentials.
type Subscribe struct {
	URL      string `json:"url"`
	Public   bool   `json:"public,omitempty"`
	TimeZone string `json:"timeZone,omitempty"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
	Source   string `json:"source,omitempty"`
	Overrides
}

// State is how a channel's updates stand.
type State string

// The values of State.
const (
	// Crawling means that an update is running, waiting or has been asked for.
	Crawling State = "crawling"
	Ready    State = "ready"
	// Failed means that the last update failed. An earlier snapshot, if there is one, is still served.
	Failed State = "failed"
)

// Status describes one subscription.
type Status struct {
	ID       string `json:"id"`
	URL      string `json:"url"`
	Public   bool   `json:"public"`
	Title    string `json:"title"`
	Abstract string `json:"abstract"`
	Logos    []Logo `json:"logos,omitempty"`

	State       State      `json:"state"`
	Progress    Progress   `json:"progress"`
	LastChecked *time.Time `json:"lastChecked"`
	NextUpdate  *time.Time `json:"nextUpdate"`
	LastError   string     `json:"lastError"`
	Waiting     string     `json:"waiting,omitempty"`
	NeedsLogin  bool       `json:"needsLogin,omitempty"`
	MovedTo     string     `json:"movedTo,omitempty"`
	Held        *Held      `json:"held,omitempty"`
	// Doubted counts the URLs whose last answer was not believed.
	Doubted int `json:"doubted,omitempty"`
	// Notices are sentences on what the last update removed, doubted or left out.
	Notices []string `json:"notices,omitempty"`

	// As is what a page's address was taken for: "site", "feed" or "links". It is empty for any other address.
	As        string    `json:"as,omitempty"`
	Schedule  string    `json:"schedule"`
	TimeZone  string    `json:"timeZone"`
	Overrides Overrides `json:"overrides"`

	Snapshot     string    `json:"snapshot"`
	CrawledAt    time.Time `json:"crawledAt,omitzero"`
	Entries      int       `json:"entries"`
	Bytes        int       `json:"bytes"`
	StorageBytes int       `json:"storageBytes"`
}

// Held describes an update that was not published, because too much of the copy would have gone.
type Held struct {
	// Reason is a sentence that says what would have gone, and why.
	Reason string `json:"reason"`
	// Lost counts the pages that would have gone, of the Pages that the copy has.
	Lost  int       `json:"lost"`
	Pages int       `json:"pages"`
	Since time.Time `json:"since"`
	// AcceptAt is when it is published unasked if nothing changes. It is zero when only the owner can accept it.
	AcceptAt time.Time `json:"acceptAt,omitzero"`
}

// Logo is one of the channel's logos, and the path of its stored copy.
type Logo struct {
	Style cdfcore.LogoStyle `json:"style"`
	URL   string            `json:"url"`
	Copy  string            `json:"copy"`
}

// Progress counts a crawl's URLs, and the bytes that it has kept.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
	Bytes int `json:"bytes"`
}

// List is the answer of GET /api/channels.
type List struct {
	Channels []Status `json:"channels"`
	// Usage is for the owner alone.
	Usage *Usage `json:"usage,omitempty"`
}

// Usage is how much of its plan the instance has used.
type Usage struct {
	StorageBytes    int `json:"storageBytes"`
	MaxStorageBytes int `json:"maxStorageBytes"`
	WritesToday     int `json:"writesToday"`
	MaxDailyWrites  int `json:"maxDailyWrites"`
}

// SnapshotHeader names the snapshot that an answer was made from.
const SnapshotHeader = "Channelbar-Snapshot"

// Model is the answer of GET /api/channels/{id}/channel.
type Model struct {
	Version int              `json:"version"`
	Channel *cdfcore.Channel `json:"channel"`
}

// Problem is an error, as application/problem+json.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Detail string `json:"detail"`
	// NeedsLogin says that the origin wants credentials, or other ones.
	NeedsLogin bool `json:"needsLogin,omitempty"`
	// RetryAfter, in seconds, is also sent as that header.
	RetryAfter int `json:"retryAfter,omitempty"`
	// Channel is set when a crawl that was waited for has failed.
	Channel *Status `json:"channel,omitempty"`
}

// Problemf makes the error that is answered with that HTTP status.
func Problemf(status int, sentence string, arguments ...any) *Problem {
	return &Problem{Status: status, Detail: fmt.Sprintf(sentence, arguments...)}
}

func (p *Problem) Error() string { return p.Detail }
