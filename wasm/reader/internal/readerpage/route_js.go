package readerpage

import (
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// The values of route.view. Without one, a route is a channel's page or else the start page.
const (
	viewDesktop = "desktop"
	viewDetails = "details"
	viewHistory = "history"
)

// route is what the address's fragment says is shown. The query is the start page's, and a page
// is shown as it was in the snapshot, if one is named.
type route struct{ view, channel, page, snapshot, query string }

func currentRoute() route {
	values, _ := url.ParseQuery(strings.TrimPrefix(window.Get("location").Get("hash").String(), "#"))
	return route{values.Get("view"), values.Get("channel"), values.Get("page"), values.Get("at"), values.Get("q")}
}

func (r route) fragment() string {
	values := url.Values{}
	for name, value := range map[string]string{"view": r.view, "channel": r.channel, "page": r.page, "at": r.snapshot, "q": r.query} {
		if value != "" {
			values.Set(name, value)
		}
	}
	return "#" + values.Encode()
}

// history remembers where the visitor was in each entry of the tab's history, for Back and Forward.
type history struct {
	// entry is the current one's name, which the browser keeps as its state.
	entry  string
	places map[string]place
}

type place struct {
	scroll         float64
	shownHeadlines int
}

func newEntry() string { return strconv.FormatInt(time.Now().UnixNano(), 36) }

// visit adds an entry to the history, unless the route is the one shown.
func (p *page) visit(to route) {
	if to == p.route {
		delete(p.history.places, p.history.entry)
	} else {
		p.leaveEntry(newEntry())
		window.Get("history").Call("pushState", p.history.entry, "", to.fragment())
	}
	p.follow(to)
}

// followAddress is for an entry that the browser has moved to: by a link, Back, Forward or a reload.
func (p *page) followAddress() {
	entry := newEntry()
	if state := window.Get("history").Get("state"); state.Truthy() {
		entry = state.String()
	}
	p.leaveEntry(entry)
	window.Get("history").Call("replaceState", entry, "")
	p.follow(currentRoute())
}

// replaceRoute changes the current entry's address, and nothing that is shown.
func (p *page) replaceRoute(to route) {
	p.route = to
	window.Get("history").Call("replaceState", p.history.entry, "", to.fragment())
}

func (p *page) leaveEntry(next string) {
	if p.history.places == nil {
		p.history.places = map[string]place{}
	}
	left := place{shownHeadlines: p.shownHeadlines}
	if content := framedDocument(); content.Truthy() {
		left.scroll = content.Get("defaultView").Get("scrollY").Float()
	} else if sheet := ui.Find(ui.Body(), ".sheet"); sheet != nil {
		left.scroll = sheet.Get("scrollTop").Float()
	}
	p.history.places[p.history.entry], p.history.entry = left, next
	if p.message.tone == "note" {
		p.message = message{}
	}
}

// returnToPlace scrolls to where the visitor left this entry, if they have been here before.
func (p *page) returnToPlace() {
	left, known := p.history.places[p.history.entry]
	if !known {
		return
	}
	to := map[string]any{"top": left.scroll, "behavior": "instant"}
	if content := framedDocument(); content.Truthy() {
		content.Get("defaultView").Call("scrollTo", to)
	} else if sheet := ui.Find(ui.Body(), ".sheet"); sheet != nil {
		sheet.Call("scrollTo", to)
	}
}
