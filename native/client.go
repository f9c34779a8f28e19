// Package native runs Channelbar's crawl on an ordinary machine: over HTTP, into a folder.
//
// [Crawl] makes or updates a copy that opens in a browser with no server, [OpenFolder] reads one
// back, and [Fetch] gets a single file under the same rules about addresses.
package native

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// policy lets whoever runs the program name a local host. What that host links to gains nothing.
var policy = address.Policy{AllowLocal: true}

var (
	errBlocked   = errors.New("it is on a private or local address")
	errTooLarge  = errors.New("the body is too large")
	errTimeout   = errors.New("the site took too long")
	errCancelled = errors.New("the request was interrupted")
)

// Client makes requests on behalf of one channel. It reaches public addresses and the channel's own
// host, and judges each address as it dials, so that no name can lead it elsewhere. For that reason
// it uses no proxy. It is safe for concurrent use.
type Client struct {
	// Timeout bounds each request, body included.
	Timeout time.Duration

	guard     address.Guard
	transport *http.Transport
}

// NewClient makes a client for the channel at that URL, or for public addresses only if it is zero.
func NewClient(channel weburl.URL) *Client {
	c := &Client{Timeout: crawl.DefaultLimits().FetchTimeout, guard: policy.For(channel)}
	c.transport = &http.Transport{
		DialContext:            c.dial,
		ForceAttemptHTTP2:      true,
		MaxIdleConns:           256,
		MaxIdleConnsPerHost:    64,
		IdleConnTimeout:        time.Minute,
		MaxResponseHeaderBytes: 128 << 10,
	}
	return c
}

// Close drops the connections that are kept for later requests.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

func (c *Client) dial(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	name, _, _ := net.SplitHostPort(hostAndPort)
	dialer := net.Dialer{Timeout: c.Timeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(resolved); err != nil || !c.guard.AllowsDial(name, target.Addr()) {
			return errBlocked
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, hostAndPort)
}

type request struct {
	url      string
	header   snapshot.Header
	maxBytes int
	// buffer takes the body if it fits.
	buffer []byte
}

// response has a body only with a status of 2xx.
type response struct {
	status int
	header snapshot.Header
	body   []byte
}

// do makes one GET, and follows no redirect.
func (c *Client) do(ctx context.Context, asked request) (response, error) {
	timed, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	answer, err := c.roundTrip(timed, asked)
	switch {
	case err == nil:
		return answer, nil
	case ctx.Err() != nil:
		err = errCancelled
	case timed.Err() != nil:
		err = errTimeout
	}
	return response{}, err
}

func (c *Client) roundTrip(ctx context.Context, asked request) (result response, err error) {
	target, err := requestURL(asked.url)
	if err != nil {
		return result, err
	}
	get := http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}
	for name, value := range asked.header.All() {
		get.Header.Add(name, value)
	}
	answer, err := c.transport.RoundTrip(get.WithContext(ctx))
	if err != nil {
		return result, err
	}
	defer answer.Body.Close()
	result.status, result.header = answer.StatusCode, headerBlock(answer.Header)
	if answer.StatusCode/100 == 2 {
		result.body, err = readBody(answer, asked.maxBytes, asked.buffer)
	} else if answer.ContentLength >= 0 && answer.ContentLength <= 4<<10 {
		// Reading a short error page keeps the connection for the next request.
		_, _ = io.Copy(io.Discard, answer.Body)
	}
	return result, err
}

// requestURL keeps the path and query byte for byte, where net/url would escape them afresh.
func requestURL(raw string) (*url.URL, error) {
	target, err := weburl.Parse(raw)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(target.Path(), "//") {
		// As an opaque part, this would be taken for a host.
		return url.Parse(target.Origin() + target.RequestURI())
	}
	return &url.URL{Scheme: target.Scheme(), Host: target.Host(), Opaque: target.RequestURI()}, nil
}

func headerBlock(header http.Header) snapshot.Header {
	names := make([]string, 0, 32)
	for name := range header {
		names = append(names, name)
	}
	slices.Sort(names)
	block := make([]byte, 0, 1<<10)
	for _, name := range names {
		for _, value := range header[name] {
			for _, c := range name {
				block = append(block, byte(unicode.ToLower(c)))
			}
			block = append(append(append(block, ": "...), value...), '\n')
		}
	}
	return snapshot.Header(block)
}

func readBody(response *http.Response, maxBytes int, buffer []byte) ([]byte, error) {
	// The transport has undone gzip, which is all that was asked for.
	switch coding := strings.ToLower(response.Header.Get("Content-Encoding")); coding {
	case "br", "compress", "deflate", "x-gzip", "zstd":
		return nil, fmt.Errorf("it came in the encoding %q, which was not asked for", coding)
	}
	if response.ContentLength > int64(maxBytes) {
		return nil, errTooLarge
	}
	body := bytes.NewBuffer(buffer[:0])
	body.Grow(int(response.ContentLength) + 1 + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(response.Body, int64(maxBytes)+1)); err != nil {
		return nil, err
	}
	if body.Len() > maxBytes {
		return nil, errTooLarge
	}
	return body.Bytes(), nil
}

// rootCause is the last few words of a chain such as "dial tcp ...: connect: connection refused".
func rootCause(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the answer broke off"
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return lookup.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
