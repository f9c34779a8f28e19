package server

import (
	"errors"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/internal/platform"
)

// frontBytes is the most that a request which is short of time parses or rewrites.
const frontBytes = 128 << 10

// call is one request, and all that its handler needs.
type call struct {
	*Server
	w     *answer
	r     *http.Request
	env   *platform.Env
	owner bool
	// id is the channel that the request is about, if any. The caller may see it, if it exists.
	id     string
	routed bool
}

// answer notes whether a body has begun, and drops the mux's own plain-text refusals.
type answer struct {
	platform.Exchange
	call  *call
	begun bool
}

func (a *answer) WriteHeader(status int) {
	if a.call.routed {
		a.Exchange.WriteHeader(status)
	}
}

func (a *answer) Write(data []byte) (int, error) {
	if !a.call.routed {
		return len(data), nil
	}
	a.begun = true
	return a.Exchange.Write(data)
}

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

// send writes bytes without copying them.
func (c *call) send(blob blob.Blob) error {
	c.w.begun = true
	return c.w.WriteBlob(blob)
}

// requestBody leaves the body outside Go's memory, so that its size can decide where it is parsed.
func (c *call) requestBody(limit int) (blob.Blob, error) {
	body, err := c.w.RequestBody(limit)
	if errors.Is(err, platform.ErrTooLarge) {
		return nil, api.Problemf(http.StatusRequestEntityTooLarge, "The request's body is too large: the limit is %s.", words.Size(limit))
	}
	if errors.Is(err, platform.ErrTooSlow) {
		return nil, problem(http.StatusRequestTimeout, "The request's body came too slowly while others were waiting. Send it again.")
	}
	if err != nil {
		return nil, problem(http.StatusBadRequest, "The request's body broke off.")
	}
	return body, nil
}

func (c *call) readBody(limit int) ([]byte, error) {
	body, err := c.requestBody(limit)
	return blob.Take(body), err
}
