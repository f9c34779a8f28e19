package server

import (
	"errors"
	"log/slog"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/channels/rows"
	"github.com/channelbar/channelbar/internal/platform"
)

const (
	retryKey     = "alarm-retry"
	firstRetry   = 2 * time.Second
	longestRetry = time.Hour
)

// newsHooks run inside a channel's partition, with the owner's rights, at most once for each snapshot that it
// publishes and each update that it holds. An error is logged, and does not fail the update.
func newsHooks() []func(*call) error { return []func(*call) error{mailUpdate} }

// Alarm implements platform.Application. One that fails is tried again, at doubling intervals and without end.
func (s *Server) Alarm(env *platform.Env, interrupted int) {
	err := s.callWithoutClient(env).runAlarm(interrupted > 0)
	var delay time.Duration
	failedBefore, _ := rows.Get(env.Partition, retryKey, &delay) // Without it, the intervals start again.
	if err == nil {
		if failedBefore {
			rows.Delete(env.Partition, retryKey)
		}
		return
	}
	delay = min(max(2*delay, firstRetry), longestRetry)
	env.Partition.SetAlarm(env.Now().Add(delay))
	slog.Error("an alarm failed", "error", errors.Join(err, rows.Put(env.Partition, retryKey, delay)), "retry", delay)
}

func (c *call) runAlarm(killed bool) (err error) {
	defer recoverInto(func(cause error) { err = cause })
	if c.broken != nil {
		return c.broken
	}
	if c.env.Inside(platform.Directory) {
		return directory.Watch(c.env)
	}
	c.owner = true
	if c.id, err = c.service.Alarm(c.env, killed); c.id != "" {
		c.tellNews()
	}
	if err == nil {
		c.indexAtRest()
	}
	return err
}

// indexAtRest indexes for search only between updates, so that it delays none.
func (c *call) indexAtRest() {
	if subscription, err := c.subscription(); err != nil || !subscription.Resting() {
		return
	}
	again, err := c.indexSome()
	// A value that does not show yet is ordinary.
	if err != nil && !errors.Is(err, snapshot.ErrMissing) {
		slog.Error("indexing", "channel", c.id, "error", err)
	}
	if subscription, err := c.subscription(); err == nil {
		subscription.WakeBy(again)
	}
}

func (c *call) tellNews() {
	for _, hook := range newsHooks() {
		if err := hook(c); err != nil && !errors.Is(err, errNoChannel) {
			slog.Error("after an update", "channel", c.id, "error", err)
		}
	}
}
