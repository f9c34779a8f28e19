package render

import (
	"net/url"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// routeParameter ends the URL of a page that a site keeps in a fragment: "#/a" is "?channelbar-route=/a".
// capture.js writes it into links, and the site never sees it.
const routeParameter = "channelbar-route"

// addressOf is where a browser finds the page that the crawl knows by that URL.
func addressOf(page weburl.URL) (address weburl.URL, isRoute bool) {
	for _, mark := range []string{"?", "&"} {
		if base, escaped, found := strings.Cut(page.String(), mark+routeParameter+"="); found {
			route, _ := url.PathUnescape(escaped)
			address, err := weburl.Parse(base + "#" + route)
			return address, err == nil
		}
	}
	return page, false
}
