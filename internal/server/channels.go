package server

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/host"
)

func init() {
	handle("GET /api/channels", route{where: inDirectory, cost: costWork, serve: serveList})
	handle("GET /api/channels/{id}", route{where: inChannel, cost: costWork, serve: serveStatus})
	handle("PATCH /api/channels/{id}", route{who: ownerOnly, where: inChannel, serve: adjust})
	handle("DELETE /api/channels/{id}", route{who: ownerOnly, where: inChannel, serve: unsubscribe})
}

// subscription is the channel whose object this request runs in, or errNoChannel.
func (c *call) subscription() (*channels.Subscription, error) {
	return channels.Open(c.host, c.settings)
}

// channels lists those that the caller may see.
func (c *call) channels() (list api.List, err error) {
	if c.place == inDirectory {
		return directory.List(c.host, c.settings, c.owner)
	}
	err = host.Ask(c.host, directory.Object, directory.ListPath, c.owner, &list)
	return list, err
}

func serveList(c *call) error {
	list, err := c.channels()
	if err != nil {
		return err
	}
	if query := c.r.URL.Query(); query.Has("url") {
		address, err := channelURL(query.Get("url"))
		if err != nil {
			return err
		}
		list.Channels = slices.DeleteFunc(list.Channels, func(status api.Status) bool {
			return status.ID != channels.ID(address, status.Public)
		})
	}
	return c.json(http.StatusOK, list)
}

func serveStatus(c *call) error {
	subscription, err := c.subscription()
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, subscription.Status())
}

// patched is a field of a PATCH: left alone when absent, and cleared by null.
type patched[T any] struct {
	given bool
	value T
}

func (p *patched[T]) UnmarshalJSON(data []byte) error {
	p.given = true
	return json.Unmarshal(data, &p.value)
}

func (p *patched[T]) applyTo(field *T) {
	if p.given {
		*field = p.value
	}
}

func adjust(c *call) error {
	var patch struct {
		IntervalMinutes patched[float64] `json:"intervalMinutes"`
		Level           patched[*int]    `json:"level"`
		MaxBytes        patched[int]     `json:"maxBytes"`
		TimeZone        patched[string]  `json:"timeZone"`
		Username        patched[string]  `json:"username"`
		Password        patched[string]  `json:"password"`
	}
	if err := c.readJSON(&patch); err != nil {
		return err
	}
	subscription, err := c.subscription()
	if err != nil {
		return err
	}
	record := subscription.Record()
	patch.IntervalMinutes.applyTo(&record.Subscription.IntervalMinutes)
	patch.Level.applyTo(&record.Subscription.Level)
	patch.MaxBytes.applyTo(&record.Subscription.MaxBytes)
	patch.TimeZone.applyTo(&record.TimeZone)
	patch.Username.applyTo(&record.Subscription.Username)
	patch.Password.applyTo(&record.Subscription.Password)
	if err := c.checkRecord(record); err != nil {
		return err
	}
	if err := subscription.Change(record); err != nil {
		return err
	}
	return c.json(http.StatusOK, subscription.Status())
}

func unsubscribe(c *call) error {
	if err := channels.Unsubscribe(c.host, c.settings, c.id); err != nil {
		return err
	}
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
