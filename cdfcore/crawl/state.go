package crawl

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// journalVersion is the version of the state and of the rows that it names.
const journalVersion = 2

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
	// SitePauses are keyed by origin, and outlast an update.
	SitePauses    map[string]sitePause `json:"holds"`
	Pause         *pause               `json:"pause,omitempty"`
	StoreFailures int                  `json:"storeFailures,omitempty"`

	// Records are those of the last successful update, and Channel its channel.
	Records       rows `json:"archive,omitempty"`
	RecordsFormat int  `json:"recordsFormat,omitempty"`
	Channel       rows `json:"channel,omitempty"`
	// TakenDown is what a failed update found to be gone, and TakingDown says that the store has yet to be told.
	TakenDown  rows `json:"takenDown,omitempty"`
	TakingDown bool `json:"takingDown,omitempty"`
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
	// Throttled says that a site cut it short, so that the next starts with what is missing.
	Throttled bool `json:"throttled,omitempty"`

	// Updates counts the successful ones. The last had so many Pages, under the options summed up in Scope.
	Updates int    `json:"updates,omitempty"`
	Pages   int    `json:"pages,omitempty"`
	Scope   string `json:"scope,omitempty"`
	// Doubts are the answers that have replaced many URLs. Common is one that most pages are, and that the owner has accepted.
	Doubts   []answerID `json:"doubts,omitempty"`
	Common   answerID   `json:"common,omitempty"`
	Scripted int        `json:"scripted,omitempty"`
	Doubted  int        `json:"doubted,omitempty"`
	// Held stays through failures of other kinds, so that its time goes on.
	Held          *heldUpdate `json:"held,omitempty"`
	DistrustUntil time.Time   `json:"distrustUntil,omitzero"`
	// AcceptsAny marks a subscription from before the Accept header named feeds, which might change its meaning.
	AcceptsAny bool `json:"acceptsAny,omitempty"`

	As         string   `json:"as,omitempty"`
	Notices    []string `json:"notices,omitempty"`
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

// ask adds to the request that is waiting, if there is one.
func (s *state) ask(a ask) {
	if s.Asked != nil {
		a = ask{Force: a.Force || s.Asked.Force, Accept: a.Accept || s.Asked.Accept}
	}
	s.Asked = &a
}

// run is the durable part of a running update. The rest is worked out again from its log.
type run struct {
	Started time.Time `json:"started"`
	Asked   bool      `json:"asked,omitempty"`
	// All makes every schedule due.
	All      bool     `json:"all,omitempty"`
	Force    bool     `json:"force,omitempty"`
	Accept   bool     `json:"accept,omitempty"`
	Progress Progress `json:"progress"`
	// IdleUntil is set while every site that has something to fetch is asking for a pause.
	IdleUntil time.Time `json:"idleUntil,omitzero"`
	// Faults are keyed by origin.
	Faults map[string]faults `json:"faults,omitempty"`
	Log    rows              `json:"log,omitempty"`
	Spools []spool           `json:"spools,omitempty"`
}

// faults counts a site's timeouts and refusals in a row. Gap is the time between requests that the refusals have led to.
type faults struct {
	Timeouts int           `json:"timeouts,omitempty"`
	Refusals int           `json:"refusals,omitempty"`
	Gap      time.Duration `json:"gap,omitempty"`
}

func (r *run) setFaults(origin string, f faults) {
	if f == (faults{}) {
		delete(r.Faults, origin)
		return
	}
	if r.Faults == nil {
		r.Faults = map[string]faults{}
	}
	r.Faults[origin] = f
}

// spool is the start of a pack that has not been written to the store.
type spool struct {
	Pack snapshot.PackID `json:"pack"`
	Size int             `json:"size"`
	Rows rows            `json:"rows"`
}

// sitePause keeps requests off an origin. An update waits one out unless it is Closed, and then goes on
// without that origin.
type sitePause struct {
	Until  time.Time `json:"until"`
	Closed bool      `json:"closed,omitempty"`
}

// pause keeps writes off the store, and so stops the update.
type pause struct {
	Until time.Time `json:"until"`
	Why   string    `json:"why"`
}
