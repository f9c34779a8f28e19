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
	indexDelay   = 200 * time.Millisecond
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
	news, err := c.service.Alarm(c.env, killed)
	if c.id = news; news != "" {
		c.tellNews()
	}
	if err == nil {
		c.indexAtRest(news != "")
	}
	return err
}

// indexAtRest indexes for search only between updates, and not in the alarm that has published one: that has
// callers waiting, and has spent its CPU time.
func (c *call) indexAtRest(justPublished bool) {
	subscription, err := c.subscription()
	if err != nil || !subscription.Resting() {
		return
	}
	if justPublished {
		subscription.WakeBy(c.env.Now().Add(indexDelay))
		return
	}
	c.service.Index(subscription, func() time.Time {
		again, err := c.indexSome()
		// A value that does not show yet is ordinary.
		if err != nil && !errors.Is(err, snapshot.ErrMissing) {
			slog.Error("indexing", "channel", c.id, "error", err)
		}
		return again
	})
}

func (c *call) tellNews() {
	for _, hook := range newsHooks() {
		if err := hook(c); err != nil && !errors.Is(err, errNoChannel) {
			slog.Error("after an update", "channel", c.id, "error", err)
		}
	}
}
