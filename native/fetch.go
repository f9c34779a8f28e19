package native

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/native/internal/web"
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

// Client fetches single files on behalf of one channel. It reaches public addresses and the
// channel's own host, and judges each address as it dials. It is safe for concurrent use.
type Client struct {
	guard address.Guard
	web   *web.Client
}

// NewClient makes a client for the channel at that URL, or for public addresses only if it is zero.
func NewClient(channel weburl.URL) *Client {
	guard := policy.For(channel)
	return &Client{guard: guard, web: web.NewClient(web.Options{Guard: guard})}
}

// Close drops the connections that are kept for later requests.
func (c *Client) Close() { c.web.Close() }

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
		outcome := c.web.Fetch(ctx, crawl.Fetch{URL: target.String(), Header: header, MaxBytes: maxBytes})
		if outcome.Err != nil {
			return nil, failure(target, outcome.Err, maxBytes)
		}
		answer := outcome.Result
		if answer.Status/100 == 2 {
			return &source.File{URL: target.String(), ContentType: answer.Header.Get("content-type"), Body: answer.Body}, nil
		}
		location := answer.Header.Get("location")
		next, err := target.Resolve(location)
		if answer.Status/100 != 3 || location == "" || err != nil {
			return nil, refusal(target, answer.Status)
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
		return "", driver.ErrBlocked.Error()
	}
	header = header.With("user-agent", crawl.UserAgent).With("accept", source.Accept)
	name, password, ok := first.Userinfo()
	if !ok || target.Origin() != first.Origin() {
		return header, ""
	}
	if target.Scheme() != "https" && !address.IsLoopback(target) {
		return "", "a name and password are sent only over HTTPS"
	}
	return header.With("authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(name+":"+password))), ""
}

func failure(target weburl.URL, err error, maxBytes int) *FetchError {
	failure := &FetchError{URL: target.String(), Cause: driver.Cause(err)}
	switch {
	case errors.Is(err, driver.ErrTooLarge):
		failure.Cause = "it is larger than the limit of " + words.Size(maxBytes)
	default:
		failure.temporary = !errors.Is(err, driver.ErrBlocked)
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
