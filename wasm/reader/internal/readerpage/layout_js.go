package readerpage

import (
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// layout gives every part a fixed place, so that a frame is not reloaded when something appears before it.
func (p *page) layout(unread int) []*ui.Node {
	var content *ui.Node
	switch c := p.channel(p.route.channel); {
	case p.route.view == viewDesktop:
		content = p.desktop()
	case c == nil:
		content = p.startPage()
	case p.route.view == viewDetails:
		content = p.details(c)
	default:
		content = p.channelPage(c)
	}
	content.Attr("data-key", strconv.Itoa(p.openings))
	return []*ui.Node{
		ui.El("div reader", p.strip(unread), p.sidebar(unread), ui.El("div stage", p.messages(), content)).
			Class("pane-open", p.paneOpen).Flag("inert", p.saver.running()),
		p.screenSaver(),
	}
}

// strip stands in for the sidebar on a narrow screen.
func (p *page) strip(unread int) *ui.Node {
	toggle := ui.Button("place", "Channels", "pane", "").Attr("aria-expanded", strconv.FormatBool(p.paneOpen))
	return ui.El("div strip", toggle.Add(unreadCount(unread)))
}

func unreadCount(unread int) *ui.Node {
	return ui.If(unread > 0, ui.El("span unread", ui.Text(strconv.Itoa(unread)), ui.Say("span visually-hidden", " new")))
}

func (p *page) sidebar(unread int) *ui.Node {
	place := func(label, view string) *ui.Node {
		button := ui.Button("place", label, "view", view)
		if p.route.view == view && p.route.channel == "" {
			button.Attr("aria-current", "page")
		}
		return button
	}
	pane := ui.Say("p pane-empty", "Your channels will appear here.")
	if len(p.channels) > 0 {
		pane = bar.Pane(p.barChannels(), &p.bar)
	}
	hasPrivate := slices.ContainsFunc(p.channels, func(c *channel) bool { return c.Private })
	return ui.El("nav sidebar",
		ui.El("div places",
			place("Start page", "").Add(unreadCount(unread)),
			ui.If(len(p.having(desktopItem)) > 0, place("Desktop", viewDesktop)),
			ui.If(len(p.having(screenSaver)) > 0, ui.Button("place", "Screen saver", "saver", ""))),
		pane,
		ui.El("div tools",
			ui.El("input").Attr("id", "opml").Attr("type", "file").Attr("data-action", "import").Flag("hidden", true),
			ui.Say("a tool wide", "Add a channel").Attr("href", "subscribe.html"),
			ui.Button("tool", "Import OPML", "choose-opml", ""),
			ui.Button("tool", "Export OPML", "export", "").Flag("disabled", len(p.channels) == 0),
			ui.If(p.installPrompt.Truthy(), ui.Button("tool wide", "Install the app", "install", "")),
			ui.If(p.owner || hasPrivate, ui.Button("tool wide", "Sign out", "sign-out", ""))),
	).Attr("aria-label", "Channel bar")
}

func (p *page) messages() *ui.Node {
	messages := ui.El("div messages")
	if p.message.text != "" {
		messages.Add(ui.El("div message "+p.message.tone,
			parts.Notice(p.message.tone, p.message.text), ui.Button("button quiet small", "Dismiss", "dismiss", "")))
	}
	if p.unreachable || !browser.Online() {
		messages.Add(ui.El("div message", parts.Notice("", "you are offline, and reading what is on this device")))
	}
	return messages
}
