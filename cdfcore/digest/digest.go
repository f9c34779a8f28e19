// Package digest gathers the items of many channels into one list of headlines, as the Newsfeed
// program behind Microsoft's Internet Start page did.
package digest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest/sheet"
	"github.com/channelbar/channelbar/cdfcore/internal/lean"
	"github.com/channelbar/channelbar/cdfcore/internal/weight"
)

// Version is the version of the JSON form.
const Version = 1

// Digest is the headlines of some channels, newest first.
type Digest struct {
	Version  int        `json:"version"`
	Channels []Provider `json:"channels"`
	Items    []Item     `json:"items"`
	// Omitted counts the older items that a limit left out.
	Omitted int `json:"omitted,omitempty"`
}

// Provider is a channel that contributes to a digest.
type Provider struct {
	// ID is the channel's id on a worker.
	ID    string `json:"id,omitempty"`
	URL   string `json:"url"`
	Title string `json:"title"`
	// UpdatedAt is when the items were read, and zero if they never were.
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	// Error says why the latest refresh failed. The items are then those of the last good one.
	Error string `json:"error,omitempty"`
	// UnreadPages counts the items past MaxPages that lack text which their pages might have given.
	UnreadPages int `json:"unreadPages,omitempty"`
}

// Item is one headline. Its texts are plain text.
type Item struct {
	// ID stays the same for as long as the channel lists the page.
	ID string `json:"id"`
	// Channel is the provider's URL.
	Channel      string `json:"channel"`
	ChannelTitle string `json:"channelTitle"`
	// Section names the subchannels that hold the item, joined by " / ".
	Section string `json:"section,omitempty"`
	Title   string `json:"title"`
	URL     string `json:"url"`
	Summary string `json:"summary"`
	// Date is the item's LASTMOD or, failing that, when its page last changed.
	Date time.Time `json:"date,omitzero"`
	// Copy is the address of the stored page.
	Copy string `json:"copy,omitempty"`
}

// Gather makes the digest of one channel. Pages may be nil.
func Gather(provider Provider, channel *cdfcore.Channel, pages Pages) Digest {
	provider.URL = PublicURL(provider.URL)
	provider.Title = repeatable(channel.Title)
	items, unread := Items(provider.URL, channel, pages)
	provider.UnreadPages = unread
	sortNewest(items)
	return Digest{Version: Version, Channels: []Provider{provider}, Items: items}
}

// Merge joins digests into one. Items of the same date keep their order, and undated ones come last.
func Merge(parts ...Digest) Digest {
	merged := Digest{Version: Version, Channels: []Provider{}, Items: []Item{}}
	for _, part := range parts {
		merged.Channels = append(merged.Channels, part.Channels...)
		merged.Items = append(merged.Items, part.Items...)
		merged.Omitted += part.Omitted
	}
	sortNewest(merged.Items)
	return merged
}

// sortNewest is a stable sort that moves each item once, and needs no second list of them.
func sortNewest(items []Item) {
	from := make([]int, len(items))
	for i := range from {
		from[i] = i
	}
	slices.SortFunc(from, func(a, b int) int { return cmp.Or(newestFirst(&items[a], &items[b]), a-b) })
	for start := range from {
		first, at := items[start], start
		for from[at] != start {
			next := from[at]
			items[at], from[at], at = items[next], at, next
		}
		items[at], from[at] = first, at
	}
}

func newestFirst(a, b *Item) int { return b.Date.Compare(a.Date) }

// Newest keeps at most count items.
func (d Digest) Newest(count int) Digest {
	if len(d.Items) > count {
		d.Omitted += len(d.Items) - count
		d.Items = d.Items[:count]
	}
	return d
}

// Within keeps the newest items that come to about so many bytes of JSON.
func (d Digest) Within(bytes int) Digest {
	for i, item := range d.Items {
		if bytes -= item.size(); bytes < 0 {
			return d.Newest(i)
		}
	}
	return d
}

// Size is about that of the digest's JSON.
func (d Digest) Size() (bytes int) {
	for _, item := range d.Items {
		bytes += item.size()
	}
	return bytes + 512*len(d.Channels)
}

func (item Item) size() int {
	const names = 150
	size := names
	for _, text := range [...]string{item.Channel, item.ChannelTitle, item.Section, item.Title, item.URL, item.Summary, item.Copy} {
		size += weight.Of(text)
	}
	return size
}

// Search keeps the items that hold every word of the query, in any case.
func (d Digest) Search(query string) Digest {
	words := slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ToLower(query))))
	if len(words) == 0 {
		return d
	}
	found := []Item{}
	for _, item := range d.Items {
		text := strings.ToLower(item.Title + "\n" + item.Summary + "\n" + item.Section + "\n" + item.ChannelTitle)
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
			found = append(found, item)
		}
	}
	d.Items = found
	return d
}

// WriteJSON writes the digest with every text exactly as it is.
func (d Digest) WriteJSON(w io.Writer) error {
	if err := lean.WriteJSON(w, d); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON(data []byte) (Digest, error) {
	var d Digest
	err := json.Unmarshal(data, &d)
	if d.Version > Version {
		return Digest{}, fmt.Errorf("the digest has format version %d, and this Channelbar reads only up to %d", d.Version, Version)
	}
	if err != nil {
		return Digest{}, fmt.Errorf("the digest cannot be read: %w", err)
	}
	return d, nil
}

// WriteCSV writes the items for a spreadsheet, under a row of headings.
func (d Digest) WriteCSV(w io.Writer) error {
	rows := sheet.NewWriter(w)
	rows.Row("id", "channel", "channelTitle", "section", "title", "url", "summary", "date", "copy")
	for _, item := range d.Items {
		date := ""
		if !item.Date.IsZero() {
			date = item.Date.UTC().Format(time.RFC3339)
		}
		rows.Row(item.ID, item.Channel, item.ChannelTitle, item.Section, item.Title, item.URL, item.Summary, date, item.Copy)
	}
	return rows.Flush()
}
