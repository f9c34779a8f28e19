package crawl

import (
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/robots"
)

// sites are the origins that an update has met. They decide how fast each is asked.
type sites struct {
	*env
	byOrigin map[string]*site
	pauses   map[string]sitePause
	// home is where the subscribed file was found.
	home *site
}

// site is an origin: what it allows, and what is waiting to be fetched from it.
type site struct {
	origin, host string
	// The refusals are the address policy's.
	pageRefusal, assetRefusal snapshot.Reason
	// listed says that the channel lists a page here.
	listed bool

	// rules is nil until robots.txt has answered; unreadable is why it could not be had.
	rules      *robots.Rules
	unreadable *failure

	pace
	line
}

func (all *sites) of(url string) *site {
	origin, host, _ := splitURL(url)
	s := all.byOrigin[origin]
	if s == nil {
		root, _ := weburl.Parse(origin + "/")
		s = &site{origin: origin, host: host, pageRefusal: all.guard.Check(root, true), assetRefusal: all.guard.Check(root, false)}
		s.connections, s.loopback = fewConnections, address.IsLoopback(root)
		all.byOrigin[origin] = s
	}
	return s
}

// ignoresRobots reports whether the subscriber has set aside the robots rules of a host.
func (all *sites) ignoresRobots(host string) bool {
	return all.Requests.IgnoreRobots && (host == all.url.Host() || all.home != nil && host == all.home.host)
}

func (s *site) refusal(isPage bool) snapshot.Reason {
	if isPage {
		return s.pageRefusal
	}
	return s.assetRefusal
}
