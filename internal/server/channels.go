package server

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/platform"
)

// subscription is the channel whose partition this request runs in, or errNoChannel.
func (c *call) subscription() (*channels.Subscription, error) {
	return c.service.Open(c.env)
}

// channels lists those that the caller may see.
func (c *call) channels() (api.List, error) {
	if c.env.Inside(platform.Directory) {
		return directory.List(c.env, c.settings, c.owner)
	}
	return directory.Listing.Ask(c.env, directory.Partition, c.owner)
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
		IntervalMinutes patched[float64]  `json:"intervalMinutes"`
		Level           patched[*int]     `json:"level"`
		MaxBytes        patched[int]      `json:"maxBytes"`
		As              patched[string]   `json:"as"`
		Include         patched[[]string] `json:"include"`
		Exclude         patched[[]string] `json:"exclude"`
		Render          patched[string]   `json:"render"`
		Enclosures      patched[bool]     `json:"enclosures"`
		TimeZone        patched[string]   `json:"timeZone"`
		Username        patched[string]   `json:"username"`
		Password        patched[string]   `json:"password"`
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
	patch.As.applyTo(&record.Subscription.As)
	patch.Include.applyTo(&record.Subscription.Include)
	patch.Exclude.applyTo(&record.Subscription.Exclude)
	patch.Render.applyTo(&record.Subscription.Render)
	patch.Enclosures.applyTo(&record.Subscription.Enclosures)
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
	if err := c.service.Unsubscribe(c.env, c.id); err != nil {
		return err
	}
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
