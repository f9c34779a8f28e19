// Package sim is a host for the crawl with no real I/O: a clock, a web and stores in memory, and
// faults on demand. It keeps a Durable Object's rules, and fails a test when the crawl breaks one.
package sim

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// Page is how a URL answers. Unless its header says otherwise, a 200 has a Content-Type that
// follows from the URL and an ETag that follows from the body.
type Page struct {
	Status  int
	Header  snapshot.Header
	Body    []byte
	Failure crawl.Failure
	// Bare leaves out the Content-Type and ETag.
	Bare bool
	// Latency, unless zero, replaces the Web's.
	Latency time.Duration
}

// Text is a page that answers 200.
func Text(body string) Page { return Page{Body: []byte(body)} }

// Request is a fetch that the Web has answered.
type Request struct {
	crawl.Fetch
	At     time.Time
	Status int
	Bytes  int
}

// Web is every site there is.
type Web struct {
	Pages map[string]Page
	// Intercept, if set, may answer in place of Pages.
	Intercept func(crawl.Fetch) (Page, bool)
	// Latency is asked for each request; if nil, all take 20 ms.
	Latency  func() time.Duration
	Requests []Request
}

var types = map[string]string{
	".cdf": "application/x-cdf", ".css": "text/css", ".gif": "image/gif", ".jpg": "image/jpeg", ".svg": "image/svg+xml",
	".txt": "text/plain", ".js": "text/javascript", ".bin": "application/octet-stream", ".gz": "application/gzip",
}

func (w *Web) page(fetch crawl.Fetch) Page {
	if w.Intercept != nil {
		if page, ok := w.Intercept(fetch); ok {
			return page
		}
	}
	if page, ok := w.Pages[fetch.URL]; ok {
		return page
	}
	return Page{Status: 404}
}

func (w *Web) answer(now time.Time, fetch crawl.Fetch) (crawl.Result, time.Duration) {
	page := w.page(fetch)
	result := crawl.Result{ID: fetch.ID, Failure: page.Failure, Status: cmp.Or(page.Status, 200), Header: page.Header, Body: page.Body}
	if result.Status == 200 && !page.Bare {
		file, _, _ := strings.Cut(fetch.URL, "?")
		result.Header = result.Header.With("content-type", cmp.Or(types[path.Ext(file)], "text/html"))
		result.Header = result.Header.With("etag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(page.Body)))
	}
	switch {
	case page.Failure != 0:
		result = crawl.Result{ID: fetch.ID, Failure: page.Failure}
	case result.Status == 200 && notModified(fetch.Header, result.Header):
		result.Status, result.Body = 304, nil
	case len(page.Body) > fetch.MaxBytes:
		result = crawl.Result{ID: fetch.ID, Failure: crawl.TooLarge}
	}
	w.Requests = append(w.Requests, Request{fetch, now, result.Status, len(result.Body)})
	if page.Latency == 0 && w.Latency != nil {
		return result, w.Latency()
	}
	return result, cmp.Or(page.Latency, 20*time.Millisecond)
}

func notModified(request, response snapshot.Header) bool {
	if etag := request.Get("if-none-match"); etag != "" {
		return etag == response.Get("etag")
	}
	since := request.Get("if-modified-since")
	return since != "" && since == response.Get("last-modified")
}

// TakeRequests returns the requests since it was last called.
func (w *Web) TakeRequests() []Request {
	requests := w.Requests
	w.Requests = nil
	return requests
}
