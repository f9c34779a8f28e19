package feed

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	ext "github.com/mmcdole/gofeed/extensions"
	"github.com/mmcdole/gofeed/rss"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// ReadRSS reads RSS 0.9 to 2.0, found at address.
func ReadRSS(text string, address weburl.URL) (*Feed, error) { return readXML("RSS", text, address) }

// ReadAtom reads Atom 1.0 or 0.3, found at address.
func ReadAtom(text string, address weburl.URL) (*Feed, error) { return readXML("Atom", text, address) }

// xmlReader makes a feed of the parts that a mender hands over.
type xmlReader struct {
	builder
	address weburl.URL
	// base is what the feed's references are relative to, once hasBase.
	base    weburl.URL
	hasBase bool
}

func readXML(format, text string, address weburl.URL) (*Feed, error) {
	r := &xmlReader{address: address}
	head, err := (&mender{escaper: &r.escaper, takePost: r.readPost, takeUnlisted: r.readUnlisted}).run(text)
	if err == nil {
		err = r.readHead(head)
	}
	if err != nil {
		return nil, fmt.Errorf("the %s feed %w", format, err)
	}
	return r.finish(), nil
}

func parse(open string, p *part, end string) (*rss.Feed, error) {
	parsed, err := new(rss.Parser).Parse(strings.NewReader("<rss><channel>" + open + string(p.xml) + end + "</channel></rss>"))
	if err != nil {
		return nil, errors.New("cannot be read, because of a fault in Channelbar")
	}
	return parsed, nil
}

// findBase reads as much of the head as has come, since posts need its address.
func (r *xmlReader) findBase(head *part) error {
	if r.hasBase {
		return nil
	}
	return r.readHead(head)
}

func (r *xmlReader) readHead(head *part) error {
	source, err := parse("", head, "")
	if err != nil {
		return err
	}
	more := extensions{source.Extensions}
	claimed := r.rebase(r.address, head.bases...)
	self := r.ownAddress(r.address, slices.Concat(r.links(more, claimed, "self"), []string{source.Link}, r.links(more, claimed, "alternate"))...)
	r.base, r.hasBase = r.rebase(self, head.bases...), true

	f := &r.feed
	f.Self, f.Title = self.String(), head.title(source.Title, more)
	f.Abstract = plain.FromHTML(head.body(cmp.Or(source.Description, more.value("atom:subtitle", "atom:tagline", "dc:description", "itunes:summary"))), plain.AbstractLength)
	f.Site = cmp.Or(r.resolve(r.base, source.Link), cmp.Or(r.links(more, r.base, "alternate")...))
	f.Icon = r.resolve(r.base, more.value("atom:icon"))
	f.Logo = r.resolve(r.base, cmp.Or(source.Image, &rss.Image{}).URL, more.value("atom:logo"), more.first("itunes:image").Attrs["url"])
	f.Updated = firstDate(more.value("date:built"), more.value("atom:updated", "atom:modified", "dcterms:modified"), more.value("date:published", "dc:date"))
	r.hints = hints{
		minutes: source.TTL, skipHours: source.SkipHours, skipDays: source.SkipDays,
		period: more.value("sy:updateperiod"), frequency: more.value("sy:updatefrequency"),
	}
	return nil
}

func (r *xmlReader) readPost(head, mended *part) error {
	source, err := parse("<item>", mended, "</item>")
	if err = cmp.Or(err, r.findBase(head)); err != nil {
		return err
	}
	item := source.Items[0]
	more, base := extensions{item.Extensions}, r.rebase(r.base, mended.bases...)
	guid := cmp.Or(item.GUID, &rss.GUID{Value: more.value("atom:id")})
	summary := mended.body(cmp.Or(item.Description, more.value("atom:summary", "dc:description", "itunes:summary")))
	content := more.first("atom:content")
	post := Post{
		ID:          cmp.Or(guid.Value, mended.about),
		URL:         cmp.Or(r.resolve(base, item.Link), cmp.Or(r.links(more, base, "alternate")...), r.resolve(base, content.Attrs["url"])),
		Title:       mended.title(item.Title, more),
		Abstract:    plain.FromHTML(summary, plain.AbstractLength),
		HTML:        cmp.Or(mended.body(cmp.Or(item.Content, content.Value)), summary, mended.body(more.value("media:description"))),
		Base:        r.rebase(base, content.Attrs["relativeTo"]).String(),
		Attachments: r.links(more, base, "enclosure"),
	}
	if permalink := strings.ToLower(guid.IsPermalink); post.URL == "" && (permalink == "true" || permalink != "false" && weburl.IsWeb(post.ID)) {
		post.URL = r.resolve(base, post.ID)
	}
	for _, enclosure := range item.Enclosures {
		post.Attachments = append(post.Attachments, r.resolve(base, enclosure.URL))
	}
	return r.add(post, more.value("atom:updated", "atom:modified", "dcterms:modified"),
		more.value("date:published", "atom:published", "atom:issued", "dcterms:issued", "dc:date", "atom:created", "dcterms:created"))
}

func (r *xmlReader) readUnlisted(head *part, attributes map[string]string) error {
	if err := r.findBase(head); err != nil {
		return err
	}
	if address := r.resolve(r.base, strings.Clone(attributes["href"])); address != "" {
		r.feed.Unlisted = append(r.feed.Unlisted, Post{URL: address, Title: plain.Line(attributes["title"], maxTitle), Date: firstDate(attributes["updated"])})
	}
	return r.count()
}

// links are the targets of Atom's links of that relation, web pages first.
func (r *xmlReader) links(more extensions, base weburl.URL, rel string) []string {
	var pages, others []string
	for _, link := range more.Extensions["atom"]["link"] {
		if !strings.EqualFold(cmp.Or(link.Attrs["rel"], "alternate"), rel) {
			continue
		}
		switch target := r.resolve(r.rebase(base, link.Attrs["relativeTo"]), link.Attrs["url"], link.Value); {
		case link.Attrs["type"] == "" || strings.Contains(link.Attrs["type"], "html"):
			pages = append(pages, target)
		default:
			others = append(others, target)
		}
	}
	return append(pages, others...)
}

// extensions are the elements from outside RSS itself.
type extensions struct{ ext.Extensions }

func (e extensions) first(name string) ext.Extension {
	prefix, local, _ := strings.Cut(name, ":")
	if found := e.Extensions[prefix][local]; len(found) > 0 {
		return found[0]
	}
	return ext.Extension{}
}

// value is the text of the first of these elements that has any.
func (e extensions) value(names ...string) (text string) {
	for _, name := range names {
		text = cmp.Or(text, e.first(name).Value)
	}
	return text
}

// title reads RSS's title as the plain text that it is said to be, though blog software often escapes it twice.
func (p *part) title(number string, more extensions) string {
	if number == "" && more.value("atom:title") != "" {
		return plain.FromHTML(p.body(more.value("atom:title")), maxTitle)
	}
	return plain.Line(xmlread.Unescape(p.body(cmp.Or(number, more.value("dc:title", "itunes:title", "media:title")))), maxTitle)
}

// atomHTML is one of Atom's texts as HTML. Elements make it so, whatever its type says.
func (e *escaper) atomHTML(mediaType, mode, raw string, markup bool) string {
	mediaType, mode = strings.ToLower(mediaType), strings.ToLower(mode)
	content := xmlread.Content(raw, markup)
	binary := strings.Contains(mediaType, "/") && !strings.HasPrefix(mediaType, "text/") && !strings.Contains(mediaType, "xml")
	if mode == "base64" || binary && mode == "" {
		decoded, err := base64.StdEncoding.DecodeString(strings.NewReplacer(" ", "", "\t", "").Replace(content))
		if err == nil && !utf8.Valid(decoded) {
			return ""
		} else if err == nil {
			content = string(decoded)
		}
	}
	if markup || strings.Contains(mediaType, "html") {
		return content
	}
	return e.paragraphs(content)
}
