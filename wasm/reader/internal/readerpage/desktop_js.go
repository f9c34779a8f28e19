package readerpage

import (
	"cmp"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// defaultTileSize is the largest that the format advises, for an item that gives none.
const defaultTileSize = 200

var (
	desktopItem = records.Listing.DesktopItem
	screenSaver = records.Listing.ScreenSaver
)

// special is a channel's desktop item or screen saver.
type special struct {
	channel *channel
	node    *cdfcore.Node
}

func (p *page) having(pick func(records.Listing) *cdfcore.Node) (found []special) {
	for _, c := range p.channels {
		if node := pick(c.listing); node != nil {
			found = append(found, special{c, node})
		}
	}
	return found
}

func (s special) title() string { return cmp.Or(s.node.Title, s.channel.title()) }

func (s special) source() string { return s.channel.frameSource(s.node.URL) }

func (p *page) openDesktop() {
	for _, item := range p.having(desktopItem) {
		if item.source() != "" {
			p.viewed(item.channel, item.node.URL, hitlog.Desktop, &p.endViews)
		}
	}
}

func (p *page) desktop() *ui.Node {
	tiles := ui.El("div tiles")
	for _, item := range p.having(desktopItem) {
		details := route{view: viewDetails, channel: item.channel.URL}.fragment()
		tiles.Add(ui.El("figure", tile(item), ui.El("figcaption", ui.Say("a tile-name", item.title()).Attr("href", details))))
	}
	return ui.El("div desktop", ui.Say("h1 visually-hidden", "Desktop"), tiles, bar.Buttons(p.barChannels()))
}

func tile(item special) *ui.Node {
	shape := cmp.Or(item.node.Desktop, &cdfcore.DesktopItem{})
	size := func(pixels int) int { return cmp.Or(max(pixels, 0), defaultTileSize) }
	box := ui.El("div tile").Attr("style", fmt.Sprintf("width:%dpx;height:%dpx", size(shape.Width), size(shape.Height))).
		Class("resize-x", shape.CanResizeX).Class("resize-y", shape.CanResizeY)
	// A tile is loaded again with each listing, as it was on the Active Desktop.
	switch source := item.source(); {
	case source == "" || item.channel.awaitsCopy():
		return box.Add(ui.Say("p muted small", "This item cannot be shown now."))
	case strings.EqualFold(shape.OpenAs, "Image"):
		return box.Add(ui.El("img").Attr("data-key", item.channel.Snapshot).Attr("alt", item.title()).
			Attr("referrerpolicy", "no-referrer").Attr("src", source))
	default:
		return box.Add(frame(source, item.title(), item.channel.Revision))
	}
}

func openLinksInNewWindow(content js.Value) {
	if head := content.Get("head"); head.Truthy() {
		base := content.Call("createElement", "base")
		base.Set("target", "_blank")
		head.Call("prepend", base)
	}
}
