package crawl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/crawl/internal/sim"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

func redirectTo(url string, header snapshot.Header) sim.Page {
	return sim.Page{Status: 302, Header: header.With("location", url)}
}

// inBothHosts runs a test on a channel of so many pages, with and without constant restarts.
func inBothHosts(t *testing.T, pages int, test func(*testing.T, *sim.Host)) {
	t.Run("steady", func(t *testing.T) { test(t, channelOfPages(t, pages, pageOfSize(10))) })
	t.Run("unsteady", func(t *testing.T) { test(t, unsteady(channelOfPages(t, pages, pageOfSize(10)), 1)) })
}

// interceptPages answers for the pages alone, and leaves them as they were where answer says false.
func interceptPages(h *sim.Host, answer func(crawl.Fetch) (sim.Page, bool)) {
	h.Web.Intercept = func(fetch crawl.Fetch) (sim.Page, bool) {
		if strings.HasSuffix(fetch.URL, ".cdf") || strings.HasSuffix(fetch.URL, "/robots.txt") {
			return sim.Page{}, false
		}
		return answer(fetch)
	}
}

func TestPagesBehindACookieGate(t *testing.T) {
	const cookie, gate = "set-cookie: seen=1; Path=/\n", "http://a.test/gate?"
	for name, first := range map[string]func(url string) sim.Page{
		"to itself":      func(url string) sim.Page { return redirectTo(url, cookie) },
		"there and back": func(url string) sim.Page { return redirectTo(gate+url, "") },
	} {
		for _, opens := range []bool{true, false} {
			t.Run(fmt.Sprint(name, ", opens ", opens), func(t *testing.T) {
				inBothHosts(t, 10, func(t *testing.T, h *sim.Host) {
					interceptPages(h, func(fetch crawl.Fetch) (sim.Page, bool) {
						if back, isGate := strings.CutPrefix(fetch.URL, gate); isGate {
							return redirectTo(back, cookie), true
						}
						return first(fetch.URL), !opens || fetch.Header.Get("cookie") == ""
					})
					manifest := h.Finish()
					status := h.Crawler().Status()
					if opens && (manifest.Totals.Bytes != 110 || len(manifest.Entries) != 10) ||
						!opens && !strings.Contains(status.LastError, "in a circle") || len(h.Web.Requests) > 42 {
						t.Errorf("%+v after %d requests", status, len(h.Web.Requests))
					}
				})
			})
		}
	}
}
