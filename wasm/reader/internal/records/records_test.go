package records_test

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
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

// listing reads "ITEMS|SUM|TIME", where the sum and the time of its last real change are those of the stored page a.
func listing(t *testing.T, text string) records.Listing {
	fields := append(strings.Split(text, "|"), "", "")
	channel, err := cdfcore.Parse([]byte(`<CHANNEL HREF="cover">`+fields[0]+"</CHANNEL>"), cdfcore.Options{URL: address})
	must(t, err)
	changed, _ := strconv.ParseInt(cmp.Or(fields[2], fields[1]), 10, 64)
	stored := map[string]records.Stored{site + "a": {Sum: fields[1], Changed: changed}}
	return records.Listing{Channel: channel, Snapshot: fields[1], Stored: stored}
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
		"nothing at first":                   {[]string{a + b}, ""},
		"a new item":                         {[]string{a, b + a}, "b"},
		"a newer LASTMOD":                    {[]string{january + "|1", march + "|1"}, "a"},
		"an older LASTMOD":                   {[]string{march, january}, ""},
		"changed content":                    {[]string{january + "|1", january + "|2"}, "a"},
		"a minor change":                     {[]string{january + "|1", march + "|2|1"}, ""},
		"a real change, then a minor one":    {[]string{a + "|1", a + "|3|2"}, "a"},
		"a first copy":                       {[]string{a, a + b + "|1"}, ""},
		"a date that only gains its seconds": {[]string{january, strings.Replace(january, "00:00", "00:00:59", 1)}, ""},
		"new words, and no other sign":       {[]string{a, renamed}, "a"},
		"new words on the same content":      {[]string{a + "|1", renamed + "|1"}, ""},
		"until it is read":                   {[]string{a, a + b, b + a}, "b"},
		"not once it has gone":               {[]string{a, a + b, a}, ""},
		"a hidden item":                      {[]string{a, a + used("NONE")}, ""},
		"in a hidden folder":                 {[]string{a, a + `<CHANNEL><USAGE VALUE="NONE"/>` + b + `</CHANNEL>`}, ""},
		"a desktop item":                     {[]string{a, a + used("DesktopComponent")}, "b"},
		"a version that rises":               {[]string{software("1,9,0,0"), software("1,10")}, records.SoftwareKey},
		"a version that falls":               {[]string{software("1,10"), software("1,9,0,0")}, ""},
		"a version written another way":      {[]string{software("1,2"), software("1.2.0.0")}, ""},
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

func TestACoverPageGleamsOnlyWhenNothingElseIsNew(t *testing.T) {
	for items, want := range map[string]string{"": "cover", `<ITEM HREF="b"/>`: "b"} {
		s, next := subscribed(t, records.Notify), listing(t, items)
		next.Channel.Abstract = "New words"
		must(t, s.Publish(address, listing(t, "")), s.Publish(address, next))
		if got := unread(t, s); got != want {
			t.Errorf("%q gleams, want %q", got, want)
		}
	}
}

func TestAChangeIsCountedFromTheLastReading(t *testing.T) {
	s := subscribed(t, records.Notify)
	from := func(sum string) string {
		must(t, s.Publish(address, listing(t, `<ITEM HREF="a"/>|`+sum)))
		subscription, err := s.Subscription(address)
		must(t, err)
		return subscription.Changes[site+"a"].From
	}
	got := []string{from("1"), from("2"), from("3")}
	must(t, s.MarkAllRead(address))
	if got = append(got, from("4")); !slices.Equal(got, []string{"", "1", "1", "3"}) {
		t.Errorf("changes are counted from %q", got)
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
