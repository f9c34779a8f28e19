// Package manifest is the list of what a snapshot holds and leaves out, as the HTTP API and a
// folder's manifest.json give it. It is small enough for a program in a browser to import.
package manifest

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Version is the version of the manifest's JSON. Fields may be added without a new one.
const Version = 1

// Manifest lists what a snapshot holds and what it leaves out.
type Manifest struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	Title     string    `json:"title"`
	CrawledAt time.Time `json:"crawledAt"`
	Snapshot  string    `json:"snapshot"`
	// Complete is false when a failure or a limit left something out or stale.
	Complete bool   `json:"complete"`
	Totals   Totals `json:"totals"`
	// SkippedCounts counts every skip, also those past the end of Skipped.
	SkippedCounts map[Reason]int `json:"skippedCounts"`
	Entries       []Entry        `json:"entries"`
	// Removed are the URLs that the snapshot before had and this one has not.
	Removed []string `json:"removed"`
	Skipped []Skip   `json:"skipped"`
}

// Totals sums up a snapshot and the update that made it.
type Totals struct {
	Entries     int `json:"entries"`
	Bytes       int `json:"bytes"`
	Requests    int `json:"requests"`
	StoreWrites int `json:"storeWrites"`
}

// Entry is a stored URL.
type Entry struct {
	URL   string `json:"url"`
	Role  Role   `json:"role"`
	State State  `json:"state"`
	// Type is the media type, without parameters.
	Type string `json:"type"`
	Size int    `json:"size"`
	// SHA256 is in hex, of the body after content decoding. A redirect has the empty body's.
	SHA256    string    `json:"sha256"`
	ChangedAt time.Time `json:"changedAt"`
	// Via is the page or channel file that first led here.
	Via      string `json:"via"`
	Copy     string `json:"copy"`
	Redirect string `json:"redirect,omitempty"`
	// Reason says why a stale entry could not be refreshed, or why a stand-in was needed.
	Reason Reason `json:"reason,omitempty"`
	// StandIn marks a body that came from the channel's feed because the page could not be had.
	StandIn bool `json:"standIn,omitempty"`
	// Minor marks an entry that is new or changed only in a way that no reader sees.
	Minor bool `json:"minor,omitempty"`
	// Drawn marks a page that is stored as its scripts drew it.
	Drawn bool `json:"drawn,omitempty"`
}

// Skip is a URL that was left out.
type Skip struct {
	URL    string `json:"url"`
	Reason Reason `json:"reason"`
	Via    string `json:"via"`
	// Status is the HTTP status, if the site answered.
	Status int `json:"status,omitempty"`
}

// Role is what a URL is to the channel.
type Role string

// The roles.
const (
	// RolePage is listed in the channel, or reached by a hyperlink.
	RolePage  Role = "page"
	RoleFrame Role = "frame"
	// RoleAsset is an image, style sheet, script or other part of a page.
	RoleAsset Role = "asset"
	RoleLogo  Role = "logo"
)

// State compares an entry with the snapshot before.
type State string

// The states.
const (
	StateNew       State = "new"
	StateChanged   State = "changed"
	StateUnchanged State = "unchanged"
	// StateStale marks an entry that was kept because its refresh failed.
	StateStale State = "stale"
)

// Parse decodes a manifest.
func Parse(data []byte) (*Manifest, error) {
	manifest := new(Manifest)
	if err := wire.DecodeVersioned(data, Version, manifest); err != nil {
		return nil, err
	}
	return manifest, nil
}
