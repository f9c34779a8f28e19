package crawl

import (
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// History lists the channel's snapshots, with changes that the store may not show yet. It is nil without one.
func (c *Crawler) History() *snapshot.History { return c.state.Ledger.History() }

// EditHistory makes one of the owner's changes: Keep, Pin, Forget or EraseURL. The crawler is Busy
// until the store shows it.
func (c *Crawler) EditHistory(edit func(*snapshot.Ledger) error) error {
	if err := edit(&c.state.Ledger); err != nil {
		return err
	}
	return c.save()
}

// GiveWay drops history, oldest first, until that many bytes are on their way out of the store.
func (c *Crawler) GiveWay(bytes int) error {
	c.writer.GiveWay(bytes)
	return c.save()
}
