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
	url    string
	memory []byte
	asked  []string
}

func (s *subscription) Fetch(url string) (*source.File, error) {
	s.asked = append(s.asked, url)
	return s.fetch(url)
}
func (s *subscription) Previous() *cdfcore.Channel { return nil }
func (s *subscription) Memory() []byte             { return s.memory }
func (s *subscription) Now() time.Time             { return time.Time{} }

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

func TestTheNewest200PostsStay(t *testing.T) {
	for _, dated := range []bool{true, false} {
		s := &subscription{url: feedURL}
		var reading *source.Reading
		for newest := 30; newest <= 300; newest += 30 {
			reading = s.mustUpdate(t, posts(newest, max(1, newest-39), dated))
		}
		same(t, outline(&reading.Channel.Node), outline(&channelOf(t, posts(300, 101, dated)).Node))
		same(t, reading.StandIns["https://a.test/300"].HTML != nil, true)
		departed, known := reading.StandIns["https://a.test/101"]
		same(t, known && departed.HTML == nil, true)

		same(t, len(s.mustUpdate(t, rss("")).Channel.Children), 200)
		same(t, len(s.mustUpdate(t, posts(300, 1, dated)).Channel.Children), 300)
	}
}

func TestAPostThatMovesIsNotListedTwice(t *testing.T) {
	s := &subscription{url: feedURL}
	s.mustUpdate(t, rss("<item><guid>1</guid><title>A</title><link>https://a.test/old</link></item>"))
	reading := s.mustUpdate(t, rss("<item><guid>1</guid><title>A</title><link>https://a.test/new</link></item>"))
	same(t, urlsOf(reading.Channel), []string{"https://a.test/new"})
}

func TestStandIns(t *testing.T) {
	reading := (&subscription{url: feedURL}).mustUpdate(t, rss(`<item><title>&lt;Gale&gt;</title>
		<description><![CDATA[<img src="gale.gif">]]></description><enclosure url="/gale.mp3"/></item>`))
	standIn := reading.StandIns[reading.Channel.Children[0].URL]
	same(t, standIn.Always, true)
	for _, part := range []string{"<h1>&lt;Gale&gt;</h1>", `<img src="gale.gif">`, `<a href="https://harbour.test/gale.mp3">`} {
		if !strings.Contains(string(standIn.HTML), part) {
			t.Errorf("the stand-in lacks %s:\n%s", part, standIn.HTML)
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

func TestAnIndexAsksForAllItsSitemapsAtOnce(t *testing.T) {
	parts := []string{"https://a.test/1.xml", "https://a.test/2.xml"}
	s := &subscription{url: feedURL, web: web{parts[0]: source.ErrPending, parts[1]: source.ErrPending}}
	_, err := s.update(index(parts...))
	same(t, errors.Is(err, source.ErrPending), true)
	same(t, s.asked, parts)
}

func TestANewerMemoryIsRefused(t *testing.T) {
	_, err := (&subscription{url: feedURL, memory: []byte(`{"version": 2}`)}).update(rss(""))
	same(t, errors.Is(err, snapshot.ErrNewer), true)
}
