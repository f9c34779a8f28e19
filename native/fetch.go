package native

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// FetchError says why a file could not be had.
type FetchError struct {
	// URL is the last one tried, without any password.
	URL string
	// Status is the HTTP status, or 0 if there was no answer.
	Status int
	// Cause is a few words, such as "the site answered 404 Not Found".
	Cause string

	temporary bool
}

func (e *FetchError) Error() string { return fmt.Sprintf("cannot fetch %s: %s", e.URL, e.Cause) }

// Temporary reports whether asking again may succeed.
func (e *FetchError) Temporary() bool { return e.temporary }

// Fetch gets the one file that a user named, which may therefore be on a local address.
func Fetch(ctx context.Context, url string, maxBytes int) (*source.File, error) {
	named, _ := weburl.Parse(url) // Get reports a URL that does not parse.
	client := NewClient(named)
	defer client.Close()
	return client.Get(ctx, url, maxBytes)
}

// Get fetches a file of at most maxBytes, following redirects. A name and password in the URL go
// to its own origin and no other. An error is a *FetchError.
func (c *Client) Get(ctx context.Context, url string, maxBytes int) (*source.File, error) {
	first, err := weburl.Parse(url)
	if err != nil {
		return nil, &FetchError{URL: "the address", Cause: "it is not a valid URL"}
	}
	target := first.WithoutUserinfo().WithoutFragment()
	for range 1 + crawl.DefaultLimits().MaxRedirects {
		header, cause := c.prepare(first, target)
		if cause != "" {
			return nil, &FetchError{URL: target.String(), Cause: cause}
		}
		answer, err := c.do(ctx, request{url: target.String(), header: header, maxBytes: maxBytes})
		if err != nil {
			return nil, c.failure(target, err, maxBytes)
		}
		if answer.status/100 == 2 {
			return &source.File{URL: target.String(), ContentType: answer.header.Get("content-type"), Body: answer.body}, nil
		}
		location := answer.header.Get("location")
		next, err := target.Resolve(location)
		if answer.status/100 != 3 || location == "" || err != nil {
			return nil, refusal(target, answer.status)
		}
		target = next.WithoutUserinfo().WithoutFragment()
	}
	return nil, &FetchError{URL: target.String(), Cause: "it redirects too many times"}
}

// prepare gives the headers for one hop, or the cause for not making it.
func (c *Client) prepare(first, target weburl.URL) (header snapshot.Header, cause string) {
	if !target.IsWeb() {
		return "", "only http and https addresses can be fetched"
	}
	if c.guard.Check(target, true) != "" {
		return "", errBlocked.Error()
	}
	header = header.With("user-agent", crawl.UserAgent).With("accept", "*/*")
	name, password, ok := first.Userinfo()
	if !ok || target.Origin() != first.Origin() {
		return header, ""
	}
	if target.Scheme() != "https" && !address.IsLoopback(target) {
		return "", "a name and password are sent only over HTTPS"
	}
	return header.With("authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(name+":"+password))), ""
}

func (c *Client) failure(target weburl.URL, err error, maxBytes int) *FetchError {
	failure := &FetchError{URL: target.String(), Cause: rootCause(err)}
	switch {
	case errors.Is(err, errTooLarge):
		failure.Cause = "it is larger than the limit of " + humanize.IBytes(uint64(maxBytes))
	case errors.Is(err, errTimeout):
		failure.Cause, failure.temporary = fmt.Sprintf("the site took longer than %s", c.Timeout), true
	default:
		failure.temporary = !errors.Is(err, errBlocked)
	}
	return failure
}

func refusal(target weburl.URL, status int) *FetchError {
	return &FetchError{
		URL:       target.String(),
		Status:    status,
		Cause:     fmt.Sprintf("the site answered %d %s", status, http.StatusText(status)),
		temporary: status >= 500 || status == http.StatusTooManyRequests,
	}
}
