package crawl

import (
	"cmp"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	statusOK          = 200
	statusNotModified = 304
	statusTooMany     = 429
)

var failureReasons = map[Failure]snapshot.Reason{
	Timeout: snapshot.ReasonTimeout, TooLarge: snapshot.ReasonTooLarge, Blocked: snapshot.ReasonAddress,
	Unreadable: snapshot.ReasonCrossOrigin,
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
	case status == statusTooMany:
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
