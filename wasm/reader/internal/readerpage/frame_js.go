package readerpage

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// frame shows a copied page or a live one. A live one gets an origin of its own. A copied one is held by
// its answer's policy: a sandbox would hide it from WebKit's service worker, and break framesets.
func frame(source, title string, key int) *ui.Node {
	frame := ui.El("iframe").Attr("data-key", strconv.Itoa(key)+source).Attr("title", title).Attr("referrerpolicy", "no-referrer")
	if !isCopied(source) {
		frame.Attr("sandbox", "allow-popups allow-popups-to-escape-sandbox allow-downloads allow-scripts allow-forms")
	}
	return frame.Attr("src", source)
}

// framedDocument is that of the copied page on show, or null.
func framedDocument() js.Value {
	if frame := ui.Find(ui.Body(), ".page-frame iframe"); frame != nil {
		if content := frame.Get("contentDocument"); content.Truthy() && content.Get("URL").String() != "about:blank" {
			return content
		}
	}
	return js.Null()
}

// pathIn is the path, query and fragment of a location or a link.
func pathIn(location js.Value) string {
	return location.Get("pathname").String() + location.Get("search").String() + location.Get("hash").String()
}

// frameListeners are added to every copied page.
type frameListeners struct{ click, key, load js.Func }

func listener(handle func(event js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
}

// watchFrames hears of each page that a frame of the copy loads. That event does not bubble.
func (p *page) watchFrames(root ui.Element) {
	p.frames = frameListeners{listener(p.clickInFrame), listener(p.pressKey), listener(func(event js.Value) {
		p.listenIn(event.Get("target").Get("contentDocument"))
	})}
	root.Call("addEventListener", "load", listener(func(event js.Value) {
		target := ui.Wrap(event.Get("target"))
		switch content := target.Get("contentDocument"); {
		case !content.Truthy():
		case target.Matches(".tile iframe"):
			openLinksInNewWindow(content)
		case target.Matches(".page-frame iframe"):
			p.listenIn(content)
			p.frameLoaded(content)
		}
	}), true)
}

// listenIn covers the page's own frames too, and what they load later.
func (p *page) listenIn(content js.Value) {
	if !content.Truthy() {
		return
	}
	content.Call("addEventListener", "click", p.frames.click)
	content.Call("addEventListener", "keydown", p.frames.key)
	content.Call("addEventListener", "load", p.frames.load, true)
	inner := content.Call("querySelectorAll", "frame, iframe")
	for i := range inner.Length() {
		p.listenIn(inner.Index(i).Get("contentDocument"))
	}
}

// frameLoaded also follows a frame that has moved by itself, as by a redirect.
func (p *page) frameLoaded(content js.Value) {
	c := p.channel(p.route.channel)
	if c == nil {
		return
	}
	here := pathIn(content.Get("location"))
	moved := unescaped(weburl.StripFragment(here)) != unescaped(weburl.StripFragment(p.source))
	if address := c.addressOf(here); address != "" && (moved || p.frameMoved) {
		p.frameMoved = true
		p.replaceRoute(route{channel: c.URL, page: address})
		p.arrive(c)
	} else {
		p.returnToPlace()
	}
	if p.item == "" || p.heading == p.item {
		p.heading = content.Get("title").String()
	}
	p.draw()
}

var pageExtensions = []string{"", ".html", ".htm", ".xhtml", ".shtml", ".php", ".asp", ".aspx", ".jsp", ".cfm", ".cgi"}

// clickInFrame has the reader follow a link to a page of the copy, so that each page has an address and
// an entry in the history. Downloads and links for other frames or tabs are left to the browser.
func (p *page) clickInFrame(event js.Value) {
	c, target := p.channel(p.route.channel), event.Get("target")
	if c == nil || p.route.snapshot != "" || isModified(event) || event.Get("shiftKey").Bool() || !target.Get("closest").Truthy() {
		return
	}
	link := target.Call("closest", "a[href]:not([download]), area[href]")
	if !link.Truthy() || !link.Get("origin").Equal(window.Get("location").Get("origin")) || !replacesPage(link) {
		return
	}
	address := c.addressOf(pathIn(link))
	if here := framedDocument().Get("location"); weburl.StripFragment(pathIn(link)) == weburl.StripFragment(pathIn(here)) {
		address = c.addressOf(c.pathOf(weburl.StripFragment(p.route.page)) + link.Get("hash").String())
	} else if !slices.Contains(pageExtensions, strings.ToLower(path.Ext(link.Get("pathname").String()))) {
		return
	}
	// The browser itself scrolls to a place that is already the address's.
	if isHere := address == p.route.page && link.Get("hash").Truthy() && !link.Get("target").Truthy(); address != "" && !isHere {
		event.Call("preventDefault")
		go p.visit(route{channel: c.URL, page: address})
	}
}

// replacesPage reports whether a link's target is the whole of the framed page, or what was the window on its site.
func replacesPage(link js.Value) bool {
	own, page := link.Get("ownerDocument"), framedDocument()
	target := link.Get("target").String()
	if base := own.Call("querySelector", "base[target]"); target == "" && base.Truthy() {
		target = base.Get("target").String()
	}
	switch target = strings.ToLower(target); {
	case !page.Truthy():
		return false
	case target == "_parent":
		return own.Equal(page) || own.Get("defaultView").Get("parent").Get("document").Equal(page)
	}
	return target == "_top" || own.Equal(page) && (target == "" || target == "_self")
}

// moveWithinPage scrolls the frame if the route is another place in the copied page on show.
func (p *page) moveWithinPage(to route) bool {
	content, bare := framedDocument(), weburl.StripFragment(to.page)
	if !content.Truthy() || to.view != "" || to.snapshot != p.route.snapshot || to.channel != p.route.channel || to.page == p.route.page || bare != weburl.StripFragment(p.route.page) {
		return false
	}
	p.route = to
	location := content.Get("location")
	location.Call("replace", weburl.StripFragment(location.Get("href").String())+"#"+strings.TrimPrefix(to.page[len(bare):], "#"))
	return true
}
