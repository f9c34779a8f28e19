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
	// CopyPath gives an entry's "copy".
	CopyPath func(url, contentType string) string
}

// Item is an entry of a Draft.
type Item struct {
	URL, Via string
	Role     Role
	State    State
	Reason   Reason
	StandIn  bool
	// Content's Refs are changed if its pack is compacted.
	*Content
}

// Content is a stored answer.
type Content struct {
	Status                         int
	Redirect, ContentType, Refresh string
	SHA256                         [sha256.Size]byte
	FetchedAt, ChangedAt           time.Time
	Body, Headers                  Ref
}

// Same reports whether two answers are served alike.
func (c *Content) Same(other *Content) bool {
	return c.SHA256 == other.SHA256 && c.Status == other.Status && c.Redirect == other.Redirect &&
		c.ContentType == other.ContentType && c.Refresh == other.Refresh
}

// encode writes what Same compares, as an index holds it.
func (c *Content) encode(w *wire.Writer) {
	w.Int(c.Status)
	w.Text(c.Redirect)
	w.Text(c.ContentType)
	w.Text(c.Refresh)
	w.Bytes(c.SHA256[:])
}

func (d *Draft) bytes() int {
	total := 0
	for _, item := range d.Items {
		total += int(item.Body.Length)
	}
	return total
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
		item.encode(&w)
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
