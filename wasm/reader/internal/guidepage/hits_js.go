package guidepage

import (
	"cmp"
	"strconv"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/chart"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

// maxItemRows bounds the table. The CSV has every item.
const maxItemRows = 50

// hits is the open channel's page views, and which of them the owner is looking at.
type hits struct {
	counts []hitlog.Count
	titles map[string]string
	item   string
	days   int
}

func (p *page) loadHits(id string) error {
	counts, err := p.reader.Instance.Hits(id)
	if err != nil {
		return err
	}
	titles := map[string]string{}
	// Without the model, items go by their URLs.
	if model, err := p.reader.Instance.Model(id); err == nil {
		for node := range model.Channel.All {
			titles[node.URL] = node.Title
		}
	}
	p.hits = hits{counts: counts, titles: titles, days: 30}
	return nil
}

func (h hits) name(url string) string { return cmp.Or(h.titles[url], url) }

func (p *page) hitsPanel(status api.Status) *ui.Node {
	target := ui.El("div stack",
		ui.Say("p muted small", `To count views here, put this before the channel's first ITEM, and <LOG VALUE="document:view"/> in each item to count.`),
		ui.Say("pre", `<LOGTARGET HREF="`+p.reader.Site+instance.LogPath(status.ID)+`" METHOD="POST" SCOPE="ALL"/>`))
	if len(p.hits.counts) == 0 {
		return ui.El("section stack panel", ui.Say("h3", "No page views yet"), target)
	}
	summary := chart.Summarise(p.hits.counts, p.hits.item, p.hits.days, time.Now())
	busiest := summary.Busiest()
	shown := busiest[:min(len(busiest), maxItemRows)]

	items := ui.El("select", parts.Option("", "All items"))
	for _, url := range shown {
		items.Add(parts.Option(url, p.hits.name(url)))
	}
	days := ui.El("select")
	for _, count := range []int{7, 30, 90, 365} {
		days.Add(parts.Option(strconv.Itoa(count), "Last "+parts.Count(count, "day")))
	}
	return ui.El("section stack panel",
		ui.El("div row", ui.Say("h3 spacer", "Page views"),
			items.Attr("aria-label", "Item").Attr("data-action", "hits-item").Attr("value", p.hits.item),
			days.Attr("aria-label", "Period").Attr("data-action", "hits-days").Attr("value", strconv.Itoa(p.hits.days)),
			ui.Say("a button", "Download CSV").Attr("href", instance.ChannelPath(status.ID)+"/hits?format=csv").Attr("download", "hits.csv"),
			ui.Button("button danger", "Clear", "clear-hits", status.ID)),
		summary.Bars(),
		ui.If(len(shown) > 0, summary.Table(shown, p.hits.name)),
		ui.If(len(busiest) > len(shown), ui.Say("p muted small", "The CSV also has the other "+parts.Count(len(busiest)-len(shown), "item")+".")),
		target)
}
