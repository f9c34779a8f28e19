// Package web makes a crawl's requests from an ordinary machine, and judges each address as it dials,
// so that no name can lead it to a private one.
package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/coding"
	"github.com/channelbar/channelbar/internal/driver"
)

// Options set up a Client. The zero value reaches public addresses only.
type Options struct {
	Guard address.Guard
	// Stall is how long a request may go without progress. If zero, it is the crawl's FetchTimeout.
	Stall time.Duration
	// UserAgent replaces the crawl's own.
	UserAgent string
	// Site is the channel's address. Secrets go to its origin alone.
	Site    weburl.URL
	Secrets Secrets
	// Proxy is an http, https or socks5 URL.
	Proxy *url.URL
	// SpoolFrom, unless zero, is the size past which a body that may be held goes into a file in
	// SpoolDir. It must be at least the crawl's MaxScan.
	SpoolFrom int
	SpoolDir  string
	// TextOnly leaves pictures and downloads unread, and gives them an empty body.
	TextOnly bool
}

// Client makes requests on behalf of one channel. It is safe for concurrent use.
type Client struct {
	options   Options
	transport *http.Transport
}

// NewClient makes a client, which keeps connections until it is closed.
func NewClient(options Options) *Client {
	options.Stall = cmp.Or(options.Stall, crawl.DefaultLimits().FetchTimeout)
	c := &Client{options: options}
	c.transport = &http.Transport{
		DialContext:            c.dial,
		ForceAttemptHTTP2:      true,
		DisableCompression:     true,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        time.Minute,
		TLSHandshakeTimeout:    options.Stall,
		MaxResponseHeaderBytes: 128 << 10,
	}
	if options.Proxy != nil {
		c.transport.Proxy, c.transport.DialContext = c.throughProxy, c.dialProxy
	}
	return c
}

// Close drops the connections that are kept for later requests.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Fetch makes one GET, and follows no redirect. The outcome has a body only with a status of 2xx.
func (c *Client) Fetch(ctx context.Context, fetch crawl.Fetch) driver.Outcome {
	watched, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(c.options.Stall, cancel)
	defer stall.Stop()
	outcome, err := c.roundTrip(watched, fetch, func() { stall.Reset(c.options.Stall) })
	switch {
	case err == nil:
	case ctx.Err() != nil:
		outcome.Err = driver.ErrCancelled
	case watched.Err() != nil:
		outcome.Err = driver.ErrTimeout
	default:
		outcome.Err = inPlainWords(err)
	}
	return outcome
}

func (c *Client) roundTrip(ctx context.Context, fetch crawl.Fetch, progress func()) (outcome driver.Outcome, err error) {
	request, err := c.request(fetch)
	if err != nil {
		return outcome, err
	}
	answer, err := c.transport.RoundTrip(request.WithContext(ctx))
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) {
		return outcome, driver.ErrClosed
	} else if err != nil {
		return outcome, err
	}
	defer answer.Body.Close()
	progress()
	outcome.Result.Status, outcome.Result.Header = answer.StatusCode, headerBlock(answer.Header)
	if answer.StatusCode/100 == 2 {
		return outcome, c.readBody(&outcome, answer, fetch, progress)
	}
	if answer.ContentLength >= 0 && answer.ContentLength <= 4<<10 {
		// Reading a short error page keeps the connection for the next request.
		_, _ = io.Copy(io.Discard, answer.Body)
	}
	return outcome, nil
}

func (c *Client) request(fetch crawl.Fetch) (*http.Request, error) {
	target, err := weburl.Parse(fetch.URL)
	if err != nil {
		return nil, err
	}
	request := &http.Request{Method: http.MethodGet, Header: http.Header{"Accept-Encoding": {coding.Accepted}}}
	for name, value := range fetch.Header.All() {
		request.Header.Add(name, value)
	}
	if c.options.UserAgent != "" {
		request.Header.Set("User-Agent", c.options.UserAgent)
	}
	if isOwnOrigin(c.options.Site, target) {
		c.options.Secrets.addTo(request, target)
	}
	request.URL, err = c.requestURL(target)
	return request, err
}

// requestURL keeps the path and query byte for byte, where net/url would escape them afresh.
func (c *Client) requestURL(target weburl.URL) (*url.URL, error) {
	opaque := target.RequestURI()
	if proxy := c.options.Proxy; proxy != nil && target.Scheme() == "http" && strings.HasPrefix(proxy.Scheme, "http") {
		opaque = "//" + target.Host() + opaque
	} else if strings.HasPrefix(opaque, "//") {
		// As an opaque part, this would be taken for a host.
		return url.Parse(target.Origin() + opaque)
	}
	return &url.URL{Scheme: target.Scheme(), Host: target.Host(), Opaque: opaque}, nil
}

func headerBlock(header http.Header) snapshot.Header {
	var block strings.Builder
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			block.WriteString(strings.ToLower(name) + ": " + value + "\n")
		}
	}
	return snapshot.Header(block.String())
}

// inPlainWords ends an error's chain, which is what a user is shown, with words that name the cause.
func inPlainWords(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(lookup.Err)
	}
	if refused, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate is not trusted: %s", strings.TrimPrefix(refused.Err.Error(), "x509: "))
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return errors.New("it does not speak HTTPS; try http://")
	}
	return err
}
