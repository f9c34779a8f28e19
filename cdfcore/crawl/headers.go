package crawl

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// maxHeaderLine keeps a site from filling memory and the index through its headers.
const maxHeaderLine = maxURL + 1<<10

// keptHeaders leaves out what is secret, what describes the transfer and not the decoded body, and
// Location, which is stored resolved and without userinfo.
func keptHeaders(header snapshot.Header) snapshot.Header {
	return withoutHeaders(header,
		"set-cookie", "set-cookie2", "cookie", "authorization", "www-authenticate", "authentication-info",
		"proxy-authenticate", "proxy-authorization", "location",
		"content-encoding", "content-length", "transfer-encoding", "connection", "keep-alive")
}

func withoutHeaders(header snapshot.Header, names ...string) snapshot.Header {
	var kept strings.Builder
	kept.Grow(len(header))
	for line := range strings.Lines(string(header)) {
		if name, _, _ := strings.Cut(line, ":"); len(line) <= maxHeaderLine && !slices.Contains(names, name) {
			kept.WriteString(line)
		}
	}
	return snapshot.Header(kept.String())
}

// validatorsIn gives an answer's validators exactly as they came, or else the ones passed in.
func validatorsIn(header snapshot.Header, etag, lastModified string) (string, string) {
	return cmp.Or(shortHeader(header, "etag"), etag), cmp.Or(shortHeader(header, "last-modified"), lastModified)
}

// withValidators is a header with the validators that an answer brings in place of its own.
func withValidators(header, answer snapshot.Header) snapshot.Header {
	etag, lastModified := validatorsIn(header, "", "")
	etag, lastModified = validatorsIn(answer, etag, lastModified)
	header = withoutHeaders(header, "etag", "last-modified")
	return withAny(withAny(header, "etag", etag), "last-modified", lastModified)
}

// withAny adds a line unless its value is empty.
func withAny(header snapshot.Header, name, value string) snapshot.Header {
	if value == "" {
		return header
	}
	return header.With(name, value)
}

// shortHeader is the value of a header that every record keeps, unless it is absurdly long.
func shortHeader(header snapshot.Header, name string) string {
	const longest = 512
	if value := header.Get(name); len(value) <= longest {
		return value
	}
	return ""
}

const acceptAny = "*/*"

// acceptFor is the Accept header that a browser would send, but that it names no newer format of
// picture: a server might send one under the older name, which a folder would then keep.
func acceptFor(v visit, url string) string {
	if v.isPage() {
		return "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
	}
	file, _, _ := strings.Cut(url, "?")
	switch strings.ToLower(path.Ext(file)) {
	case ".css":
		return "text/css,*/*;q=0.1"
	case ".avif", ".bmp", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp":
		return "image/*,*/*;q=0.8"
	}
	return acceptAny
}

// refererFor follows a browser's default policy, strict-origin-when-cross-origin.
func refererFor(from, to string) string {
	const longest = 4096
	switch origin := originOf(from); {
	case origin == originOf(to) && len(from) <= longest:
		return from
	case strings.HasPrefix(from, "https:") && !strings.HasPrefix(to, "https:"):
		return ""
	default:
		return origin + "/"
	}
}

// isChallenge knows the headers with which Cloudflare, AWS, Vercel and SiteGround mark a test for robots.
func isChallenge(header snapshot.Header) bool {
	for name, value := range header.All() {
		switch name {
		case "cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha":
			if strings.EqualFold(value, "challenge") || strings.EqualFold(value, "captcha") {
				return true
			}
		}
	}
	return false
}

// freshFor is how long Cache-Control lets an answer be used without asking, up to a week.
func freshFor(header snapshot.Header) time.Duration {
	const longest = int64(7 * day / time.Second)
	var maxAge, age int64
	for name, value := range header.All() {
		switch name {
		case "age":
			age, _ = strconv.ParseInt(value, 10, 64)
		case "cache-control":
			for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
				switch name, seconds, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
				case "no-cache", "no-store":
					return 0
				case "max-age":
					maxAge, _ = strconv.ParseInt(strings.Trim(seconds, `"`), 10, 64)
				}
			}
		}
	}
	return time.Duration(max(min(max(maxAge, 0)-max(age, 0), longest), 0)) * time.Second
}
