package weburl

import (
	"net/netip"
	"strings"
)

// Typed reads an http or https address as a person types it. One without a scheme gets https, or
// http if its host is of a kind that seldom has a certificate: an IP address, a name without a dot,
// or any with a port but 443.
func Typed(text string) (URL, error) {
	text = strings.TrimSpace(text)
	scheme, _, found := strings.Cut(text, "://")
	if found && !strings.ContainsAny(scheme, "/?#@") {
		u, err := Parse(text)
		if err != nil || !u.IsWeb() {
			return URL{}, ErrInvalid
		}
		return u, nil
	}
	text = strings.TrimPrefix(text, "//")
	u, err := Parse("https://" + text)
	if err != nil || strings.HasPrefix(text, "/") || strings.HasPrefix(text, ".") {
		return URL{}, ErrInvalid
	}
	name := u.Hostname()
	_, notAddr := netip.ParseAddr(name)
	if notAddr == nil || u.Host() != name || !strings.Contains(name, ".") || strings.HasSuffix(name, ".localhost") {
		if plain, _ := Parse("http://" + text); !strings.HasSuffix(plain.Host(), ":443") {
			return plain, nil
		}
	}
	return u, nil
}
