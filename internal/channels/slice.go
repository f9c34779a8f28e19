package channels

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/host"
)

const (
	// A slice starts no fetch after this time or these bytes: they bound its CPU time, and what a restart loses.
	sliceTime  = time.Minute
	sliceBytes = 128 << 20
	// shortWait is a wait, such as a Crawl-delay, that is cheaper to sit out than to set an alarm for.
	shortWait = 10 * time.Second
	// scratchBytes is the largest body that is copied into a buffer that is used again.
	scratchBytes = 1 << 20
)

// scratch is shared by all slices: nothing waits between filling it and the crawler's last look at it.
var scratch []byte

// slice does what a crawler asks for, until it asks for no more or the room is used up.
type slice struct {
	host    host.Host
	crawler func() *crawl.Crawler
	room    crawl.Room
	timeout time.Duration
	maxScan int
	headKey string
	// charge counts what is spent, and asks for what is wanted.
	charge func(spent, wants directory.Spending) (directory.Grant, error)
	// abandoned reports that the fetches in flight are no longer wanted.
	abandoned func() bool
	// crowded reports that the memory is needed by others.
	crowded func() bool

	lastJob int
	fetches map[int]crawl.Fetch
	ops     map[int]snapshot.Op
	// held are the large bodies that stay outside wasm, by the ID of their fetch.
	held    map[int]host.Blob
	fetched int
}

func (s *slice) run() error {
	s.fetches, s.ops, s.held = map[int]crawl.Fetch{}, map[int]snapshot.Op{}, map[int]host.Blob{}
	end := s.host.Now().Add(sliceTime)
	for {
		if s.abandoned() {
			s.cancelFetches()
		}
		now := s.host.Now()
		if now.After(end) || s.fetched > sliceBytes || s.crowded() {
			s.room.Fetches = 0
		}
		work, err := s.crawler().Next(now, s.room)
		if err != nil {
			return err
		}
		s.start(work)
		// Starting a store call waits for the directory, and may be declined: either may have made more work.
		if len(work.Ops) == 0 && !s.receive() {
			return nil
		}
	}
}

// receive hands the crawler one outcome, or waits until it has more to do. It gives false when the slice is over.
func (s *slice) receive() bool {
	outcome, ended := s.host.Jobs().Ended()
	if !ended {
		wait := host.Forever
		if due := s.crawler().Wake().Sub(s.host.Now()); due > 0 && due <= shortWait && s.room.Fetches > 0 && s.crawler().Busy() {
			wait = due
		} else if len(s.fetches)+len(s.ops) == 0 {
			return false
		}
		s.host.Wait(wait)
		if outcome, ended = s.host.Jobs().Ended(); !ended {
			return true
		}
	}
	if op, isOp := s.ops[outcome.ID]; isOp {
		delete(s.ops, outcome.ID)
		s.stored(op, outcome)
	} else if fetch, wanted := s.fetches[outcome.ID]; wanted {
		delete(s.fetches, outcome.ID)
		s.deliver(fetch, outcome)
	} else if outcome.Body != nil {
		outcome.Body.Release()
	}
	return true
}

func (s *slice) start(work crawl.Work) {
	s.room.Fetches -= len(work.Fetches)
	s.room.Ops -= len(work.Ops)
	for _, id := range work.Release {
		s.release(id)
	}
	for _, fetch := range work.Fetches {
		s.lastJob++
		s.fetches[s.lastJob] = fetch
		s.host.Jobs().Download(s.lastJob, host.Request{URL: fetch.URL, Header: fetch.Header, MaxBytes: fetch.MaxBytes, Timeout: s.timeout})
	}
	if len(work.Ops) > 0 {
		s.startOps(work.Ops)
	}
}

func (s *slice) cancelFetches() {
	for job, fetch := range s.fetches {
		delete(s.fetches, job)
		s.crawler().Fetched(s.host.Now(), crawl.Result{ID: fetch.ID, Failure: crawl.Cancelled})
	}
}

func (s *slice) deliver(fetch crawl.Fetch, outcome host.Outcome) {
	result := crawl.Result{ID: fetch.ID, Status: outcome.Status, Header: outcome.Header, SHA256: outcome.SHA256}
	switch body := outcome.Body; {
	case errors.Is(outcome.Err, host.ErrNotSent):
		result.Failure = crawl.Cancelled
		s.room.Fetches++
	case errors.Is(outcome.Err, host.ErrTimeout):
		result.Failure = crawl.Timeout
	case errors.Is(outcome.Err, host.ErrTooLarge):
		result.Failure = crawl.TooLarge
	case outcome.Err != nil && strings.Contains(outcome.Err.Error(), "Too many subrequests"):
		result.Failure, s.room.Fetches = crawl.Cancelled, 0
	case outcome.Err != nil:
		result.Failure, result.Detail = crawl.Network, networkDetail(outcome)
	case body == nil:
	case isStillEncoded(outcome.Header):
		result.Failure, result.Detail = crawl.Network, "it came in an encoding that was not asked for"
		body.Release()
	case fetch.MayHold && body.Len() >= crawl.HoldFrom && (body.Len() > s.maxScan || hasNoLinks(outcome.Header)):
		s.held[fetch.ID], result.Held = body, body.Len()
	case body.Len() <= scratchBytes:
		scratch = body.AppendTo(scratch[:0])
		result.Body = scratch
		body.Release()
	default:
		result.Body = host.Take(body)
	}
	s.fetched += len(result.Body)
	s.crawler().Fetched(s.host.Now(), result)
}

// isStillEncoded knows that workerd undoes exactly "gzip" and "br". Any other word, such as a charset that was put
// here by mistake, is no encoding at all.
func isStillEncoded(header snapshot.Header) bool {
	coding := header.Get("content-encoding")
	return coding != "gzip" && coding != "br" && containsAny(coding, "gzip", "br", "compress", "deflate", "zstd")
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(text), word) })
}

func hasNoLinks(header snapshot.Header) bool {
	kind := header.Get("content-type")
	return kind != "" && !containsAny(kind, "html", "xml", "css")
}

// networkDetail replaces workerd's words, which are the same for most faults and name no cause.
func networkDetail(outcome host.Outcome) string {
	if outcome.Status != 0 {
		return "the answer broke off"
	}
	return "the connection failed"
}

func (s *slice) release(fetchID int) {
	if body := s.held[fetchID]; body != nil {
		body.Release()
		delete(s.held, fetchID)
	}
}
