package server

import (
	"errors"
	"log"
	"net/http"
	"runtime"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

// frontBytes is the most that the front worker parses or rewrites: it has 10 ms of CPU time on the free plan.
const frontBytes = 128 << 10

// call is one request, and all that its handler needs.
type call struct {
	w        *answer
	r        *http.Request
	host     host.Host
	settings *settings.Settings
	place    host.Place
	owner    bool
	// id is the channel that the request is about, if any. The caller may see it, if it exists.
	id     string
	routed bool
}

// answer notes whether a body has begun, and drops the mux's own plain-text refusals.
type answer struct {
	host.ResponseWriter
	call  *call
	begun bool
}

func (a *answer) WriteHeader(status int) {
	if a.call.routed {
		a.ResponseWriter.WriteHeader(status)
	}
}

func (a *answer) Write(data []byte) (int, error) {
	if !a.call.routed {
		return len(data), nil
	}
	a.begun = true
	return a.ResponseWriter.Write(data)
}

func (c *call) inFront() bool { return c.place == inFront }

var errNoChannel = channels.ErrAbsent

// use makes the request one about that channel. The id alone says whether it is private, so a visitor learns
// nothing from the answer or from how long it takes.
func (c *call) use(id string) error {
	if !c.maySee(id) {
		return errNoChannel
	}
	c.id = id
	c.setVisibility(channels.IsPublic(id))
	return nil
}

func (c *call) maySee(id string) bool { return channels.IsID(id) && (c.owner || channels.IsPublic(id)) }

func (c *call) setVisibility(public bool) {
	header := c.w.Header()
	if public {
		header.Set("Cache-Control", "no-cache")
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Access-Control-Expose-Headers", "*")
	} else {
		header.Set("Cache-Control", "private, no-store")
		header.Del("Access-Control-Allow-Origin")
		header.Del("Access-Control-Expose-Headers")
	}
}

// send writes bytes without bringing them into wasm.
func (c *call) send(blob host.Blob) error {
	c.w.begun = true
	return c.w.WriteBlob(blob)
}

// requestBody leaves the body outside wasm, so that its size can decide where it is parsed.
func (c *call) requestBody(limit int) (host.Blob, error) {
	body, err := c.host.RequestBody(limit)
	if errors.Is(err, host.ErrTooLarge) {
		return nil, api.Problemf(http.StatusRequestEntityTooLarge, "The request's body is too large: the limit is %s.", humanize.IBytes(uint64(limit)))
	}
	if err != nil {
		return nil, problem(http.StatusBadRequest, "The request's body broke off.")
	}
	if c.place == inWorkshop && body.Len() > frontBytes {
		// Wasm memory never shrinks, so a large job must be able to use that of the one before it.
		runtime.GC()
	}
	return body, nil
}

func (c *call) readBody(limit int) ([]byte, error) {
	body, err := c.requestBody(limit)
	return host.Take(body), err
}

// problem is the error that is answered with that status. Its text is made a sentence if it is not one.
func problem(status int, text string) *api.Problem {
	return &api.Problem{Status: status, Detail: api.Sentence(text)}
}

// fail answers an error. Half an answer is broken off instead, so that nobody takes it for a whole one.
func (c *call) fail(err error) {
	if err == nil {
		return
	}
	if c.w.begun {
		panic(http.ErrAbortHandler)
	}
	c.routed = true
	refusal := *asProblem(err)
	refusal.Title = http.StatusText(refusal.Status)
	header := c.w.Header()
	for _, name := range []string{"ETag", "Last-Modified", "Content-Length", "Content-Range", "Content-Disposition", "Refresh"} {
		header.Del(name)
	}
	if refusal.RetryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(refusal.RetryAfter))
	}
	if refusal.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", `Bearer realm="Channelbar"`)
	}
	_ = c.writeJSON(refusal.Status, "application/problem+json", refusal) // the client has left
}

func asProblem(err error) *api.Problem {
	if known, ok := errors.AsType[*api.Problem](err); ok {
		return known
	}
	if errors.Is(err, snapshot.ErrMissing) {
		return &api.Problem{Status: http.StatusServiceUnavailable, RetryAfter: 30,
			Detail: "The copy has been published, but has not reached this data centre yet."}
	}
	log.Print(err)
	return problem(http.StatusInternalServerError, "The worker failed: "+err.Error())
}
