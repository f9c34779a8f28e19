package feed

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/internal/xmlread"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/plain"
)

// Atom is read with encoding/xml. gofeed drops the type that tells a text title from an HTML one,
// and resolves links against the wrong xml:base.
type atomFeed struct {
	atomCommon
	Subtitle  atomTexts   `xml:"subtitle"`
	Tagline   atomTexts   `xml:"tagline"`
	Icon      string      `xml:"icon"`
	Logo      string      `xml:"logo"`
	Period    string      `xml:"updatePeriod"`
	Frequency string      `xml:"updateFrequency"`
	Entries   []atomEntry `xml:"entry"`
	Unlisted  []struct {
		Href    string `xml:"href,attr"`
		Title   string `xml:"title,attr"`
		Updated string `xml:"updated,attr"`
	} `xml:"urn:x-channelbar:atom unlisted"`
}

type atomEntry struct {
	atomCommon
	Summary   atomTexts `xml:"summary"`
	Content   atomTexts `xml:"content"`
	Media     string    `xml:"group>description"`
	Published string    `xml:"published"`
	Issued    string    `xml:"issued"`
}

type atomCommon struct {
	Base     string     `xml:"base,attr"`
	ID       string     `xml:"id"`
	Title    atomTexts  `xml:"title"`
	Links    []atomLink `xml:"link"`
	Updated  string     `xml:"updated"`
	Modified string     `xml:"modified"`
}

type atomLink struct {
	Base string `xml:"base,attr"`
	Rel  string `xml:"rel,attr"`
	Type string `xml:"type,attr"`
	Href string `xml:"href,attr"`
}

type atomText struct {
	XMLName xml.Name
	Base    string `xml:"base,attr"`
	Type    string `xml:"type,attr"`
	Mode    string `xml:"mode,attr"`
	Text    string `xml:",chardata"`
	Markup  string `xml:",innerxml"`
}

// atomTexts are the elements of one name in any namespace, such as title and media:title.
type atomTexts []atomText

// own is the one that is Atom's.
func (texts atomTexts) own() atomText {
	for _, text := range texts {
		if space := text.XMLName.Space; space == "" || strings.HasSuffix(space, "/2005/Atom") || strings.HasSuffix(space, "/atom/ns#") {
			return text
		}
	}
	return atomText{}
}

// hasElements is true of XHTML, and of HTML that was left unescaped whatever its type says.
func (t atomText) hasElements() bool { return strings.Contains(t.Markup, "<") }

func (t atomText) isHTML() bool {
	return strings.Contains(strings.ToLower(t.Type), "html") || t.hasElements()
}

func (t atomText) html() string {
	switch {
	case t.hasElements() || strings.Contains(t.Type, "xhtml") && t.Mode != "escaped" && t.Markup != "":
		return strings.TrimSpace(t.Markup)
	case t.isHTML():
		return strings.TrimSpace(t.Text)
	case t.Type == "" || strings.HasPrefix(t.Type, "text"):
		return paragraphs(t.Text)
	}
	return ""
}

func (t atomText) line(limit int) string {
	if t.isHTML() {
		return plain.FromHTML(t.html(), limit)
	}
	return plain.Line(t.Text, limit)
}

// paragraphs is plain text as HTML.
func paragraphs(text string) string {
	return strings.ReplaceAll(html.EscapeString(strings.TrimSpace(text)), "\n", "<br>\n")
}

// links are the targets of that relation, web pages first.
func (c *atomCommon) links(base weburl.URL, rel string) []string {
	var pages, others []string
	for _, link := range c.Links {
		if cmp.Or(link.Rel, "alternate") != rel {
			continue
		}
		if target := resolve(rebase(base, link.Base), link.Href); link.Type == "" || strings.Contains(link.Type, "html") {
			pages = append(pages, target)
		} else {
			others = append(others, target)
		}
	}
	return append(pages, others...)
}

// ReadAtom reads Atom 1.0 or 0.3, found at address.
func ReadAtom(text string, address weburl.URL) (*Feed, error) {
	var source atomFeed
	ready, err := prepare(text)
	if err == nil {
		err = xmlread.Unmarshal(ready.text, &source)
	}
	if err != nil {
		return nil, fmt.Errorf("the Atom feed %w", err)
	}
	claimed := rebase(address, source.Base)
	self := ownAddress(address, append(source.links(claimed, "self"), source.links(claimed, "alternate")...)...)
	base := rebase(self, source.Base)
	feed := &Feed{
		Title:    source.Title.own().line(maxTitle),
		Abstract: append(source.Subtitle, source.Tagline...).own().line(plain.AbstractLength),
		Site:     cmp.Or(source.links(base, "alternate")...),
		Self:     self.String(),
		Icon:     resolve(base, source.Icon),
		Logo:     resolve(base, source.Logo),
		Updated:  date(source.Updated, source.Modified),
	}
	feed.follow(hints{period: source.Period, frequency: source.Frequency})
	for i := range source.Entries {
		feed.add(source.Entries[i].post(base, ready))
	}
	for _, item := range source.Unlisted {
		if address := resolve(base, item.Href); address != "" {
			feed.Unlisted = append(feed.Unlisted, Post{URL: address, Title: plain.Line(item.Title, maxTitle), Date: date(item.Updated)})
		}
	}
	return feed, nil
}

func (e *atomEntry) post(base weburl.URL, ready *prepared) Post {
	base = rebase(base, e.Base)
	summary, content := e.Summary.own(), e.Content.own()
	for _, text := range []*atomText{&summary, &content} {
		if strings.HasPrefix(text.Markup, asideMark) {
			text.Text, text.Markup = ready.body(text.Text), ""
		}
	}
	post := Post{
		ID:          strings.TrimSpace(e.ID),
		URL:         cmp.Or(e.links(base, "alternate")...),
		Title:       e.Title.own().line(maxTitle),
		Abstract:    summary.line(plain.AbstractLength),
		Date:        date(e.Updated, e.Modified, e.Published, e.Issued),
		HTML:        content.html(),
		Base:        rebase(base, content.Base).String(),
		Attachments: e.links(base, "enclosure"),
	}
	if post.HTML == "" {
		post.HTML = cmp.Or(summary.html(), paragraphs(ready.body(e.Media)))
	}
	return post
}
