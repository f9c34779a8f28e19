package host

import (
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
)

// net/http has these too, at the price of a megabyte.
const (
	statusOK          = 200
	statusAccepted    = 202
	statusNoContent   = 204
	statusFound       = 302
	statusBadRequest  = 400
	statusNotFound    = 404
	statusConflict    = 409
	statusServerError = 500
	statusUnavailable = 503
)

// Host keeps this tab's part in the crawls. All that other tabs must know is in storage.
type Host struct {
	// site is the folder that the pages are in.
	site weburl.URL
	runs map[string]*run
	// folders are those of the trials that have one.
	folders map[string]*device.Folder
}

// New makes the host for the site at that address.
func New(site string) *Host {
	address, _ := weburl.Parse(site)
	return &Host{site: address, runs: map[string]*run{}, folders: map[string]*device.Folder{}}
}

// Request is a call of the API. Its Path is relative to the site, or starts at its origin.
type Request struct {
	Method, Path string
	Body         []byte
	Folder       *device.Folder
}

// Answer is a whole response.
type Answer struct {
	Status  int
	Headers [][2]string
	Body    []byte
}

type call struct {
	*Host
	Request
	id    string
	query url.Values
}

var routes = map[string]func(*call) (Answer, error){
	"POST api/channels":                subscribe,
	"GET api/channels/{id}":            serveStatus,
	"PATCH api/channels/{id}":          adjust,
	"DELETE api/channels/{id}":         unsubscribe,
	"POST api/channels/{id}/refresh":   refresh,
	"POST api/channels/{id}/accept":    accept,
	"GET api/channels/{id}/manifest":   serveManifest,
	"GET api/channels/{id}/channel":    serveModel,
	"POST api/channels/{id}/bundle":    serveBundle,
	"GET api/channels/{id}/export/zip": serveZip,
	"GET api/channels/{id}/snapshots":  serveSnapshots,
	"GET api/channels/{id}/diff":       serveDiff,
	"GET api/digest":                   serveDigest,
	"GET copy/{id}":                    serveCopy,
}

// Answer answers a request, and may wait to do so.
func (h *Host) Answer(request Request) Answer {
	c := &call{Host: h, Request: request}
	answer, err := c.route()
	if err == nil {
		return answer
	}
	problem, known := errors.AsType[*api.Problem](err)
	if !known {
		problem = &api.Problem{Status: statusServerError, Detail: api.Sentence(err.Error())}
	}
	answer, _ = jsonAnswer(problem.Status, problem)
	return answer
}

func (c *call) route() (Answer, error) {
	path, query, _ := strings.Cut(strings.TrimPrefix(c.Path, c.site.Path()), "?")
	c.query, _ = url.ParseQuery(query)
	if rest, found := strings.CutPrefix(strings.TrimPrefix(path, trialFolder), "copy/"); found {
		c.id, _, _ = strings.Cut(rest, "/")
		path = "copy/{id}"
	} else if rest, found := strings.CutPrefix(path, "api/channels/"); found {
		c.id, _, _ = strings.Cut(rest, "/")
		path = "api/channels/{id}" + rest[len(c.id):]
	}
	if serve := routes[c.Method+" "+path]; serve != nil {
		return serve(c)
	}
	return Answer{}, api.Problemf(statusNotFound, "A copy that is made in the browser does not offer that.")
}

func (c *call) readJSON(into any) error {
	if err := json.Unmarshal(c.Body, into); err != nil {
		return api.Problemf(statusBadRequest, "The request could not be read: %v.", err)
	}
	return nil
}

func jsonAnswer(status int, value any) (Answer, error) {
	body, err := json.Marshal(value)
	return Answer{status, [][2]string{{"Content-Type", "application/json"}}, body}, err
}
