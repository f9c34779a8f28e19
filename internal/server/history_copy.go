package server

import (
	"cmp"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// serveCopyAt answers under /copy/{id}/ and /copy/{id}@{snapshot}/.
func serveCopyAt(c *call) error {
	id, at, isEarlier := strings.Cut(c.r.PathValue("copy"), "@")
	if err := c.use(id); err != nil {
		return err
	}
	served := replay.Copy(id)
	with := func(read func(*snapshot.Snapshot) error) error { return c.withSnapshot(id, read) }
	if isEarlier {
		// The channel knows whether its history is open, and has a long one decoded already.
		if (!c.owner || c.env.ShortOfTime) && !c.enter(inChannel) {
			return nil
		}
		served, with = served.At(at), func(read func(*snapshot.Snapshot) error) error { return c.withEarlier(at, read) }
		// Some clients escape the "@".
		c.r.RequestURI = strings.Replace(c.r.RequestURI, id+"%40", id+"@", 1)
	}
	if path, _, _ := strings.Cut(c.r.RequestURI, "?"); path == served.Root() {
		return with(func(s *snapshot.Snapshot) error { return c.sendContents(served, s) })
	}
	return c.serveCopied(served, with)
}

func (c *call) withEarlier(id string, read func(*snapshot.Snapshot) error) error {
	reader, err := c.history()
	if err != nil {
		return err
	}
	s := cmp.Or(reader.At(id), reader.Remains(id))
	if s == nil {
		return historyProblem(snapshot.ErrNotKept)
	}
	c.w.Header().Set(api.SnapshotHeader, s.ID)
	return historyProblem(read(s))
}

func (c *call) sendContents(served replay.Copy, s *snapshot.Snapshot) error {
	page, err := c.cached("contents "+string(served)+" "+s.Tag(), func() ([]byte, error) {
		if c.env.ShortOfTime {
			return nil, errNeedsTime
		}
		channel, err := s.Channel(c)
		if err != nil {
			return nil, err
		}
		return served.FrontPage(channel, s), nil
	})
	if err != nil {
		return err
	}
	c.setHeaders(served.SafetyHeaders(c.origin()))
	c.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if c.notModified(s.Tag()) {
		return nil
	}
	return c.send(page)
}
