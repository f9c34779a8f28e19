package guidepage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/browser"
	"github.com/channelbar/channelbar/wasm/reader/internal/chart"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// maxItemRows bounds the table. The CSV has every item.
const maxItemRows = 50

// hits is a channel's page views, and which of them the owner is looking at.
type hits struct {
	counts []hitlog.Count
	titles map[string]string
	item   string
	days   int
}

func (c *channelPage) loadHits(api.Status) error {
	counts, err := c.reader.Instance.Hits(c.id)
	if err != nil {
		return err
	}
	titles := map[string]string{}
	// Without the model, items go by their URLs.
	if len(counts) > 0 {
		if model, err := c.reader.Instance.Model(c.id); err == nil {
			for node := range model.Channel.All {
				titles[node.URL] = node.Title
			}
		}
	}
	c.hits = hits{counts: counts, titles: titles, item: c.hits.item, days: cmp.Or(c.hits.days, 30)}
	return nil
}

func (c *channelPage) actOnHits(status api.Status, action, value string) error {
	switch action {
	case "hits-item":
		c.hits.item = value
	case "hits-days":
		c.hits.days, _ = strconv.Atoi(value)
	case "clear-hits":
		if browser.Confirm("Delete all the page views of " + parts.Title(status) + "?") {
			c.hits.item = ""
			return cmp.Or(c.reader.Instance.ClearHits(c.id), c.loadHits(status))
		}
	}
	return nil
}

func (h hits) name(url string) string { return cmp.Or(h.titles[url], url) }

func (c *channelPage) logTarget(status api.Status) *ui.Node {
	if !status.Public {
		return ui.Say("p muted", "A private channel takes no logs from other readers. To count their views, make it public under Settings.")
	}
	return ui.El("div stack",
		ui.Say("p muted small", `To count views here, put this before the channel's first ITEM, and <LOG VALUE="document:view"/> in each item to count.`),
		ui.Say("pre", `<LOGTARGET HREF="`+c.reader.Site+instance.LogPath(c.id)+`" METHOD="POST" SCOPE="ALL"/>`))
}

func (c *channelPage) hitsContent(status api.Status) *ui.Node {
	h := c.hits
	if len(h.counts) == 0 {
		return ui.El("div stack", ui.Say("h2", "No page views yet"), c.logTarget(status))
	}
	summary := chart.Summarise(h.counts, h.item, h.days, time.Now())
	busiest := summary.Busiest()
	shown := busiest[:min(len(busiest), maxItemRows)]

	// A menu in another order is another menu. The chosen item stays in it, even with no views in the period.
	items := ui.El("select", parts.Option("", "All items")).Attr("data-key", strings.Join(shown, " "))
	for _, url := range shown {
		items.Add(parts.Option(url, h.name(url)))
	}
	if h.item != "" && !slices.Contains(shown, h.item) {
		items.Add(parts.Option(h.item, h.name(h.item)))
	}
	days := ui.El("select")
	for _, count := range []int{7, 30, 90, 365} {
		days.Add(parts.Option(strconv.Itoa(count), "Last "+words.Count(count, "day")))
	}
	return ui.El("div stack",
		ui.El("div row", ui.Say("h2 spacer", "Page views"),
			items.Attr("aria-label", "Item").Attr("data-action", "hits-item").Attr("value", h.item),
			days.Attr("aria-label", "Period").Attr("data-action", "hits-days").Attr("value", strconv.Itoa(h.days)),
			ui.Say("a button", "Download CSV").Attr("href", instance.ChannelPath(c.id)+"/hits?format=csv").Flag("download", true),
			ui.Button("button danger", "Clear", "clear-hits", "")),
		summary.Bars(),
		ui.If(len(shown) > 0, summary.Table(shown, h.name)),
		ui.If(len(busiest) > len(shown), ui.Say("p muted small", "The CSV also has the other "+words.Count(len(busiest)-len(shown), "item")+".")),
		c.logTarget(status))
}
