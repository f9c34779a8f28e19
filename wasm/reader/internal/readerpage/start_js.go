package readerpage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/digest"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

const (
	headlinesAtOnce = 30
	sampleChannel   = "samples/harbour/harbour.cdf"
)

// allHeadlines gathers them when they are first shown, and again only those of a channel with a new listing.
func (p *page) allHeadlines() *digest.Digest {
	if p.headlines == nil {
		digests := make([]digest.Digest, len(p.channels))
		for i, c := range p.channels {
			if c.headlines == nil {
				c.headlines = new(c.listing.Digest(c.URL))
			}
			digests[i] = *c.headlines
		}
		p.headlines = new(digest.Merge(digests...))
	}
	return p.headlines
}

func (p *page) startPage() *ui.Node {
	switch {
	case len(p.channels) == 0 && p.locked > 0:
		return ui.El("div sheet", placeholder("Your channels are locked", "They come back, with their copies and gleams, when you sign in."))
	case len(p.channels) == 0:
		return welcome()
	}
	updating := slices.ContainsFunc(p.channels, (*channel).busy)
	search := ui.El("input").Attr("type", "search").Attr("data-action", "search").Attr("id", "search").Attr("value", p.route.query).
		Attr("aria-label", "Search your channels").Attr("placeholder", "Search your channels").Attr("aria-keyshortcuts", "/")
	title := "Headlines"
	if p.route.query != "" {
		title = "Search"
	}
	cards := ui.El("ul subscriptions")
	for _, c := range p.channels {
		cards.Add(p.subscriptionCard(c))
	}
	return ui.El("div sheet", ui.El("div start",
		ui.El("header row", ui.Say("h1 spacer", title), search,
			ui.Button("", "Update all", "update-all", "").Class("busy", updating)),
		ui.El("div stack", p.resultList(), p.headlineList()),
		ui.El("section stack", ui.Say("h2", "Your channels"), cards,
			ui.If(!p.persistent && browser.ClearsIdleSites(), parts.Notice("note", idleWarning)))))
}

// otherGleams are headlines for what gleams and is no item of the digest: a cover, a folder's own
// page, a desktop item or a new version of software.
func (p *page) otherGleams() (items []digest.Item) {
	for _, c := range p.channels {
		if len(c.Unread) == 0 {
			continue
		}
		left := maps.Clone(c.Unread)
		for _, item := range c.headlines.Items {
			delete(left, item.URL)
		}
		if left[records.SoftwareKey] {
			items = append(items, digest.Item{Channel: c.URL, Title: "A new version of its software"})
		}
		for node := range c.listing.Channel.All {
			if left[node.URL] {
				delete(left, node.URL)
				items = append(items, digest.Item{Channel: c.URL, Title: cmp.Or(node.Label(), c.title()), URL: node.URL, Summary: node.Abstract})
			}
		}
	}
	return items
}

func (p *page) foundHeadlines() []digest.Item {
	found := p.allHeadlines().Search(p.route.query).Items
	if p.preferences.UnreadOnly && p.route.query == "" {
		found = slices.DeleteFunc(slices.Clone(found), func(item digest.Item) bool { return !p.channel(item.Channel).Unread[item.URL] })
	}
	if others := (digest.Digest{Items: p.otherGleams()}).Search(p.route.query).Items; len(others) > 0 {
		return append(others, found...)
	}
	return found
}

func (p *page) headlineList() *ui.Node {
	found, now := p.foundHeadlines(), time.Now()
	list := ui.El("ol headlines")
	for _, item := range found[:min(len(found), p.shownHeadlines)] {
		c := p.channel(item.Channel)
		source := c.title()
		if item.Section != "" {
			source += " / " + item.Section
		}
		if !item.Date.IsZero() {
			source += " · " + parts.When(item.Date, now)
		}
		link := ui.Say("a", item.Title).Attr("href", route{channel: item.Channel, page: item.URL}.fragment())
		list.Add(ui.El("li", link, ui.If(c.Unread[cmp.Or(item.URL, records.SoftwareKey)], ui.Say("span badge error", "New")),
			ui.If(c.notStored(item.URL), ui.Say("span badge", "Not stored")),
			ui.If(item.Summary != "", ui.Say("p headline-summary", item.Summary)), ui.Say("p muted small", source)))
	}
	outcome := ""
	switch {
	case len(found) == 0 && p.route.query == "" && p.preferences.UnreadOnly:
		outcome = "Nothing is unread."
	case len(found) == 0 && p.route.query == "":
		outcome = "Your channels list no items."
	case len(found) == 0:
		outcome = "No headline has all those words."
	case p.route.query != "":
		outcome = words.Count(len(found), "headline") + " found"
	}
	return ui.El("section card headline-card", ui.Say("p muted outcome", outcome).Attr("role", "status"), list,
		ui.If(len(found) > p.shownHeadlines, ui.Button("quiet", "Show more", "more", ""))).Attr("aria-label", "Headlines")
}

func (p *page) subscriptionCard(c *channel) *ui.Node {
	name := ui.Say("a", c.title()).Attr("href", route{view: viewDetails, channel: c.URL}.fragment())
	return ui.El("li card stack",
		ui.El("div channel-heading", p.logo(c), ui.El("div", name, ui.Say("p muted small", c.standing())), unreadCount(len(c.Unread))),
		c.activity())
}

func (p *page) logo(c *channel) *ui.Node {
	return parts.Logo(p.picture(c, c.listing.Channel.Logo(cdfcore.LogoImage)).Src, c.title())
}

func welcome() *ui.Node {
	return ui.El("div sheet", ui.El("div welcome",
		ui.El("img").Attr("src", "images/mark.svg").Attr("alt", "").Attr("width", "64").Attr("height", "64"),
		ui.Say("h1", "Your channel bar is empty"),
		ui.Say("p muted", "Subscribe to a channel, a feed or a site. It gleams when something is new, and you can keep it to read with no connection."),
		ui.El("form row",
			ui.El("input spacer").Attr("name", "url").Attr("inputmode", "url").Flag("required", true).
				Attr("aria-label", "Address of a channel, feed or site").Attr("placeholder", "https://example.org/channel.cdf"),
			ui.Say("button button primary", "Add").Attr("type", "submit"),
		).Attr("action", "subscribe.html"),
		ui.El("p muted", ui.Text("Or browse "), ui.Say("a", "the guide").Attr("href", "guide.html"), ui.Text(", or try "),
			ui.Say("a", "the sample channel").Attr("href", button.SubscribePage(ui.PageURL(sampleChannel))), ui.Text("."))))
}
