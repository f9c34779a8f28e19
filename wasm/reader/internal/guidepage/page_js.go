// Package guidepage lists an instance's channels, gives each a page and, for the owner, looks after them.
package guidepage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/update"
)

const (
	crawlPoll = time.Second
	// listPolls is how many of those pass before the whole list is read again.
	listPolls = 30
	// mostFollowed bounds the requests of one poll.
	mostFollowed = 6
)

type page struct {
	reader *update.Reader
	// hasStorage is false in a browser that blocks it, which then holds no copies either.
	hasStorage bool
	view       *ui.View

	about api.Instance
	list  api.List
	// failure is why there is no list.
	failure error
	// problems holds the last refusal by channel id.
	problems map[string]error

	listing  listing
	adding   adding
	transfer transfer
	// open is the channel whose page is shown, or nil for the list.
	open *channelPage
	// left keeps each page that has been opened, with what was typed in it.
	left map[string]*channelPage
}

// Start draws the guide and keeps it current.
func Start(reader *update.Reader, hasStorage bool) {
	p := &page{reader: reader, hasStorage: hasStorage, view: ui.NewView("app"), problems: map[string]error{}, left: map[string]*channelPage{}}
	p.adding.form = parts.Form{}
	ui.OnAction(ui.ByID("app"), p.act)
	ui.On(js.Global(), "hashchange", func(ui.Event) { go p.navigate() })
	browser.OnSession(p.reload)
	p.load()
	p.navigate()
	if p.about.Worker {
		go p.watch()
	}
}

// navigate shows what the address names: guide.html#channel=ID&tab=history, say.
func (p *page) navigate() {
	place, _ := url.ParseQuery(strings.TrimPrefix(js.Global().Get("location").Get("hash").String(), "#"))
	id, earlier := place.Get("channel"), p.open
	if p.open = nil; id != "" {
		if p.left[id] == nil {
			p.left[id] = &channelPage{page: p, id: id}
		}
		p.open = p.left[id]
		p.open.place = place
	}
	p.draw()
	if earlier != p.open {
		js.Global().Call("scrollTo", 0, 0)
		ui.Find(ui.ByID("app"), "h1").Focus()
	}
	if p.open != nil {
		p.open.load()
		p.draw()
	}
}

func goTo(address string) { js.Global().Get("location").Call("assign", address) }

func (p *page) draw() {
	name, content := "Guide", p.listPage
	if p.open != nil {
		name, content = p.open.title(), p.open.content
	}
	js.Global().Get("document").Set("title", name+" – Channelbar")
	p.view.Draw(content())
}

func (p *page) load() {
	about, err := p.whoIsThis()
	var list api.List
	if err == nil && about.Worker {
		list, err = p.reader.Instance.Channels()
	}
	if p.failure = err; err != nil {
		return
	}
	p.about, p.list = about, list
}

func (p *page) whoIsThis() (api.Instance, error) {
	if p.hasStorage {
		return p.reader.CheckSession()
	}
	return p.reader.Instance.About("")
}

func (p *page) reload() {
	p.load()
	if p.open != nil {
		p.open.keepCurrent()
	}
	p.draw()
}

// watch follows the crawls for the owner. The list has only their start and end.
func (p *page) watch() {
	for polls := 1; ; polls++ {
		time.Sleep(crawlPoll)
		if !p.about.Owner || ui.Body().Get("ownerDocument").Get("hidden").Bool() {
			continue
		}
		stale, followed := polls%listPolls == 0, 0
		for _, status := range slices.Clone(p.list.Channels) {
			if status.State == api.Crawling && status.Waiting == "" && (p.open == nil || p.open.id == status.ID) && followed < mostFollowed {
				stale = !p.follow(status.ID) || stale
				followed++
			}
		}
		if stale {
			p.reload()
		} else if followed > 0 {
			p.draw()
		}
	}
}

// follow takes one channel's own status, and reports whether it is still crawling.
func (p *page) follow(id string) bool {
	status, err := p.reader.Instance.Status(id)
	if shown := p.channel(id); err == nil && shown != nil {
		*shown = status
	}
	return status.State == api.Crawling
}

func (p *page) channel(id string) *api.Status {
	return p.find(func(status api.Status) bool { return status.ID == id })
}

func (p *page) find(wanted func(api.Status) bool) *api.Status {
	if at := slices.IndexFunc(p.list.Channels, wanted); at >= 0 {
		return &p.list.Channels[at]
	}
	return nil
}

func (p *page) act(action, value string) {
	switch action {
	case "sign-out":
		p.signOut()
	case "refresh", "force", "accept", "remove":
		if status := p.channel(value); status != nil {
			p.problems[value] = p.actOn(*status, action)
		}
	default:
		if p.open != nil {
			p.open.act(action, value)
		} else {
			p.actOnList(action, value)
		}
	}
	p.draw()
}

func (p *page) actOn(status api.Status, action string) (err error) {
	switch action {
	case "refresh", "force":
		err = p.reader.Instance.Refresh(status.ID, action == "force")
	case "accept":
		if browser.Confirm("Publish what the site gives now? The copy as it is stays in the history until you delete it.") {
			err = p.reader.Instance.Accept(status.ID)
		}
	case "remove":
		return p.remove(status)
	}
	p.follow(status.ID)
	return err
}

func (p *page) remove(status api.Status) error {
	if !browser.Confirm("Remove the " + visibility(status.Public) + " channel " + parts.Title(status) + ", with its copy, history and page views?") {
		return nil
	}
	if err := p.reader.Instance.Remove(status.ID); err != nil {
		return err
	}
	delete(p.left, status.ID)
	p.load()
	if p.open != nil && p.open.id == status.ID {
		p.open = nil
		goTo("#")
	}
	return nil
}

func (p *page) signOut() {
	signOut := p.reader.Instance.SignOut
	if p.hasStorage {
		signOut = p.reader.SignOut
	}
	err := signOut()
	browser.TellOtherTabs()
	browser.TellSignedOut()
	p.adding, p.transfer, p.left = adding{form: parts.Form{}}, transfer{}, map[string]*channelPage{}
	p.load()
	p.failure = cmp.Or(err, p.failure)
}
