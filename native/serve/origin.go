package serve

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// origins knows under which names the instance is reached, and by whom.
type origins struct {
	// public is nil unless PUBLIC_URL is set.
	public *url.URL
	// listenName is the host of --listen.
	listenName string
	proxies    []netip.Prefix
}

func readOrigins(listen, publicURL, trustedProxies string) (o origins, err error) {
	o.listenName, _, _ = net.SplitHostPort(listen)
	if publicURL != "" {
		// Parsed as a browser does, so that it equals the Origin header of the instance's own pages.
		given, err := weburl.Parse(publicURL)
		if err != nil || !given.IsWeb() || given.String() != given.Origin()+"/" {
			return o, errors.New("PUBLIC_URL must be an origin with no path, such as https://channels.example.org")
		}
		o.public = &url.URL{Scheme: given.Scheme(), Host: given.Host()}
	}
	for _, text := range strings.Fields(strings.ReplaceAll(trustedProxies, ",", " ")) {
		prefix, err := netip.ParsePrefix(text)
		if addr, notOne := netip.ParseAddr(text); notOne == nil {
			prefix, err = addr.Prefix(addr.BitLen())
		}
		if err != nil {
			return o, fmt.Errorf("TRUSTED_PROXIES must list addresses or networks, such as 127.0.0.1 or 10.0.0.0/8, not %q", text)
		}
		o.proxies = append(o.proxies, prefix)
	}
	return o, nil
}

func isLoopbackName(name string) bool {
	addr, err := netip.ParseAddr(name)
	return err == nil && addr.IsLoopback() || strings.EqualFold(name, "localhost")
}

// isOwn keeps out a page whose own name has been pointed at this machine. Any port will do, as one may be forwarded.
func (o origins) isOwn(r *http.Request) bool {
	name := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
	if local, known := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); known && local.IP.Equal(net.ParseIP(name)) {
		return true
	}
	return isLoopbackName(name) || name != "" && strings.EqualFold(name, o.listenName) ||
		o.public != nil && strings.EqualFold(name, o.public.Hostname())
}

// client is the nearest address that is not a trusted proxy. Those before it in the header are anybody's word.
func (o origins) client(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	client := peer.Addr().Unmap()
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		hop = strings.TrimSpace(hop)
		if name, _, err := net.SplitHostPort(hop); err == nil {
			hop = name
		}
		earlier, err := netip.ParseAddr(hop)
		if err != nil || !slices.ContainsFunc(o.proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
			break
		}
		client = earlier.Unmap()
	}
	return client
}
