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
func (p *page) layout() []*ui.Node {
	var content *ui.Node
	switch c := p.channel(p.route.channel); {
	case p.route.view == viewDesktop:
		content = p.desktop()
	case c == nil:
		content = p.startPage()
	case p.route.view == viewHistory:
		content = p.versionList(c)
	case p.route.view == viewDetails:
		content = p.details(c)
	default:
		content = p.channelPage(c)
	}
	content.Attr("data-key", strconv.Itoa(p.opening))
	return []*ui.Node{
		ui.El("div reader", p.strip(), p.sidebar(), ui.El("div stage", p.messages(), content)).
			Class("pane-open", p.paneOpen).Flag("inert", p.saver.running()),
		p.screenSaver(),
	}
}

// strip stands in for the sidebar on a narrow screen, where there is no toolbar.
func (p *page) strip() *ui.Node { return ui.El("div strip", p.paneButton("place"), p.offlineBadge()) }

func (p *page) paneButton(classes string) *ui.Node {
	return ui.El("button pane-button "+classes, ui.Say("span pane-label", "Channels"), unreadCount(p.unread())).
		Attr("type", "button").Action("pane", "").Attr("aria-expanded", strconv.FormatBool(p.paneOpen))
}

func (p *page) offline() bool { return p.unreachable || !p.folder && !browser.Online() }

// offlineBadge stands in for the message on a narrow screen.
func (p *page) offlineBadge() *ui.Node {
	return ui.If(p.offline(), ui.Say("span badge narrow", "Offline"))
}

func unreadCount(unread int) *ui.Node {
	return ui.If(unread > 0, ui.El("span unread", ui.Text(strconv.Itoa(unread)), ui.Say("span visually-hidden", " new")))
}

func (p *page) sidebar() *ui.Node {
	unread := p.unread()
	place := func(label, view string) *ui.Node {
		button := ui.Control("place", label, "view", view)
		if p.route.view == view && p.route.channel == "" {
			button.Attr("aria-current", "page")
		}
		return button
	}
	pane := ui.Say("p pane-empty", "Your channels will appear here.")
	if len(p.channels) > 0 {
		if pane = bar.Pane(p.barChannels(), &p.bar); len(pane.Children) == 0 {
			pane = ui.Say("p pane-empty", "Nothing is unread.")
		}
	}
	hasPrivate := slices.ContainsFunc(p.channels, func(c *channel) bool { return c.Private })
	return ui.El("nav sidebar",
		ui.El("div places",
			place("Start page", "").Add(unreadCount(unread)),
			ui.If(len(p.having(desktopItem)) > 0, place("Desktop", viewDesktop)),
			ui.If(len(p.having(screenSaver)) > 0, ui.Control("place", "Screen saver", "saver", ""))),
		ui.El("div filters", parts.Checkbox("Unread only", "unread-only", p.preferences.UnreadOnly),
			ui.Control("place", "Mark everything read", "read-everything", "").Flag("disabled", unread == 0),
		).Flag("hidden", len(p.channels) == 0 || p.folder),
		pane,
		ui.El("div tools",
			ui.El("input").Attr("id", "opml").Attr("type", "file").Attr("data-action", "import").Flag("hidden", true),
			ui.Say("a tool wide", "Add a channel").Attr("href", "subscribe.html"),
			ui.Control("tool", "Import OPML", "choose-opml", ""),
			ui.Control("tool", "Export OPML", "export", "").Flag("disabled", len(p.channels) == 0),
			ui.If(p.installPrompt.Truthy(), ui.Control("tool wide", "Install the app", "install", "")),
			ui.If(p.owner || hasPrivate || p.locked > 0, ui.Control("tool wide", "Sign out", "sign-out", ""))).Flag("hidden", p.folder),
	).Attr("aria-label", "Channel bar")
}

func (p *page) messages() *ui.Node {
	return ui.El("div messages", p.message.draw("dismiss"), p.importOutcome().draw("dismiss-import"), p.lockNotice(), p.corsNotice(),
		ui.If(p.offline(), ui.El("div message wide", parts.Notice("", "you are offline, and reading what is on this device"))))
}

func (m message) draw(dismiss string) *ui.Node {
	return ui.If(m.text != "", ui.El("div message "+m.tone, parts.Notice(m.tone, m.text), ui.Button("quiet small", "Dismiss", dismiss, "")))
}
