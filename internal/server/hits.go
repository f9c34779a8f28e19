package server

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest/sheet"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels/hits"
	"github.com/channelbar/channelbar/internal/core/hitlog"
)

// hitBook must be asked for after the last I/O, since the channel may be deleted during any.
func (c *call) hitBook() (hits.Book, error) {
	book := hits.Book{Storage: c.env.Partition}
	if c.settings.Plan == "free" {
		book.RowsPerDay = hits.FreeRowsPerDay
	}
	_, err := c.subscription()
	return book, err
}

func receiveLog(c *call) error {
	body, err := c.readBody(hitlog.MaxBytes)
	if err != nil {
		return err
	}
	var filter hitlog.Filter
	err = c.withSnapshot(c.id, func(s *snapshot.Snapshot) error {
		var known bool
		if filter, known = c.logFilters.Get(s.ChannelKey()); known {
			return nil
		}
		channel, err := s.Channel(c)
		if err == nil {
			filter = hitlog.NewFilter(channel)
			c.logFilters.Add(s.ChannelKey(), filter)
		}
		return err
	})
	if err != nil {
		return err
	}
	log, err := hitlog.Read(body)
	if errors.Is(err, hitlog.ErrTooLarge) {
		return problem(http.StatusRequestEntityTooLarge, err.Error())
	} else if err != nil {
		return problem(http.StatusBadRequest, err.Error())
	}
	book, err := c.hitBook()
	if err != nil {
		return err
	}
	receipt, err := book.Add(log, filter, c.env.Now())
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, receipt)
}

func serveHits(c *call) error {
	book, err := c.hitBook()
	if err != nil {
		return err
	}
	counts, err := book.Counts()
	if err != nil {
		return err
	}
	c.setVisibility(false)
	switch format := c.r.URL.Query().Get("format"); format {
	case "", "json":
		return c.json(http.StatusOK, map[string]any{"hits": counts})
	case "csv":
		return c.sendHitSheet(counts)
	}
	return problem(http.StatusBadRequest, "The format must be json or csv.")
}

func (c *call) sendHitSheet(counts []hitlog.Count) error {
	var channel *cdfcore.Channel
	err := c.withSnapshot(c.id, func(s *snapshot.Snapshot) (err error) {
		channel, err = s.Channel(c)
		return err
	})
	if err != nil {
		return err
	}
	titles := map[string]string{}
	for node := range channel.All {
		if url := weburl.StripFragment(node.URL); titles[url] == "" {
			titles[url] = node.Title
		}
	}
	c.w.Header().Set("Content-Type", sheet.ContentType)
	c.w.Header().Set("Content-Disposition", `attachment; filename="hits.csv"`)
	out := sheet.NewWriter(c.w)
	out.Row("day", "title", "url", "online", "offline")
	for _, count := range counts {
		out.Row(count.Day, titles[weburl.StripFragment(count.URL)], count.URL, strconv.Itoa(count.Online), strconv.Itoa(count.Offline))
	}
	return out.Flush()
}

func clearHits(c *call) error {
	book, err := c.hitBook()
	if err != nil {
		return err
	}
	book.Clear()
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
