package readerpage

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

// saverTurn is how long each channel had the screen in Internet Explorer.
const saverTurn = 30 * time.Second

type saver struct {
	turn     int
	showing  special
	source   string
	next     *time.Timer
	endViews []func() error
}

func (s *saver) running() bool { return s.next != nil }

func (p *page) watchSaver() {
	stop := func(ui.Event) { go p.stopSaver() }
	ui.On(document, "keydown", stop)
	ui.On(document, "pointerdown", stop)
	ui.On(document, "fullscreenchange", func(event ui.Event) {
		if !document.Get("fullscreenElement").Truthy() {
			stop(event)
		}
	})
}

func (p *page) startSaver() {
	p.takeTurn()
	if root := document.Get("documentElement"); p.saver.running() && root.Get("requestFullscreen").Truthy() {
		// Where the browser refuses, the screen saver fills the window instead.
		_, _ = ui.Await(root.Call("requestFullscreen"))
	}
}

func (p *page) takeTurn() {
	savers := slices.DeleteFunc(p.having(screenSaver), func(item special) bool { return item.source() == "" })
	if len(savers) == 0 {
		p.message = message{"warning", "no screen saver can be shown now"}
		p.stopSaver()
		return
	}
	if item := savers[p.saver.turn%len(savers)]; item != p.saver.showing {
		p.end(p.saver.endViews)
		p.saver.showing, p.saver.source, p.saver.endViews = item, item.source(), nil
		p.viewed(item.channel, item.node.URL, hitlog.ScreenSaver, &p.saver.endViews)
	}
	p.saver.turn++
	p.saver.next = time.AfterFunc(saverTurn, p.takeTurn)
	p.draw()
}

func (p *page) stopSaver() {
	if !p.saver.running() {
		return
	}
	p.saver.next.Stop()
	p.end(p.saver.endViews)
	p.saver = saver{}
	p.draw()
	if document.Get("fullscreenElement").Truthy() {
		_, _ = ui.Await(document.Call("exitFullscreen"))
	}
}

func (p *page) screenSaver() *ui.Node {
	if !p.saver.running() {
		return nil
	}
	title := p.saver.showing.title()
	// The frame is inert, so that keys and clicks reach the reader and end the screen saver.
	return ui.El("section saver", frame(p.saver.source, title, 0).Flag("inert", true), ui.Say("p", title+" · press any key or tap to leave")).
		Attr("aria-label", "Screen saver")
}
