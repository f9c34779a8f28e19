package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/jobs"
)

// So many bytes of answers are kept: a few in case a page needs drawing, and more once one has.
const (
	idleRoom    = 2 << 20
	drawingRoom = 128 << 20
)

const failedVersion = "failed"

// response is a URL's answer in this update.
type response struct {
	status int
	header snapshot.Header
	body   []byte
	err    error

	// taken says that the crawl has had it as a page or a part.
	taken   atomic.Bool
	hashing sync.Once
	hash    [sha256.Size]byte
}

func (r *response) temporary() bool {
	if r.err != nil {
		return !errors.Is(r.err, errRefused) && !errors.Is(r.err, driver.ErrBlocked) && !errors.Is(r.err, driver.ErrTooLarge)
	}
	return r.status >= 500 || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout
}

// version is a word that changes with whatever a page could see of the answer.
func (r *response) version() string {
	switch {
	case r.temporary():
		return failedVersion
	case r.err != nil:
		return "refused"
	case r.status != http.StatusOK:
		return fmt.Sprintf("%d-%.4x", r.status, sha256.Sum256([]byte(r.header.Get("location"))))
	}
	r.hashing.Do(func() { r.hash = sha256.Sum256(r.body) })
	return fmt.Sprintf("%.8x", r.hash)
}

func (r *response) outcome() driver.Outcome {
	return driver.Outcome{Result: crawl.Result{Status: r.status, Header: r.header, Body: r.body}, Err: r.err}
}

// responses lets the crawl and its pages share one request for each URL.
type responses struct {
	fetcher jobs.Fetcher
	earlier *earlier
	pace    pace
	force   bool

	mutex      sync.Mutex
	flying     map[string]chan struct{}
	kept       *simplelru.LRU[string, *response]
	size, room int
}

func newResponses(fetcher jobs.Fetcher, earlier *earlier) *responses {
	r := &responses{fetcher: fetcher, earlier: earlier, flying: map[string]chan struct{}{}, room: idleRoom}
	r.kept, _ = simplelru.NewLRU(math.MaxInt, func(url string, old *response) { r.size -= weight(url, old) })
	return r
}

func weight(url string, r *response) int { return 200 + len(url) + len(r.header) + cap(r.body) }

func (r *responses) makeRoom() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.room = drawingRoom
}

// forgetFailure lets the crawl try a URL again.
func (r *responses) forgetFailure(url string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if got, ok := r.kept.Peek(url); ok && got.temporary() {
		r.kept.Remove(url)
	}
}

// claim gives a URL's answer if it is usable. Otherwise the caller is to get one and call share.
func (r *responses) claim(url string, usable func(*response) bool) *response {
	for {
		r.mutex.Lock()
		landed, busy := r.flying[url]
		if !busy {
			defer r.mutex.Unlock()
			if found, ok := r.kept.Get(url); ok && usable(found) {
				return found
			}
			r.flying[url] = make(chan struct{})
			return nil
		}
		r.mutex.Unlock()
		<-landed
	}
}

// share ends a claim. It keeps no nil answer.
func (r *responses) share(url string, got *response) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.flying[url])
	delete(r.flying, url)
	r.kept.Remove(url)
	if got == nil || weight(url, got) > r.room {
		return
	}
	r.kept.Add(url, got)
	for r.size += weight(url, got); r.size > r.room; {
		r.kept.RemoveOldest()
	}
}

func (r *responses) request(ctx context.Context, fetch crawl.Fetch) (driver.Outcome, *response) {
	defer r.pace.enter(ctx, fetch.URL)()
	outcome := r.fetcher.Fetch(ctx, fetch)
	result := outcome.Result
	return outcome, &response{status: result.Status, header: result.Header, body: result.Body, err: outcome.Err}
}

// forCrawl makes the crawl's own request, unless a page has made it. What the crawl asks for a second
// time it wants afresh, but for the start page, which it reads first as the channel's source.
func (r *responses) forCrawl(ctx context.Context, fetch crawl.Fetch) driver.Outcome {
	found := r.claim(fetch.URL, func(got *response) bool {
		return got.err == nil && !got.temporary() && got.status != http.StatusNotModified && !got.taken.Swap(true)
	})
	if found != nil {
		return found.outcome()
	}
	outcome, got := r.request(ctx, fetch)
	got.taken.Store(fetch.MayHold)
	if outcome.Body != nil || outcome.Err != nil {
		got = nil
	}
	r.share(fetch.URL, got)
	return outcome
}

// whole gives an answer with its body, which after a 304 is the earlier copy's.
func (r *responses) whole(ctx context.Context, fetch crawl.Fetch) *response {
	var got *response
	if found := r.claim(fetch.URL, func(kept *response) bool {
		got = kept
		return kept.status != http.StatusNotModified
	}); found != nil {
		return found
	}
	defer func() { r.share(fetch.URL, got) }()
	var old *response
	if !r.force {
		old = r.earlier.response(fetch.URL)
	}
	if got == nil || old == nil {
		fetch.Header, fetch.MayHold = withValidators(fetch.Header, old), false
		// A server may have closed the connection that was kept.
		if _, got = r.request(ctx, fetch); errors.Is(got.err, driver.ErrClosed) {
			_, got = r.request(ctx, fetch)
		}
	}
	if got.status == http.StatusNotModified && old != nil {
		old.header = refreshed(old.header, got.header)
		got = old
	}
	return got
}

// withValidators replaces a request's own with those of an earlier answer, if there is one.
func withValidators(request snapshot.Header, old *response) (header snapshot.Header) {
	for name, value := range request.All() {
		if name != "if-none-match" && name != "if-modified-since" {
			header = header.With(name, value)
		}
	}
	if old == nil {
		return header
	}
	for _, names := range [][2]string{{"etag", "if-none-match"}, {"last-modified", "if-modified-since"}} {
		if value := old.header.Get(names[0]); value != "" {
			header = header.With(names[1], value)
		}
	}
	return header
}

// refreshed is a stored answer's header with a 304's lines in place of its own. Some servers send
// their default type with a 304.
func refreshed(stored, confirmation snapshot.Header) (header snapshot.Header) {
	for name, value := range stored.All() {
		if name == "content-type" || confirmation.Get(name) == "" {
			header = header.With(name, value)
		}
	}
	for name, value := range confirmation.All() {
		if name != "content-type" {
			header = header.With(name, value)
		}
	}
	return header
}
