package crawl

import (
	"crypto/sha256"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Room is how many more fetches and store calls the host can start: what is left of a slice's
// subrequests, say. The crawler itself keeps to Limits.InFlight.
type Room struct{ Fetches, Ops int }

// Unlimited is the Room of a host without slices.
var Unlimited = Room{Fetches: 1 << 30, Ops: 1 << 30}

// Work is what the host should start now, all at once. Each fetch must be answered through
// Crawler.Fetched and each op through Crawler.Stored, in any order.
type Work struct {
	Fetches []Fetch
	Ops     []snapshot.Op
	// Release lists the fetches whose held bodies are not wanted after all.
	Release []int
}

// Fetch is one GET. The host follows no redirect, decodes the content, and gives up after
// Limits.FetchTimeout. It may drop the body of any answer but a 2xx unread.
type Fetch struct {
	// ID is never zero.
	ID  int
	URL string
	// Header is all that is to be sent, but for what the transport adds. It may hold credentials.
	Header snapshot.Header
	// MaxBytes is the most that the host reads, after decoding, before it answers TooLarge.
	MaxBytes int
	// MayHold allows the host to keep a large body to itself; see Result.Held.
	MayHold bool
	// Page marks a page or a frame, which a host may Draw. Redraw says that it has to look at the
	// page again even if the site says that it has not changed.
	Page, Redraw bool
	// Update differs for each update, and Force says that this one may use no cache.
	Update int64
	Force  bool

	// scanLimit is zero for a file that is not scanned; known is the hash of a body that has been.
	scanLimit int
	known     [sha256.Size]byte
}

// HoldFrom is the size from which a body is stored as a value of its own, and so may be held.
const HoldFrom = snapshot.PackSize

// Failure is why a fetch has no whole answer.
type Failure uint8

// The kinds of Failure.
const (
	// Network covers DNS, connection and TLS faults, and a body that breaks off or does not decode.
	Network Failure = iota + 1
	Timeout
	TooLarge
	// Blocked means that the host would not dial the address that the name resolved to.
	Blocked
	// Cancelled means that the host gave up for reasons of its own. The fetch is asked for again.
	Cancelled
	// Unreadable means that a browser may not show the answer to the host, for want of CORS headers.
	Unreadable
)

// Result is what came of a Fetch.
type Result struct {
	ID      int
	Failure Failure
	// Detail is a few words on the failure, such as "connection refused", for messages.
	Detail string

	Status int
	// Header has one line for each Set-Cookie.
	Header snapshot.Header
	// Body is not used after Crawler.Fetched returns, so the host may use its memory again.
	Body []byte
	// Given lets the crawler keep Body all the same, which spares it a copy.
	Given bool
	// SHA256 is the body's. If it is left zero the crawler computes it.
	SHA256 [sha256.Size]byte
	// Held, unless zero, is the size of a body that the host kept, giving SHA256 and no Body. It may
	// when the fetch has MayHold, the body has HoldFrom bytes or more, and either it is longer than
	// Limits.MaxScan or its Content-Type is present and names none of "html", "xml" and "css". The next
	// Work names the fetch in an Op or in Release.
	Held int

	// Drawing is what Draw was given.
	Drawing *Drawing

	scan *scan
}

// Wait is an error with which a host declines a store call, or reports a spent quota; either way
// the call had no effect. The crawl pauses until then, with Why in its status. After any other
// error it tries again within seconds.
type Wait struct {
	Until time.Time
	Why   string
	// Full says that the store has no room. History gives way, and the call is made again if that frees any.
	Full bool
	// GiveUp says that another update needs the room that this one has taken. What it has written is
	// deleted, and it starts afresh at Until.
	GiveUp bool
}

func (w *Wait) Error() string { return w.Why }

// QuotaSpent is the Wait for a daily quota, which is renewed at midnight UTC.
func QuotaSpent(now time.Time) *Wait {
	const day = 24 * time.Hour
	return &Wait{
		Until: now.UTC().Truncate(day).Add(day),
		Why:   "Today's quota of storage writes is spent, so the update waits for midnight UTC.",
	}
}
