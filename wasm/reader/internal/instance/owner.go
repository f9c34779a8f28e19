package instance

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/api"
)

// importedAtOnce keeps each request short.
const importedAtOnce = 100

// CopyPath is that of a copy's contents page.
func CopyPath(id string) string { return "copy/" + url.PathEscape(id) + "/" }

// Accept publishes a held update.
func (c Client) Accept(id string) error { return c("POST", ChannelPath(id)+"/accept", nil, nil) }

// Export gives the channels with those ids, or all of them.
func (c Client) Export(withSecrets bool, ids ...string) (whole api.Transfer, err error) {
	for {
		query := url.Values{"secrets": {strconv.FormatBool(withSecrets)}, "channel": ids, "after": {whole.Next}}
		part, err := get[api.Transfer](c, "api/transfer?"+query.Encode())
		part.Channels = append(whole.Channels, part.Channels...)
		if whole = part; err != nil || whole.Next == "" {
			return whole, err
		}
	}
}

// Import adds the channels that the instance does not have. After an error, it gives what was done until then.
func (c Client) Import(whole api.Transfer) (imported api.Imported, err error) {
	for part := range slices.Chunk(whole.Channels, importedAtOnce) {
		whole.Channels = part
		answer, err := ask[api.Imported](c, "POST", "api/transfer", whole)
		if err != nil {
			return imported, err
		}
		imported.Channels, imported.Notes = append(imported.Channels, answer.Channels...), answer.Notes
	}
	return imported, nil
}

// Examined is what the instance makes of an address.
type Examined struct {
	// Text is the channel as CDF, and URL the address that it was made from.
	URL, Text string
	// As is what a page's address was taken for, and Feeds are those that the page announces.
	As    string
	Feeds []Feed
}

// Feed is one that a page announces.
type Feed struct{ URL, Title string }

// Examine is Preview with all that the instance says.
func (c Client) Examine(request api.Subscribe) (Examined, error) {
	return ask[Examined](c, "POST", "api/preview", request)
}

// Snapshots lists those that are kept or, given a page's address, those in which it changed.
func (c Client) Snapshots(id, page string) ([]api.KeptSnapshot, error) {
	answer, err := get[api.Snapshots](c, ChannelPath(id)+"/snapshots?url="+url.QueryEscape(page))
	return answer.Snapshots, err
}

// ChangesIn is what one snapshot changed: its pages or, given a page's address, that page's words.
func (c Client) ChangesIn(id, snapshot, page string) (api.Diff, error) {
	return get[api.Diff](c, ChannelPath(id)+"/diff?"+url.Values{"to": {snapshot}, "url": {page}}.Encode())
}

// Pin keeps a snapshot whatever its age, or stops doing so.
func (c Client) Pin(id, snapshot string, pinned bool) error {
	return c("PATCH", ChannelPath(id)+"/snapshots/"+url.PathEscape(snapshot), api.Pin{Pinned: &pinned}, nil)
}

// DeleteSnapshot takes one out of the history.
func (c Client) DeleteSnapshot(id, snapshot string) error {
	return c("DELETE", ChannelPath(id)+"/snapshots/"+url.PathEscape(snapshot), nil, nil)
}

// HistorySettings say how long a channel's snapshots are kept, and who may see them.
func (c Client) HistorySettings(id string) (api.HistorySettings, error) {
	return get[api.HistorySettings](c, ChannelPath(id)+"/history")
}

// SetHistory replaces them.
func (c Client) SetHistory(id string, settings api.HistorySettings) error {
	return c("PATCH", ChannelPath(id)+"/history", settings, nil)
}
