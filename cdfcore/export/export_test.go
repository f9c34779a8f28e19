package export_test

import (
	"encoding/xml"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/cdfcore/export"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/internal/core/plain"
)

const channelURL = "https://a.test/news/all.cdf"

var updated = time.Date(2024, 5, 6, 7, 8, 0, 0, time.UTC)

// awkward has what each export must leave out or mend.
const awkward = `<CHANNEL BASE="https://a.test/pages/" HREF="index.html">
	<TITLE>Tides &amp; &lt;script&gt;</TITLE>
	<LOGO HREF="icon.svg" STYLE="ICON"/> <LOGO HREF="bar.gif" STYLE="IMAGE"/>
	<SCHEDULE><INTERVALTIME DAY="1"/><EARLIESTTIME HOUR="7"/></SCHEDULE>
	<LOGIN METHOD="BASIC" USER="me" PASS="secret"/>
	<LOGTARGET HREF="https://stats.test/" METHOD="POST"/>
	<ITEM HREF="https://me:secret@a.test/pages/a.html?x=1&amp;y=2" LASTMOD="2024-01-02T03:04" LEVEL="9"><TITLE>A</TITLE><LOG VALUE="document:view"/></ITEM>
	<ITEM HREF="javascript:alert(1)"><TITLE>Script</TITLE></ITEM>
	<ITEM HREF="horn.wav"><USAGE VALUE="NONE"/></ITEM>
	<CHANNEL HREF="sea.html"><TITLE>Sea</TITLE><SCHEDULE><INTERVALTIME HOUR="5"/></SCHEDULE>
		<ITEM HREF="live.html" LEVEL="1"><TITLE>Live</TITLE><ABSTRACT>Not stored.</ABSTRACT></ITEM>
	</CHANNEL>
</CHANNEL>`

// copied has a copy of everything but live.html.
type copied struct{}

func (copied) Read(urls []string) []digest.Text { return nil }
func (copied) Locate(url string) (string, time.Time) {
	if _, path, ok := strings.Cut(url, "a.test/"); ok && !strings.Contains(url, "live") {
		return "http://edge.test/copy/" + path, updated
	}
	return "", time.Time{}
}

func source(t *testing.T) export.Source {
	t.Helper()
	channel, err := cdfcore.Parse([]byte(awkward), cdfcore.Options{URL: channelURL})
	if err != nil {
		t.Fatal(err)
	}
	return export.Source{Channel: channel, URL: "https://me:secret@a.test/news/all.cdf", Updated: updated}
}

func same[T any](t interface{ Fatalf(string, ...any) }, got, want T) {
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// findings are the rules, above a note, that a file breaks under a profile.
func findings(t *testing.T, text []byte, profile lint.Profile) (channel *cdfcore.Channel, rules []string) {
	t.Helper()
	doc, err := cdfcore.Read(text, cdfcore.Options{URL: "http://edge.test/export"})
	if err != nil {
		t.Fatal(err)
	}
	for _, found := range lint.Check(doc, lint.Options{Profiles: []lint.Profile{profile, lint.XML}}) {
		if found.Severity != lint.Note {
			rules = append(rules, found.Rule)
		}
	}
	return doc.Channel, rules
}

func describe(channel *cdfcore.Channel) (lines []string) {
	for node := range channel.All {
		lines = append(lines, fmt.Sprintf("%s %d%s", node.URL, node.Level, node.Precache))
	}
	return lines
}

func TestNoExportCarriesASecretOrAScript(t *testing.T) {
	for _, format := range export.Formats {
		text := format.Write(source(t))
		for _, unwanted := range []string{"secret", "javascript:", "<script"} {
			if strings.Contains(string(text), unwanted) {
				t.Errorf("%s has %q:\n%s", format.Name, unwanted, text)
			}
		}
		if err := xml.Unmarshal(text, &struct{}{}); err != nil && format != export.NetcasterPage {
			t.Errorf("%s is not well-formed: %v", format.Name, err)
		}
	}
}

func TestCDFPointsIntoTheCopyAndFitsIE4(t *testing.T) {
	from := source(t)
	from.Pages, from.Address = copied{}, func(f export.Format) string { return "http://edge.test/export" }
	channel, rules := findings(t, export.CDF.Write(from), lint.IE4)
	same(t, rules, nil)
	same(t, describe(channel), []string{
		"http://edge.test/copy/pages/index.html 0", "http://edge.test/copy/pages/a.html?x=1&y=2 3", "http://edge.test/copy/pages/horn.wav 0",
		"http://edge.test/copy/pages/sea.html 0", "https://a.test/pages/live.html 0no",
	})
	same(t, channel.Logos, []cdfcore.Logo{{URL: "http://edge.test/copy/pages/bar.gif", Style: cdfcore.LogoImage}})
	same(t, channel.Schedule.Interval, 6*time.Hour)
	same(t, channel.Self, "http://edge.test/export")
	same(t, channel.Login, nil)
	same(t, describe(from.Channel), describe(source(t).Channel))
}

func TestTheNetcasterPairIsReadBack(t *testing.T) {
	_, rules := findings(t, export.Netcaster.Write(source(t)), lint.Netcaster)
	same(t, slices.ContainsFunc(rules, func(rule string) bool { return strings.HasPrefix(rule, "netcaster") }), false)

	files := map[string]*importer.File{}
	for _, format := range export.Netcaster.Set() {
		url := "https://b.test/" + format.File
		files[url] = &importer.File{URL: url, ContentType: format.MediaType, Body: format.Write(source(t))}
	}
	result, err := importer.Import(files["https://b.test/channel.htm"], importer.Options{Fetch: func(url string) (*importer.File, error) { return files[url], nil }})
	same(t, err, nil)
	same(t, describe(result.Channel), []string{
		"https://a.test/pages/index.html 0", "https://a.test/pages/a.html?x=1&y=2 9", "https://a.test/pages/horn.wav 0",
		"https://a.test/pages/sea.html 0", "https://a.test/pages/live.html 1",
	})
}

func TestOutline(t *testing.T) {
	same(t, string(export.OPML.Write(source(t))), `<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0" xmlns:channelbar="urn:x-channelbar:opml">
  <head>
    <title>Tides &amp; &lt;script&gt;</title>
  </head>
  <body>
    <outline type="rss" text="Tides &amp; &lt;script&gt;" title="Tides &amp; &lt;script&gt;" xmlUrl="https://a.test/news/all.cdf" htmlUrl="https://a.test/pages/index.html">
      <outline text="A" type="link" url="https://a.test/pages/a.html?x=1&amp;y=2" created="Tue, 02 Jan 2024 03:04:00 +0000"/>
      <outline text="Script"/>
      <outline text="Sea" type="link" url="https://a.test/pages/sea.html">
        <outline text="Live" type="link" url="https://a.test/pages/live.html" description="Not stored."/>
      </outline>
    </outline>
  </body>
</opml>
`)
}

func TestAtomComesBackAsTheSameItems(t *testing.T) {
	same(t, flag.Set("rapid.seed", "1997"), nil)
	pieces := rapid.SampledFrom([]string{"a", " ", "é", "<b>", "</b>", "&", "&amp;", `"`, "]]>", "<![CDATA[", "😀", "\uFFFE"})
	text := rapid.Custom(func(t *rapid.T) string {
		return plain.Line(strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), ""), 100)
	})
	rapid.Check(t, func(t *rapid.T) {
		channel := &cdfcore.Channel{Node: cdfcore.Node{Title: "T"}}
		for i := range rapid.IntRange(0, 5).Draw(t, "items") {
			item := &cdfcore.Node{Kind: cdfcore.KindItem, URL: fmt.Sprintf("https://a.test/?p=%d&copy=1", i), Title: text.Draw(t, "title"), Abstract: text.Draw(t, "abstract")}
			if rapid.Bool().Draw(t, "dated") {
				item.LastMod = updated.Add(time.Duration(rapid.IntRange(-1e7, 1e6).Draw(t, "age")) * time.Minute)
			}
			channel.Children = append(channel.Children, item)
		}
		result, err := importer.Import(&importer.File{Body: export.Atom.Write(export.Source{Channel: channel, Updated: updated})}, importer.Options{})
		same(t, err, nil)
		same(t, len(result.Channel.Children), len(channel.Children))
		for i, want := range channel.Children {
			got := result.Channel.Children[i]
			same(t, []string{got.URL, got.Title, got.Abstract}, []string{want.URL, want.Label(), want.Abstract})
			same(t, want.LastMod.IsZero() || got.LastMod.Equal(want.LastMod), true)
		}
	})
}

func TestAtomCarriesHiddenItemsOutOfSight(t *testing.T) {
	feed := export.Atom.Write(source(t))
	same(t, strings.Count(string(feed), "<entry>"), 2)
	result, err := importer.Import(&importer.File{Body: feed}, importer.Options{})
	same(t, err, nil)
	horn := result.Channel.Children[2]
	same(t, []any{horn.URL, horn.Listed()}, []any{"https://a.test/pages/horn.wav", false})
}

func TestAtomCarriesTheInterval(t *testing.T) {
	for _, minutes := range []int{15, 60, 90, 360, 1440, 10080} {
		from := source(t)
		from.Channel.Schedule.Interval = time.Duration(minutes) * time.Minute
		result, err := importer.Import(&importer.File{Body: export.Atom.Write(from)}, importer.Options{})
		same(t, err, nil)
		same(t, result.Channel.Schedule.Interval, from.Channel.Schedule.Interval)
	}
}

func TestTheAtomOfACoverPageHasItAsAnEntry(t *testing.T) {
	channel := &cdfcore.Channel{Node: cdfcore.Node{URL: "https://a.test/", Title: "Quay", LastMod: updated}}
	result, err := importer.Import(&importer.File{Body: export.Atom.Write(export.Source{Channel: channel})}, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	same(t, result.Channel.Children, []*cdfcore.Node{{Kind: cdfcore.KindItem, URL: "https://a.test/", Title: "Quay", LastMod: updated}})
}
