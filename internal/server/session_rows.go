package server

import (
	"time"

	"github.com/channelbar/channelbar/internal/channels/message"
	"github.com/channelbar/channelbar/internal/channels/rows"
)

const (
	sessionPrefix = "session/"
	// renewAfter spares a write at every request.
	renewAfter = 24 * time.Hour
)

// The directory has a row for each session, with the time at which it lapses. Each message names a session, and is
// answered whether that is now open.
const (
	askOpenSession  message.Kind[string, bool] = "open-session"
	askUseSession   message.Kind[string, bool] = "use-session"
	askCloseSession message.Kind[string, bool] = "close-session"
)

func sessionMessages(all map[string]receiver) {
	receive(all, askOpenSession, openSession)
	receive(all, askUseSession, useSession)
	receive(all, askCloseSession, closeSession)
}

func openSession(c *call, id string) (bool, error) {
	for _, key := range c.env.Partition.Keys(sessionPrefix) {
		var lapses time.Time
		if _, err := rows.Get(c.env.Partition, key, &lapses); err == nil && !c.env.Now().Before(lapses) {
			rows.Delete(c.env.Partition, key)
		}
	}
	return true, renewSession(c, id)
}

func renewSession(c *call, id string) error {
	return rows.Put(c.env.Partition, sessionPrefix+id, c.env.Now().Add(sessionLength))
}

func useSession(c *call, id string) (bool, error) {
	var lapses time.Time
	_, err := rows.Get(c.env.Partition, sessionPrefix+id, &lapses)
	switch left := lapses.Sub(c.env.Now()); {
	case err != nil || left <= 0:
		return false, err
	case left < sessionLength-renewAfter:
		return true, renewSession(c, id)
	}
	return true, nil
}

func closeSession(c *call, id string) (bool, error) {
	rows.Delete(c.env.Partition, sessionPrefix+id)
	return false, nil
}
