// Command reader is the program behind the reader, the subscribe page and the guide.
package main

import (
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/guidepage"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/readerpage"
	"github.com/channelbar/channelbar/wasm/reader/internal/subscribepage"
)

func main() {
	reader, err := browser.NewReader()
	switch page := ui.Body().GetAttribute("data-page"); {
	case page == "guide":
		guidepage.Start(reader, err == nil)
	case err != nil:
		ui.NewView("app").Draw(ui.El("div page", parts.Problem(err)))
	case page == "subscribe":
		subscribepage.Start(reader)
	default:
		readerpage.Start(reader)
	}
	select {}
}
