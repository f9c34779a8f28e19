package readerpage

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/words"
	"github.com/channelbar/channelbar/wasm/internal/ui"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
	"github.com/channelbar/channelbar/wasm/reader/internal/parts"
)

const versionDate = "2 January 2006, 15:04"

// versions is one page's history.
type versions struct {
	loaded  bool
	list    []api.KeptSnapshot
	problem error
	// chosen is the snapshot whose changed words are shown.
	chosen string
	diff   api.Diff
}

// storedAddress is the address under which the copy has a page, after any redirects.
func (c *channel) storedAddress(page string) string {
	if stored, ok := c.listing.Stored[page]; ok {
		address, _ := c.copy().URL(stored.Path)
		return address.String()
	}
	return weburl.StripFragment(page)
}

func (p *page) askIfHistoryIsOpen(c *channel) {
	switch {
	case c.historyOpen != nil || !isCopied(p.source):
		return
	case c.CrawledHere() || c.OfFolder || p.owner:
		c.historyOpen = new(true)
	default:
		_, err := p.reader.Instance.Snapshots(c.ID, "")
		if err != nil && !instance.HasStatus(err, 404) {
			return
		}
		c.historyOpen = new(err == nil)
	}
	p.drawSoon()
}

// loadChanges says nothing if the history is closed or out of reach, since the page itself is what was asked for.
func (p *page) loadChanges(c *channel, page string) {
	from := c.Changes[page].From
	if from == "" || c.Snapshot == "" || c.historyOpen != nil && !*c.historyOpen {
		return
	}
	diff, err := p.reader.Host(c.ID).Changes(c.ID, c.storedAddress(page), from, c.Snapshot)
	if err == nil && p.item == page && len(diff.Pages) > 0 && len(diff.Pages[0].Passages) > 0 {
		p.changes = &diff.Pages[0]
		p.draw()
	}
}

func wordCounts(page api.PageDiff) string {
	return words.Count(page.WordsAdded, "word") + " added, " + words.Number(page.WordsRemoved) + " removed"
}

func (p *page) changeSummary() *ui.Node {
	if p.changes == nil {
		return nil
	}
	toggle := ui.Button("small", "What changed", "changes", "").Attr("aria-expanded", strconv.FormatBool(p.changesOpen))
	return ui.El("div stack changes", ui.El("p row", toggle, ui.Say("span muted small", wordCounts(*p.changes))),
		ui.If(p.changesOpen, parts.Passages(p.changes.Passages)))
}

func (p *page) historyLink(c *channel) *ui.Node {
	to := route{view: viewHistory, channel: c.URL, page: p.route.page}
	return ui.If(isCopied(p.source) && c.historyOpen != nil && *c.historyOpen, ui.Say("a button", "History").Attr("href", to.fragment()))
}

func (p *page) loadVersions(c *channel) {
	opening := p.opening
	list, err := p.reader.Host(c.ID).Snapshots(c.ID, c.storedAddress(p.route.page))
	if p.opening != opening {
		return
	}
	p.versions = versions{loaded: true, list: list, problem: err}
	if len(list) > 0 && list[0].Changed > 0 {
		p.showVersion(list[0].Snapshot)
	}
	p.draw()
}

func (p *page) showVersion(snapshot string) {
	c, opening := p.channel(p.route.channel), p.opening
	if c == nil {
		return
	}
	if diff, err := p.reader.Host(c.ID).ChangesIn(c.ID, snapshot, c.storedAddress(p.route.page)); p.opening == opening {
		p.versions.chosen, p.versions.diff, p.versions.problem = snapshot, diff, err
	}
}

func (p *page) versionList(c *channel) *ui.Node {
	title := p.route.page
	if node, _ := find(&c.listing.Channel.Node, title); node != nil {
		title = cmp.Or(node.Label(), title)
	}
	list := ui.El("ol versions")
	for _, version := range p.versions.list {
		list.Add(p.versionItem(c, version))
	}
	current := ui.Say("a", "The page as it is now").Attr("href", route{channel: c.URL, page: p.route.page}.fragment())
	return ui.El("div sheet", ui.El("div card stack details",
		ui.El("header channel-heading", ui.El("div", ui.Say("h1", "History of "+title), ui.El("p", current))),
		ui.El("div stack slot", parts.Problem(p.versions.problem), ui.If(!p.versions.loaded, ui.Say("p muted", "Loading…"))), list))
}

func (p *page) versionItem(c *channel, version api.KeptSnapshot) *ui.Node {
	date := version.CrawledAt.Local().Format(versionDate)
	if version.Removed > 0 {
		return ui.El("li", ui.El("p row", ui.Say("strong spacer", date), ui.Say("span badge", "Removed")))
	}
	to := route{channel: c.URL, page: p.route.page, snapshot: version.Snapshot}
	chosen := version.Snapshot == p.versions.chosen
	item := ui.El("li stack", ui.El("p row", ui.Say("strong spacer", date), ui.If(version.New > 0, ui.Say("span badge", "First kept")),
		ui.If(version.Changed > 0 && !chosen, ui.Button("small", "What changed", "version", version.Snapshot)),
		ui.Say("a button small", "Open").Attr("href", to.fragment())))
	switch pages := p.versions.diff.Pages; {
	case !chosen || p.versions.problem != nil:
	case len(pages) == 0 || len(pages[0].Passages) == 0:
		item.Add(ui.Say("p muted small", "Its words are the same."))
	default:
		item.Add(ui.Say("p muted small", wordCounts(pages[0])), parts.Passages(pages[0].Passages))
	}
	return item
}

// openVersion frames a page as it was. That is no reading of it as it is, so its gleam stays.
func (p *page) openVersion(c *channel) {
	address, err := weburl.Parse(c.storedAddress(p.route.page))
	if err != nil || c.Snapshot == "" || strings.ContainsAny(p.route.snapshot, `/\?#%`) {
		p.route = route{view: viewDetails, channel: c.URL}
		return
	}
	p.source, p.remark = c.copy().At(p.route.snapshot).Path(address), "this is an earlier version, and its links stay in that time"
	go p.askIfHistoryIsOpen(c)
}
