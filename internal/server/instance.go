package server

import (
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
)

func serveInstance(c *call) error {
	instance := api.Instance{
		Worker:             true,
		Owner:              c.owner,
		PublicHosts:        append([]string{}, c.settings.PublicHosts...),
		Plan:               c.settings.Plan,
		MinIntervalMinutes: c.settings.Limits.MinInterval.Minutes(),
	}
	if query := c.r.URL.Query(); query.Has("url") {
		_, err := c.wish(api.Subscribe{URL: query.Get("url")})
		instance.MaySubscribe = new(err == nil)
		if err != nil {
			instance.Reason = err.Error()
		}
	}
	return c.json(http.StatusOK, instance)
}

func serveMemory(c *call) error { return c.json(http.StatusOK, c.env.MemoryUsage()) }
