package host

import (
	"encoding/json"
	"errors"
	"maps"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/wasm/crawler/internal/device"
)

func subscribe(c *call) (Answer, error) {
	var request api.Subscribe
	if err := c.readJSON(&request); err != nil {
		return Answer{}, err
	}
	wish := crawl.Subscription{
		URL: request.URL, Username: request.Username, Password: request.Password, Source: request.Source, Overrides: request.Overrides,
	}
	c.id = newID(wish)
	if c.Folder != nil {
		c.folders[c.id] = c.Folder
	}
	fresh := &subscription{Version: subscriptionVersion, Status: api.Status{ID: c.id, TimeZone: request.TimeZone}}
	return c.change(fresh, func(s *subscription) error {
		s.Wish = wish
		return nil
	}, begin)
}

func begin(crawler *crawl.Crawler) error {
	if crawler.Busy() {
		return nil
	}
	return crawler.Refresh(false)
}

// adjust replaces the overrides that are named. A null one is removed.
func adjust(c *call) (Answer, error) {
	var named, fields map[string]json.RawMessage
	if err := c.readJSON(&named); err != nil {
		return Answer{}, err
	}
	return c.change(nil, func(s *subscription) error {
		// Overrides are plain values, and so is what was read as JSON.
		before, _ := json.Marshal(s.Wish.Overrides)
		_ = json.Unmarshal(before, &fields)
		maps.Copy(fields, named)
		c.Body, _ = json.Marshal(fields)
		s.Wish.Overrides = api.Overrides{}
		return c.readJSON(&s.Wish.Overrides)
	}, nil)
}

func refresh(c *call) (Answer, error) {
	if c.query.Get("force") == "true" {
		return c.change(nil, nil, func(crawler *crawl.Crawler) error { return crawler.Refresh(true) })
	}
	if status, err := c.status(c.id); err == nil && status.State == api.Crawling {
		c.start(c.id)
		return jsonAnswer(statusAccepted, status)
	}
	return c.change(nil, nil, begin)
}

func accept(c *call) (Answer, error) {
	return c.change(nil, nil, func(crawler *crawl.Crawler) error {
		if status := crawler.Status(); status.Held == nil && status.Doubted == 0 {
			return api.Problemf(statusConflict, "No update of this channel is being held.")
		}
		return crawler.Accept()
	})
}

// change stops any tab's crawl of the channel, edits the subscription, tells the crawler, and lets
// it go on. Fresh stands in for a subscription that does not exist. All three may be nil.
func (c *call) change(fresh *subscription, edit func(*subscription) error, tell func(*crawl.Crawler) error) (Answer, error) {
	unlock, err := device.Lock(c.id, nil)
	if err != nil {
		return Answer{}, err
	}
	defer unlock()
	s, err := load(c.id)
	if errors.Is(err, errAbsent) && fresh != nil {
		s, err = fresh, nil
	}
	if err == nil && edit != nil {
		if err = edit(s); err == nil {
			err = c.check(s.Wish)
		}
	}
	if err != nil {
		return Answer{}, err
	}
	crawler, err := c.open(s)
	if err == nil && tell != nil {
		err = tell(crawler)
	}
	if err != nil {
		return Answer{}, err
	}
	s.describe(crawler)
	if err := errors.Join(crawler.Checkpoint(), s.save()); err != nil {
		return Answer{}, err
	}
	c.start(c.id)
	return jsonAnswer(statusAccepted, s.Status)
}

func serveStatus(c *call) (Answer, error) {
	status, err := c.status(c.id)
	if err != nil {
		return Answer{}, err
	}
	// The tab that was crawling may have been closed. If not, this one only waits its turn.
	if status.State == api.Crawling && c.runs[c.id] == nil {
		c.start(c.id)
	}
	return jsonAnswer(statusOK, status)
}

func unsubscribe(c *call) (Answer, error) {
	unlock, err := device.Lock(c.id, nil)
	if err != nil {
		return Answer{}, err
	}
	defer unlock()
	// An id that is not whole would be the start of other channels' keys.
	if _, err := load(c.id); err != nil {
		return Answer{}, err
	}
	delete(c.folders, c.id)
	return Answer{Status: statusNoContent}, device.Store(c.id).Clear()
}
