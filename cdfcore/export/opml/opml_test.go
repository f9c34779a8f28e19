package opml_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/export/opml"
)

func TestAListComesBackWhole(t *testing.T) {
	list := []api.Subscription{
		{Title: `"Tides" & <times>`, URL: "https://a.test/a.cdf?x=1&y=2", SiteURL: "https://a.test/", Mode: "offline", IntervalMinutes: 90},
		{Title: "Café", URL: "https://me:secret@b.test/feed"},
		{Title: "Tides", URL: "https://c.test/", Folder: []string{"Sea", "North / South"}},
		{Title: "Boats", URL: "https://d.test/", Folder: []string{"Sea"}},
		{Title: "Stars", URL: "https://e.test/", Folder: []string{"Sky"}},
	}
	got, err := opml.ReadList(opml.WriteList("Mine", list))
	list[1].URL = "https://b.test/feed"
	if diff := cmp.Diff(list, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestListsOfOtherPrograms(t *testing.T) {
	got, err := opml.ReadList([]byte(`<?xml version="1.0" encoding="ISO-8859-1"?>` + "\r\n<OPML><body><outline text=\"Folder\">" +
		"<outline title=\"Caf\xE9 & bar\" XMLURL=' feed://a.test/1?a=1&b=2 '/>" +
		`<outline text="Script" xmlUrl="javascript:x()"/><outline text="Again" xmlUrl="http://a.test/1?a=1&amp;b=2"/></outline>` +
		`<outline xmlUrl="feed:https://b.test/2" htmlUrl="javascript:x()"></outline></body></OPML>`))
	want := []api.Subscription{{Title: "Café & bar", URL: "http://a.test/1?a=1&b=2", Folder: []string{"Folder"}}, {URL: "https://b.test/2"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestABadListNamesTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                                    "not an OPML list",
		"<rss></rss>":                         "not an OPML list",
		"<opml><body><outline text='a'/>":     "cut short",
		"<opml><body/></opml>":                "no subscriptions",
		"<opml><body text='\xE9'/></opml>":    "bytes that are not utf-8",
		"<opml>" + strings.Repeat("<o>", 1e5): "deep",
	} {
		if _, err := opml.ReadList([]byte(text)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q gives %v, want %q", text, err, cause)
		}
	}
}
