// Package platform is what the application needs of the place where it runs. The worker provides it on workerd,
// native/serve on an ordinary machine, and platformtest in memory. Package contract holds all three to it.
//
// The application starts no goroutine, sets no timer and holds no lock across a call that waits. A platform may
// therefore run its requests in parallel, or resume them one at a time.
package platform

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
)

// Application is what a platform runs.
type Application interface {
	// Serve answers a request. Its RequestURI is the path and query exactly as they were sent, URL.Scheme and Host
	// are the instance's public origin, and RemoteAddr is the client's address without a port. An answer that cannot
	// be finished is broken off by panicking with http.ErrAbortHandler.
	Serve(x Exchange, r *http.Request, env *Env)
	// Receive answers, inside a partition, what another has asked.
	Receive(env *Env, message string, body []byte) []byte
	// Alarm runs inside the partition whose alarm is due, and sets the next one. Interrupted counts the runs of this
	// same alarm that the platform knows to have died.
	Alarm(env *Env, interrupted int)
}

// Env is the platform for the length of one request, message or alarm.
type Env struct {
	// Context ends when the platform is shutting down. Every wait then returns at once.
	Context    context.Context
	Now        func() time.Time
	Blobs      Blobs
	Cache      Cache
	Fetcher    Fetcher
	Mailer     Mailer
	Limiter    Limiter
	Site       Site
	Partitions Partitions
	// Partition is the one that this work is inside, if any.
	Partition Partition
	// Forwarded says that the request began elsewhere, and was counted there.
	Forwarded bool
	// ShortOfTime says that a request has only milliseconds of CPU time until it enters a partition.
	ShortOfTime bool
	// MemoryUsage describes the process.
	MemoryUsage func() MemoryUsage
}

// Exchange is a request's body and its answer.
type Exchange interface {
	http.ResponseWriter
	// RequestBody gives ErrTooLarge past the limit. It may be called again, and does not prevent forwarding.
	RequestBody(limit int) (blob.Blob, error)
	// WriteBlob sends bytes that need not enter Go's memory.
	WriteBlob(blob.Blob) error
}

// ErrTooLarge says that a request's body passed its limit.
var ErrTooLarge = errors.New("the body is too large")

// ErrTooSlow says that a request's body came so slowly that its memory was given to others.
var ErrTooSlow = errors.New("the body came too slowly")

// Blobs reads the values that crawls have stored. A missing key gives nil, and a write may take a while to show.
type Blobs interface {
	// Load gives a whole value. The platform may keep it in the Cache, under its key, for the given time.
	Load(key string, keep time.Duration) (blob.Blob, error)
	// Range gives a part of a value that never changes. Written to an answer, a long part is never held whole. With
	// a length of ToEnd, the result can only be written.
	Range(key string, offset, length int) (blob.Blob, error)
}

// ToEnd is the length of a Range that takes the rest of its value.
const ToEnd = -1

// ErrShort says that a Range passes the end of its value.
var ErrShort = errors.New("a stored value is shorter than its index says")

// Cache is bounded memory that every request shares.
type Cache interface {
	// Recall gives nil for a key that is not there.
	Recall(key string) blob.Blob
	// Remember gives the value back, whether or not it was kept.
	Remember(key string, keep time.Duration, value blob.Blob) blob.Blob
	// Forget drops the key. A Load that began earlier does not put it back.
	Forget(key string)
}

// Fetcher makes a crawl's requests and writes its values.
type Fetcher interface {
	// Open gives jobs under the crawl's address policy and limits. Their Wait also returns on the partition's Notify.
	Open(crawl.Config) Jobs
}

// Jobs are closed when the run is over. Once Close has returned, no write is still on its way.
type Jobs interface {
	driver.Jobs
	Close()
}

// Mailer sends a whole message, headers and all.
type Mailer interface {
	SendMail(from, to string, message []byte) error
}

// Limiter counts visitors' requests.
type Limiter interface {
	// Allow counts one request of the client, and reports whether it is within the limit.
	Allow(limit Limit, client string) bool
}

// Limit names a rate limit.
type Limit string

// The rate limits, named as their bindings are in wrangler.toml, which has their figures.
const (
	// ReadLimit is for what comes from the blobs.
	ReadLimit Limit = "READ_LIMIT"
	// WorkLimit is for what needs a partition or real CPU time.
	WorkLimit Limit = "WORK_LIMIT"
	// WriteLimit is for what stores something, fetches from an origin or tries a token.
	WriteLimit Limit = "WRITE_LIMIT"
)

// Site is the instance's static pages.
type Site interface {
	// Page gives the file at a path such as "/subscribe.html", uncompressed, with the headers that it is served
	// with. The body is nil if there is none.
	Page(path string) (http.Header, []byte, error)
}

// MemoryUsage is in bytes: the program's own memory, the bodies held beside it, and the most that the two have come to.
type MemoryUsage struct {
	Program  int64 `json:"wasmBytes"`
	Buffered int64 `json:"bufferedBytes"`
	Peak     int64 `json:"peakBytes"`
}
