package importer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/importer"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// subscription is a source.Origin that keeps the memory of its last good update.
type subscription struct {
	web
	url      string
	memory   []byte
	asked    []string
	request  source.Request
	sitemaps []string
	previous *cdfcore.Channel
}

func (s *subscription) Fetch(url string) (*source.File, error) {
	s.asked = append(s.asked, url)
	return s.fetch(url)
}
func (s *subscription) Previous() *cdfcore.Channel        { return s.previous }
func (s *subscription) Request() source.Request           { return s.request }
func (s *subscription) Sitemaps(string) ([]string, error) { return s.sitemaps, nil }
func (s *subscription) Memory() []byte                    { return s.memory }
func (s *subscription) Now() time.Time                    { return time.Time{} }

func (s *subscription) update(text string) (*source.Reading, error) {
	reading, err := importer.ForCrawl(&source.File{URL: s.url, Body: []byte(text)}, s)
	if err == nil {
		s.memory = reading.Memory
	}
	return reading, err
}

func (s *subscription) mustUpdate(t *testing.T, text string) *source.Reading {
	t.Helper()
	reading, err := s.update(text)
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

// posts is a feed of the posts from newest down to oldest.
func posts(newest, oldest int, dated bool) string {
	var items strings.Builder
	for i := newest; i >= oldest; i-- {
		date := ""
		if dated {
			date = time.Date(2024, 1, 1, i, 0, 0, 0, time.UTC).Format(time.RFC1123Z)
		}
		fmt.Fprintf(&items, "<item><title>%d</title><link>https://a.test/%[1]d</link><pubDate>%s</pubDate></item>", i, date)
	}
	return rss(items.String())
}

func TestPostsStayAfterTheyLeaveTheFeed(t *testing.T) {
	for _, dated := range []bool{true, false} {
		s := &subscription{url: feedURL}
		var reading *source.Reading
		for newest := 30; newest <= 300; newest += 30 {
			reading = s.mustUpdate(t, posts(newest, max(1, newest-39), dated))
		}
		all := outline(&channelOf(t, posts(300, 1, dated)).Node)
		same(t, outline(&reading.Channel.Node), all)
		for i, node := range reading.Channel.Children {
			standIn, known := reading.StandIns[node.URL]
			same(t, []bool{known, standIn.Page() == nil, reading.Item(node).Departed}, []bool{true, i >= 40, i >= 40})
		}
		same(t, outline(&s.mustUpdate(t, rss("")).Channel.Node), all)
		reading = s.mustUpdate(t, posts(300, 1, dated))
		same(t, outline(&reading.Channel.Node), all)
		same(t, reading.Item(reading.Channel.Children[299]).Departed, false)
	}
}

func TestALongFeedIsRemembered(t *testing.T) {
	s := &subscription{url: feedURL}
	want := outline(&s.mustUpdate(t, posts(600, 1, true)).Channel.Node)
	same(t, outline(&s.mustUpdate(t, rss("")).Channel.Node), want)
}

// offers is a feed of posts that are each written "guid link title", with "-" for a part left out, and then perhaps a day.
func offers(all string) string {
	var items strings.Builder
	for post := range strings.SplitSeq(all, ", ") {
		items.WriteString("<item>")
		for i, part := range strings.Fields(post) {
			if part != "-" {
				fmt.Fprintf(&items, []string{"<guid>%s</guid>", "<link>/%s</link>", "<title>%s</title>", "<pubDate>%s Jan 2024</pubDate>"}[i], part)
			}
		}
		items.WriteString("</item>")
	}
	return rss(items.String())
}

func TestWhichPostIsWhich(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"one link":                   {"3 x C, 2 x B, 1 x A", "4 x D, 3 x C", "D C B A"},
		"one link, one at a time":    {"1 x A", "2 x B", "B A"},
		"one link and no guid":       {"- x C, - x B, - x A", "- x D, - x C", "D C B A"},
		"one guid":                   {"g c C, g b B, g a A", "g d D, g c C", "D C B A"},
		"one guid, one at a time":    {"g a A 1", "g b B 2", "B A"},
		"one guid and no link":       {"g - B, g - A", "g - C, g - B", "C B A"},
		"one title":                  {"2 b T, 1 a T", "3 c T, 2 b T", "T T T"},
		"one title, one at a time":   {"1 a T 1", "2 b T 1", "T T"},
		"one title and one link":     {"2 x T, 1 x T", "3 x T, 2 x T", "T T T"},
		"a new guid":                 {"2 b B, 1 a A", "9 b B, 8 a A", "B A"},
		"a new link":                 {"2 b B, 1 a A", "2 d B, 1 c A", "B A"},
		"a new link and no guid":     {"- b B 2, - a A 1", "- d B 2, - c A 1", "B A"},
		"a new title":                {"2 b B, 1 a A", "2 b D, 1 a C", "D C"},
		"a new title and no guid":    {"- b B, - a A", "- b D, - a C", "D C"},
		"a new title under one link": {"2 x B, 1 x A", "2 x D, 1 x A", "D A"},
		"a new title and link":       {"1 a A 1", "1 b B 1", "B"},
		"a new date":                 {"- a A 1", "- a A 2", "A"},
	} {
		t.Run(name, func(t *testing.T) {
			s := &subscription{url: feedURL}
			s.mustUpdate(t, offers(c.before))
			for range 2 {
				var titles []string
				for _, node := range s.mustUpdate(t, offers(c.after)).Channel.Children {
					titles = append(titles, node.Title)
				}
				same(t, strings.Join(titles, " "), c.want)
			}
		})
	}
}

func TestAPageThatACurrentPostSharesIsNotFrozen(t *testing.T) {
	s := &subscription{url: feedURL}
	s.mustUpdate(t, offers("1 x A"))
	reading := s.mustUpdate(t, offers("2 x B"))
	same(t, reading.Item(reading.Channel.Children[1]).Departed, false)
}

func firstItem(t *testing.T, text string) source.Item {
	t.Helper()
	reading := (&subscription{url: feedURL}).mustUpdate(t, text)
	return reading.Item(reading.Channel.Children[0])
}

func TestWhatADatePromises(t *testing.T) {
	lastmod := func(date string) string {
		return "<urlset><url><loc>https://a.test/a</loc><lastmod>" + date + "</lastmod></url></urlset>"
	}
	for text, want := range map[string]string{
		rss("<item><link>/a</link><pubDate>9 Jun 2026 12:00:05 GMT</pubDate></item>"):       "published 06-09 12:00:05",
		atom(`<entry><link href="/a"/><published>2026-06-09T12:00:05Z</published></entry>`): "published 06-09 12:00:05",
		atom(`<entry><link href="/a"/><updated>2026-06-09T12:00:05Z</updated></entry>`):     "06-09 12:00:05 to 06-09 12:00:06",
		jsonFeed(`{"url": "/a", "date_modified": "2026-06-09T12:00+02:00"}`):                "06-09 10:00:00 to 06-09 10:01:00",
		lastmod("2026-06-09"): "06-09 00:00:00 to 06-10 12:00:00",
		lastmod("2026-06"):    "06-01 00:00:00 to 07-01 12:00:00",
		`<CHANNEL><ITEM HREF="a" LASTMOD="2026-06-09"/></CHANNEL>`:       "06-09 00:00:00 to 06-10 00:00:00",
		`<CHANNEL><ITEM HREF="a" LASTMOD="2026-06-09T12:00"/></CHANNEL>`: "06-09 12:00:00 to 06-09 12:01:00",
	} {
		const layout = "01-02 15:04:05"
		item := firstItem(t, text)
		got := item.Modified.Format(layout) + " to " + item.Settled.Format(layout)
		if item.Modified.IsZero() {
			got = "published " + item.Published.Format(layout)
		}
		same(t, got, want)
	}
}

func TestACorrectionChangesTheDigest(t *testing.T) {
	digest := func(day string) uint64 {
		return firstItem(t, rss("<item><link>/a</link><description>"+strings.Repeat("We sail. ", 100)+day+"</description></item>")).Digest
	}
	before := digest("Saturday")
	same(t, []bool{digest("Saturday") == before, digest("Sunday") == before}, []bool{true, false})
}

func TestEnclosuresAreListedOnRequest(t *testing.T) {
	s := &subscription{url: feedURL}
	episode := rss(`<item><link>/1</link><enclosure url="/1.mp3"></item>`)
	same(t, urlsOf(s.mustUpdate(t, episode).Channel), []string{"https://harbour.test/1"})
	s.request.Enclosures = true
	for departed, text := range []string{episode, rss("")} {
		reading := s.mustUpdate(t, text)
		sound := reading.Channel.Children[1]
		same(t, []any{sound.URL, sound.Listed(), reading.Item(sound).Departed}, []any{"https://harbour.test/1.mp3", false, departed == 1})
	}
}

func TestStandIns(t *testing.T) {
	reading := (&subscription{url: feedURL}).mustUpdate(t, rss(`<item><title>&lt;Gale&gt;</title>
		<description><![CDATA[<img src="gale.gif">]]></description><enclosure url="/gale.mp3"/></item>`))
	standIn := reading.StandIns[reading.Channel.Children[0].URL]
	same(t, standIn.Always, true)
	for _, part := range []string{"<h1>&lt;Gale&gt;</h1>", `<img src="gale.gif">`, `<a href="https://harbour.test/gale.mp3">`} {
		if !strings.Contains(string(standIn.Page()), part) {
			t.Errorf("the stand-in lacks %s:\n%s", part, standIn.Page())
		}
	}
}

func TestANoticeNeverReplacesAChannel(t *testing.T) {
	const notice = "<html><title>Back soon</title></html>"
	announcing := homePage + `<link rel=alternate type="application/rss+xml" href="/feed">`
	for before, cause := range map[string]string{
		`<CHANNEL HREF="a.html"></CHANNEL>`: `it is an HTML page titled "Back soon"`,
		posts(2, 1, true):                   `it is an HTML page titled "Back soon"`,
		announcing:                          "no longer announces the channel or feed",
		homePage:                            "no longer links to anything",
	} {
		s := &subscription{url: pageURL, web: web{feedURL: posts(2, 1, true)}}
		s.mustUpdate(t, before)
		_, err := s.update(notice)
		failsWith(t, err, cause)
		s.mustUpdate(t, before)
	}
}

func TestAChannelFileThatBrokeOffBetweenItems(t *testing.T) {
	const start, last = `<CHANNEL><ITEM HREF="a"/>`, `<ITEM HREF="b"/>`
	s := &subscription{url: feedURL}
	s.mustUpdate(t, start+last+"</CHANNEL>")
	_, err := s.update(start)
	failsWith(t, err, "cut short")
	s.mustUpdate(t, start+"</CHANNEL>")
	s.mustUpdate(t, start+last)
	s.mustUpdate(t, start)
}

func TestAnIndexAsksForAllItsSitemapsAtOnce(t *testing.T) {
	parts := []string{"https://a.test/1.xml", "https://a.test/2.xml"}
	s := &subscription{url: feedURL, web: web{parts[0]: source.ErrPending, parts[1]: source.ErrPending}}
	_, err := s.update(index(parts...))
	same(t, errors.Is(err, source.ErrPending), true)
	same(t, s.asked, parts)
}

func TestANewerMemoryIsRefused(t *testing.T) {
	_, err := (&subscription{url: feedURL, memory: []byte(`{"version": 3}`)}).update(rss(""))
	same(t, errors.Is(err, snapshot.ErrNewer), true)
}
