package feed

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	ext "github.com/mmcdole/gofeed/extensions"
	"github.com/mmcdole/gofeed/rss"

	"github.com/channelbar/channelbar/cdfcore/importer/plain"
	"github.com/channelbar/channelbar/cdfcore/importer/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// ReadRSS reads RSS 0.9 to 2.0, found at address.
func ReadRSS(text string, address weburl.URL) (*Feed, error) {
	source, err := parseRSS(text)
	if err != nil {
		return nil, fmt.Errorf("the RSS feed %w", err)
	}
	base := ownAddress(address, selfLink(source.Extensions), source.Link)
	feed := &Feed{
		Title:    rssTitle(source.Title),
		Abstract: plain.FromHTML(source.Description, plain.AbstractLength),
		Site:     resolve(base, source.Link),
		Self:     base.String(),
		Updated: cmp.Or(rssDate(source.LastBuildDate, source.LastBuildDateParsed), rssDate(source.PubDate, source.PubDateParsed),
			isoDate(extension(source.Extensions, "dc", "date").Value)),
	}
	if source.Image != nil {
		feed.Logo = resolve(base, source.Image.URL)
	}
	feed.Logo = cmp.Or(feed.Logo, resolve(base, extension(source.Extensions, "itunes", "image").Attrs["href"]))
	feed.Icon = resolve(base, extension(source.Extensions, "atom", "icon").Value)
	feed.follow(hints{
		minutes: source.TTL, skipHours: source.SkipHours, skipDays: source.SkipDays,
		period:    extension(source.Extensions, "sy", "updatePeriod").Value,
		frequency: extension(source.Extensions, "sy", "updateFrequency").Value,
	})
	for _, item := range source.Items {
		feed.add(rssPost(item, base))
	}
	return feed, nil
}

func rssPost(item *rss.Item, base weburl.URL) Post {
	post := Post{
		URL:      resolve(base, item.Link),
		Title:    rssTitle(cmp.Or(item.Title, extension(item.Extensions, "dc", "title").Value)),
		Abstract: plain.FromHTML(item.Description, plain.AbstractLength),
		HTML:     cmp.Or(item.Content, item.Description),
		Date: cmp.Or(isoDate(extension(item.Extensions, "atom", "updated").Value), rssDate(item.PubDate, item.PubDateParsed),
			isoDate(extension(item.Extensions, "dc", "date").Value)),
	}
	if item.GUID != nil {
		post.ID = item.GUID.Value
	}
	for _, enclosure := range item.Enclosures {
		post.Attachments = append(post.Attachments, resolve(base, enclosure.URL))
	}
	return post
}

func extension(all ext.Extensions, prefix, name string) ext.Extension {
	if found := all[prefix][name]; len(found) > 0 {
		return found[0]
	}
	return ext.Extension{}
}

func selfLink(all ext.Extensions) string {
	for _, link := range all["atom"]["link"] {
		if link.Attrs["rel"] == "self" {
			return link.Attrs["href"]
		}
	}
	return ""
}

// rssTitle reads a title as the plain text that RSS says it is. Blog software often escapes it twice.
func rssTitle(title string) string {
	if strings.Contains(title, ";") {
		title = html.UnescapeString(title)
	}
	return plain.Line(title, maxTitle)
}

// zoneHours are RFC 822's zone names, and others that mean one thing only.
var zoneHours = map[string]time.Duration{
	"UT": 0, "GMT": 0, "UTC": 0, "Z": 0,
	"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// rssDate corrects gofeed's reading of a date, which takes a zone name for UTC unless it is the machine's own.
func rssDate(text string, parsed *time.Time) time.Time {
	space := strings.LastIndexByte(text, ' ')
	if hours, named := zoneHours[text[space+1:]]; named && space > 0 {
		clock := strings.TrimSpace(text[strings.IndexByte(text[:space], ',')+1 : space])
		for _, layout := range []string{"2 Jan 2006 15:04:05", "2 Jan 2006 15:04", "2 January 2006 15:04:05", "2 Jan 06 15:04:05", "2 Jan 06 15:04"} {
			if date, err := time.Parse(layout, clock); err == nil {
				return date.Add(-hours * time.Hour)
			}
		}
	}
	if parsed == nil {
		return time.Time{}
	}
	return *parsed
}

func parseRSS(text string) (*rss.Feed, error) {
	ready, err := prepare(text)
	if err != nil {
		return nil, err
	}
	input := strings.NewReader(ready.xml)
	source, err := new(rss.Parser).Parse(input)
	// gofeed stops without complaint at a stray end tag, and so would lose the posts after it.
	if err == nil && endsWithRoot(ready.xml[:len(ready.xml)-input.Len()]) {
		source.Description = ready.body(source.Description)
		for _, item := range source.Items {
			item.Description, item.Content = ready.body(item.Description), ready.body(item.Content)
		}
		return source, nil
	}
	if fault := xmlread.Unmarshal(ready.xml, &struct{}{}); fault != nil {
		return nil, fault
	}
	return nil, xmlread.Explain(cmp.Or(err, io.ErrUnexpectedEOF))
}

func endsWithRoot(read string) bool {
	tag := strings.ToLower(strings.TrimRight(read[strings.LastIndexByte(read, '<')+1:], "> \t\r\n"))
	return tag == "/rss" || tag == "/rdf" || strings.HasSuffix(tag, ":rdf") || strings.HasPrefix(tag, "rss")
}
