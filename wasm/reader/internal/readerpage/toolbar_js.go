package readerpage

import (
	"cmp"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

func (p *page) channelPage(c *channel) *ui.Node {
	heading := cmp.Or(p.heading, c.title())
	above := ui.El("div stack slot above-frame", c.activity(), parts.Notice("note", p.remark), p.changeSummary(),
		ui.If(p.route.page == c.listing.Channel.URL, software(c)))
	var content *ui.Node
	switch {
	case p.preparing:
		content = ui.Say("p loading muted", "Opening…").Attr("role", "status")
	case p.source != "":
		content = ui.El("div page-frame", frame(p.source, heading, p.opening)).Class("article", p.article && p.remark == "")
	case p.awaitsCopy:
		content = placeholder("Making the first copy", "The page opens here as soon as it has been copied.")
	case !weburl.IsWeb(p.route.page):
		content = placeholder("Not a web page", "The reader opens only http and https addresses, and this item's is "+p.route.page)
	case !browser.Online():
		content = placeholder("Not on this device", "This page is not part of a copy, so it needs a connection.")
	default:
		content = placeholder("Open the live page", "This page is not in a copy, and a browser shows no plain HTTP page inside an HTTPS one.").
			Add(ui.El("p", p.liveLink(c)))
	}
	return ui.El("div channel-page", p.toolbar(c, heading), above, content)
}

// toolbar is a narrow screen's one bar: it also opens the channel bar there, and has its buttons in a menu.
func (p *page) toolbar(c *channel, heading string) *ui.Node {
	standing := ui.El("p muted small", p.offlineBadge(), ui.Text(c.standing()))
	menu := ui.El("div row toolbar-menu", p.textSizeButtons(), c.updateButton(), p.historyLink(c),
		ui.Say("a button", "Details").Attr("href", route{view: viewDetails, channel: c.URL}.fragment()),
		ui.If(weburl.IsWeb(p.route.page), p.liveLink(c)))
	return ui.El("header toolbar",
		p.paneButton("button quiet narrow"),
		ui.El("div toolbar-title", ui.Say("h1", heading), standing),
		p.stepButton(-1, "previous", "Previous page", "k"), p.stepButton(1, "next", "Next page", "j"), p.articleButton(),
		ui.Button("quiet narrow menu-button", "", "menu", "").Attr("aria-label", "More").Attr("aria-expanded", strconv.FormatBool(p.menuOpen)),
		menu.Class("open", p.menuOpen))
}

func (p *page) liveLink(c *channel) *ui.Node {
	return ui.Link(p.route.page, "Live page").Class("button outward", true).Action("live", c.URL)
}

func placeholder(heading, text string) *ui.Node {
	return ui.El("div placeholder", ui.Say("h2", heading), ui.Say("p muted", text))
}
