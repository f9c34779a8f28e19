package records_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/reader/internal/devicetest"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

const (
	site    = "http://a.test/"
	address = site + "c.cdf"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// listing reads "ITEMS|SUM", where the sum is that of the stored page a.
func listing(t *testing.T, text string) records.Listing {
	items, sum, _ := strings.Cut(text, "|")
	channel, err := cdfcore.Parse([]byte("<CHANNEL>"+items+"</CHANNEL>"), cdfcore.Options{URL: address})
	must(t, err)
	return records.Listing{Channel: channel, Stored: map[string]records.Stored{site + "a": {Sum: sum}}}
}

func subscribed(t *testing.T, mode records.Mode) records.Store {
	s := records.Store{Storage: devicetest.Storage{}}
	must(t, s.Save(address, func(subscription *records.Subscription) { subscription.Mode = mode }))
	return s
}

func unread(t *testing.T, s records.Store) string {
	subscription, err := s.Subscription(address)
	must(t, err)
	return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(subscription.Unread)), " "), site, "")
}

func TestWhatGleams(t *testing.T) {
	const (
		a, b    = `<ITEM HREF="a"/>`, `<ITEM HREF="b"/>`
		january = `<ITEM HREF="a" LASTMOD="2024-01-01T00:00"/>`
		march   = `<ITEM HREF="a" LASTMOD="2024-03-01T00:00"/>`
		renamed = `<ITEM HREF="a"><TITLE>New</TITLE></ITEM>`
	)
	used := func(usage string) string { return `<ITEM HREF="b"><USAGE VALUE="` + usage + `"/></ITEM>` }
	software := func(version string) string { return `<SOFTPKG NAME="x" VERSION="` + version + `"/>` }
	for name, test := range map[string]struct {
		listings []string
		want     string
	}{
		"nothing at first":              {[]string{a + b}, ""},
		"a new item":                    {[]string{a, b + a}, "b"},
		"a newer LASTMOD":               {[]string{january + "|1", march + "|1"}, "a"},
		"an older LASTMOD":              {[]string{march, january}, ""},
		"changed content":               {[]string{january + "|1", january + "|2"}, "a"},
		"a first copy":                  {[]string{a, a + "|1"}, ""},
		"new words, and no other sign":  {[]string{a, renamed}, "a"},
		"new words on the same content": {[]string{a + "|1", renamed + "|1"}, ""},
		"until it is read":              {[]string{a, a + b, b + a}, "b"},
		"not once it has gone":          {[]string{a, a + b, a}, ""},
		"a hidden item":                 {[]string{a, a + used("NONE")}, ""},
		"in a hidden folder":            {[]string{a, a + `<CHANNEL><USAGE VALUE="NONE"/>` + b + `</CHANNEL>`}, ""},
		"a desktop item":                {[]string{a, a + used("DesktopComponent")}, "b"},
		"a version that rises":          {[]string{software("1,9,0,0"), software("1,10")}, records.SoftwareKey},
		"a version that falls":          {[]string{software("1,10"), software("1,9,0,0")}, ""},
		"a version written another way": {[]string{software("1,2"), software("1.2.0.0")}, ""},
	} {
		s := subscribed(t, records.Notify)
		for _, text := range test.listings {
			must(t, s.Publish(address, listing(t, text)))
		}
		if got := unread(t, s); got != test.want {
			t.Errorf("%s: %q gleams, want %q", name, got, test.want)
		}
	}
}

func TestReadingClearsAGleamAndListingSetsNone(t *testing.T) {
	for mode, want := range map[records.Mode]string{records.Notify: "b", records.List: ""} {
		s, both := subscribed(t, mode), listing(t, `<ITEM HREF="a"/><ITEM HREF="b"/>`)
		must(t, s.Publish(address, listing(t, "")), s.Publish(address, both), s.MarkRead(address, site+"a"), s.Publish(address, both))
		if got := unread(t, s); got != want {
			t.Errorf("%s: %q gleams, want %q", mode, got, want)
		}
	}
}

func TestARemovedSubscriptionStaysRemoved(t *testing.T) {
	s := subscribed(t, records.Notify)
	must(t, s.Publish(address, listing(t, "")), s.DropHits(address), s.Remove(address))
	for _, err := range []error{s.Publish(address, listing(t, "")), s.MarkRead(address, "x")} {
		if !errors.Is(err, records.ErrNotSubscribed) {
			t.Errorf("got %v", err)
		}
	}
	if left := s.Storage.(devicetest.Storage); len(left) > 0 {
		t.Errorf("left in storage: %q", left)
	}
}

func TestANewerFormatIsRefusedAndKept(t *testing.T) {
	const record = `{"version": 2, "value": []}`
	storage := devicetest.Storage{"subscription " + address: []byte(record)}
	s := records.Store{Storage: storage}
	_, listing := s.Subscriptions()
	for _, err := range []error{listing, s.Save(address, func(*records.Subscription) {})} {
		if !errors.Is(err, records.ErrNewerFormat) || string(storage["subscription "+address]) != record {
			t.Errorf("got %v and %q", err, storage)
		}
	}
}
