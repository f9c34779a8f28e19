package readerpage

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/converter"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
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
		p.paneOpen = !p.paneOpen
	case "search":
		p.query, p.shownHeadlines = value, headlinesAtOnce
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
	switch action {
	case "update":
		p.updateNow(c, true)
	case "read-all":
		p.saved(p.reader.Records.MarkRead(c.URL, slices.Collect(maps.Keys(c.Unread))...))
	case "unsubscribe":
		if browser.Confirm("Unsubscribe from " + c.title() + ", and remove its pages from this device?") {
			p.saved(p.reader.Unsubscribe(c.URL))
		}
	}
}

func (p *page) signOut() {
	if err := p.reader.SignOut(); err != nil {
		p.saved(fmt.Errorf("signing out did not finish: %w", err))
		return
	}
	p.owner, p.message = false, message{"good", "you are signed out, and no private channel is left on this device"}
	p.saved(nil)
}

func (p *page) exportOPML() {
	list := make([]api.Subscription, len(p.channels))
	for i, c := range p.channels {
		list[i] = api.Subscription{
			Title: c.title(), URL: c.URL, SiteURL: c.listing.Channel.URL, Mode: string(c.Mode), IntervalMinutes: c.IntervalMinutes,
		}
	}
	if text, err := converter.WriteOPML("Channelbar subscriptions", list); !p.report(err) {
		ui.Download("channels.opml", "text/x-opml", []byte(text))
	}
}

func (p *page) importOPML() {
	list, err := chosenOPML(ui.ByID("opml"))
	if p.report(err) || list == nil {
		return
	}
	added := 0
	var refusals []string
	// The newest subscription is shown first, so the list is taken from its end.
	for i, entry := range slices.Backward(list) {
		p.message = message{"note", fmt.Sprintf("importing %d of %s", len(list)-i, parts.Count(len(list), "channel"))}
		p.draw()
		if isNew, err := p.reader.Restore(entry.URL, entry.Mode, entry.IntervalMinutes); err != nil {
			refusals = append(refusals, entry.URL+" was left out: "+err.Error())
		} else if isNew {
			added++
		}
	}
	p.message = message{"good", "added " + parts.Count(added, "channel")}
	if had := len(list) - added - len(refusals); had > 0 {
		p.message.text += fmt.Sprintf("; you had %d already", had)
	}
	if len(refusals) > 0 {
		p.message = message{"warning", p.message.text + ". " + strings.Join(refusals, ". ")}
	}
	p.saved(nil)
}

// chosenOPML is nil if the visitor chose no file.
func chosenOPML(input ui.Element) ([]api.Subscription, error) {
	file := input.Get("files").Index(0)
	if !file.Truthy() {
		return nil, nil
	}
	buffer, err := ui.Await(file.Call("arrayBuffer"))
	input.Set("value", "") // Choosing the same file again is then a change.
	if err != nil {
		return nil, err
	}
	list, err := converter.ReadOPML(ui.GoBytes(buffer))
	if err == nil && len(list) == 0 {
		err = errors.New("that file lists no channels")
	}
	return list, err
}
