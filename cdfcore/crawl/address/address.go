// Package address decides which URLs a crawl may request.
package address

import (
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Policy is a host's rule for one channel. The zero value allows every public address and no other.
type Policy struct {
	// AllowLocal accepts a channel on a loopback or private address. That unlocks the channel's own
	// host name, on any port, and no other. If Restricted, it unlocks only what Hosts lists by name.
	AllowLocal bool
	// Restricted keeps the channel file, pages and frames on Hosts, as for a visitor's channel.
	Restricted bool
	Hosts      Hosts
}

// Guard is a Policy applied to one channel.
type Guard struct {
	policy Policy
	// unlocked is the channel's host name if that may be local.
	unlocked string
}

// For applies the policy to the channel at that URL.
func (p Policy) For(channel weburl.URL) Guard {
	guard := Guard{policy: p}
	if p.AllowLocal && (!p.Restricted || p.Hosts.named().Allows(channel)) {
		guard.unlocked = hostname(channel)
	}
	return guard
}

// Check gives the reason not to request a URL, or "". A page here is anything but an image, style
// sheet or other part of one. Only the URL is judged: see AllowsDial for where its name leads.
func (g Guard) Check(u weburl.URL, isPage bool) snapshot.Reason {
	switch {
	case !u.IsWeb():
		return snapshot.ReasonScheme
	case !g.allows(hostname(u), classOfName(hostname(u))):
		return snapshot.ReasonAddress
	case g.policy.Restricted && hostname(u) == g.unlocked && !g.policy.Hosts.named().Allows(u):
		return snapshot.ReasonAddress
	case isPage && g.policy.Restricted && !g.policy.Hosts.Allows(u):
		return snapshot.ReasonHostNotAllowed
	}
	return ""
}

// AllowsDial reports whether a host name may be reached at an address that it resolved to.
func (g Guard) AllowsDial(name string, addr netip.Addr) bool {
	return g.allows(normalName(name), classOfAddr(addr))
}

func (g Guard) allows(name string, class class) bool {
	return class == public || class != forbidden && g.unlocked != "" && name == g.unlocked
}

// IsLoopback reports whether the URL names this machine.
func IsLoopback(u weburl.URL) bool { return classOfName(hostname(u)) == loopback }

func hostname(u weburl.URL) string { return normalName(u.Hostname()) }

func normalName(name string) string { return strings.TrimRight(strings.ToLower(name), ".") }

// Hosts is a list of host patterns.
type Hosts []string

// ParseHosts reads a list separated by commas or spaces. "a.test" matches that name on any port,
// "a.test:8080" on that port, "*.a.test" every name below it, and "*" all. A pattern may be written
// as a URL; one that is no host at all matches nothing.
func ParseHosts(list string) Hosts {
	var hosts Hosts
	for _, pattern := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		if !strings.Contains(pattern, "://") {
			pattern = "https://" + pattern
		}
		if u, err := weburl.Parse(pattern); err == nil {
			hosts = append(hosts, hostname(u)+port(u))
		}
	}
	return hosts
}

// named leaves out the patterns that match every name.
func (h Hosts) named() Hosts {
	return slices.DeleteFunc(slices.Clone(h), func(pattern string) bool { return pattern == "*" || strings.HasPrefix(pattern, "*:") })
}

// port is ":8080", or "" for the scheme's default.
func port(u weburl.URL) string {
	host := u.Host()
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		return host[colon:]
	}
	return ""
}

// Allows reports whether a pattern matches the URL's host.
func (h Hosts) Allows(u weburl.URL) bool {
	name := hostname(u)
	withPort := name + port(u)
	return slices.ContainsFunc(h, func(pattern string) bool {
		if suffix, wild := strings.CutPrefix(pattern, "*"); wild && (suffix == "" || suffix[0] == '.') {
			return strings.HasSuffix(name, suffix) || strings.HasSuffix(withPort, suffix)
		}
		return pattern == name || pattern == withPort
	})
}
