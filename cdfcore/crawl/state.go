package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// journalVersion is the version of the state and of all the rows that it names.
const journalVersion = 1

// state is the journal's one mutable value. Writing it commits whatever else was written, so the
// journal needs no transactions.
type state struct {
	Version  int             `json:"version"`
	Seed     uint64          `json:"seed,string"`
	Settings string          `json:"settings"`
	Username string          `json:"username,omitempty"`
	Ledger   snapshot.Ledger `json:"ledger"`
	History  history         `json:"history"`

	Asked   *ask `json:"asked,omitempty"`
	Run     *run `json:"run,omitempty"`
	Deleted bool `json:"deleted,omitempty"`
	// Holds are keyed by origin, and outlast an update.
	Holds         map[string]hold `json:"holds"`
	Pause         *pause          `json:"pause,omitempty"`
	StoreFailures int             `json:"storeFailures,omitempty"`

	// Archive holds the records of the last successful update, and Channel its channel.
	Archive rows `json:"archive,omitempty"`
	Channel rows `json:"channel,omitempty"`
	// Trash are rows that nothing names any longer, and that may not have been deleted yet.
	Trash   rows `json:"trash,omitempty"`
	LastRow int  `json:"lastRow"`
}

// history is what earlier updates leave for the status and for timing the next.
type history struct {
	Subscribed time.Time `json:"subscribed,omitzero"`
	// Started and Ended are the last update's. Covered is the start of the last one that succeeded,
	// and Refreshed of the last one in which every schedule was due.
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	Covered   time.Time `json:"covered,omitzero"`
	Refreshed time.Time `json:"refreshed,omitzero"`
	// Scheduled is the channel file's next moment; RetryAt the next try after Attempts failures.
	Scheduled time.Time `json:"scheduled,omitzero"`
	RetryAt   time.Time `json:"retryAt,omitzero"`
	Attempts  int       `json:"attempts,omitempty"`
	// Failed says that the last update did; Owed that it was to refresh everything.
	Failed bool `json:"failed,omitempty"`
	Owed   bool `json:"owed,omitempty"`

	Title      string   `json:"title,omitempty"`
	MovedTo    string   `json:"movedTo,omitempty"`
	LastError  string   `json:"lastError,omitempty"`
	NeedsLogin bool     `json:"needsLogin,omitempty"`
	Progress   Progress `json:"progress"`
}

// ask is a request for an update that has not started.
type ask struct {
	Force  bool `json:"force,omitempty"`
	Accept bool `json:"accept,omitempty"`
}

// run is the durable part of a running update. The rest is worked out again from its log.
type run struct {
	Started time.Time `json:"started"`
	Asked   bool      `json:"asked,omitempty"`
	// All makes every schedule due.
	All      bool     `json:"all,omitempty"`
	Force    bool     `json:"force,omitempty"`
	Progress Progress `json:"progress"`
	// IdleUntil is set while every site that has something to fetch is asking for a pause.
	IdleUntil time.Time `json:"idleUntil,omitzero"`
	// Timeouts counts, by origin, the requests in a row that have timed out.
	Timeouts map[string]int `json:"timeouts,omitempty"`
	Log      rows           `json:"log,omitempty"`
	Spools   []spool        `json:"spools,omitempty"`
}

// spool is the start of a pack that has not been written to the store.
type spool struct {
	Pack snapshot.PackID `json:"pack"`
	Size int             `json:"size"`
	Rows rows            `json:"rows"`
}

// hold keeps requests off an origin. An update waits one out unless it is Closed, and then goes on
// without that origin.
type hold struct {
	Until  time.Time `json:"until"`
	Closed bool      `json:"closed,omitempty"`
}

// pause keeps writes off the store, and so stops the update.
type pause struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}
