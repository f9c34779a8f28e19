package snapshot

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/internal/wire"
)

// Draft is a finished crawl that has yet to be published.
type Draft struct {
	URL, Title string
	Public     bool
	CrawledAt  time.Time
	Complete   bool
	Requests   int
	// Channel comes from EncodeChannel.
	Channel       []byte
	Items         []Item
	Removed       []string
	Skipped       []Skip
	SkippedCounts map[Reason]int
	// TakenDown are the URLs, stored now or before, that the site says are gone or forbids. Visitors
	// see no version of one until it is an Item again that is neither stale nor listed here.
	TakenDown map[string]Reason
	// PinPrevious keeps the snapshot that this one replaces until the owner says otherwise.
	PinPrevious bool
}

// Item is an entry of a Draft.
type Item struct {
	URL, Via string
	Role     Role
	State    State
	Reason   Reason
	StandIn  bool
	// Minor says that it is new or changed only in a way that no reader sees.
	Minor bool
	// Content's Refs are changed, as the draft is published, if its pack was compacted.
	*Content
}

// Content is a stored answer.
type Content struct {
	Status                         int
	Redirect, ContentType, Refresh string
	SHA256                         [sha256.Size]byte
	FetchedAt, ChangedAt           time.Time
	Body, Headers                  Ref
	// Response is nil unless the body is what a browser drew from it.
	Response *StoredResponse
}

// StoredResponse is what the site sent for a page that is stored as it was drawn.
type StoredResponse struct {
	ContentType string
	SHA256      [sha256.Size]byte
	Body        Ref
}

func (c *Content) refs(yield func(*Ref) bool) {
	if yield(&c.Body) && yield(&c.Headers) && c.Response != nil {
		yield(&c.Response.Body)
	}
}

// Same reports whether two answers are served alike.
func (c *Content) Same(other *Content) bool {
	return c.SHA256 == other.SHA256 && c.Status == other.Status && c.Redirect == other.Redirect &&
		c.ContentType == other.ContentType && c.Refresh == other.Refresh
}

// encodeAnswer writes all but the times and the places.
func (c *Content) encodeAnswer(w *wire.Writer) {
	w.Int(c.Status)
	w.Text(c.Redirect)
	w.Text(c.ContentType)
	w.Text(c.Refresh)
	w.Bytes(c.SHA256[:])
	if w.Bool(c.Response != nil); c.Response != nil {
		w.Text(c.Response.ContentType)
		w.Bytes(c.Response.SHA256[:])
	}
}

func (d *Draft) bytes() int {
	total := 0
	for _, item := range d.Items {
		total += int(item.Body.Length)
	}
	return total
}

// summary counts what a reader would notice in the draft.
func (d *Draft) summary(sameChannel bool) Summary {
	s := Summary{
		URL: d.URL, Title: d.Title, CrawledAt: d.CrawledAt, Complete: d.Complete, SkippedCounts: d.SkippedCounts,
		Totals: Totals{Entries: len(d.Items), Bytes: d.bytes(), Requests: d.Requests}, Removed: len(d.Removed),
	}
	minor := false
	for _, item := range d.Items {
		switch {
		case item.Minor:
			minor = true
		case item.State == StateNew:
			s.New++
		case item.State == StateChanged:
			s.Changed++
		}
	}
	// A site whose pages differ at every request often dates its feed afresh too.
	s.Minor = s.New+s.Changed+s.Removed == 0 && (minor || sameChannel)
	return s
}

// without is the draft as a visitor sees it: what was taken down is listed as skipped.
func (d Draft) without(takenDown map[string]Reason) *Draft {
	items, counts := d.Items, map[Reason]int{}
	maps.Copy(counts, d.SkippedCounts)
	d.Items, d.Skipped, d.SkippedCounts = nil, slices.Clip(d.Skipped), counts
	for _, item := range items {
		if reason := takenDown[item.URL]; reason == "" {
			d.Items = append(d.Items, item)
		} else {
			d.Skipped = append(d.Skipped, Skip{URL: item.URL, Reason: reason, Via: item.Via})
			counts[reason]++
		}
	}
	return &d
}

// digest sums up all that a reader could tell apart, other than times and the states that only
// compare one snapshot with another.
func (d *Draft) digest() string {
	hash := sha256.New()
	hash.Write(d.Channel)
	var w wire.Writer
	flush := func() {
		hash.Write(w)
		w = w[:0]
	}
	w.Text(d.URL)
	w.Bool(d.Public)
	w.Int(len(d.Items))
	for _, item := range d.Items {
		w.Text(item.URL)
		w.Text(item.Via)
		w.Text(string(item.Role))
		w.Text(string(item.Reason))
		w.Bool(item.StandIn)
		w.Text(string(d.TakenDown[item.URL]))
		item.encodeAnswer(&w)
		flush()
	}
	for _, skip := range d.Skipped {
		w.Text(skip.URL)
		w.Text(skip.Via)
		w.Text(string(skip.Reason))
		flush()
	}
	for _, reason := range slices.Sorted(maps.Keys(d.SkippedCounts)) {
		w.Text(string(reason))
	}
	flush()
	return shortHex(hash.Sum(nil))
}

func digestOf(value []byte) string {
	sum := sha256.Sum256(value)
	return shortHex(sum[:])
}

func shortHex(sum []byte) string { return hex.EncodeToString(sum[:12]) }

func digestOfTakenDown(urls map[string]Reason) string {
	var w wire.Writer
	for _, url := range slices.Sorted(maps.Keys(urls)) {
		w.Text(url)
		w.Text(string(urls[url]))
	}
	return digestOf(w)
}
