package guidepage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/button"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// cardsAtOnce keeps a list of a thousand channels quick to draw.
const cardsAtOnce = 60

// listing is which of the channels are shown.
type listing struct {
	query string
	// more counts the presses of "Show more".
	more int
}

func (p *page) actOnList(action, value string) {
	if _, taken := p.adding.form.Take(action, value); taken {
		return
	}
	switch action {
	case "search":
		p.listing = listing{query: value}
	case "more":
		p.listing.more++
	case "add":
		p.add()
	case "with-secrets":
		p.transfer.withSecrets = value == "true"
	case "export":
		p.transfer.problem = p.export()
	case "choose-import":
		ui.ByID(importInput).Click()
	case "import":
		p.transfer.problem = p.importChosen()
	}
}

func (p *page) listPage() *ui.Node {
	introduction := "The channels that this instance keeps a fresh copy of."
	if p.about.Owner {
		introduction = "You are signed in as the owner. Visitors see only the public channels."
	}
	heading := ui.El("header row guide-heading",
		ui.El("div spacer", mainHeading("Channel guide"), ui.Say("p muted", introduction)),
		ui.If(len(p.list.Channels) > 0, ui.El("input").Attr("type", "search").Attr("data-action", "search").Attr("value", p.listing.query).
			Attr("aria-label", "Search channels").Attr("placeholder", "Search channels")),
		ui.If(p.about.Owner, ui.Button("button", "Sign out", "sign-out", "")))
	tools := ui.El("div stack slot")
	if p.about.Owner {
		tools.Add(ui.El("div owner-tools", p.addForm(), p.instanceCard()), p.importReport())
	}
	return ui.El("div stack guide", heading, ui.El("div stack slot", parts.Problem(p.failure)), tools).Add(p.cards()...).Add(p.footer())
}

// mainHeading takes the focus when the page changes.
func mainHeading(text string) *ui.Node { return ui.Say("h1", text).Attr("tabindex", "-1") }

func matches(status api.Status, query string) bool {
	text := strings.ToLower(status.Title + "\n" + status.Abstract + "\n" + status.URL)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}

func (p *page) cards() []*ui.Node {
	found := slices.DeleteFunc(slices.Clone(p.list.Channels), func(status api.Status) bool { return !matches(status, p.listing.query) })
	empty := "No channel has all those words."
	switch {
	case len(found) > 0:
		shown := found[:min(len(found), cardsAtOnce*(1+p.listing.more))]
		list := ui.El("ul guide-list").Class("owned", p.about.Owner)
		for _, status := range shown {
			list.Add(p.card(status))
		}
		rest := len(found) - len(shown)
		return []*ui.Node{list, ui.If(rest > 0, ui.El("p", ui.Button("button", "Show more of the other "+words.Number(rest), "more", "")))}
	case p.failure != nil:
		return nil
	case !p.about.Worker:
		empty = "This site is only static files, so it carries no channels. The reader can still watch any channel that your browser may read."
	case len(p.list.Channels) == 0:
		empty = "There are no channels here yet."
	}
	return []*ui.Node{ui.Say("p muted guide-empty", empty).Attr("role", "status")}
}

func (p *page) card(status api.Status) *ui.Node {
	name := ui.El("h2", ui.Say("a channel-link", parts.Title(status)).Attr("href", parts.GuidePage(status.ID)))
	card := ui.El("li card guide-card", p.heading(status, name), ui.Say("p abstract slot", status.Abstract), p.facts(status)).Attr("data-key", status.ID)
	if !p.about.Owner {
		return card.Add(ui.El("p row guide-button", subscribeButton(status), ui.El("span spacer"), openCopy(status, "")))
	}
	return card.Add(p.troubles(status), ui.El("div row", ui.Button("button", "Refresh", "refresh", status.ID),
		ui.Say("a button", "Settings").Attr("href", tabAddress(status.ID, tabSettings)),
		ui.Say("a button", "Subscribe").Attr("href", button.SubscribePage(status.URL)), openCopy(status, "")))
}

func subscribeButton(status api.Status) *ui.Node {
	style := button.Styles[0]
	art := ui.El("img").Attr("src", style.Image()).Attr("alt", "Subscribe to "+parts.Title(status)).
		Attr("width", strconv.Itoa(style.Width)).Attr("height", strconv.Itoa(style.Height))
	return ui.El("a subscribe-art", art).Attr("href", button.SubscribePage(status.URL))
}

func (p *page) footer() *ui.Node {
	if p.about.Owner {
		return nil
	}
	invitation := "Subscribe to any channel, feed or site by its address."
	if hosts := p.about.PublicHosts; slices.Contains(hosts, "*") {
		invitation += " This instance also makes a public copy of it."
	} else if len(hosts) > 0 {
		invitation += " This instance also makes copies of those from " + schedule.List(hosts, "and") + "."
	}
	return ui.El("footer row guide-footer", ui.Say("p muted spacer", invitation),
		ui.Say("a button", "Add by address").Attr("href", "subscribe.html"),
		ui.If(p.about.Worker, ui.Say("a button quiet", "Owner's sign-in").Attr("href", "signin.html")))
}
