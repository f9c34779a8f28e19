package web

import (
	"net/http"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Secrets are added to a request as it leaves, so the crawl, its journal and its copy never see them.
type Secrets struct {
	// Header replaces the crawl's own lines of the same names, but adds to its cookies.
	Header  http.Header
	Cookies Cookies
}

// isOwnOrigin also holds for a plain site's own move to HTTPS.
func isOwnOrigin(site, target weburl.URL) bool {
	return target.Host() == site.Host() && (target.Scheme() == site.Scheme() || target.Scheme() == "https")
}

func (s Secrets) addTo(request *http.Request, target weburl.URL) {
	given := s.Cookies.pairsFor(target)
	for name, values := range s.Header {
		switch name {
		case "Cookie":
			given = append(given, strings.Split(strings.Join(values, ";"), ";")...)
		case "Host":
			request.Host = values[0]
		default:
			request.Header[name] = values
		}
	}
	// A cookie that the site has set since is newer than one that was given.
	set := request.Header.Get("Cookie")
	all := set
	for _, pair := range given {
		pair = strings.TrimSpace(pair)
		if name, _, _ := strings.Cut(pair, "="); pair != "" && !strings.Contains("; "+set, "; "+name+"=") {
			all += "; " + pair
		}
	}
	if all != "" {
		request.Header.Set("Cookie", strings.TrimPrefix(all, "; "))
	}
}
