package shelf_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/wasm/reader/internal/devicetest"
	"github.com/channelbar/channelbar/wasm/reader/internal/shelf"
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

// edition reads "ITEMS|SUM", where the sum is that of the stored page a.
func edition(t *testing.T, text string) shelf.Edition {
	items, sum, _ := strings.Cut(text, "|")
	channel, err := cdfcore.Parse([]byte("<CHANNEL>"+items+"</CHANNEL>"), cdfcore.Options{URL: address})
	must(t, err)
	return shelf.Edition{Channel: channel, Stored: map[string]shelf.Stored{site + "a": {Sum: sum}}}
}

func subscribed(t *testing.T, mode shelf.Mode) shelf.Shelf {
	s := shelf.Shelf{Storage: devicetest.Storage{}}
	must(t, s.Save(address, func(subscription *shelf.Subscription) { subscription.Mode = mode }))
	return s
}

func unread(t *testing.T, s shelf.Shelf) string {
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
		editions []string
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
		"a version that rises":          {[]string{software("1,9,0,0"), software("1,10")}, shelf.SoftwareKey},
		"a version that falls":          {[]string{software("1,10"), software("1,9,0,0")}, ""},
		"a version written another way": {[]string{software("1,2"), software("1.2.0.0")}, ""},
	} {
		s := subscribed(t, shelf.Notify)
		for _, text := range test.editions {
			must(t, s.Publish(address, edition(t, text)))
		}
		if got := unread(t, s); got != test.want {
			t.Errorf("%s: %q gleams, want %q", name, got, test.want)
		}
	}
}

func TestReadingClearsAGleamAndListingSetsNone(t *testing.T) {
	for mode, want := range map[shelf.Mode]string{shelf.Notify: "b", shelf.List: ""} {
		s, both := subscribed(t, mode), edition(t, `<ITEM HREF="a"/><ITEM HREF="b"/>`)
		must(t, s.Publish(address, edition(t, "")), s.Publish(address, both), s.MarkRead(address, site+"a"), s.Publish(address, both))
		if got := unread(t, s); got != want {
			t.Errorf("%s: %q gleams, want %q", mode, got, want)
		}
	}
}

func TestARemovedSubscriptionStaysRemoved(t *testing.T) {
	s := subscribed(t, shelf.Notify)
	must(t, s.Publish(address, edition(t, "")), s.DropHits(address), s.Remove(address))
	for _, err := range []error{s.Publish(address, edition(t, "")), s.MarkRead(address, "x")} {
		if !errors.Is(err, shelf.ErrNotSubscribed) {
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
	s := shelf.Shelf{Storage: storage}
	_, listing := s.Subscriptions()
	for _, err := range []error{listing, s.Save(address, func(*shelf.Subscription) {})} {
		if !errors.Is(err, shelf.ErrNewerFormat) || string(storage["subscription "+address]) != record {
			t.Errorf("got %v and %q", err, storage)
		}
	}
}
