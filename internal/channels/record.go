// Package channels is the life of one subscription inside its partition, which is that channel's only writer.
// cdfcore/crawl decides what to fetch and store and when; this package keeps its state, runs it in slices, and
// answers for it.
package channels

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

const (
	publicMark  = "p"
	privateMark = "s"
	idAlphabet  = "abcdefghijklmnopqrstuvwxyz234567"
	// idLength holds the mark and 120 bits, too many for anyone to find two URLs with one id.
	idLength = 25
)

var idEncoding = base32.NewEncoding(idAlphabet)

// ID names the subscription to a URL. Its first letter says whether it is public, so access is checked without I/O.
func ID(address weburl.URL, public bool) string {
	mark := privateMark
	if public {
		mark = publicMark
	}
	sum := sha256.Sum256([]byte(mark + address.WithoutUserinfo().WithoutFragment().String()))
	return (mark + idEncoding.EncodeToString(sum[:]))[:idLength]
}

// IsID reports whether the text has the form of an ID.
func IsID(text string) bool { return len(text) == idLength && strings.Trim(text, idAlphabet) == "" }

// IsPublic reports whether anyone may read the channel with that ID.
func IsPublic(id string) bool { return strings.HasPrefix(id, publicMark) }

// Partition is where the channel lives.
func Partition(id string) platform.Name { return platform.Name{Kind: platform.Channel, ID: id} }

// Record is what a subscriber asked for.
type Record struct {
	// ID is kept because a partition that an alarm wakes may not be told its own name.
	ID           string             `json:"id"`
	Subscription crawl.Subscription `json:"subscription"`
	TimeZone     string             `json:"timeZone,omitempty"`
	ByVisitor    bool               `json:"byVisitor,omitempty"`
	Created      time.Time          `json:"created"`
	// Deleting is set from when the channel is withdrawn until its storage is free.
	Deleting bool `json:"deleting,omitempty"`
}

// Check names what is wrong with the record, if anything is.
func (r Record) Check(config *settings.Settings) error {
	if _, err := r.zone(); err != nil {
		return err
	}
	return crawl.Check(r.Subscription, config.LimitsFor(r.ByVisitor), config.Policy(r.ByVisitor))
}

func (r Record) zone() (*time.Location, error) {
	zone, err := time.LoadLocation(r.TimeZone)
	if err != nil || r.TimeZone == "Local" {
		return nil, fmt.Errorf("%q is not a time zone: give an IANA name such as Europe/Paris", r.TimeZone)
	}
	return zone, nil
}

// withWish is the record after the owner has subscribed again. What the wish leaves out stays, except for a source.
func (r Record) withWish(wish Record) Record {
	have, want := &r.Subscription, wish.Subscription
	if want.HasCredentials() {
		have.Username, have.Password = want.Username, want.Password
	}
	have.Source = want.Source
	have.IntervalMinutes = cmp.Or(want.IntervalMinutes, have.IntervalMinutes)
	have.Level = cmp.Or(want.Level, have.Level)
	have.MaxBytes = cmp.Or(want.MaxBytes, have.MaxBytes)
	have.As, have.Render = cmp.Or(want.As, have.As), cmp.Or(want.Render, have.Render)
	have.Enclosures = want.Enclosures || have.Enclosures
	if want.Include != nil {
		have.Include = want.Include
	}
	if want.Exclude != nil {
		have.Exclude = want.Exclude
	}
	r.TimeZone = cmp.Or(wish.TimeZone, r.TimeZone)
	r.ByVisitor = false
	return r
}
