package crawl

import (
	"bytes"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl/internal/cookies"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// cookieJar keeps the cookies that sites set during one update.
type cookieJar struct {
	jar cookies.Jar
	log *eventLog
}

// take keeps an answer's cookies. It reports whether the answer has a new one in its links too, as
// a site does with a session's id until the cookie comes back; the URL is then worth asking for again.
func (c *cookieJar) take(now time.Time, fetch Fetch, result *Result) (inLinks bool) {
	if !strings.Contains(string(result.Header), "set-cookie:") {
		return false
	}
	now = now.UTC().Truncate(time.Second)
	for name, line := range result.Header.All() {
		if name == "set-cookie" && c.set(now, fetch.URL, line) {
			c.log.cookie(now, fetch.URL, line)
			inLinks = inLinks || isSessionInLinks(line, fetch, result)
		}
	}
	return inLinks
}

func (c *cookieJar) set(now time.Time, url, line string) bool {
	from, err := weburl.Parse(url)
	return err == nil && c.jar.Set(now, from, line)
}

func isSessionInLinks(setCookie string, fetch Fetch, result *Result) bool {
	const shortestID = 4
	pair, _, _ := strings.Cut(setCookie, ";")
	name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
	if len(value) < shortestID || strings.Contains("; "+fetch.Header.Get("cookie"), "; "+name+"=") {
		return false
	}
	return bytes.Contains(result.Body, []byte("="+value)) || strings.Contains(result.Header.Get("location"), "="+value)
}

// header is the Cookie header for a URL, or "".
func (c *cookieJar) header(now time.Time, url string) string {
	if c.jar.Empty() {
		return ""
	}
	to, _ := weburl.Parse(url)
	return c.jar.Header(now, to)
}
