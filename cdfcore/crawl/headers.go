package crawl

import (
	"cmp"
	"slices"
	"strings"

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
