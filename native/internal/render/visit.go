package render

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// One page may ask for so much.
const (
	maxRequests = 1000
	maxBytes    = 200 << 20
)

// errLeft ends the drawing of a page that has sent the browser to another.
var errLeft = errors.New("the page has moved on")

var (
	// The crawl finds sound and video in the markup, and the other kinds draw nothing.
	answeredKinds = []network.ResourceType{
		network.ResourceTypeDocument, network.ResourceTypeStylesheet, network.ResourceTypeScript, network.ResourceTypeImage,
		network.ResourceTypeFont, network.ResourceTypeXHR, network.ResourceTypeFetch, network.ResourceTypeOther,
	}
	// passedHeaders are all that the browser is told of an answer.
	passedHeaders = []string{"content-type", "location", "access-control-allow-origin", "access-control-allow-credentials", "access-control-expose-headers", "last-modified"}
)

// visit is one page in the browser, and all that it asks for.
type visit struct {
	gate *gate
	// url is the crawl's name for the page, and address is the browser's.
	url, address weburl.URL
	// fetch is the request that brought the page, and response its answer.
	fetch     crawl.Fetch
	response  *response
	maxLength int
	maxBusy   time.Duration

	// ctx is the crawl's, since another page may be waiting for the same answer.
	ctx               context.Context
	end               context.CancelCauseFunc
	pending, answered atomic.Int32

	mutex           sync.Mutex
	opened          bool
	movedTo         string
	requests, bytes int
	inputs          inputs
	// lacksOwn says that a file of the page's own site failed in a way that may pass, and lacksCode
	// that a script or its data could not be had, from any site.
	lacksOwn, lacksCode bool
}

// answer is nil for a request that is refused.
func (v *visit) answer(event *fetch.EventRequestPaused, isPage bool) *fetch.FulfillRequestParams {
	request, kind := event.Request, event.ResourceType
	target, _ := weburl.Parse(request.URL)
	target = target.WithoutUserinfo().WithoutFragment()
	var header snapshot.Header
	for _, name := range slices.Sorted(maps.Keys(request.Headers)) {
		header = header.With(name, fmt.Sprint(request.Headers[name]))
	}
	isIcon := kind == network.ResourceTypeOther && strings.HasPrefix(header.Get("accept"), "image/")
	switch {
	case request.Method != http.MethodGet || !target.IsWeb():
		return nil
	case isPage:
		return v.navigate(target, request.URLFragment)
	case !slices.Contains(answeredKinds, kind) || isIcon || !v.admit():
		return nil
	}
	got := v.gate.get(v.ctx, v, target, header, kind == network.ResourceTypeDocument)
	v.note(target, got, kind)
	if got.err != nil {
		return nil
	}
	return fulfilment(got, kind == network.ResourceTypeDocument)
}

// navigate answers the page itself. Where it then sends the browser is a page for the crawl to find.
func (v *visit) navigate(target weburl.URL, fragment string) *fetch.FulfillRequestParams {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	switch isOwn := target == v.address.WithoutFragment(); {
	case isOwn && !v.opened:
		v.opened = true
		return fulfilment(v.response, true)
	case !isOwn && v.opened && v.movedTo == "":
		v.movedTo = target.String() + fragment
		v.end(errLeft)
	}
	return nil
}

func (v *visit) movedPage() string {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return fmt.Sprintf(`<!DOCTYPE html><meta charset="utf-8"><meta http-equiv="refresh" content="0; url=%s"><a href="%[1]s">%[1]s</a>`, html.EscapeString(v.movedTo))
}

// admit counts a request. One from before the page has opened is the last page's.
func (v *visit) admit() bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.requests++; v.requests > maxRequests || v.bytes > maxBytes {
		v.end(errors.New("the page asks for too much"))
		return false
	}
	return v.opened
}

func (v *visit) note(target weburl.URL, got *response, kind network.ResourceType) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.inputs[target.String()], v.bytes = got.version(), v.bytes+len(got.body)
	if kind == network.ResourceTypeScript || kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch {
		v.lacksCode = v.lacksCode || got.err != nil || got.status >= 400
		v.lacksOwn = v.lacksOwn || got.temporary() && target.Origin() == v.url.Origin()
	}
}

// reuse notes what the browser loaded from its own memory, without asking.
func (v *visit) reuse(urls []string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, url := range urls[:min(len(urls), maxRequests)] {
		target, _ := weburl.Parse(url)
		if version, served := v.gate.served.Load(target.WithoutFragment().String()); served {
			v.inputs[target.WithoutFragment().String()] = version.(string)
		}
	}
}

// cutOffInTime counts only the time in which the page waits for no answer.
func (v *visit) cutOffInTime(ctx context.Context) {
	const step = 100 * time.Millisecond
	for busy, all := time.Duration(0), time.Duration(0); busy < v.maxBusy && all < maxPageTime; all += step {
		select {
		case <-ctx.Done():
			return
		case <-time.After(step):
		}
		if v.pending.Load() == 0 {
			busy += step
		}
	}
	v.end(errors.New("the page never came to rest"))
}

func fulfilment(got *response, isDocument bool) *fetch.FulfillRequestParams {
	// The next page in the tab may use a file without its being sent again.
	headers := []*fetch.HeaderEntry{{Name: "cache-control", Value: "max-age=86400"}}
	if isDocument {
		// The sandbox allows no pop-up, dialog, download, form or other program.
		headers = []*fetch.HeaderEntry{{Name: "content-security-policy", Value: "sandbox allow-scripts allow-same-origin"}}
	}
	for name, value := range got.header.All() {
		if slices.Contains(passedHeaders, name) {
			headers = append(headers, &fetch.HeaderEntry{Name: name, Value: strings.ToValidUTF8(value, "")})
		}
	}
	return &fetch.FulfillRequestParams{ResponseCode: int64(got.status), ResponsePhrase: "-", ResponseHeaders: headers, Body: got.body}
}
