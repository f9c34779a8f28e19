package update

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// Upload is one post of a page-hit log.
type Upload struct {
	URL, Method string
	Headers     map[string]string
	Body        []byte
	// WithCookie sends the owner's cookie. Any other upload goes without credentials.
	WithCookie bool
	// Blind sends it as a form would be sent, which needs no CORS. Its status is then 0.
	Blind bool
}

// LogOrigin is the site to which a channel wants views reported, or "" if it wants none.
func LogOrigin(channel *cdfcore.Channel) string {
	if channel.LogTarget == nil {
		return ""
	}
	target, err := weburl.Parse(channel.LogTarget.URL)
	if err != nil || !target.IsWeb() {
		return ""
	}
	for node := range channel.All {
		if node.Log {
			return target.Origin()
		}
	}
	return ""
}

// Logs reports whether the visitor's views are logged. Consent holds only for the site that they were asked about.
func Logs(subscription records.Subscription, channel *cdfcore.Channel) bool {
	return subscription.LogOrigin != "" && subscription.LogOrigin == LogOrigin(channel)
}

// StartView records that a page is being shown, if the channel asks for that and the visitor has
// agreed. The function that it returns ends the view.
func (r *Reader) StartView(subscription records.Subscription, listing records.Listing, url string, where hitlog.Context) (end func() error, err error) {
	_, stored := listing.Stored[url]
	hit := hitlog.Hit{URL: url, Context: where, Offline: stored && subscription.Copy.Snapshot != "", Time: r.Now()}
	if !Logs(subscription, listing.Channel) || !hitlog.NewFilter(listing.Channel).Wants(hit) {
		return func() error { return nil }, nil
	}
	started := hit
	return func() error {
		hit.Duration = r.Now().Sub(hit.Time)
		return r.Records.EndView(subscription.URL, hit)
	}, r.Records.StartView(subscription.URL, started)
}

func (r *Reader) deliverHits(url string) error {
	subscription, err := r.Records.Subscription(url)
	if err != nil || subscription.LogOrigin == "" {
		return err
	}
	listing, err := r.Records.Listing(url)
	if err != nil {
		return err
	}
	if !Logs(subscription, listing.Channel) {
		return r.Records.DropHits(url)
	}
	target := listing.Channel.LogTarget
	var cutoff time.Time
	if target.PurgeMinutes > 0 {
		cutoff = r.Now().Add(-time.Duration(target.PurgeMinutes) * time.Minute)
	}
	for {
		batch, err := r.Records.NextBatch(url, fmt.Sprintf("%016x", rand.Uint64()), cutoff)
		if err != nil || len(batch.Hits) == 0 {
			return err
		}
		status, err := r.post(&subscription, target, batch.Bytes())
		if err != nil {
			return fmt.Errorf("your page views could not be delivered to %s, and will be sent again later", subscription.LogOrigin)
		}
		// A log that the target finds malformed or too large would be refused for ever, and hold up the rest.
		if status >= 300 && status != 400 && status != 413 {
			return fmt.Errorf("%s answered your page views with status %d, so they will be sent again later", subscription.LogOrigin, status)
		}
		if err := r.Records.ConfirmBatch(url, batch.Batch); err != nil {
			return err
		}
	}
}

func (r *Reader) post(subscription *records.Subscription, target *cdfcore.LogTarget, log []byte) (int, error) {
	if subscription.ID != "" && !subscription.CrawledHere() && target.URL == r.Site+instance.LogPath(subscription.ID) {
		// This is the only target that gets the cookie, or a channel could act as the owner.
		return r.Send(Upload{URL: target.URL, Method: "POST", Body: log, WithCookie: subscription.Private})
	}
	// This type makes a browser ask the target for CORS first, so a target without it has received
	// nothing when the upload fails, and can be sent the log blind.
	upload := Upload{URL: target.URL, Method: target.Method, Body: log, Headers: map[string]string{"content-type": "application/octet-stream"}}
	for _, header := range target.Headers {
		name := strings.ToLower(header.Name)
		if name != "content-type" {
			upload.Headers[name] = header.Value
		}
		if (name == "encoding-type" || name == "content-encoding") && strings.EqualFold(header.Value, "gzip") {
			upload.Body = gzipped(log)
		}
	}
	status, err := r.Send(upload)
	switch {
	case subscription.CORSTarget == target.URL:
		// If this one fails it is out of order, and a blind post would take its error page for success.
		return status, err
	case err != nil:
		return r.Send(Upload{URL: target.URL, Method: "POST", Body: log, Blind: true})
	}
	subscription.CORSTarget = target.URL
	// The log has arrived, which is not to be undone by a failure to remember how.
	_ = r.Records.Edit(subscription.URL, func(stored *records.Subscription) { stored.CORSTarget = target.URL })
	return status, nil
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	_, _ = writer.Write(data) // A bytes.Buffer cannot fail.
	_ = writer.Close()
	return out.Bytes()
}
