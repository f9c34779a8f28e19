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

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// ReadRSS reads RSS 0.9 to 2.0, found at address.
func ReadRSS(text string, address weburl.URL) (*Feed, error) {
	source, err := parseRSS(text)
	if err != nil {
		return nil, fmt.Errorf("the RSS feed %w", err)
	}
	base := ownAddress(address, atomHref(source.Extensions, "self"), source.Link)
	feed := &Feed{
		Title:    rssTitle(source.Title),
		Abstract: plain.FromHTML(source.Description, plain.AbstractLength),
		Site:     resolve(base, source.Link),
		Self:     base.String(),
		Updated: cmp.Or(rssDate(source.LastBuildDate, source.LastBuildDateParsed), rssDate(source.PubDate, source.PubDateParsed),
			date(extension(source.Extensions, "dc", "date").Value)),
	}
	if source.Image != nil {
		feed.Logo = resolve(base, source.Image.URL)
	}
	feed.Logo = cmp.Or(feed.Logo, resolve(base, extension(source.Extensions, "itunes", "image").Attrs["href"]))
	feed.Icon = resolve(base, atomValue(source.Extensions, "icon"))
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
		URL:      resolve(base, item.Link, atomHref(item.Extensions, "alternate")),
		Title:    rssTitle(cmp.Or(item.Title, extension(item.Extensions, "dc", "title").Value)),
		Abstract: plain.FromHTML(item.Description, plain.AbstractLength),
		HTML:     cmp.Or(item.Content, item.Description),
		Date: cmp.Or(date(atomValue(item.Extensions, "updated")), rssDate(item.PubDate, item.PubDateParsed),
			date(extension(item.Extensions, "dc", "date").Value)),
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

// atomPrefixes are what feeds call Atom's namespace. gofeed files an element under its prefix as written.
var atomPrefixes = []string{"atom", "a10", "atom10"}

func atomValue(all ext.Extensions, name string) (value string) {
	for _, prefix := range atomPrefixes {
		value = cmp.Or(value, extension(all, prefix, name).Value)
	}
	return value
}

func atomHref(all ext.Extensions, rel string) string {
	for _, prefix := range atomPrefixes {
		for _, link := range all[prefix]["link"] {
			if cmp.Or(link.Attrs["rel"], "alternate") == rel {
				return link.Attrs["href"]
			}
		}
	}
	return ""
}

// rssTitle reads a title as the plain text that RSS says it is. Blog software often escapes it twice.
func rssTitle(title string) string {
	if strings.Contains(title, ";") {
		title = html.UnescapeString(escapeBare(title))
	}
	return plain.Line(title, maxTitle)
}

// rssDate falls back on gofeed's reading of a date.
func rssDate(text string, parsed *time.Time) time.Time {
	if own := date(text); !own.IsZero() || parsed == nil {
		return own
	}
	return *parsed
}

func parseRSS(text string) (*rss.Feed, error) {
	ready, err := prepare(text)
	if err != nil {
		return nil, err
	}
	input := strings.NewReader(ready.text)
	source, err := new(rss.Parser).Parse(input)
	// gofeed stops without complaint at a stray end tag, and so would lose the posts after it.
	if err == nil && endsWithRoot(ready.text[:len(ready.text)-input.Len()]) {
		source.Description = ready.body(source.Description)
		for _, item := range source.Items {
			item.Description, item.Content = ready.body(item.Description), ready.body(item.Content)
		}
		return source, nil
	}
	if fault := xmlread.Unmarshal(ready.text, &struct{}{}); fault != nil {
		return nil, fault
	}
	return nil, xmlread.Explain(cmp.Or(err, io.ErrUnexpectedEOF))
}

func endsWithRoot(read string) bool {
	tag := strings.ToLower(strings.TrimRight(read[strings.LastIndexByte(read, '<')+1:], "> \t\r\n"))
	return tag == "/rss" || tag == "/rdf" || strings.HasSuffix(tag, ":rdf") || strings.HasPrefix(tag, "rss")
}
