// Package instance is the reader's client of the worker's HTTP API.
package instance

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/snapshot/manifest"
	"github.com/channelbar/channelbar/internal/core/hitlog"
)

// ErrUnreachable is what a Client answers when there is no connection.
var ErrUnreachable = errors.New("the instance cannot be reached")

// HasStatus reports whether an error is a refusal with that HTTP status.
func HasStatus(err error, status int) bool {
	problem, refused := errors.AsType[*api.Problem](err)
	return refused && problem.Status == status
}

// RetryAfter is how long to wait if the error is a rate limit's, and otherwise 0.
func RetryAfter(err error) time.Duration {
	if problem, refused := errors.AsType[*api.Problem](err); refused && problem.Status == 429 {
		return time.Duration(cmp.Or(problem.RetryAfter, 60)) * time.Second
	}
	return 0
}

// Client sends the body, unless it is nil, as JSON to a path relative to the site, and decodes a
// 2xx answer into result, unless that is nil. A refusal is an *api.Problem.
type Client func(method, path string, body, result any) error

func ask[T any](call Client, method, path string, body any) (T, error) {
	var result T
	err := call(method, path, body, &result)
	return result, err
}

func get[T any](call Client, path string) (T, error) { return ask[T](call, "GET", path, nil) }

// ChannelPath is the path of a channel's status, under which its other routes lie.
func ChannelPath(id string) string { return "api/channels/" + url.PathEscape(id) }

// LogPath is the path at which the instance takes a channel's page hits.
func LogPath(id string) string { return "log/" + url.PathEscape(id) }

// About says whether there is a worker and who the caller is and, given a channel's address,
// whether they may subscribe the instance to it.
func (c Client) About(channel string) (api.Instance, error) {
	if channel == "" {
		return get[api.Instance](c, "instance.json")
	}
	return get[api.Instance](c, "instance.json?url="+url.QueryEscape(channel))
}

// SignOut removes the owner's cookie.
func (c Client) SignOut() error { return c("DELETE", "api/session", nil, nil) }

// Channels lists those that the caller may read.
func (c Client) Channels() (api.List, error) { return get[api.List](c, "api/channels") }

// Status is that of one channel.
func (c Client) Status(id string) (api.Status, error) { return get[api.Status](c, ChannelPath(id)) }

// Carrying lists the channels with that address: a public one, a private one, both or none.
func (c Client) Carrying(channel string) (api.List, error) {
	return get[api.List](c, "api/channels?url="+url.QueryEscape(channel))
}

// Model is the channel that a copy was made from.
type Model struct {
	api.Model
	// Snapshot is set by the Client, from the answer's header.
	Snapshot string `json:"-"`
}

// Model is that of the channel's newest copy.
func (c Client) Model(id string) (Model, error) {
	model, err := get[Model](c, ChannelPath(id)+"/channel")
	if err == nil && model.Channel == nil {
		err = errors.New("the instance's answer holds no channel")
	}
	return model, err
}

// Manifest is that of the channel's newest snapshot.
func (c Client) Manifest(id string) (*manifest.Manifest, error) {
	found, err := get[manifest.Manifest](c, ChannelPath(id)+"/manifest")
	if found.Version > manifest.Version {
		err = errors.New("the instance runs a newer Channelbar; reload the page to get that version")
	}
	return &found, err
}

// Digest is the channel's newest headlines.
func (c Client) Digest(id string, limit int) (digest.Digest, error) {
	return get[digest.Digest](c, "api/digest?"+url.Values{"channel": {id}, "limit": {strconv.Itoa(limit)}}.Encode())
}

// Changes is how one page differs between two snapshots.
func (c Client) Changes(id, page, from, to string) (api.Diff, error) {
	return get[api.Diff](c, ChannelPath(id)+"/diff?"+url.Values{"url": {page}, "from": {from}, "to": {to}}.Encode())
}

// Search finds words in the pages of these channels.
func (c Client) Search(ids []string, query string, limit int) (api.SearchResults, error) {
	return get[api.SearchResults](c, "api/search?"+url.Values{"channel": ids, "q": {query}, "limit": {strconv.Itoa(limit)}}.Encode())
}

// Hits is the channel's views by item and day.
func (c Client) Hits(id string) ([]hitlog.Count, error) {
	answer, err := get[struct{ Hits []hitlog.Count }](c, ChannelPath(id)+"/hits")
	return answer.Hits, err
}

// ClearHits sets the channel's counts back to none.
func (c Client) ClearHits(id string) error { return c("DELETE", ChannelPath(id)+"/hits", nil, nil) }

// Mail is how the owner is told of a channel's updates.
type Mail struct {
	Mode, To, LastError string
	Configured          bool
	LastSent            time.Time
}

// Mail is the channel's mail setting.
func (c Client) Mail(id string) (Mail, error) { return get[Mail](c, ChannelPath(id)+"/mail") }

// SetMail chooses what an update mails.
func (c Client) SetMail(id, mode string) error {
	return c("PUT", ChannelPath(id)+"/mail", map[string]string{"mode": mode}, nil)
}

// Preview has the instance fetch a channel, and gives it as CDF with the address that it was found at.
func (c Client) Preview(request api.Subscribe) (text, address string, err error) {
	preview, err := ask[struct{ URL, Text string }](c, "POST", "api/preview", request)
	return preview.Text, preview.URL, err
}

// Subscribe has the instance carry a channel.
func (c Client) Subscribe(request api.Subscribe) (api.Status, error) {
	return ask[api.Status](c, "POST", "api/channels", request)
}

// Adjust changes the named settings of a channel. A nil value removes an override.
func (c Client) Adjust(id string, settings map[string]any) error {
	return c("PATCH", ChannelPath(id), settings, nil)
}

// Refresh starts an update; a forced one fetches everything again.
func (c Client) Refresh(id string, force bool) error {
	return c("POST", ChannelPath(id)+"/refresh?force="+strconv.FormatBool(force), nil, nil)
}

// Remove makes the instance drop a channel and its copy.
func (c Client) Remove(id string) error { return c("DELETE", ChannelPath(id), nil, nil) }
