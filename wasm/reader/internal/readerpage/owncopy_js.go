package readerpage

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
	"github.com/channelbar/channelbar/wasm/reader/internal/records"
)

// sizeLimits are offered for a copy that the browser makes itself. The third is its crawler's default.
var sizeLimits = []int{10 << 20, 50 << 20, 200 << 20, 500 << 20, 1 << 30, 2 << 30}

func sizeLimit(c *channel) *ui.Node {
	current, list := cmp.Or(c.Overrides.MaxBytes, sizeLimits[2]), ui.El("select")
	for _, limit := range slices.Compact(slices.Sorted(slices.Values(append([]int{current}, sizeLimits...)))) {
		list.Add(parts.Option(strconv.Itoa(limit), words.Size(limit)))
	}
	return list.Attr("aria-label", "Size limit").Attr("data-action", "size-limit").Attr("value", strconv.Itoa(current))
}

func (p *page) setSizeLimit(value string) {
	maxBytes, _ := strconv.Atoi(value)
	if c := p.channel(p.route.channel); c != nil {
		p.saved(p.reader.SetSizeLimit(c.Subscription, maxBytes))
		p.updateNow(c, true)
	}
}

func (p *page) accept(c *channel) {
	if !p.report(p.reader.Host(c.ID).Accept(c.ID)) {
		c.status.State = api.Crawling
		p.updateNow(c, false)
	}
}

func (p *page) saveZip(c *channel) { p.report(browser.DownloadZip(c.ID, c.title())) }

// corsNotice is shown until it is dismissed, and then never again for that channel.
func (p *page) corsNotice() *ui.Node {
	c := p.channel(p.route.channel)
	if c == nil || c.Copy.Unreadable == 0 || c.ToldOfCORS {
		return nil
	}
	text := "this copy lacks " + words.Count(c.Copy.Unreadable, "file") + " from sites that do not let a browser copy them (CORS), " +
		"so some pictures, styles or pages may be missing. An instance or the command line can copy those too"
	return ui.El("div message note", parts.Notice("note", text), ui.Button("quiet small", "Dismiss", "told-of-cors", c.URL))
}

func (p *page) dismissCORS(c *channel) {
	p.saved(p.reader.Records.Edit(c.URL, func(s *records.Subscription) { s.ToldOfCORS = true }))
}
