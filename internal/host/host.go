// Package host is what the worker needs of its platform. Package cloudflare provides it on workerd, and
// package hosttest in memory.
//
// A method that does I/O blocks its goroutine, and only that request's own JavaScript ever resumes it. That is what
// lets one Go instance serve every request of an isolate. So code that uses a Host starts no goroutine, sets no
// timer and holds no lock across a call: each would run one request's code in the context of another.
package host

import (
	"crypto/sha256"
	"errors"
	"net/http"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Host is the platform, for the length of one request or alarm.
type Host interface {
	Place() Place
	Now() time.Time
	// ObjectNumber tells the isolate's objects apart, and changes when one is reset.
	ObjectNumber() int
	// Load reads from KV, and gives nil for a missing key. What it finds is kept in Memory for the given time.
	Load(key string, keep time.Duration) (Blob, error)
	// Open is Load for a large value: written to the answer, it is streamed and never held whole. A caller who
	// only writes it may give a length that is too great.
	Open(key string, length int) (Blob, error)
	Memory() Memory
	Jobs() Jobs
	// Storage is the object's own. The front worker has none.
	Storage() Storage

	// RequestBody gives ErrTooLarge past the limit. It may be called again, and does not prevent Forward.
	RequestBody(limit int) (Blob, error)
	// Forward makes an object's answer to this same request the answer.
	Forward(to Object)
	// Call posts to an object's internal route.
	Call(to Object, path string, body []byte) (status int, answer []byte, err error)
	// Allow counts one request against a rate limit.
	Allow(limiter Limiter, key string) bool
	SendMail(from, to string, message []byte) error

	// Wait returns when a job ends, when another request to the same object calls Notify, or after the time.
	Wait(time.Duration)
	Notify()
}

// Forever is a time for Wait that never passes.
const Forever = -time.Second

// Place is the front worker or a class of Durable Object.
type Place string

// The places, named as their bindings are.
const (
	Front     Place = "FRONT"
	Channel   Place = "CHANNELS"
	Directory Place = "DIRECTORY"
	Workshop  Place = "WORKSHOPS"
	// Startup is the isolate's top level, which has no I/O and no clock.
	Startup Place = "STARTUP"
)

// Object names one Durable Object.
type Object struct {
	Place Place
	Name  string
}

// Limiter names a rate limit of wrangler.toml.
type Limiter string

// ErrTooLarge says that a body passed its limit.
var ErrTooLarge = errors.New("the body is too large")

// Blob is immutable bytes that may lie outside Go's memory. It lasts until it is released or the request ends.
type Blob interface {
	Len() int
	// Bytes may copy. The caller must not change the result.
	Bytes() []byte
	// AppendTo copies the bytes into a buffer that the caller can use again.
	AppendTo(buffer []byte) []byte
	// Slice copies nothing, and lasts as long as the whole does.
	Slice(from, to int) Blob
	// Narrow is Slice for a caller who is done with the rest: releasing the result releases the whole.
	Narrow(from, to int) Blob
	// Release frees the bytes early. On a slice it does nothing.
	Release()
}

// Bytes is a Blob in Go's own memory.
type Bytes []byte

// Len implements Blob.
func (b Bytes) Len() int { return len(b) }

// Bytes implements Blob.
func (b Bytes) Bytes() []byte { return b }

// AppendTo implements Blob.
func (b Bytes) AppendTo(buffer []byte) []byte { return append(buffer, b...) }

// Slice implements Blob.
func (b Bytes) Slice(from, to int) Blob { return b[from:to] }

// Narrow implements Blob.
func (b Bytes) Narrow(from, to int) Blob { return b[from:to] }

// Release implements Blob.
func (Bytes) Release() {}

// Take gives a blob's bytes and releases it. A nil blob gives nil.
func Take(blob Blob) []byte {
	if blob == nil {
		return nil
	}
	defer blob.Release()
	return blob.Bytes()
}

// Memory is the isolate's bounded cache, which every request shares.
type Memory interface {
	// Recall gives nil for a key that is not there.
	Recall(key string) Blob
	Remember(key string, keep time.Duration, value Blob) Blob
	// Forget drops the key, and every answer that was marked as repeatable.
	Forget(key string)
	// RepeatAnswer lets this request's answer, if it is a whole 200, be given again to the same URL and
	// credentials without running a handler.
	RepeatAnswer(time.Duration)
	Usage() MemoryUsage
}

// MemoryUsage is in bytes. Peak is the most that the two others have come to together.
type MemoryUsage struct {
	Wasm     int64 `json:"wasmBytes"`
	Buffered int64 `json:"bufferedBytes"`
	Peak     int64 `json:"peakBytes"`
}

// MaxRowBytes is the most that Storage takes under one key.
const MaxRowBytes = 2_000_000 - 4096

// Storage is an object's SQLite database, as rows of key and value. Changes that have no I/O between them are
// committed together. A failure panics, and the platform then resets the object.
type Storage interface {
	// Get gives nil for a missing key.
	Get(key string) Blob
	Put(key string, value Blob)
	Delete(key string)
	// Keys are sorted.
	Keys(prefix string) []string
	// SetAlarm replaces the object's one alarm.
	SetAlarm(time.Time)
	// Wipe removes every row, and the alarm.
	Wipe() error
}

// Jobs are requests to origins and calls of KV that run side by side. The caller numbers them.
type Jobs interface {
	// Download makes a GET, and follows no redirect. Six run at a time, and the rest wait in order.
	Download(id int, request Request)
	Get(id int, key string)
	Put(id int, key string, value Blob)
	Delete(id int, key string)
	// Ended gives a job that has ended, if there is one. Host.Wait waits for one.
	Ended() (Outcome, bool)
}

// Request is one request to an origin.
type Request struct {
	URL    string
	Header snapshot.Header
	// MaxBytes counts the body after content decoding.
	MaxBytes int
	Timeout  time.Duration
}

// Outcome is how a job ended.
type Outcome struct {
	ID     int
	Status int
	Header snapshot.Header
	// Body is a 2xx answer's, or the value that Get found. Until it is released, it keeps other downloads waiting.
	Body   Blob
	SHA256 [sha256.Size]byte
	// Err is ErrTooLarge, ErrTimeout, ErrNotSent or what the platform said.
	Err error
}

// ErrNotSent says that a download was handed back, because an earlier answer set a cookie or asked for a pause.
var ErrNotSent = errors.New("the request was not sent")

// ErrTimeout says that an origin took longer than its Request allowed.
var ErrTimeout = errors.New("the origin took too long")

// ResponseWriter can also send bytes that never enter Go's memory.
type ResponseWriter interface {
	http.ResponseWriter
	WriteBlob(Blob) error
}

// Handler answers a request. Its RequestURI is the path and query exactly as they were sent, and its body is read
// through the Host. An answer that cannot be finished is broken off by panicking with http.ErrAbortHandler.
type Handler func(ResponseWriter, *http.Request, Host)
