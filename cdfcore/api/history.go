package api

import "time"

// Snapshots is the answer to GET /api/channels/{id}/snapshots.
type Snapshots struct {
	// Snapshots are newest first. With ?url= they are those in which that page changed.
	Snapshots []KeptSnapshot `json:"snapshots"`
}

// KeptSnapshot is a snapshot in a channel's history.
type KeptSnapshot struct {
	Snapshot  string    `json:"snapshot"`
	CrawledAt time.Time `json:"crawledAt"`
	// New, Changed and Removed count files, leaving out minor changes. For one page, one of them is 1.
	New     int  `json:"new"`
	Changed int  `json:"changed"`
	Removed int  `json:"removed"`
	Pinned  bool `json:"pinned,omitempty"`
	// Copy is the path of the snapshot's contents page, or of that version of the page, on an instance.
	Copy string `json:"copy,omitempty"`
}

// Pin is the body of PATCH /api/channels/{id}/snapshots/{snapshot}.
type Pin struct {
	Pinned *bool `json:"pinned"`
}

// HistorySettings is the answer of GET and PATCH /api/channels/{id}/history. PATCH takes any of the fields.
type HistorySettings struct {
	// Days is how long every snapshot is kept, Weeks one a week, and Months one a month (-1 for ever).
	Days   int `json:"days"`
	Weeks  int `json:"weeks"`
	Months int `json:"months"`
	// Open lets visitors read the history of a public channel.
	Open bool `json:"open"`
}

// Diff is the answer to GET /api/channels/{id}/diff: what a reader would find different.
type Diff struct {
	// From and To are the snapshots that were compared.
	From  string     `json:"from"`
	To    string     `json:"to"`
	Pages []PageDiff `json:"pages"`
}

// PageDiff is a page, or another file, that differs.
type PageDiff struct {
	URL string `json:"url"`
	// State is "new", "changed" or "removed".
	State string `json:"state"`
	// Type is the media type, or "" for a redirect.
	Type string `json:"type"`
	// The rest is given only when one page was asked for, and its words differ.
	WordsAdded   int       `json:"wordsAdded,omitempty"`
	WordsRemoved int       `json:"wordsRemoved,omitempty"`
	Passages     []Passage `json:"passages,omitempty"`
}

// Passage is a place where a page's text differs, with a few words around it.
type Passage struct {
	// Heading is that of the section, if it has one.
	Heading string `json:"heading,omitempty"`
	// Runs hold their own spaces, and a line break between paragraphs.
	Runs []Run `json:"runs"`
}

// Run is some text, never markup.
type Run struct {
	Text string `json:"text"`
	// Change is RunAdded, RunRemoved, or "" for words that stayed.
	Change string `json:"change,omitempty"`
}

// The changes of a Run.
const (
	RunAdded   = "added"
	RunRemoved = "removed"
)
