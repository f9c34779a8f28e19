package readerpage

import (
	"net/url"
	"strconv"
	"strings"
	"sync"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// The values of route.view. Without one, a route is a channel's page or else the start page.
const (
	viewDesktop = "desktop"
	viewDetails = "details"
)

// route is what the address's fragment says is shown.
type route struct{ view, channel, page string }

func currentRoute() route {
	values, _ := url.ParseQuery(strings.TrimPrefix(window.Get("location").Get("hash").String(), "#"))
	return route{values.Get("view"), values.Get("channel"), values.Get("page")}
}

func (r route) fragment() string {
	values := url.Values{}
	for name, value := range map[string]string{"view": r.view, "channel": r.channel, "page": r.page} {
		if value != "" {
			values.Set(name, value)
		}
	}
	return "#" + values.Encode()
}

// stage is what is shown beside the channel bar.
type stage struct {
	route route
	// framed is the page that the frame was opened on, and frameSource where it was loaded from.
	// They stay when links are followed in the frame, or the channel is updated, so that it is not reloaded.
	framed, frameSource string
	// openings counts routes followed, so that choosing a page again loads it again.
	openings   int
	heading    string
	awaitsCopy bool
	endViews   []func() error
}

func (p *page) visit(to route) {
	if to != p.route {
		window.Get("history").Call("pushState", nil, "", to.fragment())
	}
	p.follow(to)
}

func (p *page) follow(to route) {
	ending := p.endViews
	c := p.channel(to.channel)
	switch {
	case c == nil && to.view != viewDesktop:
		to = route{}
	case to.view == "" && to.page == "" && c.listing.Channel.URL == "" && c.listing.DesktopItem() != nil:
		// A desktop item has no cover page.
		to = route{view: viewDesktop}
	}
	p.stage = stage{route: to, openings: p.openings + 1}
	switch {
	case to.view == viewDesktop:
		p.openDesktop()
	case c == nil:
		p.bar = bar.State{}
	case to.view == viewDetails:
		p.reveal(c, "")
		p.markRead(c, records.SoftwareKey)
	default:
		p.openPage(c)
	}
	p.draw()
	p.end(ending)
}

func (p *page) openPage(c *channel) {
	if p.route.page == "" {
		p.route.page = c.listing.Channel.URL
	}
	node := p.reveal(c, p.route.page)
	if node == &c.listing.Channel.Node {
		p.markRead(c, records.SoftwareKey)
	}
	// Only the channel's own pages are framed, whatever a link to the reader may name.
	if node == nil || node.URL == "" {
		p.route = route{view: viewDetails, channel: c.URL}
		return
	}
	p.heading = node.Label()
	if p.awaitsCopy = c.awaitsCopy(); !p.awaitsCopy {
		p.framed, p.frameSource = node.URL, c.frameSource(node.URL)
		if p.frameSource != "" {
			p.viewed(c, node.URL, hitlog.Window, &p.endViews)
		} else if browser.Online() {
			// No frame will ever show this page, so choosing it is all the reading that can be seen.
			p.markRead(c, node.URL)
		}
	}
}

// reveal selects the row of the page, or the channel's own for "", and gives its node or nil.
func (p *page) reveal(c *channel, url string) *cdfcore.Node {
	root := &c.listing.Channel.Node
	if selected := p.bar.Selected(p.barChannels()); selected != nil && p.bar.Open == c.URL && selected.URL == url {
		return selected
	}
	node, path := root, []int(nil)
	if url != "" {
		node, path = find(root, url)
	}
	p.bar.Reveal(bar.Channel{ID: c.URL, Root: root}, path)
	return node
}

func find(node *cdfcore.Node, url string) (found *cdfcore.Node, path []int) {
	if node.URL == url {
		return node, nil
	}
	for index, child := range node.Children {
		if found, path = find(child, url); found != nil {
			return found, append([]int{index}, path...)
		}
	}
	return nil, nil
}

// frameSource is empty for a page that is not in the copy and that this browser cannot show either.
func (c *channel) frameSource(url string) string {
	source := c.source(url)
	mixedContent := strings.HasPrefix(source, "http:") && window.Get("location").Get("protocol").String() == "https:"
	if source == url && (mixedContent || !browser.Online()) {
		return ""
	}
	return source
}

// frame shows a copied page, which may run nothing, or a live one, which gets an origin of its own.
func frame(source, title string, key int) *ui.Node {
	sandbox := "allow-popups allow-popups-to-escape-sandbox allow-downloads "
	if strings.HasPrefix(source, "/") {
		sandbox += "allow-same-origin"
	} else {
		sandbox += "allow-scripts allow-forms"
	}
	return ui.El("iframe").Attr("data-key", strconv.Itoa(key)+source).Attr("title", title).
		Attr("sandbox", sandbox).Attr("referrerpolicy", "no-referrer").Attr("src", source)
}

// viewed clears a page's gleam and logs the view, adding the means to end it to the list.
func (p *page) viewed(c *channel, url string, where hitlog.Context, endViews *[]func() error) {
	p.markRead(c, url)
	start := sync.OnceValue(func() func() error {
		end, err := p.reader.StartView(c.Subscription, c.listing, url, where)
		p.report(err)
		return end
	})
	go start()
	*endViews = append(*endViews, func() error { return start()() })
}

// end records how long the views have lasted. It may be repeated.
func (p *page) end(views []func() error) {
	for _, end := range views {
		go func() { p.report(end()) }()
	}
}

func (p *page) markRead(c *channel, key string) {
	if c.Unread[key] {
		go func() { p.saved(p.reader.Records.MarkRead(c.URL, key)) }()
	}
}

// watchFrames hears of each page that a frame of the copy loads. That event does not bubble.
func (p *page) watchFrames(root ui.Element) {
	root.Call("addEventListener", "load", js.FuncOf(func(_ js.Value, args []js.Value) any {
		target := ui.Wrap(args[0].Get("target"))
		switch content := target.Get("contentDocument"); {
		case !content.Truthy():
		case target.Matches(".tile iframe"):
			openLinksInNewWindow(content)
		case target.Matches(".page-frame iframe"):
			location := content.Get("location")
			p.frameMoved(location.Get("pathname").String()+location.Get("search").String(), content.Get("title").String())
		}
		return nil
	}), true)
}

// unescaped lets paths be compared, since a browser escapes more of their characters than the instance does.
func unescaped(path string) string {
	if plain, err := url.PathUnescape(path); err == nil {
		return plain
	}
	return path
}

// frameMoved keeps the bar, the gleams and the log in step with links followed inside the copy.
func (p *page) frameMoved(path, title string) {
	c := p.channel(p.route.channel)
	if c == nil || !strings.HasPrefix(path, "/copy/") {
		return
	}
	here := unescaped(path)
	isHere := func(url string) bool {
		stored := weburl.StripFragment(c.listing.Stored[url].Path)
		return unescaped(stored) == here
	}
	if isHere(p.route.page) {
		return
	}
	p.end(p.endViews)
	p.endViews, p.route.page, p.heading = nil, "", title
	for node := range c.listing.Channel.All {
		if isHere(node.URL) {
			p.route.page, p.heading = node.URL, node.Label()
			p.reveal(c, node.URL)
			p.viewed(c, node.URL, hitlog.Window, &p.endViews)
			window.Get("history").Call("replaceState", nil, "", p.route.fragment())
			break
		}
	}
	p.draw()
}
