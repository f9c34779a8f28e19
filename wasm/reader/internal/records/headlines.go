package records

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/digest"
)

// Headline is an item of the digest as its stored page completes it.
type Headline struct {
	Title   string    `json:"title"`
	Summary string    `json:"summary"`
	Date    time.Time `json:"date,omitzero"`
}

func headlineOf(item digest.Item) Headline {
	return Headline{item.Title, item.Summary, item.Date.UTC()}
}

// Digest is the channel's part of the start page. Gathering it is quicker than decoding it would be.
func (e Listing) Digest(url string) digest.Digest {
	items, _ := digest.Items(digest.PublicURL(url), e.Channel, nil)
	for i := range items {
		item := &items[i]
		item.Channel = url
		if known, ok := e.Headlines[item.ID]; ok {
			item.Title, item.Summary, item.Date = known.Title, known.Summary, known.Date
		}
	}
	return digest.Digest{Items: items}
}

// Complete keeps what the instance's digest says beyond the channel file.
func (e *Listing) Complete(url string, from digest.Digest) {
	e.Headlines = map[string]Headline{}
	own := e.Digest(url)
	for _, item := range from.Items {
		e.Headlines[item.ID] = headlineOf(item)
	}
	for _, item := range own.Items {
		if e.Headlines[item.ID] == headlineOf(item) {
			delete(e.Headlines, item.ID)
		}
	}
}
