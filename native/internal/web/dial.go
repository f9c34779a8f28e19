package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"

	"github.com/channelbar/channelbar/internal/driver"
)

func (c *Client) dial(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	name, _, _ := net.SplitHostPort(hostAndPort)
	dialer := net.Dialer{Timeout: c.options.Stall, Control: func(_, resolved string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(resolved); err != nil || !c.options.Guard.AllowsDial(name, target.Addr()) {
			return driver.ErrBlocked
		}
		return nil
	}}
	return dialer.DialContext(ctx, network, hostAndPort)
}

// dialProxy judges nothing: the user named the proxy, and nothing else is dialled.
func (c *Client) dialProxy(ctx context.Context, network, hostAndPort string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: c.options.Stall}).DialContext(ctx, network, hostAndPort)
	if err != nil {
		return nil, fmt.Errorf("the proxy %s did not answer: %s", hostAndPort, driver.Cause(inPlainWords(err)))
	}
	return conn, nil
}

// throughProxy judges where a name leads from here before the proxy is asked for it. Only the site's
// own name may be one that the proxy alone knows.
func (c *Client) throughProxy(request *http.Request) (*url.URL, error) {
	name := request.URL.Hostname()
	addrs, err := net.DefaultResolver.LookupNetIP(request.Context(), "ip", name)
	if err != nil && name != c.options.Site.Hostname() {
		return nil, err
	}
	for _, addr := range addrs {
		if !c.options.Guard.AllowsDial(name, addr) {
			return nil, driver.ErrBlocked
		}
	}
	return c.options.Proxy, nil
}
