package crawl

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	statusOK          = 200
	statusNotModified = 304
)

// receive takes an answer, and reports whether a body that the host held is going to be written.
func (u *update) receive(now time.Time, r *request, result *Result) bool {
	u.now = now
	r.site.inFlight--
	retries := &r.file.retries
	if r.node != nil {
		r.node.flying, retries = false, &r.node.retries
	}
	if result.Failure == Cancelled {
		u.requeue(r)
		return false
	}
	u.delay(r.site)
	u.countTimeouts(r.site, result)
	u.takeCookies(r.fetch.URL, result.Header)
	switch {
	case u.heedRetryAfter(r.site, result) && *retries < maxPauses:
		*retries++
		u.requeue(r)
	case r.node == nil:
		u.receiveFile(r, result)
	case !r.node.settled:
		u.receivePage(r, result)
		return result.Held != 0 && u.writer.Holds(result.ID)
	}
	return false
}

func (u *update) takeCookies(url string, header snapshot.Header) {
	if !strings.Contains(string(header), "set-cookie:") {
		return
	}
	from, _ := weburl.Parse(url)
	now := u.now.UTC().Truncate(time.Second)
	for name, value := range header.All() {
		if name == "set-cookie" && u.jar.Set(now, from, value) {
			u.logCookie(now, url, value)
		}
	}
}

// cookiesFor is the Cookie header for a URL, or "".
func (u *update) cookiesFor(url string) string {
	if u.jar.Empty() {
		return ""
	}
	to, _ := weburl.Parse(url)
	return u.jar.Header(u.now, to)
}

var failureReasons = map[Failure]snapshot.Reason{
	Timeout: snapshot.ReasonTimeout, TooLarge: snapshot.ReasonTooLarge, Blocked: snapshot.ReasonAddress,
}

// classify gives a redirect's target, or the reason that an answer is of no use, or neither.
func classify(r *request, result *Result) (target weburl.URL, reason snapshot.Reason) {
	switch status := result.Status; {
	case result.Failure != 0:
		result.Status, reason = 0, cmp.Or(failureReasons[result.Failure], snapshot.ReasonNetwork)
	case status == 206:
		reason = snapshot.ReasonNetwork
	case bringsContent(status):
		reason = reasonIf(len(result.Body)+result.Held > r.fetch.MaxBytes, snapshot.ReasonTooLarge)
	case status == statusNotModified && r.conditional:
	case slices.Contains([]int{301, 302, 303, 307, 308}, status) && result.Header.Get("location") != "":
		return redirectTarget(r.fetch.URL, result.Header.Get("location"))
	case status == 404 || status == 410:
		reason = snapshot.ReasonNotFound
	case status == 401:
		reason = snapshot.ReasonUnauthorized
	case status == 408:
		reason = snapshot.ReasonTimeout
	case status == 429:
		reason = snapshot.ReasonRateLimited
	case status >= 500:
		reason = snapshot.ReasonServerError
	default:
		reason = snapshot.ReasonHTTPError
	}
	return weburl.URL{}, reason
}

// bringsContent is false for a 202, 204 or 205, whose body is not what the URL stands for.
func bringsContent(status int) bool { return status == statusOK || status == 201 || status == 203 }

func redirectTarget(from, location string) (weburl.URL, snapshot.Reason) {
	base, _ := weburl.Parse(from)
	target, _ := base.Resolve(location)
	if text, usable := linkText(target, location); !usable {
		return weburl.URL{}, unusableReason(text)
	}
	return target.WithoutUserinfo(), ""
}

func (u *update) receivePage(r *request, result *Result) {
	n := r.node
	var answer *record
	switch target, reason := classify(r, result); {
	case reason != "":
		answer = n.old.failing(reason, result.Status)
	case result.Status == statusNotModified:
		answer = n.old.confirmed(validatorsIn(result.Header, n.old.etag, n.old.lastModified))
	case !target.IsZero():
		answer = u.redirectOf(n, target, result)
	default:
		answer = u.contentOf(r, result)
	}
	u.arrive(n, answer)
	u.logRecord(n)
	u.unscouted = append(u.unscouted, n)
}

func (u *update) arrive(n *node, r *record) {
	u.aheadBytes += int(r.Body.Length - n.ahead)
	n.record, n.ahead = r, r.Body.Length
}

// confirmed is the record once the site has said that its content stands.
func (r *record) confirmed(etag, lastModified string) *record {
	if r.good() && r.etag == etag && r.lastModified == lastModified {
		return r
	}
	changed := *r
	changed.reason, changed.status, changed.standIn = "", 0, false
	changed.etag, changed.lastModified = strings.Clone(etag), strings.Clone(lastModified)
	return &changed
}

var emptySHA256 = sha256.Sum256(nil)

func (u *update) redirectOf(n *node, target weburl.URL, result *Result) *record {
	r := &record{Content: snapshot.Content{Status: result.Status, Redirect: target.String(), SHA256: emptySHA256}}
	if n.old.stored() && n.old.Same(&r.Content) {
		return n.old.confirmed("", "")
	}
	r.links = []link{newLink(u.urls.intern(bare(target).String()), linkRedirect)}
	u.stamp(r, keptHeaders(result.Header).With("location", r.Redirect))
	return r
}

// contentOf makes the record for a body, and packs the body unless the store has it.
func (u *update) contentOf(request *request, result *Result) *record {
	n, size := request.node, len(result.Body)+result.Held
	result.Prepare(request.fetch)
	r := &record{Content: snapshot.Content{
		Status: result.Status, ContentType: result.scan.contentType, Refresh: strings.Clone(shortHeader(result.Header, "refresh")), SHA256: result.SHA256,
	}}
	etag, lastModified := validatorsIn(result.Header, "", "")
	same := n.old.stored() && n.old.Same(&r.Content)
	switch {
	case same && result.scan.skipped:
		return n.old.confirmed(etag, lastModified)
	case same:
		r.Content = n.old.Content
	case u.bytes+size > u.Limits.MaxBytes:
		// The walk's total only grows, so the body is sure not to fit.
		return &record{reason: snapshot.ReasonSizeLimit}
	default:
		r.Body = u.storeBody(result)
		u.stamp(r, keptHeaders(result.Header))
	}
	r.etag, r.lastModified = strings.Clone(etag), strings.Clone(lastModified)
	result.scan.complete(request.fetch, result)
	u.trackLinks(n, r, result.scan)
	return r
}

func (u *update) stamp(r *record, header snapshot.Header) {
	r.Headers = u.writer.Add([]byte(header))
	r.FetchedAt, r.ChangedAt = u.now.UTC().Truncate(time.Second), u.run.Started.UTC().Truncate(time.Second)
}

func (u *update) storeBody(result *Result) snapshot.Ref {
	if u.bodies == nil {
		u.bodies = map[[sha256.Size]byte]snapshot.Ref{}
		for _, n := range u.nodes {
			if n != nil {
				u.indexBody(n.old)
				u.indexBody(n.record)
			}
		}
	}
	ref, stored := u.bodies[result.SHA256]
	switch {
	case stored:
		return ref
	case result.Held != 0:
		ref = u.writer.AddHeld(result.ID, result.Held)
	default:
		ref = u.writer.Add(result.Body)
	}
	u.bodies[result.SHA256] = ref
	return ref
}

func (u *update) indexBody(r *record) {
	if r.stored() {
		u.bodies[r.SHA256] = r.Body
	}
}
