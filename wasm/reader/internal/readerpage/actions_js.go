package readerpage

import (
	"errors"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

func (p *page) act(action, value string) {
	if node, handled := p.bar.Act(p.barChannels(), action, value); handled {
		if node != nil && (node.URL != "" || node == &p.channel(p.bar.Open).listing.Channel.Node) {
			p.visit(route{channel: p.bar.Open, page: node.URL})
			// On a narrow screen the bar stays until a page, not a folder, has been chosen.
			p.paneOpen = p.paneOpen && len(node.Children) > 0
		}
		p.draw()
		return
	}
	switch action {
	case "view":
		p.paneOpen = false
		p.visit(route{view: value})
	case "pane":
		p.paneOpen, p.menuOpen = !p.paneOpen, false
		defer scrollToSelection()
	case "search":
		p.search(value)
	case "find":
		p.focusSearch()
	case "more-results":
		p.searchPages(p.pageSearch.wanted.limit + resultsAtOnce)
	case "article":
		p.toggleArticle()
	case "smaller":
		p.changeTextSize(-1)
	case "larger":
		p.changeTextSize(1)
	case "size-limit":
		p.setSizeLimit(value)
	case "changes":
		p.changesOpen = !p.changesOpen
	case "version":
		p.showVersion(value)
	case "menu":
		p.menuOpen = !p.menuOpen
	case "next":
		p.step(1)
	case "previous":
		p.step(-1)
	case "unread-only":
		p.prefer(func(preferences *records.Preferences) { preferences.UnreadOnly = value == "true" })
	case "read-everything":
		p.markEverythingRead()
	case "dismiss-import":
		p.lastImport = listImport{}
	case "more":
		p.shownHeadlines += headlinesAtOnce
	case "dismiss":
		p.message = message{}
	case "update-all":
		p.updateAll(true)
	case "saver":
		p.startSaver()
	case "install":
		p.installPrompt.Call("prompt")
		p.installPrompt = js.Undefined()
	case "choose-opml":
		ui.ByID("opml").Click()
	case "import":
		p.importOPML()
	case "export":
		p.exportOPML()
	case "sign-out":
		p.signOut()
	default:
		if c := p.channel(value); c != nil {
			p.actOn(c, action)
		}
	}
	p.draw()
}

func (p *page) actOn(c *channel, action string) {
	p.menuOpen = false
	switch action {
	case "update":
		if p.unreachable {
			go p.checkSession()
		}
		p.updateNow(c, true)
	case "read-all":
		p.saved(p.reader.Records.MarkAllRead(c.URL))
	case "accept":
		p.accept(c)
	case "zip":
		p.saveZip(c)
	case "told-of-cors":
		p.dismissCORS(c)
	case "live":
		p.markRead(c, p.item)
	case "rename":
		p.rename(c)
	case "unsubscribe":
		if browser.Confirm("Unsubscribe from " + c.title() + ", and remove its pages from this device?") {
			p.saved(p.reader.Unsubscribe(c.URL))
		}
	}
}

func (p *page) markEverythingRead() {
	var err error
	for _, c := range p.channels {
		if len(c.Unread) > 0 {
			err = errors.Join(err, p.reader.Records.MarkAllRead(c.URL))
		}
	}
	p.saved(err)
}

func (p *page) prefer(edit func(*records.Preferences)) {
	p.saved(p.reader.Records.EditPreferences(edit))
}
