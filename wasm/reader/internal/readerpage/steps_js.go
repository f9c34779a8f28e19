package readerpage

import (
	"slices"
	"syscall/js"

	"github.com/channelbar/channelbar/wasm/internal/bar"
	"github.com/channelbar/channelbar/wasm/internal/ui"
)

func isModified(event js.Value) bool {
	return event.Get("ctrlKey").Truthy() || event.Get("metaKey").Truthy() || event.Get("altKey").Truthy()
}

var keyActions = map[string]string{"j": "next", "n": "next", "k": "previous", "p": "previous", "/": "find", "a": "article"}

func (p *page) pressKey(event js.Value) {
	action, target := keyActions[event.Get("key").String()], ui.Wrap(event.Get("target"))
	if action == "" || isModified(event) || p.saver.running() || target.Get("matches").Truthy() && target.Matches("input, textarea, select") {
		return
	}
	event.Call("preventDefault")
	go p.act(action, "")
}

// pageOrder lists the channel's pages as the bar does, each once.
func (c *channel) pageOrder() []string {
	if c.order == nil {
		seen := map[string]bool{}
		for node := range c.listing.Pages {
			if !seen[node.URL] {
				seen[node.URL], c.order = true, append(c.order, node.URL)
			}
		}
	}
	return c.order
}

// neighbour is the page one step, 1 or -1, from the selected row, going on into the next channel.
// While only the unread are shown, it is the nearest of those.
func (p *page) neighbour(step int) (route, bool) {
	at, position := 0, -1
	if c := p.channel(p.route.channel); c != nil {
		at = slices.Index(p.channels, c)
		if selected := p.bar.Selected([]bar.Channel{p.barChannel(c)}); selected != nil && p.route.view == "" {
			position = slices.Index(c.pageOrder(), selected.URL)
		}
	}
	for first := at; at >= 0 && at < len(p.channels); at += step {
		c := p.channels[at]
		order := c.pageOrder()
		if at != first {
			position = map[int]int{1: -1, -1: len(order)}[step]
		}
		for i := position + step; i >= 0 && i < len(order); i += step {
			if !p.preferences.UnreadOnly || c.Unread[order[i]] {
				return route{channel: c.URL, page: order[i]}, true
			}
		}
	}
	return route{}, false
}

func (p *page) step(step int) {
	if to, ok := p.neighbour(step); ok {
		p.visit(to)
	}
}

func (p *page) stepButton(step int, action, label, key string) *ui.Node {
	_, ok := p.neighbour(step)
	return ui.Button("step "+action, "", action, "").Attr("aria-label", label).Attr("title", label+" ("+key+")").
		Attr("aria-keyshortcuts", key).Flag("disabled", !ok)
}
