package guidepage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

func (p *page) draw() {
	heading := ui.El("header row guide-heading",
		ui.El("div spacer", ui.Say("h1", "Channel guide"), ui.Say("p muted", p.introduction())),
		ui.If(len(p.list.Channels) > 0, ui.El("input").Attr("type", "search").Attr("data-action", "search").Attr("value", p.query).
			Attr("aria-label", "Search channels").Attr("placeholder", "Search channels")),
		ui.If(p.about.Owner, ui.Button("button", "Sign out", "sign-out", "")))
	p.view.Draw(heading, ui.El("div stack slot", parts.Problem(p.failure)), ui.El("div slot", p.ownerTools()), p.channels(), p.footer())
}

func (p *page) introduction() string {
	if p.about.Owner {
		return "You are signed in as the owner. Visitors see only the public channels."
	}
	return "The channels that this instance keeps a fresh copy of."
}

func matches(status api.Status, query string) bool {
	text := strings.ToLower(status.Title + "\n" + status.Abstract + "\n" + status.URL)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}

func (p *page) channels() *ui.Node {
	list := ui.El("ul guide-list").Class("owned", p.about.Owner)
	for _, status := range p.list.Channels {
		if matches(status, p.query) {
			list.Add(p.card(status))
		}
	}
	empty := "No channel has all those words."
	switch {
	case len(list.Children) > 0:
		return list
	case p.failure != nil:
		return ui.El("div slot")
	case !p.about.Worker:
		empty = "This site is only static files, so it carries no channels. The reader can still watch any channel that your browser may read."
	case len(p.list.Channels) == 0:
		empty = "There are no channels here yet."
	}
	return ui.Say("p muted guide-empty", empty).Attr("role", "status")
}

func (p *page) card(status api.Status) *ui.Node {
	logo := ""
	for _, stored := range status.Logos {
		if stored.Style == cdfcore.LogoImage {
			logo = cmp.Or(logo, stored.Copy)
		}
	}
	heading := ui.El("header channel-heading", parts.Logo(logo, title(status)),
		ui.El("div", ui.Say("h2", title(status)), ui.El("p small", ui.Link(status.URL, parts.Host(status.URL)))))
	card := ui.El("li card guide-card", heading, ui.Say("p abstract slot", status.Abstract)).Attr("data-key", status.ID)
	if p.about.Owner {
		heading.Add(badges(status))
		return card.Add(p.administration(status)...)
	}
	facts := parts.NewFacts().Say("Updates", status.Schedule)
	if status.Snapshot != "" {
		facts.Say("Size", parts.CopySize(status.Bytes, status.Entries)).Show("Export", parts.Exports(status.ID))
	}
	return card.Add(facts.Node, ui.El("p guide-button", subscribeButton(status)))
}

func subscribeButton(status api.Status) *ui.Node {
	style := button.Styles[0]
	art := ui.El("img").Attr("src", style.Image()).Attr("alt", "Subscribe to "+title(status)).
		Attr("width", strconv.Itoa(style.Width)).Attr("height", strconv.Itoa(style.Height))
	return ui.El("a", art).Attr("href", button.SubscribePage(status.URL))
}

func (p *page) footer() *ui.Node {
	if p.about.Owner {
		return nil
	}
	invitation := "Subscribe to any channel, feed or site by its address."
	if hosts := p.about.PublicHosts; len(hosts) > 0 {
		invitation += " This instance also makes copies of those from " + schedule.List(hosts, "and") + "."
	}
	return ui.El("footer row guide-footer", ui.Say("p muted spacer", invitation),
		ui.Say("a button", "Add by address").Attr("href", "subscribe.html"),
		ui.If(p.about.Worker, ui.Say("a button quiet", "Owner's sign-in").Attr("href", "signin.html")))
}
