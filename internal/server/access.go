package server

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/platform"
)

type audience int

const (
	anyone audience = iota
	ownerOnly
)

// errNeedsTime is a handler's answer to work that a request which is short of time cannot do. The request is then
// served again inside a partition.
var errNeedsTime = errors.New("the request needs more time")

func (rt route) run(c *call) error {
	var err error
	if c.owner, err = c.authenticate(); err != nil {
		return errors.Join(c.limit(costWrite), err)
	}
	if err := c.limit(rt.cost); err != nil {
		return err
	}
	if rt.who == ownerOnly && !c.owner {
		return c.errNotOwner()
	}
	if strings.Contains(rt.pattern, "{id}") {
		if err := c.use(c.id); err != nil {
			return err
		}
	} else {
		c.setVisibility(!c.owner)
	}
	if rt.where != outside && !c.enter(rt.where) {
		return nil
	}
	if err = rt.serve(c); !errors.Is(err, errNeedsTime) {
		return err
	}
	where := inCompute
	if c.id != "" {
		where = inChannel
	}
	if !c.enter(where) {
		return nil
	}
	return rt.serve(c)
}

// enter gives false if the request is to be answered elsewhere.
func (c *call) enter(kind platform.Kind) bool {
	switch kind {
	case inChannel:
		return c.env.Enter(channels.Partition(c.id))
	case inDirectory:
		return c.env.Enter(directory.Partition)
	}
	return c.env.Enter(platform.Name{Kind: kind})
}

// limit counts a visitor's request, once.
func (c *call) limit(cost platform.Limit) error {
	if c.owner || c.env.Forwarded || cost == costRead && c.settings.Dev || c.env.Limiter.Allow(cost, clientKey(c.r.RemoteAddr)) {
		return nil
	}
	wait := 60
	if cost == costRead {
		wait = 10
	}
	refusal := api.Problemf(http.StatusTooManyRequests, "Too many requests have come from your address. Try again in %d seconds.", wait)
	refusal.RetryAfter = wait
	return refusal
}

// clientKey counts a whole IPv6 network as one client, since each has more addresses than any limit.
func clientKey(remote string) string {
	if addr, err := netip.ParseAddr(remote); err == nil && addr.Unmap().Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return remote
}
